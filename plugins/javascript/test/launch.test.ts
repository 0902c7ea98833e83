import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertGone } from 'debugmcp-plugin-api/testing';
import { byName } from '../../../test/support.ts';
import { at, serve } from './support.ts';

const { host, project, run, finish } = await serve();

test('the program runs in its package root, and sees nothing of ours', async () => {
  const { folder, start } = project({
    'src/main.cjs': [
      'const { cwd, execArgv, env } = process;',
      "const { host } = new URL(require('node:inspector').url());",
      'const seen = [cwd(), execArgv, env.NODE_OPTIONS, env.DEBUGMCP_NODE, Object.keys(require.cache).length];',
      "console.log(JSON.stringify([...seen, host.split(':')[0]]));",
    ],
  });
  const adapterLaunchConfig = { runtimeArgs: ['--inspect-brk=0', '--no-warnings'] };
  const end = await start('src/main.cjs', { env: { NODE_OPTIONS: '--title=shop' }, adapterLaunchConfig });
  assert.deepEqual(JSON.parse(end.output), [folder, ['--no-warnings'], '--title=shop', null, 1, '127.0.0.1']);
  assert.match(end.warning, /--inspect-brk=0 was left out/);
});

test("preloads come from the program's node_modules, and take breakpoints", async () => {
  const { path, start } = project({
    'node_modules/first/index.js': ['globalThis.first = 1;'],
    'node_modules/second/package.json': '{"exports": {"import": "./it.mjs"}}',
    'node_modules/second/it.mjs': ['globalThis.second = 2;'],
    'hooks.mjs': [
      "export const load = (url, context, next) => url.endsWith('.txt') ? { format: 'module', source: 'export default 3', shortCircuit: true } : next(url, context);",
    ],
    'three.txt': '',
    'main.mjs': ["import third from './three.txt';", 'throw new Error(`${first}${second}${third}`);'],
  });
  const adapterLaunchConfig = { require: ['first'], import: ['second'], loader: ['./hooks.mjs'] };
  const breakpoints = [
    { file: 'first', line: 1 },
    { file: 'second', line: 1 },
  ];
  const { stops } = await finish(await start('main.mjs', { adapterLaunchConfig, breakpoints }));
  assert.deepEqual(stops.map(at), ['index.js:1', 'it.mjs:1', 'main.mjs:2']);
  assert.equal(stops[2].lastStop.text, 'Error: 123');

  // The server has this package, and the program has not.
  const args = { scriptPath: path('main.mjs'), adapterLaunchConfig: { import: ['tsx'] } };
  assert.match(
    await host.refuse('start_debugging', { ...args, timeout: 60_000 }, 'file_not_found'),
    /tsx, which is not in a node_modules above/,
  );
});

test('an npm script is the program, here from a launch.json', async () => {
  const entry = {
    name: 'Dev',
    type: 'node',
    request: 'launch',
    runtimeExecutable: 'npm',
    runtimeArgs: ['run', 'dev'],
    showAsyncStacks: false,
  };
  const { folder, path } = project({
    'package.json': '{"scripts": {"dev": "node build.cjs && node main.cjs 7"}}',
    '.vscode/launch.json': JSON.stringify({ configurations: [entry] }),
    'build.cjs': ['debugger;'],
    'main.cjs': ['const given = process.argv[2];', 'process.exit(Number(given));'],
  });
  const breakpoints = [{ file: path('main.cjs'), line: 2 }];
  const first = await host.move('start_debugging', { configuration: 'Dev', cwd: folder, breakpoints });
  const { stops, end } = await finish(first);
  assert.deepEqual(
    stops.map((stop) => [at(stop), stop.parentSessionId]),
    [
      ['build.cjs:1', undefined],
      ['main.cjs:2', first.sessionId],
    ],
  );
  assert.deepEqual([byName(stops[1].locals), end.exitCode], [{ given: "'7'" }, 7]);
});

