import { spawnSync } from 'node:child_process';
import { processTable } from './process-table.ts';

/** Kills a live process that we started, its group, and the descendants that left the group. */
export function killTree(pid: number): void {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
    return;
  }
  // Frozen first, so that it starts no more children while we list them.
  signal(pid, 'SIGSTOP');
  for (const child of processTable().childrenOf(pid)) killTree(child);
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
