import { readProc, startOfProcess, type Environment } from 'debugmcp-plugin-api';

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
  const { argv, ...start } = startOfProcess(pid);
  return {
    pid,
    ...start,
    args: argv.slice(1),
    isTraced: /^TracerPid:\s*[1-9]/m.test(readProc(pid, 'status') ?? ''),
  };
}
