import { existsSync } from 'node:fs';
import { basename, dirname, resolve, sep } from 'node:path';
import { fileContains, startOfProcess, type CatchRequest } from 'debugmcp-plugin-api';
import { readProc } from '../engine/runtime-files.ts';

/** What a .NET process was started to run. */
export interface Application {
  name: string;
  /** The `dotnet` that runs it, unless it has an executable of its own. */
  dotnet?: string;
  /** The assemblies that may be the user's: its own, and those that a test host is told to load. None for the SDK's tools. */
  assemblies: string[];
  /** The folder whose assemblies the runtime binds to, and then those of the others. */
  folders: string[];
}

type Interest = Pick<CatchRequest, 'roots' | 'breakpointFiles'>;

const HOST_OPTION = /^--(runtimeconfig|depsfile|additionalprobingpath|additional-deps|fx-version|roll-forward.*)$/;
const ASSEMBLY = /\.(dll|exe)$/i;
const SDK_TOOL = /\/sdk\/\d[^/]*\//;
const DEPENDENCY = /\/(node_modules|\.nuget|\.store)\//;
const EMBEDDED_PDB = 'MPDB';

export function applicationOf(pid: number): Application {
  const { executable, cwd } = startOfProcess(pid);
  const args = readProc(pid, 'cmdline').split('\0').slice(1, -1);
  const dotnet = basename(executable) === 'dotnet' ? executable : undefined;
  const first = args.find(
    (word, index) => word !== 'exec' && !HOST_OPTION.test(word) && !HOST_OPTION.test(args[index - 1] ?? ''),
  );
  if (dotnet && !ASSEMBLY.test(first ?? ''))
    return { name: `dotnet ${first ?? ''}`.trim(), assemblies: [], folders: [] };

  const main = dotnet ? resolve(cwd, first ?? '') : `${executable}.dll`;
  const name = basename(main).replace(ASSEMBLY, '');
  if (SDK_TOOL.test(main) && name !== 'testhost') return { name, assemblies: [], folders: [] };
  // VSTest's host is given only the runtime settings of the assembly that it will load.
  const settings = args.filter((_, index) => args[index - 1] === '--runtimeconfig');
  const hosted = settings.map((path) => path.replace(/runtimeconfig\.json$/, 'dll'));
  const assemblies = [...hosted, main, ...args].filter((word) => ASSEMBLY.test(word)).map((path) => resolve(cwd, path));
  const folder = dirname(resolve(cwd, args.find((_, index) => args[index - 1] === '--depsfile') ?? main));
  const present = [...new Set(assemblies)].filter((path) => existsSync(path));
  const others = present.filter((path) => !SDK_TOOL.test(path)).map((path) => dirname(path));
  return { name, dotnet, assemblies: present, folders: [...new Set([folder, ...others])] };
}

/** The user's assembly, or why the process is not debugged. */
export async function chooseAssembly(
  { assemblies }: Application,
  request: Interest,
): Promise<{ assembly: string } | { reason: string }> {
  let reason = 'it ran none of your code';
  for (const assembly of assemblies) {
    if (!(await isUsers(assembly, request))) continue;
    if (existsSync(pdbOf(assembly)) || (await fileContains(assembly, [EMBEDDED_PDB]))) return { assembly };
    reason = 'it has no debug information';
  }
  return { reason };
}

async function isUsers(assembly: string, { roots, breakpointFiles }: Interest): Promise<boolean> {
  const folders = roots.map((root) => (root.endsWith(sep) ? root : root + sep));
  const folder = folders.find((each) => assembly.startsWith(each));
  if (folder) return !DEPENDENCY.test(assembly.slice(folder.length - 1));
  // An assembly records where it was built, and the settings of a single file's build say where its source is.
  const records = [assembly, assembly.replace(ASSEMBLY, '.runtimeconfig.json')];
  const found = await Promise.all(records.map((file) => fileContains(file, folders)));
  if (found.includes(true)) return true;
  const names = breakpointFiles().map((file) => basename(file));
  return names.length > 0 && fileContains(pdbOf(assembly), names);
}

function pdbOf(assembly: string): string {
  return assembly.replace(ASSEMBLY, '.pdb');
}
