import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { basename, resolve } from 'node:path';
import spawnBatch from 'cross-spawn';
import type { SpawnOptions } from 'debugmcp-plugin-api';
import { kindOf } from '../../common/files.ts';
import { asSpelled } from '../environment.ts';
import { findPrograms } from '../find-program.ts';
import { CMD_FLAGS, systemProgram } from './system.ts';

/** Node gets only whole paths, as it would look for a name in the working folder. */
export async function spawnOnWindows(
  command: string,
  args: string[],
  { cwd, env = process.env }: SpawnOptions,
): Promise<ChildProcessWithoutNullStreams> {
  const isName = basename(command) === command;
  const wanted = isName ? command : resolve(cwd ?? '', command);
  const [path] = await findPrograms(wanted, env);
  if (!path) {
    if (!isName && kindOf(wanted)) throw new Error('Windows starts only .exe, .com, .cmd and .bat files');
    throw Object.assign(new Error(isName ? 'it is not on the PATH' : 'there is no such file'), { code: 'ENOENT' });
  }
  const options = { cwd, env: asSpelled(env), windowsHide: true };

  if (/\.(cmd|bat)$/i.test(path)) {
    requireOneLine(args);
    // cross-spawn takes the shell from here, and some clients do not pass the variable on.
    process.env.ComSpec = systemProgram('cmd');
    // A batch file such as npm's names `node`, which cmd.exe would look for in the working folder.
    options.env = asSpelled({ ...env, NoDefaultCurrentDirectoryInExePath: '1' });
    return spawnBatch(path, args, options) as ChildProcessWithoutNullStreams;
  }
  if (path === systemProgram('cmd') && args.slice(0, -1).join() === CMD_FLAGS.join()) {
    requireOneLine(args);
    // cmd.exe has its own rules for quotes, so its line must not be quoted as an argument is.
    const verbatim = { ...options, argv0: `"${path}"`, windowsVerbatimArguments: true };
    return spawn(path, [...CMD_FLAGS, `"${args.at(-1)}"`], verbatim);
  }
  return spawn(path, args, options);
}

function requireOneLine(args: string[]): void {
  if (!args.some((each) => /[\r\n]/.test(each))) return;
  throw Object.assign(new Error('cmd.exe would drop all that follows a line break'), { code: 'ERR_INVALID_ARG_VALUE' });
}
