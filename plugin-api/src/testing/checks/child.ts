import assert from 'node:assert/strict';
import type { Checks } from '../bench.ts';

export const childChecks: Checks = {
  async 'a child stops at its parent’s breakpoint, and runs on when it is closed'(bench) {
    const { host, sample, declaration } = bench;
    const stop = await bench.start(['child'], { scriptPath: sample.path(declaration.child?.program ?? '') });
    sample.assertAt(stop, 'child');
    assert.ok(stop.parentSessionId, `The stop must be a child session's: ${JSON.stringify(stop)}`);
    await host.call('close_debug_session', { sessionId: stop.sessionId });
    const end = await host.move('wait_for_stop', { sessionId: stop.parentSessionId });
    assert.deepEqual([end.state, end.exitCode], ['stopped', 0], JSON.stringify(end));
  },
};
