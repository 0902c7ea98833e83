// Each client's own command reads what `setup` wrote, in an empty home folder, with no account.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { run, scratch } from '../packaging/workshop.ts';
import { npmPackages } from '../setup/toolchains.ts';
import { SERVER, write } from '../support.ts';

const skip = process.platform !== 'linux' || process.arch !== 'x64' ? 'the clients are installed for Linux x64' : false;

async function afterSetup(client, [name, ...packages], binary) {
  const folder = scratch();
  write({ folder }, 'project/.keep', '');
  const unset = { XDG_CONFIG_HOME: undefined, CODEX_HOME: undefined, CLAUDE_CONFIG_DIR: undefined };
  const offline = {
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
  };
  const how = { cwd: join(folder, 'project'), env: { HOME: folder, ...unset, ...offline } };
  await run([process.execPath, SERVER, 'setup', client, '--user'], how);
  const command = join(await npmPackages(name, packages), 'node_modules', binary);
  return (...args) => run([command, ...args], how);
}

test('Codex reads the entry, with its variables and its timeout', { skip }, async () => {
  const codex = await afterSetup('codex', ['codex', '@openai/codex@0.177'], '.bin/codex');
  const { transport, tool_timeout_sec: timeout } = JSON.parse(
    /^\{.*^\}/ms.exec(await codex('mcp', 'get', 'debugmcp', '--json'))[0],
  );
  assert.deepEqual([transport.command, transport.args, timeout], [process.execPath, [SERVER], 660]);
  assert.ok(transport.env_vars.includes('JAVA_HOME'));
});

// It connects only in a folder that a person has trusted at its prompt.
test('Claude Code reads the entry', { skip }, async () => {
  const name = '@anthropic-ai/claude-code-linux-x64';
  const claude = await afterSetup('claude', ['claude-code', `${name}@2.1`], `${name}/claude`);
  const listed = await claude('mcp', 'list');
  assert.ok(listed.includes(`debugmcp: ${process.execPath} ${SERVER}`), listed);
});

test('opencode connects through the entry', { skip }, async () => {
  const opencode = await afterSetup(
    'opencode',
    ['opencode', 'opencode-linux-x64@1.19'],
    'opencode-linux-x64/bin/opencode',
  );
  assert.match(await opencode('mcp', 'list'), /debugmcp.*connected/);
});
