// What an attached debugger costs a caught exception in .NET: npx tsx test/bench/floors/dotnet-exceptions.ts
// The program has no PDB, so the runtime reports no exception at all, and the second row is the floor.
import { execFileSync } from 'node:child_process';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { dotnetSdk } from '../../../plugins/dotnet/test/toolchains.ts';
import { lines, SERVER, write } from '../../support.ts';

const { dotnet, env } = await dotnetSdk();
const host = await TestHost.start({ command: [process.execPath, SERVER], env });
try {
  const project = '<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><DebugType>none</DebugType>';
  write(host, 'Floor.csproj', `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>${project}</PropertyGroup></Project>`);
  write(
    host,
    'Program.cs',
    lines(
      'const int count = 200_000;',
      'var start = System.Environment.CpuUsage.TotalTime;',
      'for (int i = 0; i < count; i++) try { Fail(i); } catch (System.InvalidOperationException) { }',
      'System.Console.Write((System.Environment.CpuUsage.TotalTime - start).TotalMicroseconds / count);',
      'static void Fail(int i) => throw new System.InvalidOperationException(i.ToString());',
    ),
  );
  const run = (...args: string[]) => execFileSync(dotnet, args, { cwd: host.folder, encoding: 'utf8' });
  run('build', '--disable-build-servers', '--output', 'bin');
  const { output } = await host.move('start_debugging', { scriptPath: 'bin/Floor.dll', timeout: 150_000 });
  console.log(`plain: ${run('bin/Floor.dll')} µs\nattached, with no event: ${output} µs`);
} finally {
  await host.close();
}
