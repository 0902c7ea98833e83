import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Kills a live process that we started, its group and, on Linux, the descendants that left the group. */
export function killTree(pid: number): void {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
    return;
  }
  // Frozen first, so that it starts no more children while we list them.
  signal(pid, 'SIGSTOP');
  for (const child of childrenOf(pid)) killTree(child);
  killGroup(pid);
  signal(pid, 'SIGKILL');
}

/** Kills what remains of the group that a process led. */
export function killGroup(leader: number): void {
  if (process.platform !== 'win32') signal(-leader, 'SIGKILL');
}

function signal(target: number, name: NodeJS.Signals): void {
  try {
    process.kill(target, name);
  } catch {
    // It is gone already.
  }
}

export function childrenOf(pid: number): number[] {
  const tasks = orNothing(() => readdirSync(`/proc/${pid}/task`));
  const lists = tasks.flatMap((task) => orNothing(() => [readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8')]));
  return lists.flatMap((list) => list.match(/\d+/g) ?? []).map(Number);
}

/** A thread can end while we read, and other systems have no /proc. */
function orNothing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
