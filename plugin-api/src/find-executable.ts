import { basename } from 'node:path';
import type { Context, Environment } from './context.ts';
import { missingToolchain } from './errors.ts';

export interface ExecutableSearch {
  /** For the error, such as "Go 1.21 or later". */
  what: string;
  /** Names on the PATH, or paths, the best first. Empty ones are skipped. */
  candidates: (string | undefined)[];
  env: Environment;
  /** How to get it. */
  install: string;
  /** What the error lists in place of the candidates that are absent. */
  lookedIn?: string[];
}

/** The path of the first candidate that is present. Throws `missingToolchain` if none is. */
export function findExecutable(search: ExecutableSearch, context: Pick<Context, 'which'>): Promise<string>;
/** `examine` returns what it learned of an executable, or a text such as "1.19, which is too old" to pass it over. */
export function findExecutable<Found extends object>(
  search: ExecutableSearch,
  context: Pick<Context, 'which'>,
  examine: (path: string) => Promise<Found | string>,
): Promise<Found>;
export async function findExecutable(
  { what, candidates, env, install, lookedIn }: ExecutableSearch,
  context: Pick<Context, 'which'>,
  examine?: (path: string) => Promise<object | string>,
): Promise<object | string> {
  const places = new Set(lookedIn);
  const seen = new Set<string>();
  for (const candidate of candidates) {
    if (!candidate) continue;
    const paths = await context.which(candidate, env);
    if (paths.length === 0 && !lookedIn) {
      places.add(basename(candidate) === candidate ? `PATH, for ${candidate}` : candidate);
    }
    for (const path of paths.filter((each) => !seen.has(each))) {
      if (!examine) return path;
      const verdict = await examine(path);
      if (typeof verdict !== 'string') return verdict;
      seen.add(path);
      places.add(`${path} (${verdict})`);
    }
  }
  throw missingToolchain({ what, lookedIn: [...places], install });
}
