// Runs the files of checks/ against the packed package: on Windows itself, or else under Wine.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, mkdirSync, openSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { pack, ROOT, scratch } from '../packaging/workshop.ts';
import * as toolchains from './toolchains.ts';

/** The folders of each toolchain that go on the PATH. */
const FOLDERS = {
  node: [''],
  python: ['', 'Library/bin'],
  java: ['Library/lib/jvm/bin', 'Library/bin'],
  dotnet: ['dotnet'],
};
const TIMEOUT_MS = 900_000;

type Tool = keyof typeof FOLDERS;

interface Machine {
  /** An empty folder, as we and as the machine name it. */
  folder: string;
  folderThere: string;
  /** Runs its Node there. */
  node: (args: string[], env?: object) => Promise<{ status: number | null; printed: string }>;
}

/** Each file of checks is one test here. `only` is a pattern for the names of the checks to run. */
export async function runChecks(files: string[], tools: Tool[], only = '.'): Promise<void> {
  const machine = process.platform === 'win32' ? thisMachine() : await wineMachine(tools);
  if (typeof machine === 'string') return void test('Windows', { skip: machine });
  const installed = await install(machine);
  // The projects of the checks lie below this folder.
  if (files.includes('javascript'))
    symlinkSync(join(await toolchains.runners(), 'node_modules'), join(machine.folder, 'node_modules'), 'junction');
  for (const name of files) {
    await test(`Windows: ${name}`, async () => {
      await build({
        entryPoints: [fileURLToPath(new URL(`checks/${name}.ts`, import.meta.url))],
        outfile: join(machine.folder, `${name}.mjs`),
        bundle: true,
        platform: 'node',
        format: 'esm',
        banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
      });
      const flags = ['--test-reporter=spec', '--test-reporter-destination=report.txt', `--test-name-pattern=${only}`];
      const { status, printed } = await machine.node([...flags, `${name}.mjs`], { DEBUGMCP_INSTALLED: installed });
      const report = readFileSync(join(machine.folder, 'report.txt'), 'utf8');
      assert.equal(status, 0, report + printed);
      assert.match(report, /^ℹ pass [1-9]/m);
      console.log(report.replace(/^ℹ .*\n/gm, '').trimEnd());
    });
  }
}

/** With the machine's own npm, into a folder whose name needs quoting. */
async function install({ folder, folderThere, node }: Machine): Promise<string> {
  copyFileSync((await pack([ROOT])).debugmcp, join(folder, 'debugmcp.tgz'));
  const prefix = `${folderThere}\\Tools (é)`;
  const npm = `const { dirname, join } = require('path');
    process.argv.splice(1, 0, 'npm');
    require(join(dirname(process.execPath), 'node_modules/npm/bin/npm-cli.js'));`;
  const args = ['install', '--prefix', prefix, '--offline', '--no-audit', '--cache', 'cache', './debugmcp.tgz'];
  const { status, printed } = await node(['-e', npm, ...args]);
  assert.equal(status, 0, printed);
  return prefix;
}

function thisMachine(): Machine {
  const folder = scratch();
  const node = (args: string[], env?: object) => run([process.execPath, ...args], folder, { ...process.env, ...env });
  return { folder, folderThere: folder, node };
}

/** A Wine prefix of its own, whose processes all end with the test file. Returns a text if a toolchain is missing. */
async function wineMachine(tools: Tool[]): Promise<Machine | string> {
  const [wine, ...found] = await Promise.all([toolchains.wine(), ...tools.map((tool) => toolchains[tool]())]);
  const skip = [wine, ...found].find((each) => each.skip)?.skip;
  if (skip) return skip;
  const home = scratch();
  const path = tools.flatMap((tool, index) => FOLDERS[tool].map((each) => join(found[index].prefix, each)));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    // Wine leaves its server's folder there.
    TMPDIR: home,
    LANG: 'C.UTF-8',
    WINEPREFIX: join(home, 'prefix'),
    WINEDEBUG: '-all',
    // These would offer a download, write menus, or wait for a click after a crash.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe,winedbg.exe=',
    WINEPATH: path.map((each) => `Z:${each.replaceAll('/', '\\')}`).join(';'),
  };
  const end = (): void => {
    for (const flag of ['--kill', '--wait']) spawnSync(wine.bin('wineserver'), [flag], { env, stdio: 'ignore' });
  };
  process.prependOnceListener('exit', end);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  // Node refuses an older Windows. The first command also makes the prefix.
  const { status, printed } = await run([wine.bin('wine'), 'winecfg', '-v', 'win10'], home, env);
  assert.equal(status, 0, printed);

  const folder = join(env.WINEPREFIX, 'drive_c', 'work');
  mkdirSync(folder);
  const nodeExe = join(found[tools.indexOf('node')].prefix, 'node.exe');
  const node = (args: string[], more?: object) =>
    run([wine.bin('wine'), nodeExe, ...args], folder, { ...env, ...more });
  return { folder, folderThere: 'C:\\work', node };
}

/** Through a file, since Node for Windows cannot use a pipe of Linux's. */
async function run([command, ...args]: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const file = join(cwd, 'printed.txt');
  const output = openSync(file, 'w');
  const options = { cwd, env: { ...env, NODE_TEST_CONTEXT: undefined }, timeout: TIMEOUT_MS };
  const [status] = await once(spawn(command, args, { ...options, stdio: ['ignore', output, output] }), 'exit');
  closeSync(output);
  return { status: status as number | null, printed: readFileSync(file, 'utf8') };
}
