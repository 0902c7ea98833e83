import assert from 'node:assert/strict';
import { test } from 'node:test';
import { freePort, Target } from 'debugmcp-plugin-api/testing';
import { CART } from './programs.ts';
import { evaluate, finish, IS_WINE, PLAIN_TEMP, Project, runThrough, where } from './support.ts';

/** Wine gives a hidden console no title, and Node aborts if it then reads its own. */
const WITH_TITLE = IS_WINE ? { NODE_OPTIONS: '--title=node' } : {};

const TESTS = {
  'package.json': [JSON.stringify({ scripts: { test: 'node --test' } })],
  'lib/tax.mjs': ['export function tax(net) {', '  const rate = 3;', '  return net * rate;', '}'],
  'tax.test.mjs': [
    "import assert from 'node:assert';",
    "import { test } from 'node:test';",
    "import { tax } from './lib/tax.mjs';",
    "test('adds tax', () => assert.equal(tax(5), 10));",
  ],
};

test('npm test is debugged and recorded, and one test runs by its name', async (t) => {
  const host = await new Project(TESTS).serve(t, PLAIN_TEMP);
  const breakpoints = [{ file: 'lib\\tax.mjs', line: 3 }];
  for (const launch of [{ command: 'npm test' }, { scriptPath: 'tax.test.mjs', test: 'adds tax' }]) {
    const stop = await host.move('start_debugging', { ...launch, breakpoints });
    assert.equal(where(stop), 'tax:3', JSON.stringify(stop));
    assert.equal(await evaluate(host, 'net * rate'), '15');
    assert.equal((await host.move('continue_execution')).lastStop?.reason, 'exception');
    await host.call('close_debug_session', { sessionId: stop.parentSessionId ?? stop.sessionId });
  }
  const recorded = JSON.stringify(await host.move('record_run', { command: 'npm test' }));
  assert.match(recorded, /adds tax/);
  const [call] = (await host.call('query_recording', { function: 'tax' })).calls;
  assert.deepEqual([call.file, call.returnValue], ['lib\\tax.mjs', '15']);
});

for (const [runner, line] of Object.entries({
  jest: 'jest\\bin\\jest.js',
  mocha: 'mocha\\bin\\mocha.js tax.test.js',
})) {
  test(`${runner} is debugged and recorded`, async (t) => {
    const host = await new Project({
      'package.json': [JSON.stringify({ devDependencies: { [runner]: '*' } })],
      'tax.js': ['function tax(net) {', '  return net * 3;', '}', 'module.exports = { tax };'],
      'tax.test.js': [
        "const { tax } = require('./tax.js');",
        "it('adds tax', () => {",
        "  if (tax(5) !== 10) throw new Error('wrong');",
        '});',
      ],
    }).serve(t, WITH_TITLE);
    const command = `node ..\\..\\node_modules\\${line}`;
    for (const launch of [{ command }, { scriptPath: 'tax.test.js', test: 'adds tax' }]) {
      const stop = await host.move('start_debugging', { ...launch, breakpoints: [{ file: 'tax.js', line: 2 }] });
      assert.equal(where(stop), 'tax:2', JSON.stringify(stop));
      const failure = await host.move('continue_execution');
      assert.deepEqual([failure.lastStop?.reason, failure.location?.line], ['exception', 3], JSON.stringify(failure));
      await host.call('close_debug_session', { sessionId: stop.sessionId.split('.')[0] });
    }
    assert.match(JSON.stringify(await host.move('record_run', { command })), /adds tax/);
    assert.equal((await host.call('query_recording', { function: 'tax' })).calls[0]?.returnValue, '15');
  });
}

test('a running program is attached to, and runs on', async (t) => {
  const project = new Project({ 'tick.js': ['setInterval(() => {', "  console.log('tick');", '}, 20);'] });
  const [host, port] = [await project.serve(t), await freePort()];
  const target = new Target(
    { command: process.execPath, args: [`--inspect=127.0.0.1:${port}`, 'tick.js'] },
    project.folder,
  );
  t.after(() => process.kill(target.pid));
  await target.prints(/tick/);
  await host.call('attach_to_process', { language: 'javascript', port, breakpoints: [{ file: 'tick.js', line: 2 }] });
  assert.equal((await host.move('wait_for_stop')).location?.file, project.path('tick.js'));
  await host.call('close_debug_session');
  await target.runsOn();
});

