import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import spawn from 'cross-spawn';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The folders under plugins/ that are packages. */
export const PLUGIN_FOLDERS = readdirSync(join(ROOT, 'plugins'))
  .map((name) => join(ROOT, 'plugins', name))
  .filter((folder) => existsSync(join(folder, 'package.json')));

/** Takes away what `npm test` and the test runner add, so that a command runs as from the user's shell. */
export const USERS_SHELL = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^(NODE_TEST_CONTEXT|npm_(?!config_(registry|cache|userconfig|cafile|.*proxy)$).*)$/.test(name))
    .map((name) => [name, undefined]),
);

export interface How {
  cwd: string;
  env?: Record<string, string | undefined>;
  input?: string;
}

/** A folder outside the repository that goes when the test file ends. */
export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'debugmcp-scratch-')));
  process.setMaxListeners(0).once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes text as it is, and anything else as JSON. */
export function write(file: string, content: string | object): string {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  return file;
}

export async function attempt([command = '', ...args]: string[], { cwd, env, input }: How) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...USERS_SHELL, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: status as number | null, stdout, stderr };
}

/** Expects success, and returns stdout. */
export async function run(command: string[], how: How): Promise<string> {
  const { status, stdout, stderr } = await attempt(command, how);
  assert.equal(status, 0, `${command.join(' ')} failed:\n${stdout}\n${stderr}`);
  return stdout;
}

/** Expects failure, and returns all that it printed. */
export async function fail(command: string[], how: How): Promise<string> {
  const { status, stdout, stderr } = await attempt(command, how);
  assert.ok(status, `${command.join(' ')} should fail:\n${stdout}\n${stderr}`);
  return stdout + stderr;
}

/** Packs folders as they are built now. Returns each tarball's path, by package name. */
export async function pack(folders: string[], destination = scratch()): Promise<Record<string, string>> {
  // A rebuild would pull dist from under other tests, and npm 10 runs `prepare` in spite of --ignore-scripts.
  const noScripts = ['--ignore-scripts', '--script-shell=true'];
  const listing = await run(['npm', 'pack', '--json', ...noScripts, ...folders], { cwd: destination });
  const packed = Object.values(JSON.parse(listing) as object) as { name: string; filename: string }[];
  return Object.fromEntries(packed.map(({ name, filename }) => [name, join(destination, filename)]));
}

/** All that is under a folder: each file's text, by its path. */
export function snapshot(folder: string): Record<string, string> {
  const textOf = (path: string) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : '');
  const entries = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return Object.fromEntries(entries.map((entry) => [entry, textOf(join(folder, entry))]));
}

export function packageIn(folder: string) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

/** The repository's files as they are now, without what a build or an install made. */
export function copyOfSources(): string {
  const folder = scratch();
  cpSync(ROOT, folder, { recursive: true, filter: (path) => !/^(\.git|node_modules|dist)$/.test(basename(path)) });
  return folder;
}
