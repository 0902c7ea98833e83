import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readFileSync, readSync, realpathSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { freePort, Target } from 'debugmcp-plugin-api/testing';
import { write } from '../../../test/support.ts';
import { codeMappingIn } from '../src/attach/safety-net.ts';
import { buildBinary, underDelve } from './binaries.ts';
import { env, evaluate, fixture, host, skip, startHost } from './bench.ts';

const sample = fixture('trouble');
const binary = skip ? '' : await buildBinary(sample.folder, host.folder, env);
const breakpoints = [sample.at('spin')];

/** The Delve that our own server started. A tracer is named by one of its threads. */
function tracerOf(pid: number): number {
  const field = (id: number, name: string) =>
    Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(readFileSync(`/proc/${id}/status`, 'utf8'))[1]);
  return field(field(pid, 'TracerPid'), 'Tgid');
}

function codeOf(pid: number): Buffer {
  const { start, end } = codeMappingIn(readFileSync(`/proc/${pid}/maps`, 'utf8'), realpathSync(binary));
  const [memory, bytes] = [openSync(`/proc/${pid}/mem`, 'r'), Buffer.alloc(end - start)];
  readSync(memory, bytes, 0, bytes.length, start);
  closeSync(memory);
  return bytes;
}

test('path mappings reach a binary that was built elsewhere, and no local Go is needed', { skip }, async (t) => {
  const trimmed = await buildBinary(sample.folder, host.folder, env, ['-trimpath']);
  const port = await freePort();
  const target = new Target({ ...underDelve(trimmed, port, 'spin'), env });
  t.after(() => target.kill());
  await target.prints(/tick/);
  const bare = await startHost({ PATH: '/nowhere' });
  t.after(() => bare.close());
  await bare.move('attach_to_process', { language: 'go', port });
  assert.match(
    JSON.stringify(await bare.call('set_breakpoint', breakpoints[0])),
    /pathMappings.*example\.com\/trouble/,
  );
  await bare.call('close_debug_session');

  const substitutePath = [{ from: sample.folder, to: 'example.com/trouble' }];
  const entry = { type: 'go', name: 'Remote', request: 'attach', mode: 'remote', port, substitutePath };
  write(bare, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
  sample.assertAt(await bare.move('attach_to_process', { configuration: 'Remote', breakpoints }), 'spin');
  const stop = await bare.move('step_into');
  assert.deepEqual([stop.location.file, stop.stack], [sample.at('spin').file, []]);
});

test(
  'a Delve whose program has not begun stops at its entry, and says that it serves one client',
  { skip },
  async (t) => {
    const port = await freePort();
    const target = new Target({
      command: 'dlv',
      args: ['exec', '--headless', `--listen=127.0.0.1:${port}`, binary, 'spin'],
      env,
    });
    t.after(() => target.kill());
    await target.prints(/listening/);
    const { lastStop, location, warning } = await host.move('attach_to_process', { language: 'go', port });
    assert.deepEqual([lastStop.reason, location.function], ['entry', 'main.main']);
    assert.match(warning, /--accept-multiclient/);
  },
);

test('a process that is not Go is refused, and lives on', { skip }, async (t) => {
  const other = new Target({ command: 'sh', args: ['-c', 'while :; do echo tick; sleep 0.01; done'] });
  t.after(() => other.kill());
  await host.refuse('attach_to_process', { language: 'go', processId: other.pid }, 'attach_failed');
  await other.prints(/(tick\s+){5}/, other.output.length);
});

for (const moment of ['paused', 'running', 'watching']) {
  const onLinux = process.platform === 'linux' && process.arch === 'x64';
  test(`a program outlives a Delve that is killed while ${moment}`, { skip: skip || !onLinux }, async (t) => {
    const target = new Target({ command: binary, args: ['gated'] });
    t.after(() => target.kill());
    await target.prints(/tick/);
    const before = codeOf(target.pid);
    await host.move('attach_to_process', { language: 'go', processId: target.pid });
    await host.call('set_breakpoint', sample.at('gated'));
    process.kill(target.pid, 'SIGUSR1');
    sample.assertAt(await host.move('continue_execution'), 'gated');
    if (moment === 'watching') await host.call('set_watchpoint', { expression: 'rounds' });
    if (moment === 'running') await host.call('continue_execution', { timeout: 0 });
    process.kill(tracerOf(target.pid), 'SIGKILL');
    let end;
    do end = await host.attempt('wait_for_stop');
    while (['paused', 'running'].includes(end.state));
    assert.match(end.error, /Delve has died\. Its breakpoints were taken out of the program, which runs on/);
    await target.prints(/tick 2/);
    process.kill(target.pid, 'SIGUSR1');
    await target.prints(/tick 3/);
    if (moment !== 'watching') assert.ok(codeOf(target.pid).equals(before));
  });
}

test(
  'after a detach, the code of the program is as it was',
  { skip: skip || process.platform !== 'linux' },
  async (t) => {
    const target = new Target({ command: binary, args: ['spin'] });
    t.after(() => target.kill());
    await target.prints(/tick/);
    const before = codeOf(target.pid);
    await host.move('attach_to_process', { language: 'go', processId: target.pid, breakpoints });
    assert.ok(!codeOf(target.pid).equals(before));
    await host.call('detach_from_process');
    assert.ok(codeOf(target.pid).equals(before));
  },
);

test('a core dump opens at its panic', { skip }, async () => {
  writeFileSync(sample.path('commands'), 'continue\ndump dumped\nexit\n');
  const args = ['exec', binary, '--allow-non-terminal-interactive', '--init', 'commands', '--', 'index'];
  execFileSync('dlv', args, { cwd: sample.folder, env: { ...process.env, ...env }, stdio: 'ignore' });
  const adapterLaunchConfig = { coreFile: sample.path('dumped') };
  const stop = await host.move('start_debugging', { scriptPath: binary, adapterLaunchConfig });
  sample.assertAt(stop, 'index');
  assert.match(stop.lastStop.text, /index out of range \[5\]/);
  assert.equal(await evaluate('items'), '[1, 2, 3]');
  assert.equal(await evaluate('strconv.Itoa(slices.Max(append(items, 4))) + "!"'), '"4!"');
  assert.match(
    await host.refuse('evaluate_expression', { expression: 'fmt.Println()' }, 'evaluation_failed'),
    /core dump/,
  );
  assert.match(await host.refuse('step_over', {}, 'unsupported'), /core dump cannot run/);
  sample.assertAt(await host.move('wait_for_stop'), 'index');
});
