import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment, LaunchEntry } from 'debugmcp-plugin-api';
import { ANY_SOCKET } from './sockets.ts';

/** As the rdbg and Ruby LSP extensions read an entry. */
export function translateLaunchEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  if (written.request === 'attach') return forAttach(written, workspace);
  // A line such as `bundle exec rdbg` does not say which Ruby it is. A launch needs no port.
  const isLine = typeof written.rdbgPath === 'string' && /^\S+ exec /.test(written.rdbgPath);
  const entry: LaunchEntry = { ...written, rdbgPath: isLine ? undefined : written.rdbgPath, debugPort: undefined };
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
  if (file && isFile && (!command || command === 'ruby'))
    return { ...rest, script: file, args, useBundler: bundle.length > 0 ? rest.useBundler : undefined };
  const runner = command || [...(entry.useBundler === false ? [] : bundle), 'ruby'];
  return { ...rest, command: [runner, script ?? [], args].flat().join(' ') };
}

function forAttach(written: LaunchEntry, workspace: string): LaunchEntry {
  const { debugHost, debugPort, debugSocketPath, localfsMap, localfs: _localfs, ...entry } = written;
  const { env, cwd: _cwd, rdbgPath: _rdbgPath, ...rest } = entry;
  const named: unknown = debugPort || debugSocketPath || (env as Environment | undefined)?.RUBY_DEBUG_SOCK_DIR;
  const address = typeof named === 'string' || typeof named === 'number' ? String(named) : '';
  const [, host = debugHost, port] = /^(?:(.+):)?(\d+)$/.exec(address) ?? [];
  const pairs = typeof localfsMap === 'string' ? [...localfsMap.matchAll(/([^,:]+):([^,]+)/g)] : undefined;
  return {
    ...(port ? { host, port } : { socketPath: address ? resolve(workspace, address) : ANY_SOCKET }),
    pathMappings: pairs?.map(([, remoteRoot, localRoot]) => ({ localRoot, remoteRoot })),
    ...rest,
  };
}
