// Random calls against the mock, with faults, held to what an agent is promised.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { assertFitsSchema } from '../reply-schemas.ts';
import { byName, lines, startHost, write } from '../support.ts';

const PROGRAM = [
  'let n = 0',
  'repeat i 4',
  'let n = call bump n',
  'print n',
  'end',
  'throw "done"',
  'func bump x',
  'let y = x + 1',
  'return y',
  'end',
];
const COMMANDS = [
  'continue',
  'next',
  'stepIn',
  'stepOut',
  'pause',
  'stackTrace',
  'scopes',
  'variables',
  'evaluate',
  'setBreakpoints',
  'threads',
  'configurationDone',
];
const MOVES = ['continue_execution', 'step_over', 'step_into', 'step_out', 'restart_debugging', 'trace_calls'];

const line = fc.constantFrom(1, 3, 4, 8, 9);
const plain = (tool, args = {}) => fc.constant([tool, args]);
const call = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .constantFrom(...MOVES.slice(0, 4))
      .chain((tool) => fc.constantFrom(0, 30_000).map((timeout) => [tool, { timeout }])),
  },
  {
    weight: 2,
    arbitrary: fc
      .record({
        line,
        condition: fc.constantFrom(null, 'n > 1', 'nope'),
        logMessage: fc.constantFrom(null, null, '{n}'),
      })
      .map((args) => ['set_breakpoint', args]),
  },
  line.map((at) => ['remove_breakpoint', { line: at }]),
  plain('trace_calls', { function: 'bump', maxCalls: 2 }),
  plain('restart_debugging'),
  plain('pause_execution', { timeout: 100 }),
  plain('get_local_variables'),
  plain('evaluate_expression', { expression: 'n' }),
  plain('list_threads'),
);
const scenario = fc.record({
  faults: fc.dictionary(fc.constantFrom(...COMMANDS), fc.constantFrom('refuse', 'die', 'late', 'late'), { maxKeys: 3 }),
  faultsAfter: fc.nat(40),
  // The calls of one batch overlap.
  batches: fc.array(fc.array(call, { minLength: 1, maxLength: 2 }), { minLength: 4, maxLength: 14 }),
});

function checkReply(tool, reply) {
  const text = JSON.stringify(reply);
  assert.ok(text.length <= 8000, text);
  assertFitsSchema(tool, reply);
  if (!reply.success) {
    assert.notEqual(reply.code, 'internal_error', text);
    assert.match(reply.error, /[.:]\s+\S/, `An error needs a next step: ${text}`);
  } else if (reply.state === 'paused') {
    assert.ok(reply.warning || (reply.lastStop && reply.location && (reply.locals || tool === 'trace_calls')), text);
    const { x, y } = byName(reply.locals ?? []);
    if (reply.location?.line === 9 && x) assert.equal(Number(y), Number(x) + 1, text);
    if (reply.location?.line === 8) assert.equal(y, undefined, text);
  }
}

test('whatever is called, and however the engine fails, the promises hold', async (t) => {
  const host = await startHost(t);
  const scriptPath = write(host, 'a.mock', lines(...PROGRAM));
  const property = fc.asyncProperty(scenario, async ({ batches, ...adapterLaunchConfig }) => {
    await host.call('close_debug_session', { all: true });
    checkReply(
      'start_debugging',
      await host.attempt('start_debugging', { scriptPath, stopOnEntry: true, adapterLaunchConfig }),
    );
    const [added, removed] = [new Set(), new Set()];
    const isSound = Object.values(adapterLaunchConfig.faults).every((fault) => fault === 'late');
    let lastFrame = 0;
    for (const batch of batches) {
      const replies = await Promise.all(batch.map(([tool, args]) => host.attempt(tool, args)));
      replies.forEach((reply, index) => {
        checkReply(batch[index][0], reply);
        if (reply.breakpointId) added.add(reply.breakpointId);
        for (const { id } of reply.removed ?? []) removed.add(id);
      });

      // The program is short, so it never runs for long: a wait that times out has lost a stop.
      const now = await host.attempt('wait_for_stop', { timeout: 20_000 });
      checkReply('wait_for_stop', now);
      assert.ok(['paused', 'stopped', 'error'].includes(now.state), JSON.stringify(now));
      if (isSound) assert.notEqual(now.state, 'error', now.error);
      const frameId = now.location?.frameId;
      if (frameId && isSound) await host.call('get_scopes', { frameId });
      if (frameId && lastFrame && frameId !== lastFrame) {
        assert.ok(frameId > lastFrame);
        await host.refuse('get_scopes', { frameId: lastFrame }, 'stale_reference');
      }
      lastFrame = frameId ?? lastFrame;
    }
    const kept = (await host.call('list_breakpoints')).breakpoints.map(({ id }) => id);
    assert.deepEqual(new Set(kept), new Set([...added].filter((id) => !removed.has(id))));
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 150, endOnFailure: true });
});
