import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName, where } from '../../../test/support.ts';
import { serve } from './support.ts';

const { host, project, run, finish } = await serve();

const ASYNC = [
  'async function price(id) {',
  '  await new Promise((resolve) => setTimeout(resolve, 1));',
  '  return id * 10;',
  '}',
  'async function total() {',
  '  const first = await price(1);',
  '  const both = first + (await price(2)) + Number(1);',
  "  const { late } = await import('./late.cjs');",
  '  return both + late;',
  '}',
  'async function main() {',
  '  console.log(await total());',
  '}',
  'main();',
];
const LATE = { 'late.cjs': ['exports.late = 1;', 'function unused() {}'] };

test('steps pass over packages, but not over their calls back', async () => {
  const { start } = project({
    'node_modules/each/index.js': 'module.exports = (f) => {\n  f(7);\n};\n',
    'main.cjs': ["const each = require('each');", 'each((n) => {', '  console.log(n);', '});'],
  });
  await start('main.cjs', { breakpoints: [{ line: 2 }] });
  const stop = await host.move('step_into');
  assert.deepEqual([stop.location.line, byName(stop.locals).n], [3, '7']);
});

test('a step over await stays in the function, whatever pauses meanwhile', async () => {
  const breakpoints = [{ line: 6 }, { line: 3, logMessage: 'price {id}' }, { function: 'unused' }];
  await project({ 'main.mjs': ASYNC, ...LATE }).start('main.mjs', { breakpoints });
  const stops = [await host.move('step_over'), await host.move('step_over'), await host.move('step_over')];
  assert.deepEqual(stops.map(where), ['total:7', 'total:8', 'total:9']);
  assert.deepEqual(byName(stops[2].locals), { first: '10', both: '31', late: '1' });
  assert.equal(await host.output('console'), 'price 1\nprice 2\n');
});

test('the stack goes on through the functions that await', async () => {
  const stop = await project({ 'main.cjs': ASYNC, ...LATE }).start('main.cjs', { breakpoints: [{ line: 3 }] });
  assert.deepEqual(
    stop.stack.map(({ name, line, async }) => [name, line, async]),
    [
      ['total', 6, true],
      ['main', 12, true],
      ['<anonymous>', 14, true],
    ],
  );
  assert.match(await host.refuse('get_local_variables', { frameId: stop.stack[0].id }, 'invalid_reference'), /async/);
  await host.call('clear_breakpoints');
  assert.match(where(await host.move('step_out')), /^total:[67]$/);
});

test('a step that a breakpoint cut short does not stop the program later', async () => {
  await project({ 'main.cjs': ASYNC, ...LATE }).start('main.cjs', { breakpoints: [{ line: 6 }, { line: 3 }] });
  assert.equal(where(await host.move('step_over')), 'price:3');
  await host.call('clear_breakpoints');
  assert.equal((await host.move('continue_execution')).output, '32\n');
});

test('a trace tells recursion, long loops and exceptions apart', async () => {
  await run('main.cjs', [
    'function factorial(n) {',
    '  if (n <= 1) return 1;',
    '  return n * factorial(n - 1);',
    '}',
    'function sum({ count: limit }, step = 1) {',
    '  let count = 0;',
    '  for (let i = 0; i < limit; i += step) {',
    '    count += 1;',
    '  }',
    '  return count;',
    '}',
    'function fail(code) {',
    '  throw new TypeError(`bad ${code}`);',
    '}',
    'debugger;',
    'factorial(3);',
    'sum({ count: 2000 });',
    'try {',
    '  fail(4);',
    '} catch (error) {',
    '  console.log(error.message);',
    '}',
  ]);
  const trace = async (name, maxCalls) => (await host.move('trace_calls', { function: name, maxCalls })).calls;
  assert.deepEqual(
    (await trace('factorial', 3)).map(({ depth, args, returnValue }) => [depth, args.n, returnValue]),
    [
      [0, '3', '6'],
      [1, '2', '2'],
      [2, '1', '1'],
    ],
  );
  const [loop] = await trace('sum', 1);
  assert.deepEqual([loop.args, loop.returnValue], [{ limit: '2000', step: '1' }, '2000']);
  assert.ok(loop.lines.some(({ skipped }) => skipped));
  const [failed] = await trace('fail', 1);
  assert.deepEqual([failed.exception, failed.returnValue], ['TypeError: bad 4', undefined]);
});

const SUSPENDING = [
  'function* numbers() {',
  '  yield 1;',
  '  yield 2;',
  '}',
  'async function* pages() {',
  '  await null;',
  '  yield 1;',
  '  yield 2;',
  '}',
  'async function one(n) {',
  '  await new Promise((resolve) => setTimeout(resolve, 1));',
  '  return n;',
  '}',
  'async function main() {',
  '  const { value } = numbers().next();',
  '  const page = await pages().next();',
  '  const all = await Promise.all([one(1)]);',
  '  console.log(value, page, all);',
  '}',
  'main();',
];

for (const [title, line, next] of [
  ['a yield that is never resumed', 2, 16],
  ["an async generator's yield", 7, 17],
  ['the end of a function that Promise.all waits for', 12, 18],
] as const) {
  test(`a step over ${title} ends in the code that takes the value`, async () => {
    await run('main.mjs', SUSPENDING, { breakpoints: [{ line }] });
    await host.call('clear_breakpoints');
    let stop = await host.move('step_over');
    if (stop.location?.line === next - 1) stop = await host.move('step_over');
    assert.equal(where(stop), `main:${next}`);
    assert.equal((await host.move('continue_execution')).state, 'stopped');
  });
}

test('a function breakpoint on a generator that starts with a loop stops once for each call', async () => {
  const program = [
    'function* count(n) { while (n > 0) yield n--; }',
    'async function* later(n) { while (n > 0) yield await n--; }',
    'const [a, b] = [count(2), count(3)];',
    'for (let i = 0; i < 4; i++) a.next(), b.next();',
    'for (const n of [4, 2]) for await (const each of later(n));',
  ];
  const { stops } = await finish(
    await run('main.mjs', program, { breakpoints: [{ function: 'count' }, { function: 'later' }] }),
  );
  assert.deepEqual(
    stops.map(({ locals }) => byName(locals).n),
    ['2', '3', '4', '2'],
  );
});
