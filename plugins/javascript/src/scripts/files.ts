import { readFileSync, realpathSync, statSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import type { RemoteHelper } from '../cdp/remote-helper.ts';

/** The files as the program sees them. */
export interface Files {
  read(path: string): Promise<string>;
  /** The path with its links followed, or nothing if there is known to be no such file. */
  find(path: string): string | undefined;
}

const MAX_BYTES = 256 * 1024 * 1024;
const UNFIT = 'it is not a regular file of at most 256 MB';

export const localFiles: Files = {
  async read(path) {
    const facts = await stat(path);
    if (!facts.isFile() || facts.size > MAX_BYTES) throw new Error(UNFIT);
    return readFile(path, 'utf8');
  },
  find(path) {
    try {
      return realpathSync.native(path);
    } catch {
      return undefined;
    }
  },
};

/** For a launched program. Nothing, if it cannot be read. */
export function readText(path: string): string | undefined {
  try {
    const facts = statSync(path);
    return facts.isFile() && facts.size <= MAX_BYTES ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** An attached target may be on another machine, so it reads its own. */
export function filesOf(helper: RemoteHelper): Files {
  return {
    async read(path) {
      const value = await helper.run('readFile', path, MAX_BYTES);
      if (typeof value !== 'string') throw new Error(UNFIT);
      return value;
    },
    find: (path) => path,
  };
}
