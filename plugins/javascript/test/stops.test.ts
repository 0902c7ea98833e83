import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName, where } from '../../../test/support.ts';
import { serve } from './support.ts';

const { host, project, run, finish } = await serve();

for (const [main, other, load] of [
  ['main.cjs', 'other.cjs', "require('./other.cjs');"],
  ['main.mjs', 'other.mjs', "await import('./other.mjs');"],
]) {
  test(`${main}: first lines stop once, and a file that loads later is not missed`, async () => {
    const { path, start } = project({
      [main]: ['let a = 1;', load, 'debugger;'],
      [other]: ['globalThis.x = 1;', 'function late(n) {', '  return n;', '}', 'late(5);'],
    });
    const breakpoints = [{ line: 1 }, { file: path(other), line: 1 }, { function: 'late' }];
    const { stops, end } = await finish(await start(main, { breakpoints }));
    assert.deepEqual(stops.map(where), ['<module>:1', '<module>:1', 'late:3', '<module>:3']);
    assert.ok(!JSON.stringify(stops).includes('node:'));
    assert.deepEqual([end.exitCode, await host.output()], [0, '']);
  });

  test(`${main}: a program that starts with a class with a private field stops at its entry`, async () => {
    const program = ['class Box { #secret = 1; }', 'function f() {}', 'console.log(new Box());'];
    const { stops, end } = await finish(await run(main, program, { stopOnEntry: true }));
    assert.deepEqual([stops.map(({ lastStop }) => lastStop.reason), end.exitCode], [['entry'], 0]);
    assert.equal((await run(main, program)).output, 'Box {}\n');
  });

  test(`${main}: only an exception that nothing catches stops, and the exit code is Node's own`, async () => {
    const program = [
      'function f(n) { throw new TypeError(`bad ${n}`); }',
      'try { f(1); } catch {}',
      '(async () => f(2))().catch(() => {});',
      'f(3);',
    ];
    const stop = await run(main, program);
    assert.deepEqual([where(stop), stop.lastStop.text, byName(stop.locals).n], ['f:1', 'TypeError: bad 3', '3']);
    assert.equal((await host.move('continue_execution')).exitCode, 1);
    assert.equal((await run(main, program, { breakOnExceptions: 'all' })).lastStop.text, 'TypeError: bad 1');
  });

  test(`${main}: a syntax error comes back in Node's words`, async () => {
    const scriptPath = project({ [main]: ['let a;', 'let = = 2;'] }).path(main);
    assert.match(
      await host.refuse('start_debugging', { scriptPath, timeout: 60_000 }, 'launch_failed'),
      /main\..js:2.*SyntaxError/s,
    );
  });
}

test('a debugger statement on the first line stops', async () => {
  assert.equal((await run('main.cjs', ['debugger;', 'console.log(1);'])).lastStop.reason, 'breakpoint');
});

test('an idle program pauses', async () => {
  await run('main.cjs', ['globalThis.answer = 42;', 'setInterval(() => {}, 1e9);', 'debugger;']);
  await host.call('continue_execution', { timeout: 0 });
  assert.equal((await host.move('pause_execution')).state, 'paused');
  assert.equal((await host.call('evaluate_expression', { expression: 'answer' })).result, '42');
});

test("no pause is lost in a program that spends its time in Node's own code", async () => {
  await run('main.cjs', ['debugger;', "for (;;) require('node:path').resolve('a', '../b');"]);
  for (let round = 0; round < 25; round++) {
    await host.call('continue_execution', { timeout: 0 });
    const stop = await host.move('pause_execution', { detail: 'brief' });
    assert.deepEqual([stop.lastStop?.reason, stop.location?.line], ['pause', 2]);
  }
});

test('a rejection that nothing handles stops, and one that is handled does not', async () => {
  const stop = await run('main.cjs', [
    'async function load(id) {',
    '  await null;',
    '  throw new RangeError(`no ${id}`);',
    '}',
    'load(1).catch(() => {});',
    'load(2);',
  ]);
  assert.deepEqual([where(stop), stop.lastStop.text, byName(stop.locals).id], ['load:3', 'RangeError: no 2', '2']);
  assert.equal((await host.move('continue_execution')).exitCode, 1);
});

test('function breakpoints take a name or a dotted path', async () => {
  const program = [
    'class Cart { total() { return 1; } }',
    'class Bill { total() { return 2; } }',
    'const api = { users: { find: (id) => id } };',
    'function plain() { return 3; }',
    'new Bill().total(), new Cart().total(), api.users.find(1), plain();',
  ];
  const breakpoints = ['Cart.prototype.total', 'api.users.find', 'plain'].map((name) => ({ function: name }));
  const { stops } = await finish(await run('main.mjs', program, { breakpoints }));
  assert.deepEqual(stops.map(where), ['total:1', 'find:3', 'plain:4']);
});

