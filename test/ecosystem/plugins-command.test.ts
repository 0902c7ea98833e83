import assert from 'node:assert/strict';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { fail, pack, scratch, snapshot, write } from '../packaging/workshop.ts';
import { startHost } from '../support.ts';
import { assertDebugs, stub, User } from './stubs.ts';

const sources = scratch();
const scriptRan = join(sources, 'script-ran');
const scripts = { postinstall: `node -e "fs.writeFileSync(process.env.SCRIPT_RAN, '')"` };
const tarballs = await pack([
  stub(sources, 'debugmcp-plugin-zig', { packageJson: { scripts, peerDependencies: { debugmcp: '*' } } }),
  stub(sources, '@acme/debugmcp-plugin-ada'),
  stub(sources, 'debugmcp-plugin-mock'),
  stub(sources, 'debugmcp-plugin-future', { manifest: { api: '^2.0.0' } }),
  stub(sources, 'debugmcp-plugin-unbuilt', { packageJson: { exports: './dist/index.js' } }),
  stub(sources, 'debugmcp-plugin-library', { packageJson: { debugmcp: undefined } }),
]);
const tarball = (word: string) => Object.entries(tarballs).find(([name]) => name.endsWith(word))![1];
const newUser = () => new User(undefined, { npm_config_offline: 'true', SCRIPT_RAN: scriptRan });

test('add, list and remove, with no package.json and no install script', async (t) => {
  const user = newUser();
  const host = await startHost(t, user.how);
  const added = await user.cli('plugins', 'add', relative(user.project, tarball('zig')), tarball('ada'));
  assert.equal(added, 'Added debugmcp-plugin-zig@1.0.0.\nAdded @acme/debugmcp-plugin-ada@1.0.0.\n');
  assert.ok(!existsSync(scriptRan));
  assert.deepEqual(snapshot(user.project), {});
  assert.match(
    await user.cli('plugins', 'list'),
    /^NAME +VERSION +LANGUAGE +ORIGIN +STATE\n@acme\S+ +1\.0\.0 +ada +user +active\n/,
  );
  await assertDebugs(host, 'zig');

  assert.equal(await user.cli('plugins', 'remove', 'zig'), 'Removed debugmcp-plugin-zig.\n');
  await host.refuse('create_debug_session', { language: 'zig' }, 'unknown_language');
  await assertDebugs(host, 'ada');

  user.configureProject({ plugins: ['mock'] });
  assert.match(await user.cli('plugins', 'list'), /ada +user +unused: the config does not choose it/);
});

test('a refused command leaves the folder and the config as they were', async () => {
  const user = newUser();
  user.configure({ plugins: ['mock'], allowedPlugins: ['debugmcp-plugin-*'] });
  await user.cli('plugins', 'add', tarball('mock'));
  const before = snapshot(user.configHome);
  const refusals: [string[], RegExp][] = [
    [['add', tarball('zig'), tarball('future')], /future cannot be added: it needs plugin API \^2\.0\.0/],
    [['add', tarball('library')], /no `debugmcp` manifest/],
    [['add', tarball('unbuilt')], /lacks \.\/dist\/index\.js/],
    [['add', tarball('ada')], /`allowedPlugins` in/],
    [['add', '@acme/ada@^1'], /`allowedPlugins` in/],
    [['add', write(join(sources, 'torn.tgz'), 'not a tarball')], /npm install failed/],
    [['add', 'missing.tgz'], /There is no file/],
    [['add', './folder'], /Run npm pack there/],
    [['add', 'zig@npm:other'], /cannot be added\. Give a name/],
    [['add', 'https://me:secret@npm.example.com/zig.tgz'], /^debugmcp: A URL cannot be added/],
    [['remove', 'mock', 'python'], /debugmcp-plugin-python is not among the added plugins \(debugmcp-plugin-mock\)/],
    [['add'], /missing required argument 'spec'/],
  ];
  for (const [args, expected] of refusals) {
    assert.match(await fail([...user.command, 'plugins', ...args], user.how), expected);
    assert.deepEqual(snapshot(user.configHome), before);
  }
});

for (const [name, text] of [
  ['config.jsonc', '{\n  // Ours\n  "plugins": ["mock"]\n}\n'],
  ['config.yaml', '# Ours\nplugins:\n  - mock\n'],
]) {
  test(`the list in the user's ${name} follows, and keeps its comments`, async () => {
    const user = newUser();
    const file = write(join(user.folder, name), text);
    await user.cli('plugins', 'add', tarball('zig'), tarball('mock'));
    assert.deepEqual(await user.claims('zig'), ['debugmcp-plugin-zig@1.0.0, user, active']);
    await user.cli('plugins', 'remove', 'zig', 'mock');
    assert.equal(readFileSync(file, 'utf8'), text);
  });
}

test('two adds at once both hold, and so does what was there before a killed one', async () => {
  const user = newUser();
  await user.cli('plugins', 'add', tarball('mock'));
  renameSync(join(user.folder, 'plugins'), join(user.folder, 'plugins.previous'));
  await Promise.all(['zig', 'ada'].map((word) => user.cli('plugins', 'add', tarball(word))));
  const added = (await user.rows()).filter(({ origin }) => origin === 'user');
  assert.deepEqual(
    added.map(({ language }) => language),
    ['ada', 'mock', 'zig'],
  );
});
