// The host's one way to learn of other processes: Linux's /proc, or else `ps`, as on macOS, or the watchdog on Windows.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { systemProgram } from './windows/system.ts';
import { windowsWatchdog } from './windows/watchdog.ts';

export interface ProcessTable {
  childrenOf(pid: number): number[];
  /** Nothing once it has ended. */
  nameOf(pid: number): string | undefined;
}

export const HAS_PROC = process.platform !== 'win32' && existsSync('/proc/self/task');

/** The same for the watchdog's shell: it prints the children of `$1`. */
export const CHILDREN_SCRIPT = HAS_PROC
  ? `set +f; cat /proc/"$1"/task/*/children | tr ' ' '\\n'`
  : `ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }'`;

const PROC: ProcessTable = {
  childrenOf: (pid) =>
    (orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [])
      .flatMap((task) => read(`/proc/${pid}/task/${task}/children`)?.match(/\d+/g) ?? [])
      .map(Number),
  nameOf: (pid) => read(`/proc/${pid}/comm`)?.trim(),
};

/** From `ps`, it is as things stood at this call. On Windows it has only our own processes, as last seen. */
export function processTable(): ProcessTable {
  if (HAS_PROC) return PROC;
  // Windows gives each program a process for its console.
  const rows =
    process.platform === 'win32' ? windowsWatchdog.members.filter(({ name }) => name !== 'conhost') : fromPs();
  return {
    childrenOf: (pid) => rows.filter(({ parent }) => parent === pid).map((row) => row.pid),
    nameOf: (pid) => rows.find((row) => row.pid === pid)?.name,
  };
}

/** The other processes whose executable has that name, with what tells them apart. Outside Windows, only the user's own. */
export function processesNamed(name: string): { pid: number; line: string }[] {
  const canonical = (path: string): string =>
    process.platform === 'win32'
      ? basename(path)
          .toLowerCase()
          .replace(/\.exe$/, '')
      : basename(path);
  return ownProcesses()
    .filter(({ pid, names }) => pid !== process.pid && names.map(canonical).includes(canonical(name)))
    .map(({ pid, line }) => ({ pid, line }));
}

function ownProcesses(): { pid: number; names: string[]; line: string }[] {
  const uid = process.getuid?.();
  if (HAS_PROC) {
    const isOwn = (pid: string): boolean => /^\d+$/.test(pid) && orNothing(() => statSync(`/proc/${pid}`).uid) === uid;
    return readdirSync('/proc')
      .filter(isOwn)
      .flatMap((pid) => {
        // A process that has ended has no command line.
        const words = read(`/proc/${pid}/cmdline`)?.split('\0') ?? [];
        const executable = orNothing(() => readlinkSync(`/proc/${pid}/exe`).replace(/ \(deleted\)$/, '')) ?? '';
        return words[0] ? [{ pid: Number(pid), names: [words[0], executable], line: words.join(' ').trim() }] : [];
      });
  }
  const [command, args, row] =
    uid === undefined
      ? [systemProgram('tasklist'), ['/fo', 'csv', '/nh'], /^"(?<line>[^"]*)","(?<pid>\d+)"/gm]
      : ['ps', ['-x', '-U', String(uid), '-o', 'pid=', '-o', 'comm='], /^ *(?<pid>\d+) +(?<line>.*)$/gm];
  const rows = (spawnSync(command, args, { encoding: 'utf8', windowsHide: true }).stdout ?? '').matchAll(row);
  return [...rows].map(({ groups: { pid, line = '' } = {} }) => ({ pid: Number(pid), names: [line], line }));
}

function fromPs(): { pid: number; parent: number; name: string }[] {
  const columns = ['pid=', 'ppid=', 'comm='].flatMap((column) => ['-o', column]);
  const listing = spawnSync('ps', ['-A', ...columns], { encoding: 'utf8' }).stdout;
  return [...(listing ?? '').matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)].map(([, pid, parent, path = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    name: basename(path),
  }));
}

function read(path: string): string | undefined {
  return orNothing(() => readFileSync(path, 'utf8'));
}

/** A process or a thread can end while we read. */
function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
