import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { before, it } from 'node:test';
import { assertGone, descendantsOf } from 'debugmcp-plugin-api/testing';
import { onEachEngine } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const isEngine = (pid: number) => /^(gdb|lldb-dap)/.test(readFileSync(`/proc/${pid}/comm`, 'utf8'));

onEachEngine(await engines(), where, (suite) => {
  before(() => void suite.run('gcc', '-g', 'echoes.c', '-o', 'echoes'));

  for (const moment of ['paused', 'running']) {
    it(`leaves an attached program whole when the engine is killed while that is ${moment}`, async (t) => {
      const { host, sample } = suite;
      const program = spawn(sample.path('echoes'));
      t.after(() => program.kill('SIGKILL'));
      const ended = once(program, 'close');
      await once(program.stdout, 'data');
      let echoed = '';
      program.stdout.on('data', (chunk) => (echoed += chunk));

      await host.move('attach_to_process', { language: 'cpp', processId: program.pid });
      await host.call('set_breakpoint', sample.at('letter'));
      program.stdin.write('a');
      sample.assertAt(await host.move('continue_execution'), 'letter');
      if (moment === 'running') {
        await Promise.all([host.call('continue_execution', { timeout: 0 }), once(program.stdout, 'data')]);
      }
      const started = descendantsOf(host.pid);
      process.kill(started.find(isEngine) as number, 'SIGKILL');
      await assertGone(started);

      program.stdin.end('bc');
      assert.deepEqual([await ended, echoed], [[0, null], 'abc']);
    });
  }
});
