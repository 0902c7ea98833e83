import assert from 'node:assert/strict';
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { json } from '../../host/src/cli/setup/json-format.ts';
import { toml } from '../../host/src/cli/setup/toml-format.ts';
import { fail, ROOT, run, scratch, snapshot } from '../packaging/workshop.ts';
import { SERVER, startHost, write } from '../support.ts';

function newUser(variables = {}) {
  const folder = scratch();
  write({ folder }, 'project/.keep', '');
  const home = join(folder, 'home');
  const unset = { XDG_CONFIG_HOME: '', APPDATA: '', LOCALAPPDATA: '', CODEX_HOME: '', CLAUDE_CONFIG_DIR: '' };
  const how = { cwd: join(folder, 'project'), env: { HOME: home, USERPROFILE: home, ...unset, ...variables } };
  const command = (args) => [process.execPath, SERVER, 'setup', ...args];
  return {
    folder,
    setup: (...args) => run(command(args), how),
    refusal: (...args) => fail(command(args), how),
    read: (file) => readFileSync(join(folder, file), 'utf8'),
  };
}

const APPS = { win32: 'AppData/Roaming', darwin: 'Library/Application Support' }[process.platform] ?? '.config';
const plain = { command: process.execPath, args: [SERVER] };
const stdio = { debugmcp: { type: 'stdio', ...plain } };
const CASES = {
  claude: {
    content: { mcpServers: stdio },
    project: ['.mcp.json', '.claude/skills'],
    home: ['.claude.json', '.claude/skills'],
  },
  codex: {
    content: { mcp_servers: { debugmcp: { ...plain, tool_timeout_sec: 660 } } },
    project: ['.codex/config.toml', '.agents/skills'],
    home: ['.codex/config.toml', '.agents/skills'],
  },
  cursor: {
    content: { mcpServers: { debugmcp: { ...stdio.debugmcp, env: { MCP_WORKSPACE_ROOT: '${workspaceFolder}' } } } },
    project: ['.cursor/mcp.json', '.cursor/skills'],
    home: ['.cursor/mcp.json', '.cursor/skills'],
  },
  vscode: {
    content: { servers: stdio },
    project: ['.vscode/mcp.json', '.github/skills'],
    home: [`${APPS}/Code/User/mcp.json`, '.copilot/skills'],
  },
  opencode: {
    content: { mcp: { debugmcp: { type: 'local', command: [process.execPath, SERVER] } } },
    project: ['opencode.json', '.opencode/skills'],
    home: ['.config/opencode/opencode.json', '.config/opencode/skills'],
  },
};

for (const [client, { content, ...places }] of Object.entries(CASES)) {
  test(`${client} gets the entry and the skill, for the project or the user`, async () => {
    const user = newUser();
    for (const [base, [file, skills]] of Object.entries(places)) {
      await user.setup(client, '--skill', ...(base === 'home' ? ['--user'] : []));
      const text = user.read(`${base}/${file}`);
      const written = client === 'codex' ? structuredClone(toml.parse(text)) : JSON.parse(text);
      delete written.mcp_servers?.debugmcp.env_vars;
      assert.deepEqual(written, content);
      assert.equal(
        user.read(`${base}/${skills}/debugmcp/SKILL.md`),
        readFileSync(`${ROOT}/docs/skill/SKILL.md`, 'utf8'),
      );
      assert.equal(existsSync(join(user.folder, 'home')), base === 'home');
    }
  });
}

test("claude-desktop has only the user's file, whose entry starts the server with no PATH", async (t) => {
  const user = newUser();
  assert.match(await user.refusal('claude-desktop', '--skill'), /Leave out --skill/);
  assert.ok(!existsSync(join(user.folder, 'home')));
  await user.setup('claude-desktop');
  const { command, args } = JSON.parse(user.read(`home/${APPS}/Claude/claude_desktop_config.json`)).mcpServers.debugmcp;
  const host = await startHost(t, { command: [command, ...args], env: { PATH: '' } });
  assert.equal((await host.call('list_debug_sessions')).count, 0);
});

