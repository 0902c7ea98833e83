import { resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';

/** As the C/C++, CodeLLDB, LLDB DAP and Native Debug extensions read an entry. */
export function translateNativeEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  const { sourceFileMap, sourceMap = sourceFileMap, miDebuggerServerAddress: server, ...entry } = written;
  if (sourceMap) {
    const pairs = Array.isArray(sourceMap) ? (sourceMap as [string, unknown][]) : Object.entries(sourceMap);
    // Mapping the root, as entries for WSL do, would send every breakpoint to a path that only the editor knows.
    entry.pathMappings = pairs.flatMap(([remoteRoot, local]: [string, unknown]) =>
      local && local !== '/' ? [{ remoteRoot, localRoot: (local as { editorPath?: string }).editorPath ?? local }] : [],
    );
  }
  if (entry.type === 'gdb' && entry.request === 'launch' && entry.target) {
    return { ...entry, program: entry.target, args: entry.arguments, target: undefined, arguments: undefined };
  }
  if (typeof server !== 'string' || !server) return entry;
  // What is no `host:port`, such as a serial line, is refused as a port.
  const [, host, port = server] = /^\[?(.*?)\]?:(\d+)$/.exec(server) ?? [];
  // The server has started the program already.
  const { args: _args, cwd: _cwd, environment: _environment, program, ...rest } = entry;
  const executable = typeof program === 'string' ? resolve(workspace, program) : program;
  return { ...rest, request: 'attach', host, port, program: executable };
}
