// The host's one way to learn of other processes: Linux's /proc, or else `ps`, as on macOS. Windows has neither.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

export interface ProcessTable {
  childrenOf(pid: number): number[];
  /** Nothing once it has ended. */
  nameOf(pid: number): string | undefined;
}

export const HAS_PROC = existsSync('/proc/self/task');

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

/** From `ps`, it is as things stood at this call. */
export function processTable(): ProcessTable {
  if (HAS_PROC) return PROC;
  const columns = ['pid=', 'ppid=', 'comm='].flatMap((column) => ['-o', column]);
  const listing = process.platform === 'win32' ? '' : spawnSync('ps', ['-A', ...columns], { encoding: 'utf8' }).stdout;
  const rows = [...(listing ?? '').matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)];
  return {
    childrenOf: (pid) => rows.filter(([, , parent]) => Number(parent) === pid).map(([, child]) => Number(child)),
    nameOf: (pid) => rows.filter(([, own]) => Number(own) === pid).map(([, , , path = '']) => basename(path))[0],
  };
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
