import { basename } from 'node:path';
import { plural } from '../../common/text.ts';
import type { Breakpoint } from './breakpoint.ts';

export interface Miss {
  reason: 'file never loaded' | 'no code on that line' | 'condition never true' | 'hit count not met' | 'not reached';
  message?: string;
}

/** Why a breakpoint never fired. `loaded` holds the program's files, and is absent when the engine cannot say. */
export function explainMiss(breakpoint: Breakpoint, loaded?: ReadonlySet<string>, hadChildren = false): Miss {
  const { linePlace } = breakpoint;
  const { facts } = breakpoint.status;
  if (facts.hits > 0) return { reason: 'hit count not met', message: `It had ${plural(facts.hits, 'hit')}.` };
  if (facts.reached) {
    const message = facts.conditionError && `The condition failed: ${facts.conditionError}`;
    return { reason: 'condition never true', message };
  }
  if (breakpoint.watchPlace) return { reason: 'not reached', message: 'Nothing touched it.' };
  if (!linePlace) {
    const unbound = `It never bound. ${facts.message ?? 'No function of that name was found.'}`;
    return { reason: 'not reached', message: facts.verified ? undefined : unbound };
  }
  if (loaded && !loaded.has(linePlace.file) && !(hadChildren && facts.verified)) {
    const namesake = [...loaded].find((file) => basename(file) === basename(linePlace.file));
    return { reason: 'file never loaded', message: namesake && `The program loaded ${namesake} instead.` };
  }
  if (!facts.verified) return { reason: loaded ? 'no code on that line' : 'not reached', message: facts.message };
  if (breakpoint.line !== linePlace.line) {
    return { reason: 'no code on that line', message: `It moved to line ${breakpoint.line}, which was not reached.` };
  }
  return {
    reason: 'not reached',
    message: loaded || hadChildren ? undefined : 'Whether its file was loaded is not known.',
  };
}
