import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertGone, descendantsOf } from 'debugmcp-plugin-api/testing';
import { lines, startHost, write } from '../support.ts';

function launch(host, faults, program = lines('let x = 1', 'pass', 'pass')) {
  const scriptPath = write(host, 'a.mock', program);
  return { scriptPath, breakpoints: [{ line: 2 }], adapterLaunchConfig: { faults }, timeout: 60_000 };
}

test('an engine that dies is an error with its last output, and a restart works', async (t) => {
  const host = await startHost(t);
  await host.call('start_debugging', launch(host, {}, lines('pass', 'pass', 'crash out of cheese')));
  const reply = await host.attempt('continue_execution', { timeout: 60_000 });
  assert.deepEqual([reply.state, reply.code], ['error', 'engine_lost']);
  assert.match(reply.error, /out of cheese/);
  assert.equal((await host.move('restart_debugging')).location.line, 2);
});

test('an engine that dies at any request leaves a true state', async (t) => {
  const host = await startHost(t);
  for (const command of [
    'initialize',
    'launch',
    'setBreakpoints',
    'configurationDone',
    'stackTrace',
    'scopes',
    'variables',
  ]) {
    const reply = await host.attempt('start_debugging', launch(host, { [command]: 'die' }));
    assert.deepEqual([reply.success, reply.state], [false, 'error'], `${command}: ${JSON.stringify(reply)}`);
  }
});

test('a refused step leaves the stop as it was, and refused locals are not an empty list', async (t) => {
  const host = await startHost(t);
  const stop = await host.call('start_debugging', launch(host, { next: 'refuse', variables: 'refuse' }));
  assert.equal(stop.locals, undefined);
  assert.match(stop.warning, /locals could not be read.*scripted to fail/);
  await host.refuse('get_local_variables', {}, 'engine_error');
  await host.refuse('step_over', {}, 'engine_error');
  assert.equal((await host.call('wait_for_stop', { timeout: 0 })).location.line, 2);
});

test('an evaluation that hangs times out, and close does not queue behind another', async (t) => {
  const host = await startHost(t);
  await host.call('start_debugging', launch(host, { evaluate: 'hang' }));
  await host.refuse('evaluate_expression', { expression: 'x', timeout: 1 }, 'timeout');
  const hanging = host.attempt('evaluate_expression', { expression: 'x', timeout: 600_000 });
  const queued = host.attempt('get_stack_trace');
  assert.equal((await host.call('pause_execution')).state, 'paused');
  await host.call('close_debug_session');
  assert.deepEqual([(await hanging).code, (await queued).code], ['engine_lost', 'session_not_found']);
});

for (const ending of ['SIGKILL', 'SIGTERM', 'a closed stdin', 'close_debug_session']) {
  test(`after ${ending}, neither the program nor a grandchild that left its group is left`, async (t) => {
    const host = await startHost(t);
    const program = lines(
      "const { spawn } = require('node:child_process');",
      "spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });",
      'debugger;',
    );
    await host.move('start_debugging', { scriptPath: write(host, 'a.cjs', program) });
    const started = descendantsOf(host.pid);
    assert.equal(started.length, 2);
    if (ending === 'close_debug_session') await host.call(ending);
    else if (ending === 'a closed stdin') await host.client.close();
    else process.kill(host.pid, ending);
    await assertGone(started);
  });
}
