import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { scratch } from '../packaging/workshop.ts';
import { lines, startHost, write } from '../support.ts';

/** Its program prints its name, and its config hides the step tools or keeps them. */
function project(name, config) {
  const folder = join(scratch(), `${name} project`);
  write({ folder }, 'src/main.mock', lines(`print "${name}"`));
  write({ folder }, 'debugmcp.config.json', JSON.stringify(config));
  return folder;
}
const urlOf = (folder) => pathToFileURL(folder).href;
const printed = async (host, scriptPath = 'src/main.mock') =>
  (await host.move('start_debugging', { scriptPath })).output;
const hasSteps = async (host) => (await host.client.listTools()).tools.some(({ name }) => name === 'step_over');

test("a server that is started elsewhere takes its workspace and config from the client's roots", async (t) => {
  const [first, second] = [project('first', { hideStepTools: true }), project('second', {})];
  let roots = ['file://elsewhere/share', urlOf(join(first, 'gone')), urlOf(first), urlOf(second)];
  const host = await startHost(t, { roots: () => roots });
  assert.deepEqual([await hasSteps(host), await printed(host)], [false, 'first\n']);
  roots = [urlOf(second)];
  await host.client.sendRootsListChanged();
  assert.deepEqual([await hasSteps(host), await printed(host)], [true, 'second\n']);
});

test('a server that is started inside a root stays where it is', async (t) => {
  const [other, own] = [project('other', {}), project('own', {})];
  const host = await startHost(t, { cwd: join(own, 'src'), roots: () => [urlOf(other), urlOf(own)] });
  assert.equal(await printed(host, 'main.mock'), 'own\n');
});

test('MCP_WORKSPACE_ROOT gives the config too, and beats the roots unless the client left it unfilled', async (t) => {
  const [named, rooted] = [project('named', { hideStepTools: true }), project('rooted', {})];
  const roots = () => [urlOf(rooted)];
  const env = { HOME: dirname(named), USERPROFILE: dirname(named), MCP_WORKSPACE_ROOT: '~/named project' };
  const host = await startHost(t, { roots, env });
  assert.deepEqual([await hasSteps(host), await printed(host)], [false, 'named\n']);
  assert.equal(
    await printed(await startHost(t, { roots, env: { MCP_WORKSPACE_ROOT: '${workspaceFolder}' } })),
    'rooted\n',
  );
});

test('a client that refuses its roots, or never gives them, is served all the same', async (t) => {
  const cwd = project('own', {});
  for (const roots of [() => Promise.reject(new Error('no')), () => new Promise(() => {})]) {
    assert.equal(await printed(await startHost(t, { cwd, roots })), 'own\n');
  }
});