test('TypeScript, conditions, logpoints and an uncaught error', async (t) => {
  const program = [
    'function square(n: number): number {',
    '  return n * n;',
    '}',
    'for (let n = 0; n < 2000; n++) square(n);',
    "throw new RangeError('too far');",
  ];
  const project = new Project({
    'main.ts': program,
    'main.js': program.map((line) => line.replaceAll(': number', '')),
  });
  const host = await project.serve(t);
  for (const file of ['main.ts', 'main.js']) {
    const breakpoints = [
      { line: 2, condition: 'n === 1500' },
      { line: 5, logMessage: 'square is {square(3)}' },
    ];
    const stop = await host.move('start_debugging', { scriptPath: file, breakpoints });
    assert.deepEqual([stop.location?.file, where(stop)], [project.path(file), 'square:2'], JSON.stringify(stop));
    assert.equal(await evaluate(host, 'n'), '1500');
    const crash = await host.move('continue_execution');
    assert.deepEqual([crash.lastStop?.reason, crash.location?.line], ['exception', 5], JSON.stringify(crash));
    assert.match(await host.output('console'), /square is 9/);
    await host.call('close_debug_session');
  }
});

test('a child process and a worker are followed, and no banner shows', async (t) => {
  const host = await new Project({
    'child.js': ['const answer = 42;', 'console.log(answer);'],
    'fork.js': ["require('child_process').execSync('node child.js', { stdio: 'inherit' });"],
    'worker.js': ["new (require('worker_threads').Worker)('./child.js');"],
  }).serve(t);
  for (const scriptPath of ['fork.js', 'worker.js']) {
    const stop = await host.move('start_debugging', { scriptPath, breakpoints: [{ file: 'child.js', line: 2 }] });
    assert.equal(await evaluate(host, 'answer'), '42', JSON.stringify(stop));
    assert.equal((await host.move('continue_execution')).exitCode, 0);
    assert.deepEqual([await host.output('stdout'), await host.output('stderr')], ['42\n', '']);
    await host.call('close_debug_session');
  }
});

test('a program is fed while it runs, and paused', async (t) => {
  const program = [
    "process.stdin.on('data', (line) => console.log('got', String(line).trim()));",
    'setInterval(() => { globalThis.ticks = 1; }, 10);',
    "console.log('ready');",
  ];
  const host = await new Project({ 'echo.js': program }).serve(t);
  await host.move('start_debugging', { scriptPath: 'echo.js', interactive: true, untilOutput: 'ready' });
  await host.move('continue_execution', { input: 'é', untilOutput: 'got é' });
  assert.equal((await host.move('pause_execution')).state, 'paused');
  assert.equal(await evaluate(host, 'process.platform'), "'win32'");
});

test("launch.json's Windows block, with backslashes and an env file", async (t) => {
  const entry = {
    name: 'Cart',
    type: 'node',
    request: 'launch',
    program: 'other.js',
    envFile: '${workspaceFolder}\\.env',
    windows: { program: '${workspaceFolder}\\cart.js', args: ['${env:os}'] },
  };
  const files = {
    ...CART,
    '.env': ['SHOP=open'],
    '.vscode/launch.json': [JSON.stringify({ configurations: [entry] })],
  };
  const host = await new Project(files).serve(t);
  await host.move('start_debugging', { configuration: 'Cart', breakpoints: [{ line: 4 }] });
  assert.equal(await evaluate(host, 'process.env.SHOP'), "'open'");
  assert.deepEqual(JSON.parse(await finish(host)), ['', 5, 'Windows_NT']);
  assert.equal((await runThrough(host, { scriptPath: 'cart.js' })).stderr, '');
});
