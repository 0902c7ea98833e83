// GnuCOBOL's packages bring no programs, so these are the plugin's own samples.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { pairs } from '../toolchains.ts';
import { sitesOf } from './sites.ts';

export const goal = 0.95;
export const env = async () => (await pairs())[1].env;

/** Data that the line is about to set or test, and that the program could not use either. */
const isProgramsOwn = (error: string): boolean => /is outside 1 to|has no storage: |is not numeric/.test(error);

const sample =
  (fixture: string, format: string, main: string, ...sources: string[]) =>
  async (folder: string): Promise<Sweep> => {
    const cwd = join(folder, `swept-${fixture}`);
    cpSync(new URL(`../fixtures/${fixture}`, import.meta.url), cwd, { recursive: true });
    const variables = await env();
    const sites = [main, ...sources].flatMap((name) => sitesOf(join(cwd, name), variables, [`-${format}`]));
    return {
      launch: { scriptPath: join(cwd, main), cwd, adapterLaunchConfig: { sources, format } },
      sites,
      isProgramsOwn,
    };
  };

export const programs = {
  ledger: sample('ledger', 'fixed', 'ledger.cob', 'feecalc.cob'),
  maze: sample('flow', 'free', 'maze.cob'),
  correct: sample('differential', 'free', 'correct.cob'),
};
