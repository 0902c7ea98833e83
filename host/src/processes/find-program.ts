import { lstatSync } from 'node:fs';
import { basename, delimiter, extname, isAbsolute, join } from 'node:path';
import type { Environment } from 'debugmcp-plugin-api';
import which from 'which';
import { kindOf } from '../common/files.ts';
import { mergeEnvironments } from './environment.ts';

/** In the order that Windows tries them. PATHEXT has more, such as `.js`, but those are opened by another program. */
const WINDOWS_ENDINGS = ['.com', '.exe', '.bat', '.cmd'];

/** Every executable of that name on the PATH, in order. A name with a slash is checked as a path. */
export async function findPrograms(name: string, env: Environment = process.env): Promise<string[]> {
  const found =
    process.platform === 'win32'
      ? findOnWindows(name, env)
      : await which(name, { all: true, nothrow: true, path: env.PATH });
  return [...new Set(found)];
}

export async function isExecutable(path: string): Promise<boolean> {
  // Windows would also find `run.cmd` for `run`.
  return (await findPrograms(path)).some((found) => basename(found) === basename(path));
}

/** Windows and `which` look in the working folder first, where a cloned repository can plant a program. */
function findOnWindows(name: string, env: Environment): string[] {
  const folders = (mergeEnvironments(env).PATH ?? process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => folder.replaceAll('"', ''))
    .filter((folder) => isAbsolute(folder));
  const paths = basename(name) === name ? folders.map((folder) => join(folder, name)) : [name];
  const endings = WINDOWS_ENDINGS.includes(extname(name).toLowerCase()) ? [''] : WINDOWS_ENDINGS;
  return paths.flatMap((path) => endings.map((ending) => path + ending).find(isProgram) ?? []);
}

/** The alias of an app from the Microsoft Store is a link that can be started, but not followed. */
function isProgram(path: string): boolean {
  if (kindOf(path) === 'file') return true;
  try {
    return /\\WindowsApps\\/i.test(path) && !lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}
