import { existsSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { prune, upwardsFrom, type Context, type Environment } from 'debugmcp-plugin-api';
import { runtimePath } from './gate.ts';
import { parseGoFlags, quoteWords, type Flag, type GoLine } from './go-line.ts';

/** A call of the go tool. */
export interface GoCall {
  go: string;
  line: GoLine;
  cwd: string;
  env: Environment;
}

/** How to build in place of what a call says. */
export interface BuildPlan {
  flags: Flag[];
  /** Changes to the environment. */
  env: Environment;
}

const NAMES = [
  'GOVERSION',
  'GOROOT',
  'GOEXPERIMENT',
  'GOFLAGS',
  'GOCACHE',
  'GOCACHEPROG',
  'GOOS',
  'GOARCH',
  'GOHOSTOS',
  'GOHOSTARCH',
] as const;

/** What a call would build with. */
export interface Settings extends Record<(typeof NAMES)[number], string> {
  /** Where it works. */
  folder: string;
  env: Environment;
  /** The 26 of 1.26. */
  minor: number;
  /** Those of GOFLAGS, and then the line's. */
  given: Flag[];
}

const KEEP_BUILDS_MS = 3 * 24 * 3_600_000;
export const FIRST_WITH_CACHE_PROGRAM = 24;

/** Nothing if the build is for another machine, or if Go itself has a complaint. */
export async function readSettings({ go, line, cwd, env }: GoCall, context: Context): Promise<Settings | undefined> {
  const folder = realpathSync(resolve(cwd, line.folder ?? '.'));
  const { exitCode, stdout } = await context.run(go, ['env', '-json', ...NAMES], { cwd: folder, env });
  if (exitCode !== 0) return undefined;
  const values = JSON.parse(stdout) as Settings;
  if (values.GOOS !== values.GOHOSTOS || values.GOARCH !== values.GOHOSTARCH) return undefined;
  const minor = Number(/go1\.(\d+)/.exec(values.GOVERSION)?.[1]);
  return { ...values, folder, env, minor, given: [...parseGoFlags(values.GOFLAGS), ...line.flags] };
}

export function moduleOf({ folder }: Settings): string {
  return upwardsFrom(folder).find((each) => existsSync(join(each, 'go.mod'))) ?? folder;
}

/** Go's patterns for the packages in folders, or with `...` under them. One with `=` cannot be written in a flag. */
export function patternsFor({ folder }: Settings, paths: string[]): string[] {
  return [...new Set(paths.map((path) => `./${relative(folder, path)}`))].filter((pattern) => !pattern.includes('='));
}

/** The variables that make a build write only to the plugin's cache. Where Go can, it still reads the user's. */
export async function ownCache({ minor, GOCACHE }: Settings, context: Context): Promise<Environment> {
  const own = join(await context.cacheDir(), minor < FIRST_WITH_CACHE_PROGRAM ? 'go-build' : 'objects');
  if (minor < FIRST_WITH_CACHE_PROGRAM) return { GOCACHE: own };
  await mkdir(own, { recursive: true });
  prune(own, { ageMs: KEEP_BUILDS_MS }).catch(() => {});
  // The command's hooks are not for this Node.
  const node = ['/usr/bin/env', '-i', process.execPath];
  return { GOCACHEPROG: quoteWords([...node, runtimePath('cache.mjs'), own, GOCACHE]) };
}

export function usesOwnCache(env: Environment): boolean {
  return env.GOCACHEPROG?.includes(runtimePath('cache.mjs')) ?? false;
}
