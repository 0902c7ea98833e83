import assert from 'node:assert/strict';
import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { TestHost } from 'debugmcp-plugin-api/testing';
import { AWKWARD, CART, FAMILY, PERCENT } from './programs.ts';
import {
  byName,
  evaluate,
  eventually,
  finish,
  isAlive,
  IS_WINE,
  PLAIN_TEMP,
  Project,
  runThrough,
  where,
} from './support.ts';

for (const [file, runner, variable] of [
  ['cart.js', 'node', 'sum'],
  ['cart.py', 'python', 'result'],
]) {
  test(`${runner}: a launch, a command and a recording`, async (t) => {
    const project = new Project(CART);
    const host = await project.serve(t);
    const path = project.path(file);
    const args = [...AWKWARD, ...PERCENT];
    const stop = await host.move('start_debugging', {
      scriptPath: path.toLowerCase(),
      args,
      stdin: 'Zoë ☃\n',
      breakpoints: [{ file: path.replaceAll('\\', '/'), line: 2 }],
    });
    assert.deepEqual([stop.location?.file, where(stop)], [path, 'total:2'], JSON.stringify(stop));
    assert.equal(await evaluate(host, 'prices[0] * 21'), '42');
    assert.equal(where(await host.move('step_over')), 'total:3');
    assert.equal(byName((await host.call('get_local_variables')).variables)[variable], '0');
    assert.deepEqual(JSON.parse(await finish(host)), ['Zoë ☃', 5, ...args]);

    const command = `${runner} "${path.toLowerCase()}" "a & b" && echo done`;
    const caught = await host.move('start_debugging', { command, stdin: 'Al', breakpoints: [{ file, line: 4 }] });
    assert.deepEqual([caught.location?.file, where(caught)], [path, 'total:4'], JSON.stringify(caught));
    assert.equal(await evaluate(host, variable), '5');
    assert.match(await finish(host), /^\["Al", ?5, ?"a & b"\]\r?\ndone\r\n$/);

    const recorded = await host.move('record_run', { command, stdin: 'Al' });
    assert.equal(recorded.exitCode, 0, JSON.stringify(recorded));
    const [call] = (await host.call('query_recording', { function: 'total' })).calls;
    assert.deepEqual([call.file, call.args, call.returnValue], [file, { prices: '[2, 3]' }, '5']);
  });
}

test('a batch file gets its arguments as text, and nothing is run from the working folder', async (t) => {
  const project = new Project({
    ...CART,
    'node_modules/.bin/tool.cmd': [`@"${process.execPath}" %*`],
    'tool.cmd': ['@echo planted'],
    'python.bat': ['@echo planted'],
  });
  for (const name of ['cmd', 'cscript', 'python', 'taskkill'])
    copyFileSync(join(process.env.SystemRoot, 'System32', 'hostname.exe'), project.path(`${name}.exe`));
  // Wine's cmd.exe expands a percent sign however it is written.
  const args = IS_WINE ? AWKWARD : [...AWKWARD, ...PERCENT];
  const host = await project.serve(t, { ComSpec: undefined, PATHEXT: undefined });
  const tool = { scriptPath: 'cart.js', args, adapterLaunchConfig: { runtimeExecutable: 'tool' } };
  assert.deepEqual(JSON.parse((await runThrough(host, tool)).stdout), ['', 5, ...args]);
  assert.match(await host.refuse('start_debugging', { ...tool, args: ['a\nb'] }, 'launch_failed'), /line break/);
  const dryRun = await host.call('start_debugging', { scriptPath: 'cart.py', dryRunSpawn: true });
  assert.doesNotMatch(JSON.stringify(dryRun), /My Shop[^"]*python\.(exe|bat)/);
  assert.match(JSON.stringify(dryRun), /Python 3/);
});

test('npm starts a program', async (t) => {
  const manifest = [JSON.stringify({ scripts: { start: 'node cart.js' } })];
  const host = await new Project({ ...CART, 'package.json': manifest, 'npm.cmd': ['@echo planted'] }).serve(
    t,
    PLAIN_TEMP,
  );
  const stop = await host.move('start_debugging', {
    language: 'javascript',
    adapterLaunchConfig: { runtimeExecutable: 'npm', runtimeArgs: ['start'] },
    breakpoints: [{ file: 'cart.js', line: 4 }],
  });
  assert.equal(where(stop), 'total:4', JSON.stringify(stop));
  assert.match(await finish(host), /\["",5\]/);
});

test('a variable is the same in any case', async (t) => {
  const print =
    'console.log(JSON.stringify(Object.entries(process.env).filter(([name]) => /^(path|shop_|node_opt)/i.test(name))))';
  const project = new Project({ 'env.js': [print] });
  const host = await project.serve(t, { Shop_Mode: 'old', PATHEXT: undefined });
  const env = { PATH: `C:\\first;${process.env.Path}`, SHOP_MODE: 'new', node_options: '--no-warnings' };
  const { stdout } = await runThrough(host, { scriptPath: 'env.js', env });
  const seen = Object.fromEntries(JSON.parse(stdout).map(([name, value]) => [name.toUpperCase(), [name, value]]));
  assert.deepEqual(seen.PATH[1], env.PATH);
  assert.deepEqual(seen.SHOP_MODE, ['Shop_Mode', 'new']);
  assert.equal(seen.NODE_OPTIONS[1], '--no-warnings');
});

async function startFamily(host: TestHost, launch: object): Promise<number[]> {
  await host.move('start_debugging', { ...launch, untilOutput: 'up' });
  const ids = (await host.output('stdout')).match(/\d+/g).map(Number);
  assert.deepEqual(ids.map(isAlive), [true, true, true]);
  return ids;
}

test('grandchildren end with their session, and with a killed server', async (t) => {
  const project = new Project(FAMILY);
  const host = await project.serve(t);
  const launch = { command: 'python -I family.py' };
  const first = await startFamily(host, launch);
  await host.call('close_debug_session');
  await eventually(() => !first.some(isAlive), 'the session left no process');

  const second = await startFamily(host, launch);
  process.kill(host.pid);
  await eventually(() => !second.some(isAlive), 'the server left no process');
  await eventually(() => readdirSync(project.temp).length === 0, 'the server left no folder');
});

test('doctor finds the toolchains', () => {
  const { stdout, stderr } = new Project().cli('doctor', '--json');
  const { plugins } = JSON.parse(stdout || assert.fail(stderr));
  for (const { language, launch } of plugins) {
    if (['javascript', 'python'].includes(language)) assert.ok(launch.available, launch.reason);
    else assert.ok(launch.available || launch.reason, language);
  }
});
