import { resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';

/** As VS Code's JavaScript debugger reads an entry. That of a `node-terminal` has a `command`, which the host runs. */
export function translateLaunchEntry(entry: LaunchEntry, workspace: string): LaunchEntry {
  if (entry.request === 'attach') {
    if (entry.processId || entry.processName) return { ...entry, port: undefined };
    return entry.websocketAddress ? entry : { port: 9229, ...entry };
  }
  const { program, localRoot, cwd = localRoot } = entry;
  const folder = resolve(workspace, typeof cwd === 'string' ? cwd : '.');
  // Without a program, the arguments go to the runtime.
  if (!program) return { runtimeArgs: entry.command ? undefined : [], ...entry, cwd };
  return { ...entry, cwd, program: typeof program === 'string' ? resolve(folder, program) : program };
}