test('the global scope can be evaluated while the program runs', async () => {
  await run('main.cjs', ['globalThis.seen = new Map([[1, 2]]);', 'setInterval(() => {}, 1e9);', 'debugger;']);
  await host.call('continue_execution', { timeout: 0 });
  await host.call('set_breakpoint', { function: 'unheard' });
  assert.equal((await host.call('evaluate_expression', { expression: 'seen' })).result, 'Map {1 => 2}');
  assert.match(await host.refuse('evaluate_expression', { expression: 'nope' }, 'evaluation_failed'), /not defined/);
  await host.refuse('evaluate_expression', { expression: 'for (;;);', timeout: 100 }, 'timeout');
  assert.equal((await host.call('evaluate_expression', { expression: '{a: seen.size}' })).result, '{a: 1}');
  assert.equal((await host.call('wait_for_stop', { timeout: 0 })).state, 'running');
});

test('a pause arrives in a loop whose condition is always false', async () => {
  await run('main.cjs', ['debugger;', 'for (let i = 0; ; )', '  i++;'], {
    breakpoints: [{ line: 3, condition: 'i < 0' }],
  });
  for (let round = 0; round < 5; round++) {
    await host.call('continue_execution', { timeout: 0 });
    assert.equal((await host.move('pause_execution')).lastStop?.reason, 'pause');
  }
});

test('a pause with nothing to run shows the await that is pending', async () => {
  await run('main.mjs', [
    'async function next() {',
    '  await null;',
    '  debugger;',
    '  await new Promise(() => {});',
    '}',
    'async function main() {',
    '  await next();',
    '}',
    'setInterval(() => {}, 1e9);',
    'await main();',
  ]);
  await host.call('continue_execution', { timeout: 0 });
  let stop = await host.move('pause_execution');
  // The first pause can come before the function has begun to wait.
  while (!stop.stack[0]?.async || stop.location.line !== 4) {
    assert.notEqual(stop.location.file, '<idle>');
    await host.call('continue_execution', { timeout: 0 });
    stop = await host.move('pause_execution');
  }
  assert.deepEqual([where(stop), ...stop.stack.map(({ line }) => line)], ['next:4', 7, 10]);
  assert.match(
    await host.refuse('evaluate_expression', { expression: 'n' }, 'evaluation_failed'),
    /function that waits/,
  );
});

test('a function that starts with a loop is hit once for each call', async () => {
  const program = [
    'function drain(q) {',
    '  while (q.length) if (q.pop() === 9) throw 0; else if (q[0] === 5) drain([q.pop() + 1]);',
    '}',
    'function each(q) { for (const item of q); }',
    'async function poll(q) { do await q.pop(); while (q.length); }',
    'drain([1, 2, 3]), drain([]), [[1], [2]].forEach(drain), drain([5, 0]);',
    'for (const q of [[1, 9], [2, 9]]) try { drain(q); } catch {}',
    'each([]), each([1, 2]), [[3, 4], [5, 6]].map(poll);',
  ];
  const breakpoints = ['drain', 'each', 'poll'].map((name) => ({ function: name }));
  const { stops } = await finish(await run('main.cjs', program, { breakpoints }));
  const calls = '[1, 2, 3] [] [1] [2] [5, 0] [6] [1, 9] [2, 9] [] [1, 2] [3, 4] [5, 6]';
  assert.equal(stops.map(({ locals }) => byName(locals).q).join(' '), calls);
});

test('a breakpoint in a function that can never run is not verified, and stops nowhere else', async () => {
  const program = ['debugger;', 'function unused() {', '  return 1;', '}', 'console.log(2);'];
  await run('main.cjs', program, { breakpoints: [{ line: 3 }, { function: 'unused' }] });
  const { breakpoints, functionBreakpoints } = await host.call('list_breakpoints');
  assert.deepEqual(
    [...breakpoints, ...functionBreakpoints].map(({ verified, message }) => [verified, /never runs/.test(message)]),
    [
      [false, true],
      [false, true],
    ],
  );
  assert.equal((await host.move('continue_execution')).exitCode, 0);
});

test('lines end where V8 ends them', async () => {
  const program = '/* a\u2028b\rc\u2029 */\nfunction f(a) {\n  let y = 22;\n  return y + a;\n}\nf(1);\n';
  const stop = await run('main.cjs', program, { breakpoints: [{ statement: 'return y + a;' }] });
  assert.deepEqual([stop.context.lineContent, byName(stop.locals)], ['  return y + a;', { a: '1', y: '22' }]);
});
