import { mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** The path with its links followed, or as it is when nothing is there. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export function kindOf(path: string): 'file' | 'folder' | 'other' | undefined {
  try {
    // Most paths that are tried are not there, and an error is slow to make.
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isDirectory()) return 'folder';
    return stats.isFile() ? 'file' : 'other';
  } catch {
    return undefined;
  }
}

/** A reader sees the old content or the new, never a part. A link is written through, and the mode is kept. */
export async function writeAtomically(file: string, content: string): Promise<void> {
  const { default: write } = await import('write-file-atomic');
  mkdirSync(dirname(file), { recursive: true });
  await write(file, content);
}
