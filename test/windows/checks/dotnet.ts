// Off Linux, .NET needs netcoredbg, which no registry carries. So these are the refusals.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project } from './support.ts';

test('the SDK is found, and each way to start says what it lacks', async (t) => {
  const project = new Project({ 'Program.cs': ['System.Console.WriteLine(1);'] });
  const host = await project.serve(t);
  assert.match(
    await host.refuse('start_debugging', { scriptPath: 'Program.cs' }, 'missing_toolchain'),
    /NETCOREDBG_PATH/,
  );
  assert.match(await host.refuse('record_run', { scriptPath: 'Program.cs' }, 'unsupported'), /Linux only/);
  const ended = await host.move('start_debugging', { command: 'dotnet --list-sdks', language: 'dotnet' });
  assert.equal(ended.exitCode, 0);
  assert.match(JSON.stringify(ended), /on Linux only/);
  const { status, stdout } = project.cli('doctor', 'dotnet');
  assert.match(stdout, /missing: .*netcoredbg/);
  assert.equal(status, 1);
});
