import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { Environment } from '../context.ts';

export interface Command {
  command: string;
  args: string[];
  env?: Environment;
  /** What it prints once it can be attached to. By default, its first `tick`. */
  ready?: RegExp;
}

const GONE_WITHIN_MS = 10_000;

/** A program that the test starts itself, to attach to. */
export class Target {
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  #onOutput = (): void => {};
  /** Its stdout and stderr so far. */
  output = '';

  constructor({ command, args, env }: Command, cwd?: string) {
    this.#child = spawn(command, args, {
      cwd,
      env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env },
      detached: true,
    });
    this.#closed = new Promise((resolve) => this.#child.on('exit', resolve).on('error', resolve));
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        this.output += text;
        this.#onOutput();
      });
    }
  }

  get pid(): number {
    return this.#child.pid ?? 0;
  }

  /** Waits until the output from `since` on matches. Fails if the program ends first. */
  prints(pattern: RegExp, since = 0): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
      this.#onOutput = (): void => {
        const match = pattern.exec(this.output.slice(since));
        if (match) resolve(match);
      };
      this.#onOutput();
      void this.#closed.then(() =>
        reject(new Error(`The target ended before ${pattern}:\n${this.output.slice(-2000)}`)),
      );
    });
  }

  /** Waits for more ticks than can have been on their way when it was last stopped. */
  async runsOn(): Promise<void> {
    await this.prints(/(tick\s+){5}/, this.output.length);
  }

  async kill(): Promise<void> {
    if (this.pid && isAlive(this.pid)) [...descendantsOf(this.pid), this.pid].forEach(killOutright);
    await this.#closed;
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** All that a process has started, but for the server's watchdog, which lives as long as the server. */
export function descendantsOf(pid: number, generations = Infinity): number[] {
  return generations > 0 ? childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child, generations - 1)]) : [];
}

export function childrenOf(pid: number): number[] {
  return allChildrenOf(pid).filter((child) => !commandOf(child).includes('debugmcp-watchdog'));
}

/** A plugin gives this name to a process that only cleans up if the server is killed. No session depends on one. */
export function isGuard(pid: number): boolean {
  return commandOf(pid).includes('debugmcp-guard');
}

/** Does nothing to a process that has ended already. */
export function killOutright(pid: number): void {
  attempt(() => process.kill(pid, 'SIGKILL'));
}

export function isAlive(pid: number): boolean {
  const state = isLinux() ? read(`/proc/${pid}/stat`).replace(/^.*\) /s, '') : ps('-o', 'stat=', '-p', String(pid));
  return /^\s*[^ZX\s]/.test(state);
}

/** The system has no event for the end of a process that is not our child, so this polls. */
export async function assertGone(pids: number[]): Promise<void> {
  const deadline = Date.now() + GONE_WITHIN_MS;
  while (pids.some(isAlive) && Date.now() < deadline) await setTimeout(10);
  const left = pids.filter(isAlive).map((pid) => `${pid}: ${commandOf(pid)}`);
  assert.deepEqual(left, [], 'These processes were left running');
}

function allChildrenOf(pid: number): number[] {
  if (!isLinux()) {
    const pairs = [...ps('-A', '-o', 'pid=,ppid=').matchAll(/(\d+) +(\d+)/g)];
    return pairs.filter(([, , parent]) => Number(parent) === pid).map(([, child]) => Number(child));
  }
  const tasks = attempt(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return tasks.flatMap((task) => read(`/proc/${pid}/task/${task}/children`).match(/\d+/g) ?? []).map(Number);
}

function commandOf(pid: number): string {
  return isLinux()
    ? read(`/proc/${pid}/cmdline`).replaceAll('\0', ' ')
    : ps('-ww', '-o', 'command=', '-p', String(pid));
}

function isLinux(): boolean {
  return process.platform === 'linux';
}

function read(file: string): string {
  return attempt(() => readFileSync(file, 'utf8')) ?? '';
}

function ps(...args: string[]): string {
  return attempt(() => execFileSync('ps', args, { encoding: 'utf8' })) ?? '';
}

/** A process can end while we look at it. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
