import assert from 'node:assert/strict';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { describe, it, type TestContext } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Target, TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import { pluginFolder, valuesOf } from './helpers.ts';

const fixtures = fileURLToPath(new URL('fixtures/netcoredbg', import.meta.url));

/** A server whose netcoredbg replays a transcript. Nothing is run, so the SDK and the build are stand-ins too. */
async function replaying(t: TestContext, transcript: string) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'debugmcp-replay-')));
  mkdirSync(join(folder, 'bin'));
  cpSync(join(fixtures, 'Program.cs'), join(folder, 'Program.cs'));
  for (const name of ['sample.dll', 'sample.pdb', 'sample.runtimeconfig.json'])
    writeFileSync(join(folder, 'bin', name), '');
  writeFileSync(join(folder, 'bin/dotnet'), '#!/bin/sh\ncat\n', { mode: 0o755 });
  const env = {
    NETCOREDBG_PATH: join(fixtures, 'replay.mjs'),
    PATH: `${join(folder, 'bin')}${delimiter}${process.env.PATH}`,
    TRANSCRIPT: transcript,
    WORKSPACE: folder,
  };
  const host = await TestHost.start({
    config: { plugins: [{ package: pluginFolder, options: { engine: 'netcoredbg' } }] },
    env,
  });
  t.after(() => host.close().finally(() => rmSync(folder, { recursive: true })));
  const file = join(folder, 'Program.cs');
  const launch = { language: 'dotnet', scriptPath: join(folder, 'bin/sample.dll') };
  return { host, folder, file, launch };
}

const placeOf = ({ location }: Reply) => `${location.function}:${location.line}`;

describe('netcoredbg, replayed', () => {
  it('stops, shows items in place of raw fields, steps and ends', async (t) => {
    const { host, file, launch } = await replaying(t, 'launch');
    const stop = await host.move('start_debugging', { ...launch, breakpoints: [{ file, line: 16 }] });
    assert.deepEqual([placeOf(stop), stop.lastStop.breakpointIds], ['Program.Main:16', ['b1']]);
    assert.equal((await host.call('list_breakpoints')).breakpoints[0].verified, true);
    const { args, list, map } = valuesOf(stop.locals);
    assert.deepEqual([args, list, map], ['["basic"]', '[1, 2, 3]', '["a": 1]']);

    const { variables } = await host.call('get_local_variables', { names: ['point', 'list', 'map'], depth: 2 });
    const children = variables.map((each: Reply) => valuesOf(each.children));
    assert.deepEqual(children, [{ X: '3', Y: '4', Sum: '7' }, { '[0]': '1', '[1]': '2', '[2]': '3' }, { '"a"': '1' }]);
    assert.equal((await host.call('evaluate_expression', { expression: 'count + point.Sum' })).result, '28');
    assert.match(
      await host.refuse('evaluate_expression', { expression: 'missing' }, 'evaluation_failed'),
      /does not exist/,
    );

    assert.equal(placeOf(await host.move('step_into', { detail: 'brief' })), 'Program.Twice:22');
    assert.equal(placeOf(await host.move('step_out', { detail: 'brief' })), 'Program.Main:16');
    assert.equal(placeOf(await host.move('step_over', { detail: 'brief' })), 'Program.Main:17');
    const end = await host.move('continue_execution');
    assert.deepEqual([end.exitCode, end.output], [3, 'hello 42 7 3 1\n']);
  });

  it('follows a step over await to its new thread, under the method’s own name', async (t) => {
    const { host, file, launch } = await replaying(t, 'async-step');
    await host.move('start_debugging', { ...launch, breakpoints: [{ file, line: 42 }], detail: 'brief' });
    const stop = await host.move('step_over');
    assert.deepEqual([placeOf(stop), stop.lastStop], ['Program.Later:43', { reason: 'step', threadId: 3525 }]);
    assert.deepEqual(valuesOf(stop.locals), { value: '4' });
  });

  it('gives an uncaught exception’s plain type and message', async (t) => {
    const { host, launch } = await replaying(t, 'exception');
    const stop = await host.move('start_debugging', launch);
    assert.deepEqual(
      [placeOf(stop), stop.lastStop.text],
      ['Program.Fail:28', 'System.InvalidOperationException: bad input'],
    );
  });

  it('passes an uncaught exception when none should stop, gives the program its input, and misses the PDB', async (t) => {
    const { host, folder, launch } = await replaying(t, 'exception');
    rmSync(join(folder, 'bin/sample.pdb'));
    const PROBE = join(folder, 'what dotnet read');
    const end = await host.move('start_debugging', {
      ...launch,
      breakOnExceptions: 'none',
      stdin: 'hello\n',
      env: { PROBE },
    });
    assert.deepEqual([end.state, end.exitCode], ['stopped', 1]);
    assert.match(end.warning, /sample\.dll has no PDB/);
    assert.equal(readFileSync(PROBE, 'utf8'), 'hello\n');
  });

  it('reports a failed start in the runtime’s words', async (t) => {
    const { host, launch } = await replaying(t, 'launch-error');
    assert.match(await host.refuse('start_debugging', launch, 'launch_failed'), /runtimeconfig\.json' was not found/);
  });

  it('never hands over a dll that is missing, and turns the notice of a Release build into a warning', async (t) => {
    const { host, folder, launch } = await replaying(t, 'missing-program');
    const missing = { ...launch, scriptPath: join(folder, 'bin/missing.dll') };
    assert.match(await host.refuse('start_debugging', missing, 'file_not_found'), /missing\.dll/);
    // Given a missing dll, netcoredbg debugs the SDK itself, which is a Release build.
    assert.match((await host.move('start_debugging', launch)).warning, /Spectre\.Console\.dll is a Release build/);
  });

  it('attaches, stops and detaches', async (t) => {
    const { host, file } = await replaying(t, 'attach');
    const target = new Target({ command: process.execPath, args: ['-e', 'process.stdin.resume()'] });
    t.after(() => target.kill());
    await host.call('attach_to_process', { language: 'dotnet', processId: target.pid, stopOnEntry: false });
    await host.call('set_breakpoint', { file, line: 36 });
    const stop = await host.move('wait_for_stop');
    assert.deepEqual([placeOf(stop), valuesOf(stop.locals)], ['Program.Loop:36', { tick: '12' }]);
    assert.equal((await host.call('detach_from_process')).detached, true);
  });
});
