import { readdirSync, readlinkSync } from 'node:fs';
import { procPath, readProc } from 'debugmcp-plugin-api';

/** Linux takes these up again after a stop: waits for a lock, a time, a child, a signal's handler or a descriptor. */
const RESTARTED: Partial<Record<NodeJS.Architecture, { always: number[]; offSockets: number[] }>> = {
  x64: { always: [7, 23, 34, 35, 61, 72, 73, 130, 202, 219, 230, 247, 257, 270, 271], offSockets: [0, 1, 19, 20] },
  arm64: { always: [25, 32, 56, 72, 73, 95, 98, 101, 115, 128, 133, 260], offSockets: [63, 64, 65, 66] },
};

/** Others, such as `epoll_wait` or a read from a socket with a timeout, would fail with EINTR. */
export function survivesStop(pid: number): boolean {
  if (process.platform !== 'linux') return true;
  const { always = [], offSockets = [] } = RESTARTED[process.arch] ?? {};
  try {
    return readdirSync(procPath(pid, 'task')).every((thread) => {
      const [call = '', first] = readProc(pid, `task/${thread}/syscall`)?.trim().split(' ') ?? [];
      if (call === 'running' || call === '-1' || always.includes(parseInt(call))) return true;
      return (
        offSockets.includes(parseInt(call)) && !readlinkSync(procPath(pid, `fd/${Number(first)}`)).startsWith('socket:')
      );
    });
  } catch {
    // It has ended.
    return false;
  }
}
