import { statSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { digest, prune, publish, stampOf } from './cache.ts';
import type { Context } from './context.ts';
import { messageOf } from './errors.ts';

export interface BuildRecipe<Result = void> {
  /** All that decides the outcome, apart from the contents of its inputs. It can be JSON. */
  key: unknown;
  /** Builds in this empty folder. */
  build(folder: string): Promise<BuildOutcome<Result>>;
  /** Changes whenever the build is out of date. It takes the place of comparing the inputs' stamps. */
  fingerprint?(result: Result): string | Promise<string>;
  /** For a tool that knows what is out of date: it runs every time, and the folder holds its last output. */
  incremental?: boolean;
  /** How many of the plugin's builds stay in the cache. 16 by default. */
  keep?: number;
}

export interface BuildOutcome<Result = void> {
  /** Every file that was read. Absent if that cannot be known: then the build is not used again. */
  inputs?: string[];
  /** Kept with the folder, as JSON. */
  result?: Result;
}

interface Manifest<Result> extends BuildOutcome<Result> {
  fingerprint: string;
}

const MANIFEST = 'manifest.json';
const FILES = 'files';

/**
 * Builds, unless an earlier build is still current. The folder is this run's own, and ends with it. The cache is
 * shared and may be damaged or unwritable, which only costs a build.
 */
export async function cachedBuild<Result = void>(
  recipe: BuildRecipe<Result>,
  context: Pick<Context, 'tempDir' | 'cacheDir' | 'log'>,
): Promise<{ folder: string; result: Result }> {
  const folder = await mkdtemp(join(await context.tempDir(), 'build-'));
  const slot = async (): Promise<string> => join(await context.cacheDir(), 'builds', digest(recipe.key));
  const restored = await slot()
    .then((path) => restore(recipe, path, folder))
    .catch(() => undefined);
  if (restored && !recipe.incremental) return { folder, result: restored.result as Result };
  if (!restored) await rm(folder, { recursive: true }).then(() => mkdir(folder));

  const startedAt = Date.now();
  const outcome = await recipe.build(folder);
  const storing = slot()
    .then((path) => store(recipe, outcome, { folder, slot: path, startedAt }))
    .catch((error: unknown) => context.log(`The build was not cached: ${messageOf(error)}`));
  // An incremental tool checks what it is given, so the run need not wait for the copy.
  if (!recipe.incremental) await storing;
  return { folder, result: outcome.result as Result };
}

async function restore<Result>(
  recipe: BuildRecipe<Result>,
  slot: string,
  folder: string,
): Promise<Manifest<Result> | undefined> {
  const path = join(slot, MANIFEST);
  const stamp = stampOf(path);
  const manifest = JSON.parse(await readFile(path, 'utf8')) as Manifest<Result>;
  if (manifest.fingerprint !== (await fingerprintOf(recipe, manifest))) return undefined;
  await cp(join(slot, FILES), folder, { recursive: true });
  await utimes(slot, new Date(), new Date());
  // Another run may have replaced the slot while it was copied.
  return stampOf(path) === stamp ? manifest : undefined;
}

async function store<Result>(
  recipe: BuildRecipe<Result>,
  outcome: BuildOutcome<Result>,
  { folder, slot, startedAt }: { folder: string; slot: string; startedAt: number },
): Promise<void> {
  if (!recipe.incremental && !outcome.inputs) return;
  const manifest = { ...outcome, fingerprint: await fingerprintOf(recipe, outcome) };
  if (outcome.inputs?.some((path) => mayHaveChangedSince(startedAt, path))) return;
  await mkdir(dirname(slot), { recursive: true });
  await publish(slot, async (draft) => {
    await cp(folder, join(draft, FILES), { recursive: true });
    await writeFile(join(draft, MANIFEST), JSON.stringify(manifest));
    // The manifest goes first, so that a run that is copying the slot finds out.
    await rm(join(slot, MANIFEST), { force: true });
    await rm(slot, { recursive: true, force: true });
  });
  await prune(dirname(slot), { count: recipe.keep ?? 16 });
}

async function fingerprintOf<Result>(recipe: BuildRecipe<Result>, outcome: BuildOutcome<Result>): Promise<string> {
  return recipe.fingerprint?.(outcome.result as Result) ?? digest(outcome.inputs?.map(stampOf));
}

/** File times are coarse: a file that changed just before could change again without its time showing it. */
function mayHaveChangedSince(time: number, path: string): boolean {
  const { ctimeMs } = statSync(path);
  const resolutionMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return ctimeMs + resolutionMs >= time;
}
