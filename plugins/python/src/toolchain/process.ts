import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { DebugError, messageOf, procPath } from 'debugmcp-plugin-api';

/** The interpreter that a process runs, or nothing if it embeds Python, as uWSGI does. Any other process is refused. */
export function interpreterOfProcess(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    throw new DebugError('unsupported', 'Python attaches by process id on Linux only', 'Give `port`.');
  }
  const executable = examine(() => readlinkSync(procPath(pid, 'exe')));
  if (/^python[\d.]*t?$/.test(basename(executable))) return executable;
  if (/\/(lib)?python3[^/\n]*$/m.test(examine(() => readFileSync(procPath(pid, 'maps'), 'utf8')))) return undefined;
  throw new DebugError('attach_failed', `It runs ${executable}, which is not Python 3.`);
}

function examine(read: () => string): string {
  try {
    return read();
  } catch (error) {
    throw new DebugError('attach_failed', `It cannot be examined (${messageOf(error)}).`);
  }
}
