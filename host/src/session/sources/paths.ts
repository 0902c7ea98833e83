import { readdirSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DebugError, messageOf } from 'debugmcp-plugin-api';
import { kindOf, realPath } from '../../common/files.ts';
import { nearest } from '../../common/text.ts';

/** An absolute path from a path or a file URL. A relative one takes the first base where it exists. */
export function resolvePath(given: string, bases: string[]): string {
  const candidates = given.startsWith('file://') ? [fromUrl(given)] : bases.map((base) => resolve(base, given));
  return asOnDisk(candidates.find(kindOf) ?? candidates[0] ?? resolve(given));
}

export function requireExisting(path: string): string {
  if (kindOf(path)) return path;
  const folder = dirname(path);
  const guess = kindOf(folder) === 'folder' ? nearest(basename(path), readdirSync(folder)) : undefined;
  const hint = guess ? `The nearest name in that folder is ${guess}.` : 'Check the path, or give an absolute one.';
  throw new DebugError('file_not_found', `${path} does not exist`, hint);
}

export function requireFile(path: string): string {
  if (kindOf(requireExisting(path)) === 'file') return path;
  throw new DebugError('file_not_found', `${path} is not a regular file`, 'Name a source file.');
}

export function requireFolder(path: string): string {
  if (kindOf(requireExisting(path)) === 'folder') return path;
  throw new DebugError('file_not_found', `${path} is not a folder`, 'Name a folder.');
}

/** Windows takes a path in any case, and a program names its files as it was given them. Links stay as they are. */
export function asOnDisk(path: string): string {
  if (process.platform !== 'win32') return path;
  const real = realPath(path);
  if (real.toLowerCase() === path.toLowerCase() && kindOf(path)) return real;
  return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

function fromUrl(url: string): string {
  try {
    return fileURLToPath(url);
  } catch (error) {
    throw new DebugError('invalid_argument', `${url} is not a local file URL (${messageOf(error)})`, 'Give a path.');
  }
}
