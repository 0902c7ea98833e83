import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';

/** As the rdbg and Ruby LSP extensions read an entry. */
export function translateLaunchEntry(entry: LaunchEntry, workspace: string): LaunchEntry {
  if (entry.request === 'attach') return forAttach(entry);
  const bundle = existsSync(join(workspace, 'Gemfile')) ? ['bundle', 'exec'] : [];
  if (entry.type === 'ruby_lsp') {
    const { program, ...rest } = entry;
    return typeof program === 'string' ? { ...rest, command: [...bundle, program].join(' ') } : entry;
  }
  const { command, script, args = [], askParameters: _asks, ...rest } = entry;
  if (typeof script !== 'string' && !command) return entry;
  const folder = resolve(workspace, typeof entry.cwd === 'string' ? entry.cwd : '.');
  const file = typeof script === 'string' && script ? resolve(folder, script) : '';
  // The extension joins them into a shell line, so a `script` may have arguments in it.
  const isFile = existsSync(file) || !/\s/.test(file);
  if (file && isFile && (!command || command === 'ruby')) return { ...rest, script: file, args };
  const runner = command || [...(entry.useBundler ? bundle : []), 'ruby'];
  return { ...rest, command: [runner, script ?? [], args].flat().join(' ') };
}

function forAttach({ debugHost, debugSocketPath, localfsMap, localfs: _localfs, ...entry }: LaunchEntry): LaunchEntry {
  const pairs = typeof localfsMap === 'string' ? [...localfsMap.matchAll(/([^,:]+):([^,]+)/g)] : undefined;
  return {
    host: debugHost,
    socketPath: debugSocketPath,
    pathMappings: pairs?.map(([, remoteRoot, localRoot]) => ({ localRoot, remoteRoot })),
    ...entry,
  };
}
