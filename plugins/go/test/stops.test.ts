import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { assertGone } from 'debugmcp-plugin-api/testing';
import { fixture, host, skip, start, valuesOf } from './bench.ts';

const sample = fixture('trouble');
const run = (mode: string, marks: string[] = [], rest = {}) => start(sample, marks, { args: [mode], ...rest });

test('a runtime panic and a deadlock stop on the user’s line, with their message', { skip }, async () => {
  const panic = await run('index');
  sample.assertAt(panic, 'index');
  assert.equal(panic.lastStop.text, 'panic: runtime error: index out of range [5] with length 3');
  assert.deepEqual(valuesOf(panic.locals), { items: '[1, 2, 3]', index: '5' });
  assert.equal((await host.move('continue_execution')).exitCode, 2);

  const deadlock = await run('deadlock');
  sample.assertAt(deadlock, 'deadlock');
  assert.equal(deadlock.lastStop.text, 'fatal error: all goroutines are asleep - deadlock!');
  assert.equal((await host.move('continue_execution')).exitCode, 2);
});

test('breakOnExceptions chooses which panics stop', { skip }, async () => {
  assert.equal((await run('recovered')).exitCode, 0);
  assert.equal((await run('index', [], { breakOnExceptions: 'none' })).exitCode, 2);
  const stop = await run('recovered', [], { breakOnExceptions: 'all' });
  sample.assertAt(stop, 'recovered');
  assert.equal(stop.lastStop.text, 'panic: caught');
});

test('hits on many goroutines are all heard, and do not derail a step', { skip }, async () => {
  await run('together', [], { stopOnEntry: true });
  await host.call('set_breakpoint', { ...sample.at('visit'), logMessage: '{id}' });
  await host.move('continue_execution', { to: sample.at('wait') });
  sample.assertAt(await host.move('step_over'), 'joined');
  const ids = (await host.output('console')).trim().split('\n').map(Number);
  assert.deepEqual(
    ids.toSorted((a, b) => a - b),
    [...Array(20).keys()],
  );
});

test('a breakpoint that is set during a long step leaves the step whole', { skip }, async () => {
  const gate = sample.path('gate');
  execFileSync('mkfifo', [gate]);
  await start(sample, ['blocked'], { args: ['slow', gate] });
  assert.equal((await host.call('step_over', { timeout: 0 })).state, 'running');
  assert.equal((await host.call('set_breakpoint', sample.at('spin'))).verified, true);
  await writeFile(gate, '');
  const stop = await host.move('wait_for_stop');
  sample.assertAt(stop, 'opened');
  assert.equal(stop.lastStop.reason, 'step');
});

test('a deferred call and a loop body are hit once for each pass', { skip }, async () => {
  const breakpoints = ['deferred', 'inRange'].map((mark) => ({ ...sample.at(mark), logMessage: mark }));
  await run('passes', [], { breakpoints });
  assert.equal(await host.output('console'), 'deferred\ninRange\ninRange\n');
});

test('runtime.Breakpoint stops the program', { skip }, async () => {
  sample.assertAt(await run('asks'), 'asked');
});

test('a watchpoint ends with its variable', { skip }, async () => {
  await run('watch', ['watch']);
  await host.call('set_watchpoint', { expression: 'count' });
  const { lastStop } = await host.move('continue_execution');
  assert.deepEqual([lastStop.oldValue, lastStop.newValue], ['0', '2']);
  const end = await host.move('continue_execution');
  assert.equal(end.exitCode, 0);
  assert.match(end.warning, /count went out of scope/);
});

test('a child does not outlive the program', { skip }, async () => {
  const { exitCode, output } = await run('child');
  assert.equal(exitCode, 0);
  await assertGone([Number(output)]);
});

test('a trace follows recursion, a long loop and a panic, and so does a step', { skip }, async () => {
  await run('trace', [], { stopOnEntry: true });
  const trace = async (name: string, maxCalls: number) =>
    (await host.move('trace_calls', { function: name, maxCalls })).calls;
  const outcomes = (calls) => calls.map(({ args, returnValue, exception }) => [args, returnValue ?? exception]);
  assert.deepEqual(outcomes(await trace('factorial', 3)), [
    [{ n: '3' }, '6'],
    [{ n: '2' }, '2'],
    [{ n: '1' }, '1'],
  ]);
  assert.deepEqual(outcomes(await trace('sumTo', 1)), [[{ limit: '100000' }, '5000050000']]);
  assert.deepEqual(outcomes(await trace('check', 2)), [
    [{ n: '-1' }, 'panic: negative'],
    [{ n: '2' }, '2'],
  ]);

  await host.move('continue_execution', { to: sample.at('negative') });
  assert.equal((await host.move('step_over')).location?.function, 'main.guarded');
});

test('a busy goroutine, which the runtime keeps signalling, pauses in its own code', { skip }, async () => {
  await run('busy', ['busy']);
  await host.call('clear_breakpoints');
  for (let round = 0; round < 60; round++) {
    await host.call('continue_execution', { timeout: 15 });
    const { location, locals } = await host.move('pause_execution');
    assert.equal(location.function, 'main.main');
    assert.ok([0, 1].includes(sample.at('busy').line - location.line), JSON.stringify(location));
    assert.match(valuesOf(locals).count, /^\d+$/);
  }
});
