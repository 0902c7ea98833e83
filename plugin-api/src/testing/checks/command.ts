import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { valueIn, type Bench, type Checks } from '../bench.ts';
import type { Reply } from '../host.ts';

function run({ host, sample, declaration }: Bench, args: string, rest: object): Promise<Reply> {
  const command = `${declaration.command} ${args}`;
  return host.move('start_debugging', {
    command,
    cwd: sample.folder,
    env: { KIT_GREETING: 'hi' },
    timeout: 150_000,
    ...rest,
  });
}

export const commandChecks: Checks = {
  async 'under a command, the program stops and steps, and its input, output and status are its own'(bench) {
    const { host, sample, names } = bench;
    const stop = await run(bench, '; echo "status $?"', { stdin: 'hello\n', breakpoints: [sample.at('add')] });
    sample.assertAt(stop, 'add');
    assert.deepEqual([valueIn(stop.locals, names.b), stop.parentSessionId !== undefined], ['1', true]);
    sample.assertAt(await host.move('step_over'), 'return');
    await host.call('clear_breakpoints');
    const end = await host.move('continue_execution');
    assert.deepEqual([end.state, end.exitCode], ['stopped', 0], JSON.stringify(end));
    // A build tool may print too, and may have a status of its own.
    assert.match(await host.output('stdout'), /^total 15\ngot hello\nenv hi\n(.*\n)*status [1-9]\d*\n$/m);
    assert.match(await host.output('stderr'), /^warned$/m);
  },

  async 'a command stops where it fails, and a miss lists its processes'(bench) {
    const { host, sample, declaration } = bench;
    if (!declaration.crashProgram) {
      const stop = await run(bench, 'crash', {});
      sample.assertAt(stop, 'crash');
      assert.equal(stop.lastStop.reason, 'exception');
      await host.call('close_debug_session');
    }
    const end = await run(bench, '', { stdin: 'hello\n', breakpoints: [sample.at('spin')] });
    assert.equal(end.missedBreakpoints?.length, 1, JSON.stringify(end));
    assert.equal(end.processes[0].debugged, true, JSON.stringify(end));
    assert.deepEqual(
      readdirSync(sample.folder).filter((name) => name.includes('debugmcp')),
      [],
    );
  },
};

export const interactiveChecks: Checks = {
  async 'an interactive program waits for its line'(bench) {
    const { host } = bench;
    const stop = await bench.start(['print'], { stdin: undefined, interactive: true });
    bench.sample.assertAt(stop, 'print');
    const end = await host.move('continue_execution', { input: 'late' });
    assert.equal(end.exitCode, 3, JSON.stringify(end));
    assert.match(await host.output('stdout'), /^got late$/m);
  },
};
