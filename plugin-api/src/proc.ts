// Linux's /proc. Other systems have none, so there the readers give nothing.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Environment } from './context.ts';

/** How a process on this machine was started. */
export interface ProcessStart {
  executable: string;
  /** With the program's own name. */
  argv: string[];
  cwd: string;
  env: Environment;
}

/** The path of a process's entry, such as `mem`, for code that runs on Linux only. */
export function procPath(pid: number | 'self', entry: string): string {
  return `/proc/${pid}/${entry}`;
}

/** The text of a process's entry, such as `status`. Nothing off Linux, or if the process is gone or closed to us. */
export function readProc(pid: number | 'self', entry: string): string | undefined {
  return onLinux(() => readFileSync(procPath(pid, entry), 'utf8'));
}

/** The same for where a link such as `exe` leads. */
export function readProcLink(pid: number | 'self', entry: string): string | undefined {
  return onLinux(() => readlinkSync(procPath(pid, entry)));
}

/** The same for the names in a folder such as `task`. */
export function listProc(pid: number | 'self', entry: string): string[] | undefined {
  return onLinux(() => readdirSync(procPath(pid, entry)));
}

/** Throws off Linux, or if the process is gone or closed to us. */
export function startOfProcess(pid: number): ProcessStart {
  if (process.platform !== 'linux') throw new Error('only Linux tells how a process was started');
  const fields = (entry: string): string[] => readFileSync(procPath(pid, entry), 'utf8').split('\0').slice(0, -1);
  return {
    executable: readlinkSync(procPath(pid, 'exe')),
    argv: fields('cmdline'),
    cwd: readlinkSync(procPath(pid, 'cwd')),
    env: Object.fromEntries(fields('environ').map((entry) => entry.split(/=(.*)/s, 2))) as Environment,
  };
}

function onLinux<T>(read: () => T): T | undefined {
  try {
    return process.platform === 'linux' ? read() : undefined;
  } catch {
    return undefined;
  }
}
