// Agents send several calls without waiting for the replies.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lines, startHost, write } from '../support.ts';

const LATE = { faults: { evaluate: 'late', setExpression: 'late', variables: 'late', setBreakpoints: 'late' } };

function launch(host, program, args = {}) {
  return { scriptPath: write(host, 'a.mock', lines(...program)), adapterLaunchConfig: LATE, ...args };
}

const batch = (host, calls) => Promise.all(calls.map(([tool, args]) => host.call(tool, args)));

test('a batch acts as if each call had waited for the reply before it', async (t) => {
  const host = await startHost(t);
  const wait = { timeout: 60_000 };
  const replies = await batch(host, [
    ['create_debug_session', { language: 'mock' }],
    ['start_debugging', launch(host, ['repeat i 9', 'let x = i', 'print x', 'end'], { stopOnEntry: true, ...wait })],
    ['set_breakpoint', { line: 3 }],
    ['continue_execution', wait],
    ['evaluate_expression', { expression: 'x' }],
    ['set_variable', { name: 'x', value: '70' }],
    ['continue_execution', wait],
    ['continue_execution', wait],
    ['evaluate_expression', { expression: 'x' }],
  ]);
  assert.deepEqual(
    replies.slice(4).map(({ result, value, output }) => result ?? value ?? output),
    ['0', '70', '70\n', '1\n', '2'],
  );
});

test('a call that only waits holds up neither a new breakpoint nor a pause', async (t) => {
  const host = await startHost(t);
  await host.move('start_debugging', launch(host, ['forever', 'pass', 'end'], { stopOnEntry: true }));
  const forever = ['continue_execution', { timeout: 600_000 }];
  const [hit] = await batch(host, [forever, ['set_breakpoint', { line: 2 }]]);
  assert.equal(hit.lastStop.reason, 'breakpoint');
  await host.call('clear_breakpoints');
  const both = await batch(host, [forever, ['pause_execution', { timeout: 60_000 }]]);
  assert.deepEqual(
    both.map(({ lastStop }) => lastStop.reason),
    ['pause', 'pause'],
  );
});

test('a call that hangs holds up no other session', async (t) => {
  const host = await startHost(t);
  const program = launch(host, ['let x = 1', 'pass'], { breakpoints: [{ line: 2 }] });
  await host.move('start_debugging', { ...program, adapterLaunchConfig: { faults: { evaluate: 'hang' } } });
  const hanging = host.attempt('evaluate_expression', { expression: 'x', timeout: 600_000 });
  const { sessionId } = await host.move('start_debugging', program);
  assert.equal((await host.call('evaluate_expression', { sessionId, expression: 'x' })).result, '1');
  await host.call('close_debug_session', { all: true });
  assert.equal((await hanging).code, 'engine_lost');
});
