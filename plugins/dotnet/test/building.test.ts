import assert from 'node:assert/strict';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { descendantsOf, TestHost } from 'debugmcp-plugin-api/testing';
import { fingerprintInputs } from '../src/program/fingerprint.ts';
import { pluginFolder, startHost, Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();

describe('what the .NET plugin builds and launches', { skip }, () => {
  const bench = new Workbench('fixtures/kit', env);
  const launch = (scriptPath: string, rest = {}) => bench.start('', ['add'], { scriptPath, ...rest });

  /** A copy of the Debug build, to damage. */
  async function copyOfBuild(name: string): Promise<string> {
    await launch(bench.sample.path('Kit.csproj'));
    cpSync(bench.sample.path('bin/Debug'), join(bench.host.folder, name), { recursive: true });
    return join(bench.host.folder, name, 'Kit');
  }

  it('launches a project, its folder, a source file or the dll, and builds only once', async () => {
    const { host, sample } = bench;
    sample.assertAt(await launch(sample.path('Kit.csproj')), 'add');
    // Any build would make this again.
    rmSync(sample.path('obj'), { recursive: true });
    for (const path of [sample.folder, sample.path('Program.cs'), sample.path('bin/Debug/Kit.dll')])
      sample.assertAt(await launch(path), 'add');
    assert.ok(!existsSync(sample.path('obj')));
    await host.call('close_debug_session', { all: true });
    assert.deepEqual(descendantsOf(host.pid), []);
  });

  it('launches the entries that VS Code writes to launch.json', async () => {
    const { host, sample } = bench;
    const common = { request: 'launch', cwd: '${workspaceFolder}', console: 'internalConsole', stopAtEntry: true };
    const configurations = [
      { name: 'project', type: 'dotnet', projectPath: '${workspaceFolder}/Kit.csproj', ...common },
      {
        name: 'dll',
        type: 'coreclr',
        preLaunchTask: 'build',
        program: '${workspaceFolder}/bin/Debug/Kit.dll',
        args: [],
        ...common,
      },
    ];
    mkdirSync(sample.path('.vscode'));
    writeFileSync(sample.path('.vscode/launch.json'), JSON.stringify({ version: '0.2.0', configurations }));
    for (const { name } of configurations) {
      const stop = await host.move('start_debugging', { configuration: name, cwd: sample.folder });
      assert.deepEqual([stop.lastStop.reason, stop.location.function], ['entry', 'Program.Main']);
    }
  });

  it('names a missing dll, a missing PDB, a library, and a file outside any project', async () => {
    const { host } = bench;
    const kit = await copyOfBuild('damaged');
    const refusal = (scriptPath: string, code: 'file_not_found' | 'launch_failed' | 'invalid_argument') =>
      host.refuse('start_debugging', { language: 'dotnet', scriptPath }, code);
    assert.match(await refusal(`${kit}2.dll`, 'file_not_found'), /Kit2\.dll/);

    rmSync(`${kit}.pdb`);
    const end = await launch(`${kit}.dll`);
    assert.equal(end.exitCode, 3);
    assert.match(end.warning, /Kit\.dll has no matching portable PDB/);

    writeFileSync(
      `${kit}.runtimeconfig.json`,
      '{"runtimeOptions":{"framework":{"name":"Microsoft.NETCore.App","version":"99.0.0"}}}',
    );
    assert.match(await refusal(`${kit}.dll`, 'launch_failed'), /99\.0\.0/);
    rmSync(`${kit}.runtimeconfig.json`);
    assert.match(await refusal(`${kit}.dll`, 'launch_failed'), /no runtimeconfig\.json beside it, so it is a library/);
  });

  it('refuses the lines of a source that is newer than the dll, and gives a build error in the compiler’s words', async (t) => {
    const kit = await copyOfBuild('old');
    const file = bench.sample.path('Program.cs');
    const original = readFileSync(file);
    t.after(() => writeFileSync(file, original));
    writeFileSync(file, original.toString().replaceAll('\n', '\r\n'));
    bench.sample.assertAt(await launch(`${kit}.dll`), 'add');
    await bench.host.call('close_debug_session', { all: true });
    appendFileSync(file, 'class Late { int wrong = "text"; }\n');
    assert.equal((await launch(`${kit}.dll`)).state, 'stopped');
    const [refused] = (await bench.host.call('list_breakpoints')).breakpoints;
    assert.equal(refused.verified, false);
    assert.match(refused.message, /has changed since Kit\.dll was built/);
    const error = await bench.host.refuse('start_debugging', { scriptPath: file }, 'launch_failed');
    assert.equal(
      error.match(/Program\.cs\(\d+,\d+\): error CS0029: Cannot implicitly convert type 'string' to 'int'\n/g)?.length,
      1,
      error,
    );
  });

  it('uses its own engine though netcoredbg is installed', async () => {
    const installed = { NETCOREDBG_PATH: join(pluginFolder, 'test/fixtures/netcoredbg/replay.mjs') };
    const host = await TestHost.start({ config: { plugins: [pluginFolder] }, env: { ...env, ...installed } });
    try {
      const launched = { scriptPath: bench.sample.path('Kit.csproj'), breakpoints: [bench.sample.at('add')] };
      bench.sample.assertAt(await host.move('start_debugging', launched), 'add');
    } finally {
      await host.close();
    }
  });

  it('counts lines as the compiler does', async (t) => {
    const file = bench.sample.path('Program.cs');
    const original = readFileSync(file, 'utf8');
    t.after(() => writeFileSync(file, original));
    const { line } = bench.sample.at('add');
    const statement = original.split('\n')[line - 1]!.split('//')[0]!.trim();
    writeFileSync(file, `// a\r// b\u2028// c\u0085${original}`);
    const { location, context } = await bench.start('', [{ statement }]);
    assert.deepEqual([location.line, context.lineContent.includes(statement)], [line + 3, true]);
  });

  it('names a Release build', async () => {
    const stop = await launch(bench.sample.path('Kit.csproj'), {
      adapterLaunchConfig: { buildConfiguration: 'Release' },
    });
    assert.match(stop.warning, /Kit\.dll is a Release build/);
    bench.sample.assertAt(stop, 'add');
  });

  it('builds its engine with progress, while two servers want it at once', async (t) => {
    const kit = await copyOfBuild('shared');
    const XDG_CACHE_HOME = join(bench.host.folder, 'cache');
    const hosts = await Promise.all([1, 2].map(() => startHost({ ...env, XDG_CACHE_HOME })));
    t.after(() => Promise.all(hosts.map((host) => host.close())));
    const told: string[] = [];
    const request = {
      name: 'start_debugging',
      arguments: { scriptPath: `${kit}.dll`, breakpoints: [bench.sample.at('add')], timeout: 60_000 },
    };
    const options = { timeout: 180_000, onprogress: ({ message }: { message: string }) => told.push(message) };
    const replies = await Promise.all(hosts.map((host) => host.client.callTool(request, undefined, options)));
    for (const { content } of replies) bench.sample.assertAt(JSON.parse(content[0].text), 'add');
    assert.match(told.join(), /Building the \.NET debug engine/);
    assert.equal(readdirSync(join(XDG_CACHE_HOME, 'debugmcp/debugmcp-plugin-dotnet/builds')).length, 1);
  });

  it('skips a build only when nothing that it can depend on has changed', () => {
    const root = join(bench.host.folder, 'solution');
    const write = (name: string, text: string) => {
      mkdirSync(join(root, name, '..'), { recursive: true });
      writeFileSync(join(root, name), text);
    };
    const fingerprint = (variables = {}) => fingerprintInputs(join(root, 'app/App.csproj'), [], variables);
    write('app/App.csproj', '<ProjectReference Include="..\\lib\\Lib.csproj" /><Version>$(RELEASE)</Version>');
    write('lib/Lib.csproj', '');
    const seen = new Set([fingerprint(), fingerprint({ RELEASE: '2' })]);
    write('app/obj/generated.cs', '');
    assert.ok(seen.has(fingerprint()));
    for (const name of ['app/New.cs', 'lib/deep/Thing.cs', 'Directory.Build.props']) {
      write(name, '');
      seen.add(fingerprint());
    }
    assert.deepEqual([seen.size, seen.has(undefined)], [5, false]);
    for (const text of [
      '<Compile Include="../shared/*.cs" />',
      '<Import Project="x" />',
      '<Target Name="Generate" />',
      '<ProjectReference Include="$(Lib)" />',
    ]) {
      write('lib/Lib.csproj', text);
      assert.equal(fingerprint(), undefined, text);
    }
  });
});
