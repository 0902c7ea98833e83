// The host's side of runtime/gate.c.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  compileC,
  messageOf,
  startOfProcess,
  whileAlive,
  type Context,
  type Environment,
  type EnvironmentHook,
} from 'debugmcp-plugin-api';

export interface Gate {
  program: string;
  library: string;
  address: string;
}

/** A process that is about to become a Go binary, and waits for `release`. */
export interface Arrival {
  pid: number;
  path: string;
  argv: string[];
  cwd: string;
  env: Environment;
  /** The go tool has built it to run it. */
  isFromGoTool: boolean;
  /** Only the first call counts. A variable without a value is unset. */
  release(changes?: { path?: string; argv?: string[]; env?: Environment }): void;
}

export function runtimePath(name: string): string {
  return fileURLToPath(new URL(`../runtime/${name}`, import.meta.url));
}

/** Nothing where its C helpers cannot be had. */
export async function openGate(
  context: Context,
  onArrival: (arrival: Arrival, gate: Gate) => Promise<void>,
): Promise<Gate | undefined> {
  const textOf = (name: string): string => readFileSync(runtimePath(`${name}.c`), 'utf8');
  const [program, library] = await Promise.all([
    compileC({ name: 'gate', text: textOf('gate'), isProgram: true, flags: ['-s'] }, context),
    compileC({ name: 'redirect', text: textOf('redirect'), flags: ['-s', '-ldl'] }, context),
  ]);
  if (!program || !library) return undefined;
  const gate = { program, library, address: join(await context.tempDir(), 'go') };
  const serve = async (socket: Socket): Promise<void> => {
    const [pid] = (await once(socket, 'data', { signal: context.signal })) as [Buffer];
    await onArrival(arrivalOf(Number(pid.toString()), socket, gate), gate);
  };
  const server = createServer((socket) => {
    void serve(socket.on('error', () => {}))
      .catch((error: unknown) => context.log(`A Go process was let go: ${messageOf(error)}`))
      .finally(() => socket.end());
  });
  await once(server.listen({ path: gate.address, signal: context.signal }), 'listening', { signal: context.signal });
  return gate;
}

export function hookOf(gate: Gate, set: Record<string, string> = {}): EnvironmentHook {
  return {
    set: { ...set, DEBUGMCP_GO_GATE: gate.program, DEBUGMCP_GO_SOCKET: gate.address },
    prepend: [{ name: 'LD_PRELOAD', value: gate.library, separator: ':' }],
  };
}

/** A tool that is written in Go, such as a task runner, takes no preloaded library. It finds the gate as `go` instead. */
export class GateLink {
  readonly #context: Context;
  #folder: Promise<string> | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The changes to such a tool's environment. */
  async to(gate: Gate, env: Environment): Promise<Environment> {
    const [go] = await this.#context.which('go', env);
    if (!go) return {};
    const folder = await (this.#folder ??= this.#make(gate));
    if (dirname(go) === folder) return {};
    return { PATH: `${folder}${delimiter}${env.PATH}`, DEBUGMCP_GO_TOOL: go };
  }

  async #make(gate: Gate): Promise<string> {
    const folder = join(await this.#context.tempDir(), 'go-bin');
    await mkdir(folder);
    await symlink(gate.program, join(folder, 'go'));
    return folder;
  }
}

/** Releases the process, and returns once it is stopped at its program's first instruction. SIGCONT lets it go. */
export async function releaseStopped(
  arrival: Arrival,
  changes: Parameters<Arrival['release']>[0],
  gate: Gate,
  context: Context,
): Promise<void> {
  const holder = await context.spawn(gate.program, ['hold', String(arrival.pid)]);
  await whileAlive(holder, once(holder.stdout, 'data')).catch(() => {
    throw new Error(`this system does not let it be traced (${holder.lastWords().trim()})`);
  });
  arrival.release(changes);
  holder.stderr.resume();
  if ((await holder.exited).exitCode !== 0) throw new Error('it did not start');
}

function arrivalOf(pid: number, socket: Socket, gate: Gate): Arrival {
  const { argv: words, env, cwd } = startOfProcess(pid);
  const [self = '', mode, address, path = ''] = words;
  const isLink = basename(self) === 'go';
  if (!isLink && address !== gate.address) throw new Error(`process ${pid} is not the gate, as in a container`);
  return {
    pid,
    cwd,
    env,
    path: resolve(cwd, isLink ? (env.DEBUGMCP_GO_TOOL ?? '') : path),
    argv: words.slice(isLink ? 0 : mode === 'as' ? 4 : 3),
    isFromGoTool: !isLink && mode === 'run',
    release(changes = {}) {
      const fields = [
        ...(changes.path ? [`P${changes.path}`] : []),
        ...(changes.argv ?? []).map((word) => `A${word}`),
        ...Object.entries(changes.env ?? {}).map(([name, value]) => (value ? `S${name}=${value}` : `U${name}`)),
      ];
      if (socket.writable) socket.end(fields.map((field) => `${field}\0`).join(''));
    },
  };
}
