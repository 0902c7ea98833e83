// A program binds to the assemblies in its own folder, so it runs from a copy that has the rewritten ones.
import { constants, copyFileSync, mkdirSync, mkdtempSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { upwardsFrom, type Context } from 'debugmcp-plugin-api';
import type { Rewritten } from './rewriter.ts';

/** The host of a program resolves links to these, and would be back in the original. */
const SETTINGS = /\.(deps|runtimeconfig)\.json$/;

export function assembliesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.endsWith('.dll') ? join(folder, name) : []));
}

/**
 * All else is a link, and so is what lies in the folders above it up to a root, since a library may look for files
 * from an assembly's place.
 */
export async function copyFolder(
  original: string,
  rewritten: Rewritten,
  roots: string[],
  context: Context,
): Promise<string> {
  const base = mkdtempSync(join(await context.tempDir(), 'copy-'));
  const copy = join(base, original);
  mkdirSync(copy, { recursive: true });
  const replaced = new Set(rewritten.assemblies.flatMap((name) => [name, name.replace(/dll$/, 'pdb')]));
  const names = new Set(readdirSync(original));
  const starts = [...names].flatMap((name) => /^(.*)\.runtimeconfig\.json$/.exec(name)?.[1] ?? []);
  const isStart = (name: string): boolean => SETTINGS.test(name) || starts.includes(name.replace(/\.dll$/, ''));
  for (const name of replaced) if (names.has(name.replace(/pdb$/, 'dll'))) names.add(name);
  for (const name of names) {
    const [from, to] = [join(replaced.has(name) ? rewritten.folder : original, name), join(copy, name)];
    if (replaced.has(name) || isStart(name)) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    else symlinkSync(from, to);
  }
  for (const inner of upwardsFrom(original)) {
    const outer = dirname(inner);
    if (outer === inner || !roots.some((root) => (outer + sep).startsWith(join(root, sep)))) break;
    for (const name of readdirSync(outer)) {
      if (name !== basename(inner)) symlinkSync(join(outer, name), join(base, outer, name));
    }
  }
  return copy;
}
