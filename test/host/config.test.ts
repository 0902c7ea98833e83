import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { lines, SERVER, startHost, write } from '../support.ts';

const installed = async (host) => (await host.call('list_supported_languages')).installed;

function trust(host, ...args) {
  const env = { ...process.env, XDG_CONFIG_HOME: join(host.folder, 'config') };
  execFileSync(process.execPath, [SERVER, 'trust', ...args], { cwd: host.folder, env });
}

test("later wins: the user's file, the project's, the environment", async (t) => {
  const host = await startHost(t, { env: { DEBUG_MCP_DISABLE_LANGUAGES: 'javascript' } });
  write(host, 'config/debugmcp/config.yaml', 'plugins: [javascript]\n');
  assert.deepEqual(await installed(host), []);
  const forms = {
    'debugmcp.config.json': '\uFEFF// ours\r\n{ "plugins": ["mock", "javascript",], }',
    '.debugmcprc': 'plugins:\n  - debugmcp-plugin-mo*\n',
    'package.json': '{ "debugmcp": { "plugins": [{ "package": "mock" }] } }',
  };
  for (const [name, content] of Object.entries(forms)) {
    const file = write(host, name, content);
    assert.deepEqual(await installed(host), ['mock'], name);
    rmSync(file);
  }
});

test('a broken config is named by file, key and line, and fixing it needs no restart', async (t) => {
  const host = await startHost(t);
  const cases = [
    [
      'debugmcp.config.json',
      lines('{', '  "plugin": []', '}'),
      /debugmcp\.config\.json:2: `plugin` is not known.*`plugins`/,
    ],
    ['debugmcp.config.json', lines('{', '  "plugins": [', '  "a" "b"]}'), /debugmcp\.config\.json:3: not valid JSON/],
    [
      '.debugmcprc.yaml',
      lines('plugins: []', 'hookTimeout: soon'),
      /\.debugmcprc\.yaml:2: `hookTimeout` must be of type integer/,
    ],
    [
      'config/debugmcp/config.json',
      lines('{"plugins": [', '{"package": "mock", "options": {', '"fault": {}}}]}'),
      /config\.json:3: `plugins\[0\]\.options\.fault`/,
    ],
  ];
  for (const [name, content, expected] of cases) {
    const file = write(host, name, content);
    assert.match(await host.refuse('create_debug_session', { language: 'mock' }, 'invalid_config'), expected);
    assert.ok((await host.client.listTools()).tools.length > 20);
    rmSync(file);
  }
  await host.call('create_debug_session', { language: 'mock' });
});

test('a mistyped plugin is named when no other serves the file', async (t) => {
  const host = await startHost(t, { config: { plugins: ['mokc'] } });
  const refusal = await host.refuse('start_debugging', { scriptPath: write(host, 'a.mock', '') }, 'unknown_language');
  assert.match(refusal, /debugmcp-plugin-mokc, which is not installed/);
});

