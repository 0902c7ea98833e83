// A runtime that finds DOTNET_DiagnosticPorts connects to that socket as it starts, and waits to be resumed.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { DebugError, type Context, type Environment, type EnvironmentHook } from 'debugmcp-plugin-api';
import {
  isRunning,
  readProc,
  removeFiles,
  runtimeFiles,
  SWITCHES_DEBUGGING_OFF,
  tempFolderOf,
} from '../engine/runtime-files.ts';

const GREETING = { size: 34, cookie: 8, pid: 24 };
const HEADER = { size: 20, length: 14, command: 16 };
const COMMAND = { resume: [4, 1], applyStartupHook: [4, 7] };
const ANSWER_OK = 0;

export class PausedRuntime {
  readonly pid: number;
  readonly #leftovers: string[];
  /** A connection takes one command, and then the runtime connects anew. */
  readonly #idle: Socket[] = [];
  readonly #waiting: ((socket: Socket) => void)[] = [];
  #isResumed = false;

  constructor(pid: number) {
    this.pid = pid;
    this.#leftovers = runtimeFiles(pid, tempFolderOf(pid)).all;
  }

  connect(socket: Socket): void {
    socket.once('close', () => isRunning(this.pid) || removeFiles(this.#leftovers));
    const waiting = this.#waiting.shift();
    if (waiting) waiting(socket);
    else this.#idle.push(socket);
  }

  resume(): void {
    if (!this.#isResumed) void this.#send(COMMAND.resume, Buffer.alloc(0));
    this.#isResumed = true;
  }

  /** Has it run an assembly's StartupHook before Main. Runtimes before version 8 refuse. */
  async applyStartupHook(assembly: string): Promise<void> {
    const payload = Buffer.concat([Buffer.alloc(4), Buffer.from(`${assembly}\0`, 'utf16le')]);
    payload.writeUInt32LE(assembly.length + 1);
    const answer = await this.#send(COMMAND.applyStartupHook, payload);
    if (answer?.[HEADER.command + 1] !== ANSWER_OK) throw new Error('its runtime took no startup hook');
  }

  async #send(command: number[], payload: Buffer): Promise<Buffer | undefined> {
    const socket = this.#idle.shift() ?? (await new Promise<Socket>((resolve) => this.#waiting.push(resolve)));
    const header = Buffer.alloc(HEADER.size);
    header.write('DOTNET_IPC_V1');
    header.writeUInt16LE(HEADER.size + payload.length, HEADER.length);
    header.set(command, HEADER.command);
    return new Promise((resolve) => {
      socket.once('data', resolve).write(Buffer.concat([header, payload]), (error) => error && resolve(undefined));
      socket.once('close', () => resolve(undefined));
    });
  }
}

/** Has each runtime of a command wait for `onRuntime`. One that is out of our reach goes on, after `onForeign`. */
export async function interceptRuntimes(
  env: Environment,
  context: Context,
  { onRuntime, onForeign }: { onRuntime: (runtime: PausedRuntime) => void; onForeign: (reason: string) => void },
): Promise<EnvironmentHook> {
  if (process.platform !== 'linux') {
    const cause = '.NET is debugged under a command, or recorded, on Linux only';
    throw new DebugError('unsupported', cause, 'Give the project to start_debugging as `scriptPath`.');
  }
  const port: string = await openDiagnosticPort(context, (runtime) => {
    // In a container, the id that it gives is another process's here.
    if (readProc(runtime.pid, 'environ').includes(port)) return onRuntime(runtime);
    onForeign('it runs in a container, or as another user');
    runtime.resume();
  });
  const switches = Object.keys(env).filter((name) => SWITCHES_DEBUGGING_OFF.test(name));
  return {
    set: Object.fromEntries(switches.map((name) => [name, '1'])),
    prepend: [{ name: 'DOTNET_DiagnosticPorts', value: `${port},connect,suspend`, separator: ';' }],
  };
}

/** Listens in the run's private folder, and returns the socket's path. */
async function openDiagnosticPort(context: Context, onRuntime: (runtime: PausedRuntime) => void): Promise<string> {
  const path = join(await context.tempDir(), 'dotnet');
  if (/[,;]/.test(path)) {
    const advice = 'Set TMPDIR to a path without a comma or a semicolon.';
    throw new DebugError('launch_failed', `DOTNET_DiagnosticPorts cannot name ${path}`, advice);
  }
  const runtimes = new Map<string, PausedRuntime>();
  const greet = (socket: Socket, greeting: Buffer): void => {
    const cookie = greeting.toString('hex', GREETING.cookie, GREETING.pid);
    const known = runtimes.get(cookie);
    const runtime = known ?? new PausedRuntime(greeting.readUInt32LE(GREETING.pid));
    runtimes.set(cookie, runtime);
    runtime.connect(socket);
    if (!known) onRuntime(runtime);
  };
  const server = createServer((socket) => {
    let received = Buffer.alloc(0);
    const onData = (chunk: Buffer): void => {
      received = Buffer.concat([received, chunk]);
      if (received.length >= GREETING.size) greet(socket.off('data', onData), received);
    };
    socket.on('data', onData).on('error', () => {});
    socket.unref();
  });
  await once(server.listen({ path, signal: context.signal }), 'listening', { signal: context.signal });
  return path;
}
