import assert from 'node:assert/strict';
import { test } from 'node:test';
import { at, serve } from './support.ts';

const { host, project, finish } = await serve();

const PROGRAM = [
  'function price(items, rate) {',
  '  let total = 0;',
  '  for (const item of items) {',
  '    if (item < 0) continue;',
  '    total += [item].map((each) => each * rate)[0];',
  '  }',
  '  for (let i = 0; i < 2; i++)',
  '    total++;',
  '  while (total > 20) {',
  '    total -= 10;',
  '  }',
  '  if (rate === 0) throw new RangeError(String(total));',
  '  if (rate > 1) return price([total], 1);',
  '  total = -total;',
  '}',
  'function main() {',
  '  try { price([1], 0); } catch (error) { void error; }',
  '  price([4, -1, 9], 2);',
  '  console.log(new Error().stack.split("\\n").length, price.toString().length);',
  '  price(null, 1);',
  '}',
  'main();',
];

/** A function that has a class in it is traced by steps. */
async function traceOf(program: string[], request: object) {
  const app = project({ 'main.cjs': program });
  await app.start('main.cjs', { breakpoints: [{ line: 17 }] });
  const { calls, ...stop } = await host.move('trace_calls', { function: 'price', ...request });
  const { scopes } = await host.call('get_scopes');
  const { stops, end } = await finish(stop);
  await host.call('close_debug_session', { all: true });
  const text = JSON.stringify({ calls, stops: stops.map(at), scopes: scopes.length, exitCode: end.exitCode });
  // A step also sees variables that are yet to be declared.
  const withoutUnset = (key, value) =>
    value === '<unavailable>' || (key === 'changed' && Object.keys(value).length === 0) ? undefined : value;
  return JSON.parse(text.replaceAll(app.folder, ''), withoutUnset);
}

const STEPPED = PROGRAM.with(1, '  let total = 0; (class {});');

for (const request of [
  { maxCalls: 3 },
  { maxCalls: 1, condition: 'rate === 2', expressions: ['items.length', 'no'] },
]) {
  test(`a trace inside the program gives what steps do: ${JSON.stringify(request)}`, async () => {
    const inside = await traceOf(PROGRAM, request);
    assert.equal(inside.calls.length, request.maxCalls);
    assert.deepEqual(inside, await traceOf(STEPPED, request));
  });
}

test('a trace finds one call among millions, and an error that ends the program still stops it', async () => {
  const app = project({
    'main.cjs': [
      'async function check(n) {',
      '  const half = await (n / 2);',
      '  return half;',
      '}',
      'function test(n) {',
      '  const isLast = n === 4_999_999;',
      "  if (isLast) throw new Error('last');",
      '}',
      'check(8).then(() => {',
      '  for (let i = 0; i < 5e6; i++) test(i);',
      '});',
    ],
  });
  await app.start('main.cjs', { breakpoints: [{ line: 9 }] });
  const first = await host.move('trace_calls', { function: 'check', maxCalls: 1 });
  assert.equal(first.calls[0].returnValue, '4', JSON.stringify(first));
  await host.call('close_debug_session', { all: true });
  await app.start('main.cjs', { breakpoints: [{ line: 9 }] });
  const last = await host.move('trace_calls', { function: 'test', maxCalls: 2, condition: 'n === 4_999_999' });
  assert.deepEqual(
    [last.calls.length, last.lastStop.reason, at(last)],
    [1, 'exception', 'main.cjs:7'],
    JSON.stringify(last),
  );
});

test('after a breakpoint ends a trace in the middle of a call, steps and locals are as ever', async () => {
  const app = project({ 'main.cjs': PROGRAM });
  await app.start('main.cjs', { breakpoints: [{ line: 18 }] });
  await host.call('set_breakpoint', { file: app.path('main.cjs'), line: 10 });
  const stops = [await host.move('trace_calls', { function: 'price' })];
  for (const tool of ['step_over', 'step_over', 'step_over']) stops.push(await host.move(tool));
  assert.deepEqual(stops.map(at), ['main.cjs:10', 'main.cjs:9', 'main.cjs:12', 'main.cjs:13']);
  assert.deepEqual(stops[3].locals.map(({ name }) => name).sort(), ['items', 'rate', 'total']);
  assert.equal(at(await host.move('step_out')), 'main.cjs:19');
});
