// How processes are ended, by the host or after its death. Windows has one way, and all other systems share another.
import { killGroup, killTree } from './kill-tree.ts';
import { guard, startWatchdog } from './watchdog.ts';
import { windowsWatchdog } from './windows/watchdog.ts';

/** A process that is ended with its descendants if the host dies. */
export interface GuardedProcess {
  /** Ends it and its descendants. */
  kill(): void;
  /** It has ended, so this ends what it has left behind. */
  afterExit(): void;
  /** Leaves it alone from now on. */
  release(): void;
}

export interface GuardOptions {
  /** A time before the process was created. */
  since: number;
  /** An engine that `holdsTarget` gets time to let go of it. A `tool` may leave a daemon, as a build does. */
  role?: 'holdsTarget' | 'tool';
}

interface CleanUp {
  /** Call before spawning, so that the watchdog hears of a process at the earliest moment. */
  prepare(): void;
  guardProcess(pid: number, options: GuardOptions): GuardedProcess;
  /** Returns the way to call that off. */
  guardFolder(path: string): () => void;
  /** Settles once all kills so far are done. */
  untilIdle(): Promise<unknown>;
}

const POSIX: CleanUp = {
  prepare: startWatchdog,
  guardProcess(pid, { role }) {
    const release = guard(`${role === 'holdsTarget' ? 'w' : 'p'}${pid}`);
    // A daemon has left the group.
    return { kill: () => killTree(pid), afterExit: () => killGroup(pid), release };
  },
  guardFolder: (path) => (path.includes('\n') ? () => {} : guard(`d${path}`)),
  untilIdle: () => Promise.resolve(),
};

const WINDOWS: CleanUp = {
  prepare: () => windowsWatchdog.start(),
  guardProcess(pid, { since, role }) {
    let isAlive = true;
    const kill = (): void => windowsWatchdog.kill(pid, () => isAlive);
    windowsWatchdog.send({ kind: 'hold', pid, from: since, to: Date.now() });
    return {
      kill,
      afterExit() {
        isAlive = false;
        if (role !== 'tool') kill();
      },
      release: () => windowsWatchdog.send({ kind: 'release', pid }),
    };
  },
  guardFolder(path) {
    windowsWatchdog.send({ kind: 'holdFolder', path });
    return () => windowsWatchdog.send({ kind: 'releaseFolder', path });
  },
  untilIdle: () => windowsWatchdog.idle,
};

export const cleanUp = process.platform === 'win32' ? WINDOWS : POSIX;
