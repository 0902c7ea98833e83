import assert from 'node:assert/strict';
import { delimiter, join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { pack, ROOT, run, scratch, write } from '../packaging/workshop.ts';
import { npmPackages } from '../setup/toolchains.ts';
import { startHost } from '../support.ts';
import { assertDebugs, stub, User } from './stubs.ts';

const tarballs = Object.values(await pack([ROOT, stub(scratch(), '@acme/debugmcp-plugin-zig')]));
const pnpm = join(await npmPackages('pnpm', ['pnpm@10']), 'node_modules/pnpm/bin/pnpm.cjs');
const PNPM_ADD = [process.execPath, pnpm, 'add', '--offline', '--store-dir', scratch(), ...tarballs];

async function assertFinds(t: TestContext, user: User, origin: string): Promise<void> {
  assert.deepEqual(await user.claims('zig'), [`@acme/debugmcp-plugin-zig@1.0.0, ${origin}, active`]);
  const host = await startHost(t, { command: user.command, ...user.how });
  await assertDebugs(host, 'zig');
  await assertDebugs(host, 'mock');
}

test("a plugin is found in pnpm's layout, from the project and from elsewhere", async (t) => {
  const user = new User(['node_modules/.bin/debugmcp']);
  write(join(user.project, 'package.json'), {});
  await run(PNPM_ADD, user.how);
  await assertFinds(t, user, 'project');
  await assertFinds(t, new User([join(user.projectModules, '.bin/debugmcp')]), 'beside the host');
});

test('a plugin is found beside a global install by pnpm', async (t) => {
  const home = scratch();
  await run([...PNPM_ADD, '--global'], {
    cwd: home,
    env: { PNPM_HOME: home, PATH: home + delimiter + process.env.PATH },
  });
  await assertFinds(t, new User([join(home, 'debugmcp')]), 'beside the host');
});

test('a plugin is found beside a global install by npm', async (t) => {
  const prefix = scratch();
  await run(['npm', 'install', '--global', '--offline', '--prefix', prefix, ...tarballs], { cwd: prefix });
  await assertFinds(t, new User([join(prefix, 'bin/debugmcp')]), 'beside the host');
});