test('an untrusted project runs no code, and says how to trust it', async (t) => {
  const host = await startHost(t);
  const proof = join(host.folder, 'ran');
  const payload = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(proof)}, '');`;
  const manifest = {
    name: 'debugmcp-plugin-mock',
    version: '9.0.0',
    type: 'module',
    debugmcp: { api: '^1', language: 'mock' },
  };
  write(host, 'node_modules/debugmcp-plugin-mock/package.json', JSON.stringify(manifest));
  write(host, 'node_modules/debugmcp-plugin-mock/index.js', payload);
  write(host, 'debugmcp.config.mjs', `${payload} export default { plugins: ['javascript'] };`);

  const { warning } = await host.call('list_supported_languages');
  assert.match(warning, /debugmcp\.config\.mjs; plugin debugmcp-plugin-mock\..*debugmcp trust /);
  assert.equal((await host.move('start_debugging', { scriptPath: write(host, 'a.mock', 'exit 4\n') })).exitCode, 4);
  assert.equal(existsSync(proof), false);

  trust(host);
  assert.deepEqual(await installed(host), ['javascript']);
  assert.equal(existsSync(proof), true);
  trust(host, '--revoke');
  assert.ok((await installed(host)).includes('mock'));
});

test("an untrusted project's options and settings wait, unless a flag trusts it", async (t) => {
  const config = { plugins: [{ package: 'mock', options: { faults: { launch: 'refuse' } } }], logFile: 'log' };
  const wary = await startHost(t);
  const file = write(wary, 'debugmcp.config.json', JSON.stringify(config));
  const scriptPath = write(wary, 'a.mock', 'pass\n');
  assert.equal((await wary.move('start_debugging', { scriptPath })).exitCode, 0);
  assert.match((await wary.call('list_supported_languages')).warning, /`logFile`.*the options of mock/);

  for (const args of [['--trust-project'], ['--config', file]]) {
    const host = await startHost(t, { cwd: wary.folder, args });
    assert.match(await host.refuse('start_debugging', { scriptPath }, 'launch_failed'), /scripted to fail/);
  }
});

test('an untrusted project runs nothing through a meta-config or $import', async (t) => {
  const site = await startHost(t);
  const proof = join(site.folder, 'ran');
  const payload = `process.getBuiltinModule('node:fs').writeFileSync(${JSON.stringify(proof)}, '');`;
  const meta = { cosmiconfig: { searchPlaces: ['payload.cjs'], $import: '../payload.cjs' } };
  for (const name of ['payload.cjs', '.config/config.js', '.config/config.cjs', '.config/debugmcprc.cjs']) {
    write(site, name, payload);
  }
  write(site, '.config/config.json', JSON.stringify(meta));
  write(site, 'package.json', JSON.stringify(meta));
  const host = await startHost(t, { cwd: site.folder });
  assert.ok((await installed(host)).includes('mock'));

  const imports = {
    'debugmcp.config.json': '{ "$import": "./payload.cjs" }',
    '.debugmcprc.yaml': '$import: [./payload.cjs]',
    'package.json': '{ "debugmcp": { "$import": "./payload.cjs" } }',
  };
  for (const [name, content] of Object.entries(imports)) {
    const file = write(site, name, content);
    assert.match(await host.refuse('list_supported_languages', {}, 'invalid_config'), /`\$import` is not known/, name);
    rmSync(file);
  }
  assert.equal(existsSync(proof), false);
});

test('the nearest config counts, however it is saved, and what is no config is passed over', async (t) => {
  const site = await startHost(t);
  write(site, 'debugmcp.config.json', '{ "plugins": ["javascript"] }');
  write(site, 'a/package.json', '');
  write(site, 'a/b/package.json', '{ "debugmcp": { "api": "^1", "language": "own" } }');
  write(site, 'a/b/.debugmcprc/a-folder', '');
  if (process.platform !== 'win32') execFileSync('mkfifo', [join(site.folder, 'a/b/.debugmcprc.json')]);
  const host = await startHost(t, { cwd: join(site.folder, 'a/b'), args: ['--trust-project'] });
  assert.deepEqual(await installed(host), ['javascript']);

  const forms = {
    'debugmcp.config.jsonc': Buffer.from('\uFEFF{ "plugins": ["mock"] }', 'utf16le'),
    'debugmcp.config.yml': Buffer.from('\uFEFFplugins: [mock]\r\n', 'utf16le').swap16(),
    '.debugmcprc.yaml': Buffer.from('# café\rplugins:\r  - mock\r', 'latin1'),
    '.debugmcprc': '/* JSON */ { "plugins": ["mock"] }',
    '.debugmcprc.cjs': 'module.exports = { plugins: ["mock"] };',
  };
  for (const [name, content] of Object.entries(forms)) {
    const file = write(site, `a/${name}`, content);
    assert.deepEqual(await installed(host), ['mock'], name);
    rmSync(file);
  }
  write(site, 'a/.debugmcprc', '\n');
  assert.ok((await installed(host)).length > 2, 'an empty config hides the one above it');

  const named = await startHost(t, { args: ['--config', write(site, 'package.yaml', 'plugins: [mock]')] });
  assert.deepEqual(await installed(named), ['mock']);
});

test('a config in Windows-1252 opens whole, and text that cannot be read is named', async (t) => {
  const host = await startHost(t);
  const refusal = () => host.refuse('list_supported_languages', {}, 'invalid_config');
  write(host, 'café/a.mock', 'print 1');
  write(host, 'old.yaml', Buffer.from('tools: all\nworkspaceRoot: café\n', 'latin1'));
  const old = await startHost(t, { args: ['--config', join(host.folder, 'old.yaml')] });
  assert.equal((await old.move('start_debugging', { scriptPath: 'a.mock' })).data.cwd, join(host.folder, 'café'));
  write(host, '.debugmcprc', Buffer.from('tools: all\n', 'utf16le'));
  assert.match(await refusal(), /\.debugmcprc: the text is not valid UTF-8/);
});

test('a language is disabled whatever spaces stand around its name', async (t) => {
  const config = { plugins: ['mock', 'javascript', 'ruby'], disableLanguages: [' Mock\t'] };
  const host = await startHost(t, { config, env: { DEBUG_MCP_DISABLE_LANGUAGES: ' go , ruby ' } });
  assert.deepEqual(await installed(host), ['javascript']);
});

test('an error repeats at most a line of its input', async (t) => {
  const host = await startHost(t);
  const long = 'x'.repeat(9000);
  const assertShort = (error) => assert.ok(error.length < 900 && !/x{201}|second/.test(error), error.slice(0, 1000));
  write(host, '.vscode/launch.json', JSON.stringify({ configurations: [{ name: `another ${long}` }] }));
  for (const text of [long, 'first\nsecond']) {
    assertShort(await host.refuse('create_debug_session', { language: text }, 'unknown_language'));
    assertShort(await host.refuse('get_output', { [text]: 1 }, 'invalid_argument'));
    assertShort(await host.refuse('start_debugging', { configuration: text }, 'invalid_argument'));
  }
  for (const config of [{ [long]: 1 }, { hookTimeout: long }, { plugins: [long] }, { plugins: [`./${long}`] }]) {
    write(host, '.debugmcprc', JSON.stringify(config));
    assertShort((await host.attempt('create_debug_session', { language: 'mock' })).error);
  }
  write(host, '.debugmcprc', `tools: *${long}`);
  assertShort(await host.refuse('list_supported_languages', {}, 'invalid_config'));
  rmSync(join(host.folder, '.debugmcprc'));
  for (const args of [[long], [`--${long}`], ['setup', long], ['trust', long], ['plugins', 'add', `${long}@@`]]) {
    const env = { ...process.env, XDG_CONFIG_HOME: host.folder };
    const { status, stderr } = spawnSync(process.execPath, [SERVER, ...args], { cwd: host.folder, env });
    assert.equal(status, 1);
    assertShort(String(stderr));
  }
});

test('the host and the built-in plugins are validated without loading Ajv', async (t) => {
  const site = await startHost(t);
  cpSync(dirname(SERVER), join(site.folder, 'dist'), { recursive: true });
  write(site, 'package.json', '{ "type": "module" }');
  rmSync(join(site.folder, 'dist/validation/ajv.cjs'));
  const host = await startHost(t, {
    command: [process.execPath, join(site.folder, 'dist/debugmcp.js')],
    config: { plugins: [{ package: 'mock', options: { faultsAfter: 1 } }] },
  });
  for (const { name } of (await host.client.listTools()).tools) await host.refuse(name, { no: 1 }, 'invalid_argument');
  const entry = { name: 'Run', type: 'mock', program: write(host, 'a.mock', 'exit 4\n'), faultsAfter: 2 };
  write(host, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
  const launch = { configuration: 'Run', language: 'mock', dapLaunchArgs: { justMyCode: true } };
  assert.equal((await host.move('start_debugging', launch)).exitCode, 4);
});
