import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { translateLaunchEntry as cobol } from '../../plugins/cobol/src/launch-entry.ts';
import { translateLaunchEntry as dotnet } from '../../plugins/dotnet/src/launch-entry.ts';
import { refusalIn, requireFit } from '../../plugins/go/src/delve/versions.ts';
import { translateLaunchEntry as go } from '../../plugins/go/src/launch-entry.ts';
import { translateLaunchEntry as java } from '../../plugins/java/src/launch-entry.ts';
import { translateLaunchEntry as node } from '../../plugins/javascript/src/launch-entry.ts';
import { translateNativeEntry as native } from '../../plugins/native/src/launch-entry.ts';
import { translateLaunchEntry as ruby } from '../../plugins/ruby/src/launch-entry.ts';

const here = import.meta.filename;
const workspace = dirname(here);
const editor = { readJson: () => ({}) };
const plain = (entry) => JSON.parse(JSON.stringify(entry));

test("a Go program runs in its own folder, and Node's port has a default", () => {
  assert.equal(go({ program: here }, '/', editor).cwd, workspace);
  assert.equal(go({ program: here, cwd: 'other' }, '/', editor).cwd, 'other');
  assert.equal(node({ request: 'attach' }, workspace).port, 9229);
  assert.equal(node({ request: 'attach', processId: 5 }, workspace).port, undefined);
});

test("Ruby's entries give a shell line", () => {
  assert.equal(ruby({ command: 'rake', script: 'test', args: ['-v'] }, workspace).command, 'rake test -v');
  assert.equal(ruby({ type: 'ruby_lsp', program: 'ruby -Itest a.rb' }, workspace).command, 'ruby -Itest a.rb');
});

test('a native entry with a server is an attach', () => {
  const entry = { program: 'app', miDebuggerServerAddress: 'box:1234', sourceFileMap: { '/b': { editorPath: 'src' } } };
  assert.deepEqual(plain(native({ request: 'launch', args: [], ...entry }, workspace)), {
    request: 'attach',
    host: 'box',
    port: '1234',
    program: join(workspace, 'app'),
    pathMappings: [{ remoteRoot: '/b', localRoot: 'src' }],
  });
});

test("a source map onto the root is the editor's own", () => {
  assert.deepEqual(native({ sourceFileMap: { '//wsl$/Debian': '/' } }, workspace).pathMappings, []);
});

test('a Delve that does not fit the Go gets the command for one that does', () => {
  for (const [go, delve] of [
    [24, '1.26.0'],
    [22, '1.25.2'],
    [21, '1.24.1'],
    [21, '1.25.0'],
  ] as const)
    requireFit(go, delve);
  assert.throws(() => requireFit(25, '1.25.0'), /1\.25\.0 is too old/);
  assert.throws(() => requireFit(23, '1.26.0'), /too new/);
  assert.throws(() => requireFit(26, '1.25.2'), /too old for Go 1\.26.*dlv@v1\.26`/);
  assert.throws(() => requireFit(21, '1.26.0'), /too new for Go 1\.21.*dlv@v1\.22`/);
  const old = refusalIn('Version of Delve is too old for Go version go1.27.1 (maximum supported version 1.26');
  assert.match(String(old), /too old for Go 1\.27.*dlv@v1\.27`/);
  assert.match(String(refusalIn('Go version 1.23.4 is too old for this version of Delve')), /too new.*dlv@v1\.23`/);
  assert.equal(refusalIn('could not launch process'), undefined);
});

test("Go's `auto` mode tests the package of an open test file, and a `processId` may be a name", () => {
  const modeOf = (entry, openFile) => go({ program: workspace, ...entry }, '/', { ...editor, openFile }).mode;
  assert.deepEqual(
    [modeOf({}, 'a_test.go'), modeOf({ mode: 'auto' }, 'a.go'), modeOf({ mode: 'debug' }, 'a_test.go')],
    ['test', 'auto', 'debug'],
  );
  assert.equal(go({ program: 'cart/a_test.go' }, workspace, editor).program, join(workspace, 'cart'));
  const nameOf = (processId) => go({ request: 'attach', processId }, workspace, editor).processName;
  assert.deepEqual(['shop', '12', '${command:pickProcess}'].map(nameOf), ['shop', undefined, undefined]);
});

test("Ruby's addresses are the host's to check, and a Gemfile means Bundler", () => {
  const attach = (entry) => plain(ruby({ request: 'attach', ...entry }, workspace));
  assert.deepEqual(attach({ debugPort: 'box:12' }), { request: 'attach', host: 'box', port: '12' });
  assert.deepEqual(attach({ debugPort: 12, debugHost: 'box' }), { request: 'attach', host: 'box', port: '12' });
  assert.equal(attach({ debugPort: 'tmp/sock' }).socketPath, join(workspace, 'tmp/sock'));
  assert.equal(attach({}).socketPath, 'auto');
  assert.equal(ruby({ script: 'a.rb', rdbgPath: 'bundle exec rdbg' }, workspace).rdbgPath, undefined);
});

