import { readdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { findExecutable, type Context, type Environment, type Target, type Toolchain } from 'debugmcp-plugin-api';
import { askOnce } from '../files.ts';
import type { NativeOptions } from '../shared-options.ts';

export interface Engine extends Toolchain {
  kind: 'gdb' | 'lldb';
  path: string;
}

const OLDEST_GDB = 14;
const INSTALL = {
  gdb: 'gdb 14 or later (apt install gdb, or gdb from conda-forge)',
  lldb: 'lldb-dap (apt install lldb-22, lldb from conda-forge, or xcode-select --install)',
};

/** The best engine present that the options allow. gdb starts faster and is smaller, but does not run on a modern Mac. */
export async function findEngine({ env }: Pick<Target, 'env'>, context: Context<NativeOptions>): Promise<Engine> {
  const { engine: wanted } = context.options;
  const chosen = context.options.enginePath ?? (wanted === 'gdb' ? undefined : env.CODELLDB_PATH);
  const byPreference = process.platform === 'darwin' ? (['lldb', 'gdb'] as const) : (['gdb', 'lldb'] as const);
  const kinds = chosen ? [kindOf(chosen)] : wanted ? [wanted] : byPreference;
  const candidates = chosen ? [chosen] : kinds.flatMap((kind) => (kind === 'gdb' ? ['gdb'] : lldbNames(env)));
  const install = `Install ${kinds.map((kind) => INSTALL[kind]).join(' or ')}.`;
  if (!chosen && kinds[0] === 'lldb' && process.platform === 'darwin') {
    candidates.splice(lldbNames(env).length, 0, await xcodesLldb(context));
  }
  return findExecutable({ what: 'A native debugger', candidates, env, install }, context, async (path) => {
    const kind = kindOf(path);
    const { name, fault } = await (kind === 'gdb' ? examineGdb(path, context) : examineLldb(path, context));
    return fault ?? { kind, path, description: `${name} (${path})` };
  });
}

function kindOf(path: string): Engine['kind'] {
  return /gdb/i.test(basename(path)) ? 'gdb' : 'lldb';
}

export function isCodeLldb(path: string): boolean {
  return /^codelldb/i.test(basename(path));
}

function lldbNames(env: Environment): string[] {
  return ['lldb-dap', ...numberedLldbs(env)];
}

async function xcodesLldb(context: Context): Promise<string> {
  const found = await context.run('xcrun', ['--find', 'lldb-dap']).catch(() => undefined);
  return found?.exitCode === 0 ? found.stdout.trim() : '';
}

/** Debian's names, the newest first. */
function numberedLldbs(env: Environment): string[] {
  const namesIn = (folder: string): string[] => {
    try {
      return readdirSync(folder).filter((name) => /^lldb-dap-\d+$/.test(name));
    } catch {
      return [];
    }
  };
  return (env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .toSorted((a, b) => basename(b).localeCompare(basename(a), 'en', { numeric: true }));
}

interface Finding {
  name?: string;
  fault?: string;
}

async function examineGdb(path: string, context: Context): Promise<Finding> {
  const answer = await askOnce(path, ['-nx', '-batch', '-ex', 'show version', '-ex', 'show configuration'], context);
  const version = answer?.match(/^GNU gdb .*?(\d+\.\d+)\S*$/m)?.[1];
  if (!answer || !version) return { fault: 'it does not run as gdb' };
  if (parseInt(version) < OLDEST_GDB) return { fault: `gdb ${version} has no DAP, which came with ${OLDEST_GDB}` };
  return answer.includes('--with-python') ? { name: `gdb ${version}` } : { fault: 'it has no Python, so no DAP' };
}

async function examineLldb(path: string, context: Context): Promise<Finding> {
  if (isCodeLldb(path)) return { name: 'CodeLLDB' };
  // Only newer ones know --version.
  const answer = (await askOnce(path, ['--version'], context)) ?? (await askOnce(path, ['--help'], context));
  if (answer === undefined) return { fault: 'it does not run' };
  return { name: ['lldb-dap', answer.match(/version (\d+\.\d+)/)?.[1]].filter(Boolean).join(' ') };
}