test("codex is told to pass on what the toolchains read, beside the user's own variables", async () => {
  const user = newUser();
  const own = ['MINE', { name: 'TOKEN', source: 'local' }];
  const entry = `[mcp_servers.debugmcp]\ncommand = "debugmcp"\nenv_vars = ["MINE", { name = "TOKEN", source = "local" }]\n`;
  write(user, 'project/.codex/config.toml', entry);
  await user.setup('codex');
  const passed = structuredClone(toml.parse(user.read('project/.codex/config.toml'))).mcp_servers.debugmcp.env_vars;
  assert.deepEqual(passed.slice(0, 2), own);
  for (const name of ['JAVA_HOME', 'VIRTUAL_ENV', 'GOPATH', 'DOTNET_ROOT', 'XDG_CONFIG_HOME'])
    assert.ok(passed.includes(name), name);
  assert.match(await user.setup('codex'), /is up to date/);
});

test("cursor's entry keeps a workspace that the user has set", async () => {
  const user = newUser();
  const env = { MCP_WORKSPACE_ROOT: '/mine' };
  write(user, 'project/.cursor/mcp.json', JSON.stringify({ mcpServers: { debugmcp: { command: 'debugmcp', env } } }));
  await user.setup('cursor');
  assert.deepEqual(JSON.parse(user.read('project/.cursor/mcp.json')).mcpServers.debugmcp.env, env);
});

test("Claude Desktop's package gets the file in its own folder, unless it still reads the usual one", async () => {
  const folder = scratch();
  const packaged = 'Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json';
  write({ folder }, 'Packages/Claude_abc/Settings/settings.dat', '');
  const older = newUser({ LOCALAPPDATA: folder });
  const usual = write(older, `home/${APPS}/Claude/claude_desktop_config.json`, '{}');
  assert.ok((await older.setup('claude-desktop')).includes(usual));
  assert.ok((await newUser({ LOCALAPPDATA: folder }).setup('claude-desktop')).includes(join(folder, packaged)));
  assert.ok((await older.setup('claude-desktop')).includes(join(folder, packaged)));
});

test("a client's own variable moves its files", async () => {
  const folder = scratch();
  const user = newUser({ CODEX_HOME: folder, CLAUDE_CONFIG_DIR: folder });
  await user.setup('codex', '--user');
  await user.setup('claude', '--user');
  assert.deepEqual(Object.keys(snapshot(folder)).sort(), ['.claude.json', 'config.toml']);
});

test('an existing file keeps its link, mode and comments, and a second run does not touch it', async () => {
  const user = newUser();
  const real = write(user, 'dotfiles/opencode', '// mine\n{ "mcp": { "servers": {} } }\n');
  const link = join(user.folder, 'project/opencode.jsonc');
  chmodSync(real, 0o600);
  const { mode } = statSync(real);
  symlinkSync(real, link);
  assert.match(await user.setup('opencode'), /^Updated .*opencode\.jsonc/);
  const text = user.read('dotfiles/opencode');
  assert.ok(text.startsWith('// mine\n') && lstatSync(link).isSymbolicLink());
  assert.equal(json.parse(text).mcp.servers.debugmcp.type, 'local');
  const { ino, mtimeMs, mode: modeAfter } = statSync(real);
  assert.equal(modeAfter, mode);
  assert.match(await user.setup('opencode'), /^\S.* is up to date\.\n$/);
  assert.deepEqual([statSync(real).ino, statSync(real).mtimeMs], [ino, mtimeMs]);
});

test('--print shows our entry alone, and writes nothing', async () => {
  const user = newUser();
  write(user, 'project/.mcp.json', '{"mcpServers": {"other": {"env": {"KEY": "private"}}}}');
  const before = snapshot(user.folder);
  assert.deepEqual(JSON.parse(await user.setup('claude', '--print', '--skill')), CASES.claude.content);
  assert.deepEqual(snapshot(user.folder), before);
});

test('what cannot be edited is refused with its cause, and nothing is written', async () => {
  const user = newUser();
  write(user, 'project/.mcp.json', '{\n  "mcpServers": {\n    oops\n}');
  write(user, 'project/.cursor/mcp.json', Buffer.from('\uFEFF{}', 'utf16le'));
  write(user, 'project/.vscode/mcp.json/file', '');
  const before = snapshot(user.folder);
  assert.match(await user.refusal('claude', '--skill'), /\.mcp\.json was left as it is: line 3 is not valid JSON/);
  assert.match(await user.refusal('cursor'), /Save it as UTF-8/);
  assert.match(await user.refusal('vscode'), /not a regular file/);
  assert.match(await user.refusal('constructor'), /not a known client\. Give one of: claude, codex/);
  assert.match(await user.refusal(), /Name one client/);
  assert.deepEqual(snapshot(user.folder), before);
});
