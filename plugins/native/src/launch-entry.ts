import { basename, resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';

/** As the C/C++, CodeLLDB, LLDB DAP and Native Debug extensions read an entry. */
export function translateNativeEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  const {
    sourceFileMap,
    sourceMap = sourceFileMap,
    ...entry
  } = written.target || written.executable ? fromNativeDebug(written) : written;
  if (sourceMap) {
    const pairs = Array.isArray(sourceMap) ? (sourceMap as [string, unknown][]) : Object.entries(sourceMap);
    // Mapping the root, as entries for WSL do, would send every breakpoint to a path that only the editor knows.
    entry.pathMappings = pairs.flatMap(([remoteRoot, local]: [string, unknown]) =>
      local && local !== '/' ? [{ remoteRoot, localRoot: (local as { editorPath?: string }).editorPath ?? local }] : [],
    );
  }
  const { miDebuggerServerAddress, targetCreateCommands, processCreateCommands, attachCommands, ...rest } = entry;
  const commands = [targetCreateCommands, processCreateCommands, attachCommands, entry.initCommands].flat().join('\n');
  const server = miDebuggerServerAddress || /^gdb-remote +(\S+)/m.exec(commands)?.[1];
  const created = /^target create +"?([^"\n]+)/m.exec(commands)?.[1];
  const named = entry.program ?? created;
  const program = typeof named === 'string' ? resolve(workspace, named) : named;
  if (typeof server === 'string') {
    // What is no `host:port`, such as a serial line, is refused as a port.
    const [, host, port = server] = /^(?:\[?(.*?)\]?:)?(\d+)$/.exec(server) ?? [];
    // The server has started the program already.
    const { args: _args, cwd: _cwd, environment: _environment, ...others } = rest;
    return { ...others, request: 'attach', host: host || undefined, port, program };
  }
  if (entry.request !== 'attach') return withRedirections(entry);
  // LLDB looks for a process of the program, unless commands tell it to do something else.
  const hasTarget = ['pid', 'processId', 'gdb-remote-port', 'coreFile', 'coreDumpPath'].some((key) => entry[key]);
  const isByName = typeof program === 'string' && !hasTarget && !/^(platform|process) /m.test(commands);
  return isByName ? { ...entry, program: undefined, processName: basename(program) } : { ...entry, program };
}

/** Its `target` is the program of a launch, and the process or the server of an attach. */
function fromNativeDebug({ target, executable, remote, arguments: args, ...entry }: LaunchEntry): LaunchEntry {
  if (entry.request !== 'attach') return { program: target, args, ...entry };
  return {
    program: executable,
    [remote || /:\d+$/.test(String(target)) ? 'miDebuggerServerAddress' : 'pid']: target,
    ...entry,
    cwd: undefined,
  };
}

/** gdb hands its arguments to a shell, and CodeLLDB has `stdio`. Output stays with the session, so its file gets a warning. */
function withRedirections({ stdio, ...entry }: LaunchEntry): LaunchEntry {
  const [input, output] = (Array.isArray(stdio) ? stdio : []) as unknown[];
  const translated: LaunchEntry = { ...entry, stdinFile: input ?? undefined, stdout: output ?? undefined };
  if (entry.type !== 'cppdbg' || !Array.isArray(entry.args))
    return { ...translated, stdio: Array.isArray(stdio) ? undefined : (stdio ?? undefined) };
  const args: unknown[] = [];
  const words = [...(entry.args as unknown[])];
  while (words.length > 0) {
    const word = words.shift();
    const [, operator, file] = /^(<|[12&]?>>?) *([^<>]*)$/.exec(String(word)) ?? [];
    if (operator) translated[operator === '<' ? 'stdinFile' : 'stdout'] = file || words.shift();
    else args.push(word);
  }
  return { ...translated, args };
}
