import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { it } from 'node:test';
import { connectDap } from 'debugmcp-plugin-api';
import { freePort, Sample, Target } from 'debugmcp-plugin-api/testing';
import { byName, lines, write } from '../../../test/support.ts';
import { onEach, startHost } from './bench.ts';

const RUNS_ON = /(tick\s+){5}/;

onEach('flow', (bench) => {
  async function open(t, flags: string[], mode: string, ready: RegExp, { folder } = bench.sample) {
    const target = new Target(
      { command: bench.env.RDBG_PATH, args: ['--open', ...flags, 'main.rb', mode], env: bench.env },
      folder,
    );
    t.after(() => target.kill());
    await target.prints(ready);
    return target;
  }

  /** An attach waits only briefly for its first stop. */
  async function arrive(host, args: object, mark: string) {
    const reply = await host.move('attach_to_process', args);
    bench.sample.assertAt(reply.state === 'running' ? await host.move('wait_for_stop') : reply, mark);
  }

  it('attaches by socket path, with path mappings and no local Ruby', async (t) => {
    const remote = new Sample(bench.sample.folder, bench.host.folder);
    const socketPath = join(bench.host.folder, 'rdbg.sock');
    const target = await open(t, ['--nonstop', '--sock-path', socketPath], 'spin', RUNS_ON, remote);
    const bare = await startHost({ PATH: '/nowhere' });
    t.after(() => bare.close());
    const pathMappings = [{ localRoot: bench.sample.folder, remoteRoot: remote.folder }];
    await bare.move('attach_to_process', {
      language: 'ruby',
      adapterConfig: { socketPath },
      pathMappings,
    });
    const paused = await bare.move('wait_for_stop');
    assert.deepEqual(
      [paused.location.file, byName(paused.locals).mode, paused.output],
      [bench.sample.path('main.rb'), '"spin"', undefined],
    );
    await bare.call('set_breakpoint', bench.sample.at('spin'));
    bench.sample.assertAt(await bare.move('continue_execution'), 'spin');
    assert.equal((await bare.call('evaluate_expression', { expression: 'p 6 * 7' })).output, '42\n');
    await bare.move('restart_debugging');
    await bare.move('wait_for_stop');
    bench.sample.assertAt(await bare.move('continue_execution'), 'spin');
    await bare.call('clear_breakpoints');
    await bare.call('set_breakpoint', { ...bench.sample.at('spin'), logMessage: 'sum {1 + 2}' });
    await bare.call('continue_execution', { timeout: 0 });
    while (!(await bare.output('console')).includes('sum 3')) await bare.call('wait_for_stop', { timeout: 100 });
    await bare.call('detach_from_process');
    await target.prints(RUNS_ON, target.output.length);
  });

  it('an entry with no address finds the only socket in the usual folder', async (t) => {
    const TMPDIR = dirname(write(bench.host, 't/.keep', ''));
    const env = { ...bench.env, TMPDIR, XDG_RUNTIME_DIR: undefined, RUBY_DEBUG_SOCK_DIR: undefined };
    const host = await startHost(env);
    t.after(() => host.close());
    const configuration = 'Attach';
    const configurations = [{ name: configuration, type: 'rdbg', request: 'attach' }];
    write(host, '.vscode/launch.json', JSON.stringify({ configurations }));
    const refusal = async () => (await host.attempt('attach_to_process', { configuration })).error;
    const start = async () => {
      const args = ['--open', '--nonstop', 'main.rb', 'spin'];
      const target = new Target({ command: bench.env.RDBG_PATH, args, env }, bench.sample.folder);
      t.after(() => target.kill());
      await target.prints(RUNS_ON);
      return target;
    };
    assert.match(await refusal(), /No rdbg has a socket in/);
    const [killed, live] = await Promise.all([start(), start()]);
    assert.match(await refusal(), new RegExp(`Several programs.*-${live.pid}\\b.*socketPath`));
    await killed.kill();
    await host.move('attach_to_process', { configuration });
    await host.move('wait_for_stop');
    assert.equal((await host.call('evaluate_expression', { expression: '$$' })).result, String(live.pid));
  });

  it('a target that waits for a debugger misses no breakpoint, and its end is told', async (t) => {
    const port = await freePort();
    await open(t, ['--host', '127.0.0.1', '--port', String(port)], 'steps', /wait for debugger connection/);
    await arrive(
      bench.host,
      {
        language: 'ruby',
        port,
        breakpoints: [bench.sample.at('build'), bench.sample.at('late')],
      },
      'build',
    );
    await bench.reach('continue_execution', 'late');
    assert.equal((await bench.host.move('continue_execution')).state, 'stopped');
  });

  it('the target runs on when the server is killed in an endless evaluation, and takes another attach', async (t) => {
    const port = await freePort();
    const target = await open(t, ['--nonstop', '--host', '127.0.0.1', '--port', String(port)], 'spin', RUNS_ON);
    const args = { language: 'ruby', port, breakpoints: [bench.sample.at('spin')] };
    const doomed = await startHost(bench.env);
    t.after(() => doomed.close());
    await arrive(doomed, args, 'spin');
    doomed.attempt('evaluate_expression', { expression: 'puts :begun; loop {}', timeout: 170_000 }).catch(() => {});
    await target.prints(/begun/);
    process.kill(doomed.pid, 'SIGKILL');
    await target.prints(RUNS_ON, target.output.length);
    await arrive(bench.host, args, 'spin');
    await bench.host.call('detach_from_process', { terminateProcess: true });
    await assert.rejects(target.prints(/never/), /The target ended/);
  });

  it('core methods that were replaced before the attach are not run on values', async (t) => {
    const port = await freePort();
    const program = lines(
      '$stdout.sync = true',
      "class Time; alias plain_inspect inspect; def inspect = 'ran'; end",
      "String.prepend(Module.new { def inspect = self == 'mine' ? 'ran' : super })",
      "class Range; def exclude_end? = 'ran'; end",
      "values = [Time.utc(2024), 'mine', 1..2]",
      "loop { puts 'tick'; sleep 0.01 }",
    );
    const folder = dirname(write(bench.host, 'replaced/main.rb', program));
    await open(t, ['--nonstop', '--host', '127.0.0.1', '--port', String(port)], '', RUNS_ON, { folder });
    await bench.host.move('attach_to_process', { language: 'ruby', port });
    assert.equal(
      byName((await bench.host.move('wait_for_stop')).locals).values,
      '[2024-01-01 00:00:00 UTC, "mine", #<Range, unreadable: the program has replaced exclude_end?>]',
    );
  });

  it('after a detach, rdbg serves another client as it always does', async (t) => {
    const port = await freePort();
    await open(t, ['--nonstop', '--host', '127.0.0.1', '--port', String(port)], 'spin', RUNS_ON);
    await arrive(
      bench.host,
      {
        language: 'ruby',
        adapterConfig: { debugPort: `127.0.0.1:${port}` },
        breakpoints: [bench.sample.at('spin')],
      },
      'spin',
    );
    await bench.host.call('detach_from_process');

    const socket = connect(port, '127.0.0.1');
    t.after(() => socket.destroy());
    const stock = connectDap(socket, socket);
    assert.equal((await stock.request('initialize', { adapterID: 'ruby' })).supportsStepBack, true);
    await stock.request('pause', { threadId: 1 });
    const { stackFrames } = await stock.request('stackTrace', { threadId: 1 });
    const frameId = stackFrames.at(-1).id;
    assert.equal((await stock.request('evaluate', { expression: 'mode', frameId, context: 'repl' })).result, '"spin"');
    const ours = `[Kernel, Binding, Module].flat_map { |holder|
      (holder.instance_methods + holder.private_instance_methods).map { holder.instance_method(_1).source_location }
    }.flatten.grep(/debugmcp\\)/) + Thread.list.map(&:name).grep(/debugmcp/)`;
    assert.equal((await stock.request('evaluate', { expression: ours, frameId, context: 'repl' })).result, '[]');
  });
});
