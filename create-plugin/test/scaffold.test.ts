import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { fail, pack, packageIn, ROOT, run, scratch, write } from '../../test/packaging/workshop.ts';
import { SERVER } from '../../test/support.ts';

const CREATE = [process.execPath, join(ROOT, 'create-plugin/dist/main.js')];
const tarballs = join(scratch(), 'our tarballs');
mkdirSync(tarballs);
const packed = await pack([ROOT, join(ROOT, 'plugin-api'), join(ROOT, 'create-plugin')], tarballs);

const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();

test('a new plugin type-checks, builds and passes the kit outside this repository, then installs alone', async () => {
  const cwd = scratch();
  const fromTarball = ['npm', 'exec', '--yes', `--package=${packed['create-debugmcp-plugin']}`, '--'];
  const env = { npm_config_cache: join(cwd, 'cache') };
  await run([...fromTarball, 'create-debugmcp-plugin', '@acme/zig', '--yes', '--tarballs', tarballs], { cwd, env });
  const folder = join(cwd, 'debugmcp-plugin-zig');
  const template = filesIn(join(ROOT, 'create-plugin/template'));
  assert.deepEqual(filesIn(folder), template.map((file) => file.replace('_gitignore', '.gitignore')).sort());
  assert.match(readFileSync(join(folder, 'README.md'), 'utf8'), /^# @acme\/debugmcp-plugin-zig\n\nZig debugging/);

  await run(['npm', 'install', '--prefer-offline', '--no-audit'], { cwd: folder });
  const report = await run(['npm', 'test'], { cwd: folder });
  assert.ok(Number(/ pass (\d+)/.exec(report)?.[1]) >= 19, report);
  assert.match(report, /(ok \d+ -|✔) a recording has each call/);

  // Were the packed types to decay to `any`, the build above would still pass.
  const misuse = `import type { Plan } from 'debugmcp-plugin-api';
    import { conformance } from 'debugmcp-plugin-api/testing';
    export const misuse = (plan: Plan) => plan.dap.request('stackTrace', { threadId: 'one' });
    conformance({ plugin: '.', sample: '.', program: 'main', cannot: ['fly'] });`;
  write(join(folder, 'src/misuse.ts'), misuse);
  const errors = await fail(['npm', 'run', 'build'], { cwd: folder });
  assert.deepEqual(errors.match(/(?<=misuse\.ts\()\d+/g), ['3', '4'], errors);

  const project = scratch();
  await run(['npm', 'install', '--offline', '--prefix', '.', ...Object.values(await pack([folder]))], { cwd: project });
  assert.deepEqual(readdirSync(join(project, 'node_modules')).sort(), ['.package-lock.json', '@acme']);
  const host = await TestHost.start({ command: [process.execPath, SERVER, '--trust-project'], cwd: project });
  try {
    const lines = ['def __glue(n)', '  return n * 2', 'end', '__noise = 1', 'x = call __glue(21)', 'print(x)'];
    const file = write(join(project, 'main.zig'), lines.join('\n'));
    await host.move('start_debugging', { scriptPath: file, breakpoints: [{ file, line: 5 }] });
    assert.equal((await host.move('step_into')).location.line, 6);
    const { variables } = await host.call('get_local_variables');
    assert.deepEqual(
      variables.map(({ name, value }: Record<string, string>) => [name, value]),
      [['x', '42']],
    );
  } finally {
    await host.close();
  }
});

test('it asks for what the flags leave out, and an empty folder will do', async () => {
  const cwd = scratch();
  const folder = join(cwd, 'debugmcp-plugin-fsharp');
  mkdirSync(folder);
  const input = 'debugmcp-plugin-fsharp\n\nF# "$&"\nfs\n';
  const asked = await run([...CREATE, '--tarballs', tarballs], { cwd, input });
  assert.match(asked, /Language id \(fsharp\): Display name \(Fsharp\): File ending \(\.fsharp\): /);
  const { name, debugmcp } = packageIn(folder);
  assert.deepEqual(
    [name, debugmcp.language, debugmcp.displayName, debugmcp.extensions],
    ['debugmcp-plugin-fsharp', 'fsharp', 'F# "$&"', ['.fs']],
  );
  assert.ok(readFileSync(join(folder, 'README.md'), 'utf8').includes('F# "$&" debugging'));
});

test('it refuses a folder that is not empty, and leaves it alone', async () => {
  const cwd = scratch();
  write(join(cwd, 'debugmcp-plugin-zig/notes.txt'), 'mine');
  assert.match(await fail([...CREATE, 'zig', '--yes', '--tarballs', tarballs], { cwd }), /not an empty folder/);
  assert.deepEqual(filesIn(join(cwd, 'debugmcp-plugin-zig')), ['notes.txt']);
});

test('it refuses bad answers, and writes nothing', async () => {
  const cwd = scratch();
  const refusals: [string[], RegExp][] = [
    [[], /needs a name/],
    [['Zig'], /npm would refuse .*capital/],
    [['../zig'], /npm would refuse/],
    [['@ac me/zig'], /npm would refuse/],
    [['z'.repeat(214)], /npm would refuse/],
    [['api'], /contract's own package/],
    [['4th'], /--language/],
    [['zig', '--extension', 'a/b'], /--extension/],
    [['zig', '--tarballs', 'nowhere'], /has no debugmcp-VERSION\.tgz.*npm pack/],
  ];
  for (const [args, expected] of refusals) {
    assert.match(await fail([...CREATE, '--yes', '--tarballs', tarballs, ...args], { cwd }), expected);
  }
  assert.deepEqual(readdirSync(cwd), []);
});

test('it never points our names at the public registry', async () => {
  const cwd = scratch();
  const unconfigured = {
    npm_config_registry: undefined,
    NPM_CONFIG_REGISTRY: undefined,
    npm_config_userconfig: join(cwd, 'no-user-config'),
    npm_config_globalconfig: join(cwd, 'no-global-config'),
  };
  assert.match(await fail([...CREATE, 'zig', '--yes'], { cwd, env: unconfigured }), /give --tarballs DIR/);
  assert.ok(!existsSync(join(cwd, 'debugmcp-plugin-zig')));

  const env = { npm_config_registry: 'https://me:secret@npm.example.com/ours/' };
  await run([...CREATE, 'zig', '--yes'], { cwd, env });
  const folder = join(cwd, 'debugmcp-plugin-zig');
  assert.equal(readFileSync(join(folder, '.npmrc'), 'utf8'), 'registry=https://npm.example.com/ours/\n');
  assert.equal(packageIn(folder).devDependencies.debugmcp, `^${packageIn(ROOT).version}`);
});
