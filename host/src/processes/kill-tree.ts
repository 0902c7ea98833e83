import { processTable } from './process-table.ts';
import { signal } from './signal.ts';

/** Kills a live process that we started, its group, and the descendants that left the group. */
export function killTree(pid: number): void {
  // Frozen first, so that it starts no more children while we list them.
  signal(pid, 'SIGSTOP');
  for (const child of processTable().childrenOf(pid)) killTree(child);
  killGroup(pid);
  signal(pid, 'SIGKILL');
}

/** Kills what remains of the group that a process led. */
export function killGroup(leader: number): void {
  signal(-leader, 'SIGKILL');
}