test('native entries name a process or a server in several ways, and redirect their input', () => {
  const read = (entry) => plain(native(entry, workspace));
  const program = join(workspace, 'app');
  assert.deepEqual(read({ request: 'attach', program: 'bin/app' }), { request: 'attach', processName: 'app' });
  assert.equal(read({ request: 'attach', program, initCommands: ['platform connect x'] }).processName, undefined);
  assert.deepEqual(read({ request: 'attach', executable: 'app', target: '7' }), {
    request: 'attach',
    program,
    pid: '7',
  });
  const remote = { request: 'attach', port: '9', program };
  assert.deepEqual(read({ request: 'attach', executable: 'app', target: ':9', remote: true }), remote);
  const commands = { targetCreateCommands: ['target create app'], processCreateCommands: ['gdb-remote 9'] };
  assert.deepEqual(read({ request: 'custom', ...commands }), remote);
  const redirected = { type: 'cppdbg', args: ['-v'], stdinFile: 'in.txt', stdout: 'out.txt' };
  assert.deepEqual(read({ type: 'cppdbg', args: ['<', 'in.txt', '-v', '>out.txt'] }), redirected);
  assert.deepEqual(read({ type: 'lldb', args: ['<'], stdio: ['in.txt', null] }), {
    type: 'lldb',
    args: ['<'],
    stdinFile: 'in.txt',
  });
});

test('a .NET entry takes what it lacks from a launch profile', () => {
  const profiles = {
    IIS: { commandName: 'IISExpress', commandLineArgs: 'never' },
    http: { commandName: 'Project', commandLineArgs: 'a b', applicationUrl: 'url', environmentVariables: { A: '1' } },
    batch: { commandName: 'Project', workingDirectory: '$(ProjectDir)\\data' },
  };
  const readJson = (file) => (file === join(workspace, 'web/Properties/launchSettings.json') ? { profiles } : {});
  const read = (entry) => dotnet({ cwd: 'web', program: 'web.dll', ...entry }, workspace, { readJson });
  const { args, defaultEnv } = read({ args: [] });
  assert.deepEqual([args, defaultEnv], ['a b', { ASPNETCORE_URLS: 'url', A: '1' }]);
  assert.deepEqual(read({ args: ['own'] }).args, ['own']);
  for (const none of [{ launchSettingsProfile: null }, { launchSettingsProfile: 'batch' }, { cwd: '.' }]) {
    assert.deepEqual(read(none).defaultEnv, {});
  }
  assert.throws(() => read({ launchSettingsProfile: 'IIS' }), /no "Project" profile "IIS".*"http", "batch"/);
  const project = { cwd: undefined, program: undefined, projectPath: 'web/web.csproj' };
  assert.equal(read(project).cwd, join(workspace, 'web'));
  const chosen = read({ ...project, launchConfigurationId: 'TargetFramework=net8.0;batch' });
  assert.deepEqual([chosen.cwd, chosen.framework], [join(workspace, 'web/data'), 'net8.0']);
  assert.deepEqual(read({ program: 'dotnet', args: ['watch'] }).command, ['dotnet', 'watch']);
});

test("Java's module path and encoding are flags of the JVM", () => {
  const entry = { mainClass: 'shop/shop.Main', vmArgs: '-ea', encoding: 'GBK' };
  assert.deepEqual(plain(java({ ...entry, modulePaths: ['$Auto', 'mods'] }, workspace)), {
    mainClass: 'shop/shop.Main',
    vmArgs: ['-ea', '--module-path', join(workspace, 'mods'), '-Dfile.encoding=GBK'],
  });
  assert.equal(java(entry, workspace).mainClass, 'shop.Main');
  assert.equal(java({ mainClass: 'src/Main.java' }, workspace).mainClass, 'src/Main.java');
});

test("COBOL takes an entry of the type `gdb` only if it is COBOL's", () => {
  assert.equal(cobol({ type: 'gdb', target: './a.out' }, workspace).language, null);
  const entry = { type: 'gdb', target: 'a.cbl', cwd: 'src', arguments: null, cobcargs: ['-free', '-x', '-Wall'] };
  const { language, program, format, cobcFlags } = cobol(entry, workspace);
  assert.deepEqual([language, program, format, cobcFlags], ['cobol', join(workspace, 'src/a.cbl'), 'free', ['-Wall']]);
  const attach = { type: 'superbol-gdb', request: 'attach' };
  const written = { ...attach, pid: '7', target: '${file}', arguments: '', group: [] };
  assert.deepEqual(plain(cobol(written, workspace)), { ...attach, language: 'cobol', processId: '7' });
});
