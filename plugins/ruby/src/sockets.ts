import { readdirSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';

export const ANY_SOCKET = 'auto';

/** The older versions of the gem put the user's name before the process id. */
const SOCKET_NAME = /^(?:rdbg|ruby-debug)-(?:.*?-)??(\d+)(?:-|$)/;

/** The socket itself, or the only live one in a folder or where `rdbg --open` makes them. */
export function findSocket(named: string): string {
  if (named !== ANY_SOCKET && !isFolder(named)) return named;
  const folders = named === ANY_SOCKET ? usualFolders() : [named];
  const found = folders
    .filter(isFolder)
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (isLive(folder, name) ? [join(folder, name)] : [])));
  if (found[0] && found.length === 1) return found[0];
  if (found.length === 0) throw new DebugError('attach_failed', `No rdbg has a socket in ${folders.join(' or ')}`);
  const cause = `Several programs wait for a debugger: ${found.join(', ')}`;
  throw new DebugError('invalid_argument', cause, 'Give one as `adapterConfig.socketPath`.');
}

function usualFolders(): string[] {
  const chosen = process.env.RUBY_DEBUG_SOCK_DIR ?? process.env.XDG_RUNTIME_DIR;
  return chosen ? [chosen] : ['rdbg', 'ruby-debug-sock'].map((name) => join(tmpdir(), `${name}-${process.getuid?.()}`));
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A program that was killed leaves its socket behind, and another user could plant one. */
function isLive(folder: string, name: string): boolean {
  const pid = Number(SOCKET_NAME.exec(name)?.[1]);
  try {
    const stats = statSync(join(folder, name));
    return pid > 0 && stats.isSocket() && stats.uid === process.getuid?.() && process.kill(pid, 0);
  } catch {
    return false;
  }
}
