import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byName, evaluate, fixture, host, skip, start, valuesOf } from './bench.ts';

const sample = fixture('values');
const open = (variable, rest = {}) => host.call('get_variables', { scope: variable.variablesReference, ...rest });

test('values read as Go writes them, and open through pointers and interfaces', { skip }, async () => {
  const { locals } = await start(sample, ['small']);
  assert.deepEqual(valuesOf(locals), {
    point: '{X: 3, Y: 4}',
    ring: '&{Name: "a", Next: &{Name: "b", Next: [Circular]}}',
    byName: 'map["origin": {X: 0, Y: 0}]',
    anything: '[{X: 1, Y: 2}]',
    nothing: 'nil',
    empty: 'nil',
    queue: 'chan, 1 of 4 buffered',
    name: '"naïve \\"x\\"\\n"',
    when: '2024-02-29T12:00:00Z',
  });
  const { ring, anything, byName: map } = byName(locals);
  assert.equal(anything.type, 'interface {}([]main.Point)');
  assert.deepEqual(valuesOf((await open(anything, { depth: 2 })).variables[0].children), { X: '1', Y: '2' });
  assert.deepEqual(valuesOf((await open(map, { depth: 2 })).variables[0].children), { X: '0', Y: '0' });
  assert.equal((await open(ring, { depth: 3 })).variables[1].children[1].value, '[Circular]');
  const { scopes } = await host.call('get_scopes');
  assert.deepEqual(valuesOf((await open(byName(scopes).Globals)).variables), { greeting: '"hello"' });

  await host.move('continue_execution', { to: sample.at('split') });
  const { returnValue } = await host.move('step_out');
  assert.equal(returnValue.value, '({X: 3, Y: 1}, error("odd"))');
  assert.deepEqual(valuesOf((await open(returnValue, { depth: 2 })).variables[0].children), { X: '3', Y: '1' });
});

test('expressions call functions, and variables are set', { skip }, async () => {
  await start(sample, ['small', 'split']);
  assert.deepEqual([await evaluate('&point'), await evaluate('name[:3]')], ['&{X: 3, Y: 4}', '"na\\xc3"']);
  assert.equal(await evaluate('point.Norm()'), '25');
  assert.equal(await evaluate('split(9)'), '({X: 4, Y: 1}, error("odd"))', 'a breakpoint does not stop a call');
  assert.match(await host.refuse('evaluate_expression', { expression: 'explode()' }, 'evaluation_failed'), /bang/);
  assert.equal((await host.call('set_variable', { name: 'point.X', value: '30' })).value, '30');
  assert.equal((await host.call('set_variable', { name: 'name', value: '"new"' })).value, '"new"');
  await host.refuse('set_variable', { name: 'point.X', value: '"text"' }, 'evaluation_failed');
  await host.call('clear_breakpoints');
  await host.move('continue_execution', { to: sample.at('printed') });
  assert.equal((await host.move('step_over')).output, 'new {30 4}\n');
});

test('a call that outlasts its time runs on, until it returns or is paused', { skip }, async () => {
  await start(sample, ['small']);
  await host.attempt('evaluate_expression', { expression: 'time.Sleep(300000000)', timeout: 100 });
  sample.assertAt(await host.move('wait_for_stop'), 'small');
  const error = await host.refuse('evaluate_expression', { expression: 'forever()', timeout: 500 }, 'timeout');
  assert.match(error, /runs on with it/);
  const { lastStop, location } = await host.move('pause_execution');
  assert.deepEqual([lastStop.reason, location.function], ['pause', 'main.small']);
  assert.equal(await evaluate('point.X'), '3');
  sample.assertAt(await host.move('restart_debugging'), 'small');
});

test("the console inspects, and leaves moving to the session's tools", { skip }, async () => {
  const { lastStop } = await start(sample, ['small']);
  assert.match((await host.call('raw_command', { command: 'whatis ring' })).output, /^\*main\.Node/);
  for (const command of ['continue', 'break main.split', 'restart', 'nonsense', 'print 1\ncontinue']) {
    await host.refuse('raw_command', { command }, 'evaluation_failed');
  }
  await host.call('raw_command', { command: 'exit' });
  assert.deepEqual((await host.move('wait_for_stop')).lastStop, lastStop);
  assert.equal(await evaluate('point.X'), '3');
});

test('huge values, a deep stack and 10,000 goroutines give bounded replies', { skip }, async () => {
  const large = await start(sample, ['large', 'bottom', 'crowd']);
  assert.ok(JSON.stringify(large).length < 8000);
  const { numbers, squares, text } = byName(large.locals);
  assert.match(numbers.value, /^\[0, 1, 2, .*… 1000000 items\]$/);
  const last = await open(numbers, { start: 999_998 });
  assert.deepEqual([valuesOf(last.variables), last.total], [{ '[999998]': '999998', '[999999]': '999999' }, 1e6]);
  const entries = {};
  for (let next = 0; next !== undefined;) {
    const page = await open(squares, { start: next, count: 200 });
    Object.assign(entries, valuesOf(page.variables));
    next = page.nextStart;
  }
  assert.deepEqual(entries, Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [n, String(n * n)])));
  assert.equal(text.truncated, true);
  assert.equal(await evaluate('text[49970000:]', { maxLength: 40_000 }), `"${'x'.repeat(30_000)}the end"`);

  sample.assertAt(await host.move('continue_execution'), 'bottom');
  const deepest = await host.call('get_stack_trace', { start: 9999 });
  assert.deepEqual([deepest.total, deepest.stackFrames.at(-1).name], [10_001, 'main.main']);
  assert.equal(await evaluate('depth', { frameId: deepest.stackFrames[0].id }), '1');

  sample.assertAt(await host.move('continue_execution'), 'crowd');
  const listed = await host.call('list_threads');
  assert.ok(JSON.stringify(listed).length <= 8000);
  assert.equal(listed.total, 10_001);
  const waiter = listed.threads.find(({ state }) => state === 'chan receive');
  sample.assertAt(waiter, 'waiting');
  assert.equal(waiter.name, 'main.worker');
  assert.match(await evaluate('id', { frameId: waiter.location.frameId }), /^\d+$/);
  assert.equal(await evaluate('mine'), '42');
  sample.assertAt(await host.move('step_over'), 'next');
});
