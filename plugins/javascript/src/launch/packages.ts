import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DebugError, upwardsFrom } from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';

export interface PackageJson {
  type?: string;
  main?: string;
  bin?: string | Record<string, string>;
  exports?: unknown;
  scripts?: Record<string, string>;
  babel?: unknown;
}

export function readPackage(folder: string): PackageJson | undefined {
  try {
    return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as PackageJson;
  } catch {
    return undefined;
  }
}

export function nearestPackage(file: string): PackageJson | undefined {
  return upwardsFrom(dirname(file)).map(readPackage).find(Boolean);
}

/** The folder of the package that a specifier names, in the node_modules above a file and nowhere else. */
export function findPackage(specifier: string, from: string): string | undefined {
  const name = /^(@[^/]+\/)?[^/.][^/]*/.exec(specifier)?.[0];
  const folders = name ? upwardsFrom(dirname(from)).map((folder) => join(folder, 'node_modules', name)) : [];
  const found = folders.find((folder) => existsSync(folder));
  return found && realpathSync(found);
}

/** Node's flags for the options `require`, `import` and `loader`. */
export function preloadFlags(options: Options, program: string, cwd: string): string[] {
  return (['require', 'import', 'loader'] as const).flatMap((kind) =>
    (options[kind] ?? []).flatMap((specifier) => [`--${kind}`, resolvePreload(kind, specifier, program, cwd)]),
  );
}

/** Node looks for a preload from the working directory, which need not be the program's. */
export function resolvePreload(
  kind: 'require' | 'import' | 'loader',
  specifier: string,
  program: string,
  cwd: string,
): string {
  if (/^(node|data|file):/.test(specifier)) return specifier;
  const isPath = isAbsolute(specifier) || /^\.\.?[\\/]/.test(specifier);
  const folder = isPath ? undefined : findPackage(specifier, program);
  // Left to Node, a package gives the variant that it means for `import`.
  if (kind !== 'require' && folder && folder === findPackage(specifier, join(cwd, 'package.json'))) return specifier;
  const path = (isPath || folder) && tryResolve(isPath ? resolve(cwd, specifier) : specifier, program);
  if (path) return kind === 'require' ? path : pathToFileURL(path).href;
  const where = isPath ? `in ${cwd}` : `in a node_modules above ${program}`;
  const advice = isPath ? 'Check the path.' : 'Install it there.';
  throw new DebugError('file_not_found', `\`${kind}\` names ${specifier}, which is not ${where}`, advice);
}

export function tryResolve(specifier: string, from: string): string | undefined {
  try {
    return createRequire(from).resolve(specifier);
  } catch {
    return undefined;
  }
}
