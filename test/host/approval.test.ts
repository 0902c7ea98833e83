import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { startHost, write } from '../support.ts';

const PROGRAM = 'globalThis.runs = 0;\nconst bump = () => ++runs, list = [1];\ndebugger;\nbump();\n';

async function paused(t, expressionValidation, onElicit) {
  const host = await startHost(t, { config: { expressionValidation }, onElicit });
  const scriptPath = write(host, 'a.cjs', PROGRAM);
  await host.move('start_debugging', { scriptPath });
  return { host, scriptPath };
}

test('the user allows once, for the session, or not at all', async (t) => {
  const asked = [];
  const answers = [
    { action: 'accept', content: { decision: 'once' } },
    { action: 'accept', content: { decision: 'deny' } },
    { action: 'cancel' },
    undefined,
    { action: 'accept', content: { decision: 'session' } },
    { action: 'decline' },
  ];
  const { host, scriptPath } = await paused(t, 'moderate', (question) => {
    asked.push(question);
    return answers.shift() ?? Promise.reject(new Error('the dialog broke'));
  });
  const outcomes = [];
  for (let round = 0; round < 6; round++) {
    const reply = await host.attempt('evaluate_expression', { expression: 'bump()' });
    outcomes.push(reply.result ?? reply.code);
  }
  assert.deepEqual(outcomes, ['1', 'denied', 'denied', 'denied', '2', '3']);
  assert.match(asked[0], /Risk: medium, as it calls bump\.\n\n"bump\(\)"$/);
  await host.call('evaluate_expression', { expression: 'list.includes("bump(); x = 1")' });
  assert.equal(asked.length, 5);

  const { sessionId } = await host.move('start_debugging', { scriptPath });
  await host.refuse('evaluate_expression', { sessionId, expression: 'bump()' }, 'denied');
});

test('a client that cannot ask is denied on every route, and nothing runs', async (t) => {
  const { host, scriptPath } = await paused(t, 'moderate');
  const risky = 'bump()';
  const routes = [
    ['evaluate_expression', { expression: risky }],
    ['set_variable', { name: 'runs', value: '5' }],
    ['set_breakpoint', { line: 4, condition: risky }],
    ['set_breakpoint', { line: 4, logMessage: `{${risky}}` }],
    ['continue_execution', { to: { line: 4, condition: risky } }],
    ['set_watchpoint', { expression: risky }],
    ['set_watchpoint', { expression: 'runs', condition: risky }],
    ['trace_calls', { line: 4, expressions: [risky] }],
    ['trace_calls', { function: 'bump', condition: risky }],
    ['read_memory', { address: risky }],
    ['disassemble', { address: risky }],
    ['start_debugging', { scriptPath, breakpoints: [{ line: 4, condition: risky }] }],
    ['start_debugging', { scriptPath, adapterLaunchConfig: { runtimeArgs: ['-e', '1'] } }],
    ['start_debugging', { scriptPath, dryRunSpawn: true, dapLaunchArgs: { runtimeExecutable: 'true' } }],
    ['create_debug_session', { language: 'javascript', executablePath: 'true' }],
  ];
  for (const [tool, args] of routes) assert.match(await host.refuse(tool, args, 'denied'), /cannot ask the user/);
  assert.equal((await host.call('evaluate_expression', { expression: 'runs' })).result, '0');
  assert.deepEqual(
    [(await host.call('list_breakpoints')).count, (await host.call('list_debug_sessions')).count],
    [0, 1],
  );
});

test("the engine's console always asks", async (t) => {
  const host = await startHost(t, { config: { expressionValidation: 'permissive' } });
  const adapterLaunchConfig = { capabilities: { supportsRawCommand: true } };
  await host.move('start_debugging', {
    scriptPath: write(host, 'a.mock', 'pass'),
    stopOnEntry: true,
    adapterLaunchConfig,
  });
  await host.refuse('raw_command', { command: 'help' }, 'denied');
});

test('turning a breakpoint on again asks again', async (t) => {
  const decisions = ['once', 'deny'];
  const { host } = await paused(t, 'permissive', () => ({
    action: 'accept',
    content: { decision: decisions.shift() },
  }));
  await host.call('evaluate_expression', { expression: 'bump()' });
  await host.call('set_breakpoint', { line: 4, condition: 'runs = 9' });
  await host.call('toggle_breakpoint', { breakpointId: 'b1' });
  await host.refuse('toggle_breakpoint', { breakpointId: 'b1' }, 'denied');
  assert.equal((await host.call('list_breakpoints')).breakpoints[0].enabled, false);
});

test('attachHosts limits where the agent attaches', async (t) => {
  const host = await startHost(t, { config: { attachHosts: [] } });
  for (const where of [{ port: 1 }, { url: 'ws://localhost:1/id' }]) {
    assert.match(await host.refuse('attach_to_process', { language: 'javascript', ...where }, 'denied'), /attachHosts/);
  }
});

test("attachHosts holds for a host in a plugin's options too", async (t) => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.destroy())).listen(0, '127.0.0.2');
  await once(server, 'listening');
  t.after(() => server.close());
  const host = await startHost(t, { config: { attachHosts: ['localhost'] } });
  const args = { language: 'ruby', adapterConfig: { debugPort: `127.0.0.2:${server.address().port}` } };
  assert.match(await host.refuse('attach_to_process', args, 'denied'), /attachHosts.*not 127\.0\.0\.2/);
  assert.equal(connections, 0);
});
