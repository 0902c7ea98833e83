import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { API_VERSION } from 'debugmcp-plugin-api';
import { write } from '../packaging/workshop.ts';
import { startHost } from '../support.ts';
import { assertDebugs, stub, User } from './stubs.ts';

const TRUST = '--trust-project';
const ZIG = 'debugmcp-plugin-zig';
const MOCK = 'debugmcp-plugin-mock';

test('with no list, every installed plugin is found, and none is run until it is used', async (t) => {
  const user = new User();
  const ran = join(user.project, 'ran');
  const code = `(await import('node:fs')).writeFileSync(${JSON.stringify(ran)}, ''); export default mock;`;
  stub(user.userModules, `@acme/${ZIG}`, { code });
  stub(user.userModules, 'other-name-nim');
  write(join(user.userModules, 'debugmcp-plugin-helpers/package.json'), { name: 'debugmcp-plugin-helpers' });

  const installed = (await user.rows()).filter(({ origin }) => origin !== 'built-in');
  assert.deepEqual(installed, [
    { name: `@acme/${ZIG}`, version: '1.0.0', language: 'zig', origin: 'user', state: 'active' },
  ]);
  const host = await startHost(t, user.how);
  await host.client.listTools();
  assert.ok(!existsSync(ran));
  await assertDebugs(host, 'zig');
  assert.ok(existsSync(ran));
});

test('a list loads exactly what it names: short names, other names, patterns and paths', async () => {
  const user = new User();
  for (const name of [ZIG, 'other-name-nim', '@acme/debugmcp-plugin-ada', '@else/debugmcp-plugin-lua']) {
    stub(user.userModules, name);
  }
  stub(user.folder, 'work-in-progress');
  user.configure({
    plugins: ['zig', 'other-name-nim', '@acme/*', 'debugmcp-plugin-moc*', './work-in-progress', 'gone'],
  });
  assert.deepEqual(
    (await user.rows()).map(({ language, origin, state }) => [language, origin, state]),
    [
      ['zig', 'user', 'active'],
      ['nim', 'user', 'active'],
      ['ada', 'user', 'active'],
      ['mock', 'built-in', 'active'],
      ['progress', 'path', 'active'],
      [undefined, undefined, 'refused'],
    ],
  );
  assert.match(await user.reasonOf('gone'), /config\.json:8: `plugins\[5\]\.package` names debugmcp-plugin-gone/);
});

test("an installed copy replaces the built-in one, and a trusted project's replaces the user's", async () => {
  const user = new User();
  stub(user.userModules, MOCK, { version: '7.0.0' });
  stub(user.projectModules, MOCK, { version: '8.0.0' });
  assert.deepEqual(await user.claims('mock', TRUST), [`${MOCK}@8.0.0, project, active`]);
  assert.deepEqual(await user.claims('mock'), [
    `${MOCK}@7.0.0, user, active`,
    `${MOCK}@8.0.0, project, waiting for trust`,
  ]);
});

test('a pinned range takes the first copy within it, or names both versions', async () => {
  const user = new User();
  stub(user.userModules, MOCK, { version: '70.1.0' });
  const pin = (version: string) => user.configure({ plugins: [{ package: 'mock', version }] });
  pin('^70');
  assert.deepEqual(await user.claims('mock'), [`${MOCK}@70.1.0, user, active`]);
  pin('<70');
  assert.deepEqual(await user.claims('mock'), [`${MOCK}, built-in, active`]);
  pin('^71');
  assert.match(await user.reasonOf(MOCK), /asks for \^71, and 70\.1\.0 is installed/);
  pin('newest');
  assert.match(await user.reasonOf('mock'), /is not a version range/);
});

test('a plugin for another API major is refused unrun, with both versions named, and the rest load', async (t) => {
  const user = new User();
  stub(user.userModules, ZIG, { manifest: { api: '^2.0.0' }, code: 'process.exit(9);' });
  const host = await startHost(t, user.how);
  const error = await host.refuse('create_debug_session', { language: 'zig' }, 'unknown_language');
  assert.ok(
    error.includes(`${ZIG} is not in use: it needs plugin API ^2.0.0, and this debugmcp has ${API_VERSION}`),
    error,
  );
  await assertDebugs(host, 'mock');
});

test('of two plugins for one language, the nearer origin wins, then the earlier name', async (t) => {
  const user = new User();
  const [a, z] = [`@a/${MOCK}`, `@z/${MOCK}`];
  stub(user.userModules, z);
  // Until it is trusted, what a project has installed must not change the order.
  stub(user.projectModules, MOCK);
  const active = async (...flags: string[]) =>
    (await user.claims('mock', ...flags)).filter((line) => line.endsWith('active'));
  assert.deepEqual(await active(), [`${z}@1.0.0, user, active`]);
  assert.deepEqual(await active(TRUST), [`${MOCK}@1.0.0, project, active`]);
  stub(user.userModules, a, { code: 'throw new Error("the loser ran");' });
  assert.deepEqual(await active(), [`${a}@1.0.0, user, active`]);
  assert.match(await user.reasonOf(z), /@a\/debugmcp-plugin-mock comes first and serves mock. List this one before it/);

  user.configure({ plugins: [z, a, 'mock'] });
  assert.deepEqual(await active(), [`${z}@1.0.0, user, active`]);
  await assertDebugs(await startHost(t, user.how), 'mock');
});

test('allowedPlugins admits scopes, names and patterns, and the built-in copies', async () => {
  const user = new User();
  const admitted = ['@acme/debugmcp-plugin-ada', '@team/debugmcp-plugin-lua', ZIG];
  const barred = ['@acme-evil/debugmcp-plugin-nim', `@else/${ZIG}`, MOCK, 'debugmcp-plugin-zigzag'];
  for (const name of [...admitted, ...barred]) stub(user.userModules, name);
  user.configure({ allowedPlugins: ['@acme', '@team/*', 'zig'] });
  const rows = (await user.rows()).filter(({ origin }) => origin === 'user');
  assert.deepEqual(
    rows.filter(({ state }) => state === 'active').map(({ name }) => name),
    admitted,
  );
  assert.deepEqual(
    rows.filter(({ reason }) => /`allowedPlugins` in .*config\.json/.test(reason)).map(({ name }) => name),
    barred,
  );
  assert.equal((await user.claims('mock'))[0], `${MOCK}, built-in, active`);

  user.configure({ allowedPlugins: [], plugins: [stub(user.folder, 'by-path')] });
  assert.match(await user.reasonOf('by-path'), /allowedPlugins/);
});

test('an untrusted project can only tighten allowedPlugins, and a trusted one replaces it', async () => {
  const user = new User();
  for (const language of ['ada', 'nim', 'zig']) stub(user.userModules, `debugmcp-plugin-${language}`);
  user.configure({ allowedPlugins: ['ada', 'nim'] });
  user.configureProject({ allowedPlugins: ['nim', 'zig'] });
  const active = async (...flags: string[]) =>
    (await user.rows(...flags))
      .filter(({ origin, state }) => origin === 'user' && state === 'active')
      .map(({ language }) => language);
  assert.deepEqual(await active(), ['nim']);
  assert.deepEqual(await active(TRUST), ['nim', 'zig']);
});
