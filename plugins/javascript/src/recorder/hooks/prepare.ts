import Module from 'node:module';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { REGISTRY, type RewriteRequest, type Rewritten } from '../script.ts';
import type { FileFilter } from '../settings.ts';
import { quietly } from './patch.ts';

type Rewriter = typeof import('../rewrite/rewrite.ts');

const { stripTypeScriptTypes } = Module as { stripTypeScriptTypes?: (source: string) => string };
const CODE = /\.([cm]?[jt]sx?|vue|svelte)$|[\\/][^.\\/]+$/;

export const USES_NODE_TEST = /\b(from|require\(|import\()\s*["']node:test["']/;

/** The file that a script's name or URL stands for, if it is code that is to be recorded. */
export function wantedPath(name: unknown, filter: FileFilter): string | undefined {
  if (typeof name !== 'string') return undefined;
  const path = name.startsWith('file:') ? quietly(() => fileURLToPath(name)) : name.replace(/\?[^\\/]*$/, '');
  return path && isAbsolute(path) && !path.startsWith(__dirname) && CODE.test(path) && filter.wants(path)
    ? path
    : undefined;
}

/** The rewriter is loaded only by a process that meets the user's code. */
export function rewrite(request: RewriteRequest, filter: FileFilter): Rewritten {
  if (request.source.includes(`${REGISTRY}.`)) return { notices: [] };
  return (require(join(__dirname, 'recorder-rewriter.cjs')) as Rewriter).rewrite(request, filter);
}

/** What Node itself would run, with every column in place. Nothing, if it needs more than stripping. */
export function stripTypes(source: string): string | undefined {
  if (/-transform-types/.test(`${process.execArgv.join()} ${process.env.NODE_OPTIONS}`)) return undefined;
  const emitWarning = Reflect.get(process, 'emitWarning');
  // The function warns that it is experimental, which a plain run does not.
  process.emitWarning = (): void => undefined;
  const code = quietly(() => stripTypeScriptTypes?.(source));
  process.emitWarning = emitWarning;
  return code;
}

export function decode(source: string | ArrayBuffer | Uint8Array): string {
  return typeof source === 'string' ? source : new TextDecoder().decode(source);
}
