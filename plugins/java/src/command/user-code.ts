import { dirname, sep } from 'node:path';
import type { CatchRequest } from 'debugmcp-plugin-api';
import { remember } from '../lazy.ts';
import { declaredPackage, readSource } from '../sources/source-text.ts';
import { Sources } from '../sources/sources.ts';
import { filesUnder, isJavaFile } from '../sources/tree.ts';
import type { Invocation } from './invocation.ts';

export interface UserCode {
  sources: Sources;
  /** The packages that have sources. None for a program that lies under the roots without any. */
  packages: string[];
}

/** Where builds put a module's classes and jars. */
const OUTPUT_FOLDER = /[\\/](target|build|out|bin|classes)([\\/].*)?$|[\\/][^\\/]*\.jar$/;
const DEPENDENCY_FOLDER = /[\\/](\.|node_modules[\\/])/;

/** What of the user's a JVM may come to run. Nothing if there is no such code. */
export async function findUserCode(
  { sourceFile, classpath }: Invocation,
  cwd: string,
  request: Pick<CatchRequest, 'roots' | 'breakpointFiles'>,
): Promise<UserCode | undefined> {
  const rootOf = (path: string): string | undefined =>
    request.roots.find((root) => (path + sep).startsWith(root.endsWith(sep) ? root : root + sep));
  const elsewhere = request.breakpointFiles().filter((file) => isJavaFile(file) && !rootOf(file));
  const named = [...elsewhere, ...(sourceFile ? [sourceFile] : [])].filter((file) => readSource(file) !== undefined);
  const files = await filesUnder(request.roots, isJavaFile);
  const packages = packagesOf([...files, ...named]);
  const modules = classpath.flatMap((entry) => {
    const root = rootOf(entry);
    const inner = entry.slice(root?.length);
    return root && !DEPENDENCY_FOLDER.test(inner) ? [entry, root + inner.replace(OUTPUT_FOLDER, '')] : [];
  });
  if (packages.length === 0 && modules.length === 0) return undefined;
  // Where two files claim one class, the one nearest to what runs wins.
  const folders = [...(sourceFile ? [dirname(sourceFile)] : []), ...modules, cwd, ...request.roots];
  return { sources: new Sources([...new Set(folders)], named, files), packages };
}

/** A file that lies where its package says speaks for its whole folder. */
function packagesOf(files: string[]): string[] {
  const byFolder = new Map<string, string[]>();
  for (const file of files) remember(byFolder, dirname(file), () => []).push(file);
  const packages = new Set<string>();
  for (const [folder, siblings] of byFolder) {
    for (const file of siblings) {
      const name = declaredPackage(readSource(file) ?? '');
      packages.add(name);
      if (name && folder.endsWith(sep + name.replaceAll('.', sep))) break;
    }
  }
  return [...packages];
}
