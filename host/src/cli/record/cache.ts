// The command line's recordings outlast its process, in the user's cache.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { digest, messageOf, prune, upwardsFrom } from 'debugmcp-plugin-api';
import { cacheFolder } from '../../config/own-folders.ts';

const KEPT = 5;

const home = (): string => join(cacheFolder(), 'recordings');
const tagOf = (folder: string): string => digest(folder).slice(0, 12);

/** Nothing if the cache cannot be written. The recording then lasts only for this command. */
export async function newRecordingFolder(): Promise<string | undefined> {
  try {
    mkdirSync(home(), { recursive: true, mode: 0o700 });
    await prune(home(), { count: KEPT - 1 });
    const folder = join(home(), `${Date.now()}-${process.pid}-${tagOf(process.cwd())}`);
    mkdirSync(folder, { mode: 0o700 });
    return folder;
  } catch (error) {
    console.error(
      `debugmcp: the recording will not be kept (${messageOf(error)}). Set XDG_CACHE_HOME to a writable folder.`,
    );
    return undefined;
  }
}

/** The last that was made in this folder or above it, since another project's would give answers that look right. */
export function lastRecordingFolder(): string {
  const tags = upwardsFrom(process.cwd()).map(tagOf);
  const names = existsSync(home()) ? readdirSync(home()) : [];
  const last = names.toSorted().findLast((name) => tags.some((tag) => name.endsWith(tag)));
  if (last) return join(home(), last);
  throw new Error('There is no recording of this folder. Run: debugmcp record -- COMMAND');
}
