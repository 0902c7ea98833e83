import { basename, isAbsolute, relative } from 'node:path';
import { API_VERSION, fileContains } from 'debugmcp-plugin-api';
import { kindOf, realPath } from '../common/files.ts';
import { VERSION } from '../common/version.ts';
import { claimsFile, type Catalog, type Language } from '../plugins/catalog.ts';
import { findPrograms, isExecutable } from '../processes/find-program.ts';
import { CMD_FLAGS, systemProgram } from '../processes/windows/system.ts';
import type { LaunchArguments } from './arguments.ts';
import { claimsInterpreter, readShebang } from './shebang.ts';

/** Stands where a session has a language. A command has none of its own: each process under it has one. */
export const COMMAND: Language = {
  name: 'debugmcp',
  version: VERSION,
  origin: 'built-in',
  folder: '',
  entry: '',
  manifest: { api: API_VERSION, language: 'command' },
  options: {},
  hookTimeout: 0,
};

/** The only text that goes to a shell is the user's own line. */
export async function inShell(line: string): Promise<string[]> {
  if (process.platform === 'win32') return [systemProgram('cmd'), ...CMD_FLAGS, line];
  const own = process.env.SHELL && !/(nologin|false)$/.test(process.env.SHELL) ? process.env.SHELL : 'bash';
  return [(await findPrograms(own))[0] ?? '/bin/sh', '-c', line];
}

/** How to run a `scriptPath` that is not itself the program to debug: a shell script, a makefile or an installed tool. */
export async function asCommand(file: string, given: LaunchArguments, catalog: Catalog): Promise<string[] | undefined> {
  const plugins = [...catalog.usable, ...catalog.refused];
  if (kindOf(file) !== 'file' || plugins.some((plugin) => claimsFile(plugin, file))) return undefined;
  if (/^(GNUm|[Mm])akefile$|\.mk$/.test(basename(file))) return ['make', '-f', file];
  const shebang = readShebang(file);
  const canRun = await isExecutable(file);
  if (canRun && /\.(cmd|bat)$/i.test(file)) return [file];
  if (shebang) {
    if (plugins.some((plugin) => claimsInterpreter(plugin, shebang))) return undefined;
    // A plugin that names no interpreters may still be asked for by name.
    const named = given.language ? catalog.byName(given.language).manifest : undefined;
    if (named && !named.interpreters && !/^(ba|da|k|z)?sh$/.test(basename(shebang[0] ?? ''))) return undefined;
    if (process.platform === 'win32') return [basename(shebang[0] ?? ''), ...shebang.slice(1), file];
    return canRun ? [file] : [...shebang, file];
  }
  if (/\.(ba)?sh$/.test(file)) return [file.endsWith('.bash') ? 'bash' : 'sh', file];

  const fromRoot = relative(realPath(catalog.config.workspaceRoot), realPath(file));
  const isElsewhere = fromRoot.startsWith('..') || isAbsolute(fromRoot);
  const isAskedFor = given.stopOnEntry || (given.language && catalog.byName(given.language).manifest.recognizes);
  if (!canRun || !isElsewhere || isAskedFor) return undefined;
  const isInstalled = (await findPrograms(basename(file))).some((each) => realPath(each) === realPath(file));
  const hasDebugInfo = !isInstalled && (await fileContains(file, ['.debug_line', '.zdebug_line', '__debug_line']));
  return hasDebugInfo ? undefined : [file];
}
