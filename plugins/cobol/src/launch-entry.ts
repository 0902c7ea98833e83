import { delimiter, resolve } from 'node:path';
import type { Environment, LaunchEntry } from 'debugmcp-plugin-api';

const OWN_KEYS = ['cobcargs', 'cobcpath', 'group', 'coverage'];
const FORMAT = /^--?(free|fixed)$/;
/** The plugin makes an executable with debug information in any case. */
const OWN_FLAG = /^--?(x|g|d|debug|v|O\w?)$/;

/** As SuperBOL and the GnuCOBOL debugger read an entry. The second shares the type `gdb` with a debugger for C. */
export function translateLaunchEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  const { target, arguments: args, group, cobcargs, libcobpath, pid, remoteDebugger, ...others } = written;
  const { gdbtty: _gdbtty, verbose: _verbose, coverage, ...entry } = others;
  const hasOwnTarget =
    typeof target === 'string' ? /\.(cob|cbl|cobol)$/i.test(target) : !entry.program && !entry.executable;
  if (entry.type === 'gdb' && !hasOwnTarget && !OWN_KEYS.some((key) => key in written)) return { language: null };
  if (entry.request === 'attach') {
    const [, host, port] = /^(.*):(\d+)$/.exec(String(remoteDebugger)) ?? [];
    const { cwd: _cwd, env: _env, ...rest } = entry;
    return { ...rest, language: 'cobol', processId: pid ?? entry.processId, host: host || undefined, port };
  }
  const flags = [cobcargs ?? []].flat().map(String);
  const cobcFlags = flags.filter((flag) => !FORMAT.test(flag) && !OWN_FLAG.test(flag));
  const folder = resolve(workspace, typeof entry.cwd === 'string' ? entry.cwd : '.');
  const env = (entry.env ?? {}) as Environment;
  const libraries = [libcobpath, env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter);
  return {
    program: typeof target === 'string' ? resolve(folder, target) : undefined,
    args: args ?? undefined,
    sources: Array.isArray(group) && group.length > 0 ? group : undefined,
    format: flags.map((flag) => FORMAT.exec(flag)?.[1]).findLast(Boolean),
    cobcFlags: cobcFlags.length > 0 ? cobcFlags : undefined,
    ...entry,
    language: 'cobol',
    env: libcobpath ? { ...env, LD_LIBRARY_PATH: libraries } : env,
    coverage: coverage || undefined,
  };
}
