import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { AWKWARD, CART, FAMILY } from './programs.ts';
import { eventually, finish, isAlive, Project, runThrough, where } from './support.ts';

test('a batch file is a program, and a line keeps the syntax of cmd.exe', async (t) => {
  const host = await new Project({ ...CART, 'run it.bat': ['@node "%~dp0cart.js" %*'] }).serve(t);
  const breakpoints = [{ file: 'cart.js', statement: 'return sum;' }];
  const stop = await host.move('start_debugging', { scriptPath: 'run it.bat', args: AWKWARD, breakpoints });
  assert.equal(where(stop), 'total:4', JSON.stringify(stop));
  assert.equal(stop.context.lineContent, '  return sum;');
  assert.deepEqual(JSON.parse(await finish(host)), ['', 5, ...AWKWARD]);

  const { stdout, exitCode } = await runThrough(host, { command: '"run it" %OS% & exit 3' });
  assert.deepEqual([JSON.parse(stdout), exitCode], [['', 5, 'Windows_NT'], 3]);
  assert.match(await host.refuse('start_debugging', { command: 'echo a\necho b' }, 'launch_failed'), /line break/);
});

test('what cannot be started says why', async (t) => {
  const host = await new Project({ 'run.sh': ['#!/usr/bin/nosuchsh', 'true'] }).serve(t);
  const error = await host.refuse('start_debugging', { scriptPath: 'run.sh' }, 'launch_failed');
  assert.match(error, /nosuchsh: it is not on the PATH/);
});

test('a language that a command cannot reach says so', async (t) => {
  const files = { 'a.rb': ['puts 1'], 'a.go': ['package main'], 'a.cs': ['class A {}'], 'a.c': ['int a;'] };
  const host = await new Project(files).serve(t);
  const breakpoints = Object.keys(files).map((file) => ({ file, line: 1 }));
  const told = JSON.stringify(await runThrough(host, { command: 'echo hi', breakpoints }));
  for (const cause of [/On Windows, Ruby is not/, /Go is debugged only on Linux/, /\.NET is debugged under a command/])
    assert.match(told, cause);
  assert.match(told, /binary under a command is debugged only on Linux/);
  assert.doesNotMatch(JSON.stringify(await runThrough(host, { command: 'echo hi' })), /warning/);

  for (const scriptPath of ['a.go', 'a.cs']) await host.refuse('record_run', { scriptPath }, 'unsupported');
  await host.refuse('record_run', { command: 'echo hi', language: 'cpp' }, 'unsupported');
  assert.match(JSON.stringify(await host.move('record_run', { command: 'echo hi' })), /it does not cover .*dotnet/);
});

test('a child ends even when its parent has ended first', async (t) => {
  const leave = [
    'import subprocess, sys',
    'child = subprocess.Popen([sys.executable, "-I", "-c", "import time; time.sleep(600)"])',
    'print(child.pid)',
  ];
  const host = await new Project({ 'leave.py': leave }).serve(t);
  const pid = Number((await runThrough(host, { scriptPath: 'leave.py' })).stdout);
  assert.ok(pid > 0);
  await eventually(() => !isAlive(pid), 'the orphan ended');
});

test("a killed server leaves nothing, though Node's own job object cuts the family in two", async (t) => {
  const start = ["require('child_process').spawn('python', ['-I', 'family.py'], { stdio: 'inherit' });"];
  const project = new Project({ ...FAMILY, 'start.js': start });
  const host = await project.serve(t);
  await host.move('start_debugging', { scriptPath: 'start.js', untilOutput: 'up' });
  const ids = (await host.output('stdout')).match(/\d+/g).map(Number);
  // The watchdog writes its script before each listing.
  const script = () =>
    readdirSync(project.temp, { recursive: true, encoding: 'utf8' }).find((name) => name.endsWith('list-processes.js'));
  await eventually(script, 'the watchdog began');
  const listings = new Set<number>();
  await eventually(
    () => listings.add(statSync(join(project.temp, script())).mtimeMs).size > 2,
    'the watchdog saw them',
  );
  process.kill(host.pid);
  await eventually(() => !ids.some(isAlive), 'all ended');
});

test('without the script host, a session still ends its own program', async (t) => {
  const project = new Project({ 'wait.js': ["console.log(process.pid, 'up');", 'setInterval(() => {}, 1000);'] });
  // Only the server takes this for the system's folder.
  mkdirSync(project.path('System32'));
  const preload = `data:text/javascript,${encodeURIComponent(`process.env = { ...process.env, SystemRoot: ${JSON.stringify(project.folder)} };`)}`;
  const host = await project.serve(t, {}, ['--import', preload]);
  await host.move('start_debugging', {
    scriptPath: 'wait.js',
    env: { SystemRoot: process.env.SystemRoot },
    untilOutput: 'up',
  });
  const pid = parseInt(await host.output('stdout'));
  await host.call('close_debug_session');
  await eventually(() => !isAlive(pid), 'it ended');
});

test('a recording that hangs is ended, and can be read', async (t) => {
  const host = await new Project({ 'hang.py': ['import time', 'def wait():', '    time.sleep(600)', 'wait()'] }).serve(
    t,
  );
  const reply = await host.call('record_run', { scriptPath: 'hang.py', timeout: 10_000 });
  assert.match(JSON.stringify(reply), /wait/);
  assert.equal((await host.call('query_recording', { function: 'wait' })).total, 1);
});

test('the command line runs, records and checks', () => {
  const project = new Project({ ...CART, 'fail.js': ['const total = 1;', 'throw new Error(process.argv[2]);'] });
  for (const words of [
    ['fail.js', 'a b'],
    ['--', 'fail.js', 'a b'],
    ['--', 'node', 'fail.js', 'a b'],
  ]) {
    const { status, stdout, stderr } = project.cli('run', ...words);
    assert.match(stdout + stderr, /Error: a b[^]*fail\.js:2/);
    assert.equal(status, 1);
  }
  const recorded = project.cli('record', '--', 'node', 'fail.js', 'dir name\\');
  assert.match(recorded.stdout + recorded.stderr, /Error: dir name\\/);
  for (const language of ['javascript', 'python', 'java']) {
    const { status, stdout } = project.cli('doctor', language, '--live');
    assert.match(stdout, /live +passed/);
    assert.equal(status, 0);
  }
});
