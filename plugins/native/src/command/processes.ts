import { readlinkSync } from 'node:fs';
import type { Environment } from 'debugmcp-plugin-api';
import { readText } from '../files.ts';

/** A process that waits in the hook. */
export interface WaitingProcess {
  pid: number;
  executable: string;
  /** Without the program's own name. */
  args: string[];
  cwd: string;
  env: Environment;
  isTraced: boolean;
}

/** Throws if the process is gone. */
export function examine(pid: number): WaitingProcess {
  const fields = (name: string): string[] => readText(`/proc/${pid}/${name}`)?.split('\0').slice(0, -1) ?? [];
  return {
    pid,
    executable: readlinkSync(`/proc/${pid}/exe`),
    args: fields('cmdline').slice(1),
    cwd: readlinkSync(`/proc/${pid}/cwd`),
    env: Object.fromEntries(fields('environ').map((entry) => entry.split(/=(.*)/s, 2))) as Environment,
    isTraced: /^TracerPid:\s*[1-9]/m.test(readText(`/proc/${pid}/status`) ?? ''),
  };
}
