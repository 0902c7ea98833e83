import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { DebugClient } from '@vscode/debugadapter-testsupport';
import { byName, lines, startHost, where, write } from '../support.ts';

const PROGRAM = lines('let order = {"total": 5}', 'let password = "hunter2"', 'pass', 'pass', 'forever', 'pass', 'end');

async function connect(t, port) {
  const ide = new DebugClient('unused', 'unused', 'mock');
  ide.defaultTimeout = 60_000;
  await ide.start(port);
  t.after(() => ide._socket?.destroy());
  await ide.initializeRequest();
  return ide;
}

async function exposed(t, options) {
  const host = await startHost(t, options);
  const first = await host.move('start_debugging', {
    scriptPath: write(host, 'a.mock', PROGRAM),
    breakpoints: [{ line: 3 }],
  });
  const exposure = await host.call('expose_session');
  const ide = await connect(t, exposure.port);
  await ide.attachRequest(exposure.launchConfig);
  const [landed] = await Promise.all([ide.waitForEvent('stopped'), ide.configurationDoneRequest()]);
  const top = async () => (await ide.stackTraceRequest({ threadId: 1 })).body.stackFrames[0];
  return { host, first, exposure, ide, landed, top };
}

test('an IDE lands on the stop, reads it, follows the next, and changes nothing', async (t) => {
  const { host, exposure, ide, landed, top } = await exposed(t);
  assert.deepEqual(
    [landed.body.reason, exposure.token, exposure.redaction],
    ['breakpoint', exposure.launchConfig.mirrorToken, undefined],
  );
  assert.equal((await ide.threadsRequest()).body.threads[0].name, 'main');
  const { id: frameId, source } = await top();
  const [{ variablesReference }] = (await ide.scopesRequest({ frameId })).body.scopes;
  const { variables } = (await ide.variablesRequest({ variablesReference })).body;
  assert.deepEqual(byName(variables), { order: '{total: 5}', password: '<redacted:password>' });
  assert.equal((await ide.evaluateRequest({ expression: 'order.total', frameId })).body.result, '5');
  assert.match((await ide.sourceRequest({ source, sourceReference: 0 })).body.content, /^let order/);

  await assert.rejects(
    ide.sourceRequest({ source: { path: write(host, 'other', '') }, sourceReference: 0 }),
    /on the stack/,
  );
  await assert.rejects(ide.evaluateRequest({ expression: 'order.total = 1', frameId }), /only reads/);
  await assert.rejects(ide.setVariableRequest({ variablesReference, name: 'order', value: '1' }), /refused/);
  await assert.rejects(ide.nextRequest({ threadId: 1 }), /agent drives/);
  assert.equal(
    (await ide.setBreakpointsRequest({ source, breakpoints: [{ line: 4 }] })).body.breakpoints[0].verified,
    false,
  );

  await Promise.all([ide.waitForEvent('continued'), ide.waitForEvent('stopped'), host.move('step_over')]);
  assert.equal((await top()).line, 4);
  assert.equal((await host.call('list_debug_sessions')).sessions[0].exposure.port, exposure.port);
  await Promise.all([ide.waitForEvent('terminated'), host.call('close_debug_session')]);
});

test('nothing is served before the token, or after unexpose_session', async (t) => {
  const { host, exposure, ide } = await exposed(t);
  for (const request of [
    (stranger) => stranger.threadsRequest(),
    (stranger) => stranger.attachRequest({ mirrorToken: 'guess' }),
  ]) {
    const stranger = await connect(t, exposure.port);
    const closed = once(stranger._socket, 'close');
    await assert.rejects(request(stranger), /mirrorToken/);
    await closed;
  }
  const [, { wasExposed }] = await Promise.all([ide.waitForEvent('terminated'), host.call('unexpose_session')]);
  assert.deepEqual([wasExposed, (await host.call('unexpose_session')).wasExposed], [true, false]);
});

test('in assisted mode the IDE drives, and the agent follows', async (t) => {
  const { host, first, ide } = await exposed(t, { args: ['--mode', 'assisted'] });
  assert.equal(first.lastStop.reason, 'entry');
  const listed = (await host.client.listTools()).tools.map(({ name }) => name);
  for (const tool of [
    'continue_execution',
    'step_into',
    'trace_calls',
    'set_variable',
    'raw_command',
    'restart_debugging',
  ]) {
    assert.ok(!listed.includes(tool), tool);
    assert.match(await host.refuse(tool, {}, 'denied'), /the user drives/);
  }
  await host.refuse('evaluate_expression', { expression: 'launch()' }, 'denied');

  const threadId = 1;
  await Promise.all([ide.waitForEvent('stopped'), ide.continueRequest({ threadId })]);
  assert.equal(where(await host.move('wait_for_stop')), 'main:3');
  await Promise.all([ide.waitForEvent('stopped'), ide.nextRequest({ threadId })]);
  assert.equal(where(await host.move('wait_for_stop')), 'main:4');
  await ide.continueRequest({ threadId });
  assert.equal((await host.call('wait_for_stop', { timeout: 0 })).state, 'running');
  await ide.pauseRequest({ threadId });
  assert.equal((await host.move('wait_for_stop')).lastStop.reason, 'pause');
  assert.ok(!(await host.client.listPrompts()).prompts.some(({ name }) => name === 'auto-debug-session'));
});

test('a setting hides the step tools alone, and --tools core lists a few', async (t) => {
  const namesOf = async (host) => (await host.client.listTools()).tools.map(({ name }) => name);
  const [all, stepless, core] = await Promise.all(
    [{}, { config: { hideStepTools: true } }, { args: ['--tools', 'core'] }].map((options) => startHost(t, options)),
  );
  const kept = await namesOf(stepless);
  assert.deepEqual(
    (await namesOf(all)).filter((name) => !kept.includes(name)),
    ['step_over', 'step_into', 'step_out'],
  );
  assert.equal((await namesOf(core)).length, 13);
  assert.ok(JSON.stringify(await core.client.listTools()).length < 9100);
});
