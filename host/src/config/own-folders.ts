import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export function userFolder(): string {
  return ownFolderIn(process.env.XDG_CONFIG_HOME, '.config');
}

export function userPluginFolder(): string {
  return join(userFolder(), 'plugins');
}

export function cacheFolder(): string {
  return ownFolderIn(process.env.XDG_CACHE_HOME, '.cache');
}

function ownFolderIn(base: string | undefined, fallback: string): string {
  return join(base && isAbsolute(base) ? base : join(homedir(), fallback), 'debugmcp');
}
