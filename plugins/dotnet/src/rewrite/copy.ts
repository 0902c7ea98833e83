// A program binds to the assemblies in its own folder, so it runs from a copy that has the rewritten ones.
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { upwardsFrom, type Context, type Environment } from 'debugmcp-plugin-api';
import type { BuiltInTools } from '../toolchain.ts';
import { Rewriter, type Purpose, type Rewritten } from './rewriter.ts';

export interface CopyRequest {
  /** The program's own first, and then any that it is told to load from, as a test runner is. */
  folders: string[];
  /** The folder of the runtime's own assemblies. */
  framework: string;
  purpose: Purpose;
  env: Environment;
}

export interface Copy {
  original: string;
  folder: string;
  purpose: Purpose;
  rewritten: Rewritten;
  /** The assembly that the rewritten ones call. */
  runtime: string;
  /** The rewritten assemblies of the other folders. */
  preloaded: string[];
}

export const OLDEST_RUNTIME = 8;
/** The host of a program resolves links to these, and would be back in the original. */
const SETTINGS = /\.(deps|runtimeconfig)\.json$/;
const MAX_NEIGHBOURS = 500;

export function assembliesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.endsWith('.dll') ? join(folder, name) : []));
}

export async function makeCopy(
  { folders, framework, purpose, env }: CopyRequest,
  tools: BuiltInTools,
  context: Context,
): Promise<Copy> {
  const [original = ''] = folders;
  // Of two with one name, the program's own is the one that loads.
  const byName = new Map(
    folders
      .toReversed()
      .flatMap(assembliesIn)
      .map((path) => [basename(path), path]),
  );
  const rewriter = new Rewriter(tools, context);
  const [runtime, rewritten] = await Promise.all([
    rewriter.runtimeFor(framework),
    rewriter.rewrite([...byName.values()].sort(), purpose, env),
  ]);
  const base = mkdtempSync(join(await context.tempDir(), 'copy-'));
  const own = rewritten.assemblies.filter((name) => dirname(byName.get(name) ?? '') === original);
  fill(
    original,
    base,
    own.map((name) => join(rewritten.folder, name)),
  );
  linkNeighbours(original, base);
  const preloaded = rewritten.assemblies.flatMap((name) => (own.includes(name) ? [] : join(rewritten.folder, name)));
  return { original, folder: join(base, original), purpose, rewritten, runtime, preloaded };
}

/** The startup hook for one process that runs from a copy. */
export function hookToRun(copy: Copy, pid: number, settings: string[]): string {
  return hookWithPlan(copy, ['run', copy.original, copy.folder, copy.preloaded.join('\n'), String(pid), ...settings]);
}

/** runtime/StartupHook.cs reads the plan. */
export function hookWithPlan({ runtime }: Copy, words: string[]): string {
  const folder = mkdtempSync(`${dirname(runtime)}-`);
  writeFileSync(join(folder, 'plan'), words.join('\0'));
  copyFileSync(runtime, join(folder, basename(runtime)));
  return join(folder, basename(runtime));
}

function fill(original: string, base: string, rewritten: string[]): void {
  const copy = join(base, original);
  mkdirSync(copy, { recursive: true });
  const replacements = rewritten.flatMap((path) => [path, path.replace(/dll$/, 'pdb')]);
  for (const path of replacements) copyFileSync(path, join(copy, basename(path)));
  const replaced = new Set(replacements.map((path) => basename(path)));
  const names = readdirSync(original);
  for (const name of names.filter((each) => !replaced.has(each))) {
    const isStart = SETTINGS.test(name) || names.includes(`${name.replace(/\.dll$/, '')}.runtimeconfig.json`);
    (isStart ? copyFileSync : symlinkSync)(join(original, name), join(copy, name));
  }
}

/** A library may look for files from an assembly's place. */
function linkNeighbours(original: string, base: string): void {
  for (const inner of upwardsFrom(original)) {
    const outer = dirname(inner);
    let names: string[];
    try {
      names = readdirSync(outer);
    } catch {
      // The program could not list it either.
      return;
    }
    if (dirname(outer) === sep || names.length > MAX_NEIGHBOURS) return;
    for (const name of names) if (name !== basename(inner)) symlinkSync(join(outer, name), join(base, outer, name));
  }
}
