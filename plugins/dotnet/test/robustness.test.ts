import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it, type TestContext } from 'node:test';
import { assertGone, descendantsOf, Target, type Reply, type TestHost } from 'debugmcp-plugin-api/testing';
import { startHost, valuesOf, Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env, dotnet } = await dotnetSdk();

describe('.NET at scale, and under faults', { skip }, () => {
  const bench = new Workbench('fixtures/tour', env);
  const emptyFolder = () => mkdtempSync(join(bench.host.folder, 'tmp-'));

  async function spinning(t: TestContext): Promise<Target> {
    // A launch builds it, if no test has yet.
    await bench.start('exit');
    await bench.host.call('close_debug_session', { all: true });
    const target = new Target({
      command: dotnet,
      args: [bench.sample.path('bin/Debug/Tour.dll'), 'spin'],
      env: { TMPDIR: emptyFolder() },
    });
    t.after(() => target.kill());
    await target.prints(/tick/);
    return target;
  }

  async function attachAtBreakpoint(host: TestHost, target: Target): Promise<void> {
    const args = { language: 'dotnet', processId: target.pid, breakpoints: [bench.sample.at('spin')] };
    bench.sample.assertAt(await host.move('attach_to_process', args), 'spin');
  }

  const runsOn = (target: Target) => target.prints(/(tick\s+){5}/, target.output.length);
  const programId = async (): Promise<number> => (await bench.host.call('list_debug_sessions')).sessions[0].pid;
  const killEngine = (program?: number) => {
    for (const pid of descendantsOf(bench.host.pid)) if (pid !== program) process.kill(pid, 'SIGKILL');
  };
  /** The news of a death takes a moment to arrive, and until then the session is as it was. */
  async function ending(): Promise<Reply> {
    for (;;) {
      const reply = await bench.host.attempt('wait_for_stop');
      if (reply.state === 'stopped' || reply.state === 'error') return reply;
    }
  }

  it('keeps a stop small beside a million items and a string of 50 million characters', async () => {
    const stop = await bench.start('huge', ['huge']);
    assert.ok(JSON.stringify(stop).length < 8000);
    const [list, map, text, hidden] = stop.locals;
    assert.match(list.value, /^\[0, 1, 2, .*… 1000000 items]$/);
    for (const { value, truncated } of [text, hidden]) assert.ok(truncated && value.endsWith('x…"'), value);
    const lastOf = async ({ variablesReference: scope }: Reply, start: number) =>
      valuesOf((await bench.host.call('get_variables', { scope, start })).variables);
    assert.deepEqual(await lastOf(list, 999_999), { '[999999]': '999999' });
    assert.deepEqual(await lastOf(map, 999_998), { 999999: '-999999' });
    await bench.assertResults({ 'text[^1]': "'x'", 'list.Skip(500000).Take(2)': '[500000, 500001]' });
    await bench.host.refuse('evaluate_expression', { expression: 'list.Sum(n => map.Count)', timeout: 100 }, 'timeout');
  });

  it('reads a stack 10,000 deep to its end', async () => {
    await bench.start('deep', ['bottom']);
    const { stackFrames, total } = await bench.host.call('get_stack_trace', { start: 9999 });
    assert.deepEqual([total, stackFrames.map(({ name }: Reply) => name)], [10_001, ['Scale.Deep', 'Program.Main']]);
    assert.equal(
      (await bench.host.call('evaluate_expression', { expression: 'left', frameId: stackFrames[0].id })).result,
      '10000',
    );
  });

  it('lists 1,000 threads, and evaluates beside them', async () => {
    await bench.start('threads', ['crowd']);
    const { threads, total } = await bench.host.call('list_threads', { start: 900 });
    assert.ok(total > 1000, total);
    assert.match(threads[0].name, /^worker \d+$/);
    assert.equal(threads[0].location.function, 'Scale.Threads.lambda');
    await bench.assertResults({ 'started.CurrentCount': '0' });
  });

  it('leaves no files of a launched program whose engine is killed', async () => {
    const TMPDIR = emptyFolder();
    await bench.start('spin', ['spin'], { env: { TMPDIR } });
    const program = await programId();
    killEngine(program);
    await ending();
    await assertGone([program]);
    await bench.host.call('close_debug_session', { all: true });
    assert.deepEqual(readdirSync(TMPDIR), []);
  });

  it('lets an attached target run on when the engine is killed, stopped or running, and attaches again', async (t) => {
    const target = await spinning(t);
    await attachAtBreakpoint(bench.host, target);
    for (const isRunning of [false, true]) {
      if (isRunning) {
        await bench.host.call('toggle_breakpoint', { breakpointId: 'b1', enabled: false });
        await bench.host.call('continue_execution', { timeout: 0 });
      }
      killEngine();
      assert.match((await ending()).error, new RegExp(`Process ${target.pid} runs on`));
      await runsOn(target);
      await bench.host.call('toggle_breakpoint', { breakpointId: 'b1', enabled: true });
      await bench.host.move('restart_debugging');
      bench.sample.assertAt(await bench.host.move('wait_for_stop'), 'spin');
    }
  });

  it('lets an attached target run on when the engine is killed in an evaluation', async (t) => {
    const target = await spinning(t);
    await attachAtBreakpoint(bench.host, target);
    const call = bench.host.attempt('evaluate_expression', { expression: 'Slow()' });
    await target.prints(/evaluating/);
    killEngine();
    await call;
    await ending();
    await runsOn(target);
  });

  it('lets an attached target run on when the server is killed in an endless evaluation', async (t) => {
    const target = await spinning(t);
    const host = await startHost(env);
    t.after(() => host.close());
    await attachAtBreakpoint(host, target);
    host.attempt('evaluate_expression', { expression: 'Forever()' }).catch(() => {});
    await target.prints(/evaluating/);
    const engines = descendantsOf(host.pid);
    process.kill(host.pid, 'SIGKILL');
    await assertGone(engines);
    await runsOn(target);
  });

  it('lets an attached target run on when the server and the engine are killed together', async (t) => {
    const target = await spinning(t);
    const host = await startHost(env);
    t.after(() => host.close());
    await attachAtBreakpoint(host, target);
    const engine = descendantsOf(host.pid).find((pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'dotnet\n')!;
    process.kill(host.pid, 'SIGSTOP');
    for (const pid of [engine, host.pid]) process.kill(pid, 'SIGKILL');
    await runsOn(target);
  });

  it('in an attached Release build, vouches for no breakpoint before its hit, and sets no local', async (t) => {
    const { host, sample } = bench;
    await bench.start('exit', [], { adapterLaunchConfig: { buildConfiguration: 'Release' } });
    await host.call('close_debug_session', { all: true });
    const args = [sample.path('bin/Release/Tour.dll'), 'spin'];
    const target = new Target({ command: dotnet, args, env: { TMPDIR: emptyFolder() } });
    t.after(() => target.kill());
    await target.prints(/tick/);
    await host.move('attach_to_process', { language: 'dotnet', processId: target.pid, stopOnEntry: true });
    const { verified, message } = await host.call('set_breakpoint', sample.at('bottom'));
    assert.equal(verified, false);
    assert.match(message, /Tour\.dll runs optimized/);
    assert.match(
      await host.refuse('set_variable', { name: 'tick', value: '1' }, 'evaluation_failed'),
      /Tour\.dll is optimized/,
    );
  });

  it('ends an attached target when asked to', async (t) => {
    const ended = await spinning(t);
    await attachAtBreakpoint(bench.host, ended);
    await bench.host.call('detach_from_process', { terminateProcess: true });
    await assertGone([ended.pid]);
  });

  it('names why a process cannot be attached to', async (t) => {
    await bench.start('exit');
    const other = new Target({
      command: process.execPath,
      args: ['-e', 'console.log("tick"); process.stdin.resume()'],
    });
    const closed = new Target({
      command: dotnet,
      args: [bench.sample.path('bin/Debug/Tour.dll'), 'spin'],
      env: { DOTNET_EnableDiagnostics: '0' },
    });
    t.after(() => Promise.all([other.kill(), closed.kill()]));
    await Promise.all([other.prints(/tick/), closed.prints(/tick/)]);
    const attach = ({ pid }: Target) =>
      bench.host.refuse('attach_to_process', { language: 'dotnet', processId: pid }, 'attach_failed');
    assert.match(await attach(other), /not a \.NET program/);
    assert.match(await attach(closed), /DOTNET_EnableDiagnostics=0/);
  });
});
