import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';

/** The editor's choice of interpreter, for which the plugin's own stands in. */
const SELECTED = /^\$\{(command:python\.interpreterPath|config:python\.(pythonPath|defaultInterpreterPath))\}$/;

/** As the Python Debugger extension reads an entry. */
export function translateLaunchEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  const entry: LaunchEntry = Object.fromEntries(
    Object.entries(written).filter(([, value]) => typeof value !== 'string' || !SELECTED.test(value)),
  );
  if (entry.listen) return { stopOnEntry: false, ...entry, ...(entry.listen as object), listen: true };
  if (entry.request === 'attach') return entry;
  const { program, cwd, pythonPath, python = pythonPath, pythonArgs = [] } = entry;
  const [interpreter, ...flags] = [python].flat();
  const allFlags = [flags, pythonArgs].flat();
  const usual = join(workspace, '.env');
  const folder = resolve(workspace, typeof cwd === 'string' ? cwd : '.');
  return {
    ...entry,
    program: typeof program === 'string' && program ? resolve(folder, program) : program,
    pathMappings: Array.isArray(entry.pathMappings)
      ? entry.pathMappings.map((each: { remoteRoot?: unknown } | null) =>
          each?.remoteRoot === '.' ? { ...each, remoteRoot: folder } : each,
        )
      : entry.pathMappings,
    code: Array.isArray(entry.code) ? entry.code.join('\n') : entry.code,
    python: interpreter,
    pythonPath: undefined,
    pythonArgs: allFlags.length > 0 ? allFlags : undefined,
    // A virtualenv may have that name too.
    envFile: entry.envFile ?? (statSync(usual, { throwIfNoEntry: false })?.isFile() ? usual : undefined),
    expandsEnvFile: true,
    extendsVariables: ['PATH', 'PYTHONPATH'],
  };
}
