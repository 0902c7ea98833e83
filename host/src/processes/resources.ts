import { once, setMaxListeners } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type NetConnectOpts, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  DebugError,
  messageOf,
  type Child,
  type RunOptions,
  type RunResult,
  type SpawnOptions,
} from 'debugmcp-plugin-api';
import { within } from '../common/deadline.ts';
import { realPath } from '../common/files.ts';
import { peerOf } from '../common/peer.ts';
import { brief } from '../common/text.ts';
import { startChild } from './child.ts';
import { cleanUp, type GuardedProcess, type GuardOptions } from './clean-up.ts';
import { DETACH_TIMEOUT_MS } from './watchdog.ts';

const RUN_TIMEOUT_MS = 600_000;
/** Windows lists its processes slowly. */
const KILL_TIMEOUT_MS = process.platform === 'win32' ? 10_000 : 2000;
const LAST_OUTPUT_MS = 100;

/** The processes, sockets and files of one run, which end together. */
export class Resources {
  readonly #ending = new AbortController();
  readonly #children = new Set<Child>();
  readonly #holdsTarget: boolean;
  readonly #createdAt = Date.now();
  #tempDir: Promise<{ path: string; release: () => void }> | undefined;
  #released: Promise<void> | undefined;
  #runningCommands = 0;

  /** The failure of the last command that ran out of time. */
  slowCommand: DebugError | undefined;
  readonly signal = this.#ending.signal;

  /** With `holdsTarget`, the processes get time to end by themselves: an engine that is killed can kill its target. */
  constructor({ holdsTarget = false } = {}) {
    this.#holdsTarget = holdsTarget;
    setMaxListeners(0, this.signal);
  }

  /** Whether a command, such as a build, is at work. */
  get busy(): boolean {
    return this.#runningCommands > 0;
  }

  spawn(command: string, args: string[], options: SpawnOptions = {}): Promise<Child> {
    return this.#start(command, args, options, this.#holdsTarget ? 'holdsTarget' : undefined);
  }

  async run(command: string, args: string[], options: RunOptions = {}): Promise<RunResult> {
    const { timeout = RUN_TIMEOUT_MS } = options;
    const child = await this.#start(command, args, options, 'tool');
    child.stdin.end();
    this.#runningCommands++;
    try {
      const results = Promise.all([child.exited, text(child.stdout), text(child.stderr)]);
      const [exit, stdout, stderr] = await within(timeout, results, () => {
        child.kill();
        throw (this.slowCommand = new DebugError(
          'timeout',
          `${brief(command, 200)} did not finish in ${timeout} ms`,
          'Run it by hand to see why.',
        ));
      });
      return { ...exit, stdout, stderr };
    } finally {
      this.#runningCommands--;
      this.#children.delete(child);
    }
  }

  /** Takes charge of a program that an engine started. Returns the way to let go once it has ended. */
  adopt(pid: number): () => void {
    let guarded: GuardedProcess | undefined = cleanUp.guardProcess(pid, { since: this.#createdAt });
    const letGo = (): void => {
      guarded?.release();
      guarded = undefined;
    };
    this.#onRelease(() => {
      guarded?.kill();
      letGo();
    });
    return letGo;
  }

  async connect(address: NetConnectOpts): Promise<Socket> {
    this.signal.throwIfAborted();
    const socket = this.#own(connect(address));
    await once(socket, 'connect', { signal: this.signal }).catch((error: NodeJS.ErrnoException) => {
      // With several addresses to try, Node's error has a code and no message.
      throw new DebugError('engine_error', `The connection failed (${brief(error.message || String(error.code))}).`);
    });
    return socket;
  }

  async listen(): Promise<{ port: number; connection: Promise<Socket> }> {
    this.signal.throwIfAborted();
    const server = createServer().listen(0, '127.0.0.1');
    const connection = new Promise<Socket>((resolve) => {
      server.on('connection', (socket) => {
        this.#own(socket);
        // Any user of the machine can dial the port, and would be taken for the engine.
        void peerOf(socket).then((peer) => {
          if (peer === 'stranger' || !server.listening) return void socket.destroy();
          server.close();
          resolve(socket);
        });
      });
    });
    await once(server, 'listening').catch((error: unknown) => {
      const cause = `No port can be opened on 127.0.0.1 (${messageOf(error)})`;
      throw new DebugError('launch_failed', cause, 'Check that this machine has a loopback interface, and free ports.');
    });
    const { port } = server.address() as AddressInfo;
    this.#onRelease(() => server.close());
    return { port, connection };
  }

  async tempDir(): Promise<string> {
    this.signal.throwIfAborted();
    this.#tempDir ??= mkdtemp(join(tmpdir(), 'debugmcp-')).then(
      (made) => {
        // Node's file watcher fails on the short names that Windows often has in TEMP.
        const path = process.platform === 'win32' ? realPath(made) : made;
        return { path, release: cleanUp.guardFolder(path) };
      },
      (error: unknown) => {
        const cause = `No temporary folder can be made (${brief(messageOf(error), 200)})`;
        throw new DebugError(
          'launch_failed',
          cause,
          `Start the server with ${process.platform === 'win32' ? 'TEMP' : 'TMPDIR'} set to a writable folder.`,
        );
      },
    );
    return (await this.#tempDir).path;
  }

  /** What the processes last wrote to stderr, for the error of a run that died. */
  async lastOutput(): Promise<string> {
    const children = [...this.#children];
    // A dying process's connection can close before its stderr has arrived.
    await within<unknown>(LAST_OUTPUT_MS, Promise.all(children.map(({ exited }) => exited)), () => {});
    return children
      .map((child) => child.lastWords().trim())
      .filter(Boolean)
      .join('\n');
  }

  release(): Promise<void> {
    return (this.#released ??= this.#release());
  }

  async #start(command: string, args: string[], options: SpawnOptions, role: GuardOptions['role']): Promise<Child> {
    this.signal.throwIfAborted();
    const child = await startChild(command, args, options, role);
    this.#children.add(child);
    this.#onRelease(() => {
      if (role !== 'holdsTarget') return child.kill();
      child.stdin.end();
      void within<unknown>(DETACH_TIMEOUT_MS, child.exited, () => child.kill());
    });
    return child;
  }

  async #release(): Promise<void> {
    this.#ending.abort(new DebugError('engine_lost', 'The run ended meanwhile', 'Call wait_for_stop to see how.'));
    const ended = Promise.all([...this.#children].map((child) => child.exited)).then(() => cleanUp.untilIdle());
    await within<unknown>(KILL_TIMEOUT_MS + (this.#holdsTarget ? DETACH_TIMEOUT_MS : 0), ended, () => {});
    const folder = await this.#tempDir?.catch(() => undefined);
    if (!folder) return;
    // If this fails, the watchdog tries again when the server ends.
    await rm(folder.path, { recursive: true, force: true }).then(folder.release, () => {});
  }

  #own(socket: Socket): Socket {
    this.#onRelease(() => socket.destroy());
    // A reader sees the failure as `close`. Without a listener it would be an uncaught exception.
    return socket.setNoDelay().on('error', () => {});
  }

  #onRelease(action: () => void): void {
    if (this.signal.aborted) action();
    else this.signal.addEventListener('abort', action, { once: true });
  }
}