test('children and workers inherit breakpoints, and their parent reads only their own output', async () => {
  const { path, start } = project({
    'child.cjs': ["const who = process.argv[2] ?? require('node:worker_threads').workerData;", 'console.error(who);'],
    'main.mjs': [
      "import { execFile, fork, spawnSync } from 'node:child_process';",
      "import { once } from 'node:events';",
      "import { promisify } from 'node:util';",
      "import { Worker } from 'node:worker_threads';",
      "await once(fork('child.cjs', ['forked']), 'exit');",
      "await once(new Worker('./child.cjs', { workerData: 'worker' }), 'exit');",
      "const bare = await promisify(execFile)(process.execPath, ['child.cjs', 'bare'], { env: {} });",
      "const shell = spawnSync('node child.cjs shell; true', { shell: true, encoding: 'utf8' });",
      'console.log(JSON.stringify([bare.stderr, shell.stderr]));',
    ],
  });
  const breakpoints = [{ file: path('child.cjs'), line: 2 }];
  const { stops, end } = await finish(await start('main.mjs', { breakpoints }));
  assert.deepEqual(
    stops.map(({ locals }) => byName(locals).who),
    ["'forked'", "'worker'", "'bare'", "'shell'"],
  );
  assert.ok(stops.every(({ parentSessionId }) => parentSessionId === end.sessionId));
  const printed = ['["bare\\n","shell\\n"]\n', 'forked\nworker\n'];
  assert.deepEqual([end.exitCode, await host.output('stdout'), await host.output('stderr')], [0, ...printed]);

  await host.call('close_debug_session');
  const alone = await start('main.mjs', { breakpoints, adapterLaunchConfig: { autoAttachChildren: false } });
  assert.deepEqual([alone.exitCode, await host.output('stdout'), await host.output('stderr')], [0, ...printed]);
});

test('a child takes steps and breakpoints while its parent is blocked, and ends with it', async () => {
  const { path, start } = project({
    'child.cjs': ['debugger;', 'let n = 1;', 'n++;', 'setInterval(() => {}, 1e9);'],
    'main.cjs': ["require('node:child_process').execFileSync(process.execPath, ['child.cjs']);"],
  });
  const stop = await start('main.cjs');
  assert.equal(at(await host.move('step_over')), 'child.cjs:2');
  assert.equal((await host.call('set_breakpoint', { file: path('child.cjs'), line: 4 })).verified, true);
  assert.equal(byName((await host.move('continue_execution')).locals).n, '2');
  const pids = (await host.call('list_debug_sessions')).sessions.map(({ pid }) => pid);
  assert.equal(new Set(pids).size, 2);
  await host.call('close_debug_session', { sessionId: stop.parentSessionId });
  await assertGone(pids);
});

test("a worker's uncaught error stops in it, and a child that is closed runs on", async () => {
  const { start } = project({
    'worker.mjs': ['class Job { #id = 1; }', 'const job = 5;', 'throw new Error(`job ${job}`);'],
    'child.cjs': ['debugger;', 'debugger;', "console.log('ran on');"],
    'main.cjs': [
      "new (require('node:worker_threads').Worker)('./worker.mjs');",
      "process.on('uncaughtException', () => require('node:child_process').fork('child.cjs'));",
    ],
  });
  const stop = await start('main.cjs');
  assert.deepEqual([at(stop), stop.lastStop.text], ['worker.mjs:3', 'Error: job 5']);
  await host.call('close_debug_session', { sessionId: (await host.move('continue_execution')).sessionId });
  assert.equal((await host.move('wait_for_stop')).output, 'ran on\n');
});

test('a stack 10,000 deep is reported briefly, paged, and stepped in', async () => {
  const program = [
    'function down(n) {',
    '  if (n > 0) return 1 + down(n - 1);',
    '  debugger;',
    '  return 0;',
    '}',
    'down(9999);',
  ];
  const stop = await run('main.cjs', program, { adapterLaunchConfig: { runtimeArgs: ['--stack-size=3000'] } });
  assert.ok(JSON.stringify(stop).length < 2500);
  const { total, stackFrames } = await host.call('get_stack_trace', { start: 9999 });
  assert.deepEqual([total, stackFrames.map(({ name }) => name)], [10_001, ['down', '<module>']]);
  assert.equal(byName((await host.call('get_local_variables', { frameId: stackFrames[0].id })).variables).n, '9999');
  assert.equal(at(await host.move('step_over')), 'main.cjs:4');
});

test("the inspector's URL is given to nobody over HTTP", async () => {
  const end = await run('main.mjs', [
    "import { url } from 'node:inspector';",
    'console.log((await fetch(`http://${new URL(url()).host}/json/list`)).status);',
  ]);
  assert.equal(end.output, '404\n');
});
