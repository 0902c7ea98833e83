import assert from 'node:assert/strict';
import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { API_VERSION } from 'debugmcp-plugin-api';
import { inc, major, minor } from 'semver';
import { User } from '../ecosystem/stubs.ts';
import { copyOfSources, pack, packageIn, PLUGIN_FOLDERS, ROOT, run, scratch, write } from './workshop.ts';

test('each plugin packs, installs and loads with no other package, and replaces its built-in copy', async () => {
  const folders = PLUGIN_FOLDERS.filter((folder) => packageIn(folder).debugmcp);
  const plugins = folders.map(packageIn);
  const user = new User();
  const tarballs = Object.values(await pack(folders));
  await run(['npm', 'install', '--prefix', '.', '--offline', '--cache', scratch(), ...tarballs], user.how);
  assert.deepEqual(readdirSync(user.projectModules).sort(), ['.package-lock.json', ...plugins.map(({ name }) => name)]);
  assert.deepEqual(
    (await user.rows('--trust-project')).map(({ name, version, origin, state }) => [name, version, origin, state]),
    plugins.map(({ name, version }) => [name, version, 'project', 'active']),
  );

  for (const { name, dependencies, peerDependencies } of plugins) {
    assert.deepEqual({ ...dependencies, ...peerDependencies }, {}, name);
    const load = `console.log(typeof (await import('${name}')).default.launch)`;
    assert.equal(await run([process.execPath, '--input-type=module', '--eval', load], user.how), 'function\n');
  }
});

test('a release of one plugin changes no other version', async () => {
  const cwd = copyOfSources();
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  const pending = readdirSync(join(cwd, '.changeset')).filter((name) => /(?<!README)\.md$/.test(name));
  for (const name of pending) rmSync(join(cwd, '.changeset', name));
  const folders = ['.', 'plugin-api', 'create-plugin', ...PLUGIN_FOLDERS.map((folder) => relative(ROOT, folder))];
  const versions = () => Object.fromEntries(folders.map((folder) => [folder, packageIn(join(cwd, folder)).version]));
  const before = versions();

  write(join(cwd, '.changeset/note.md'), "---\n'debugmcp-plugin-python': minor\n---\n\nA change.\n");
  await run(['git', 'init'], { cwd });
  await run([process.execPath, 'node_modules/@changesets/cli/bin.js', 'version'], { cwd });
  assert.deepEqual(versions(), { ...before, 'plugins/python': inc(before['plugins/python'], 'minor') });
});

test("API_VERSION is the contract package's version, patches aside", () => {
  const { version } = packageIn(join(ROOT, 'plugin-api'));
  assert.equal(API_VERSION, `${major(version)}.${minor(version)}.0`);
});
