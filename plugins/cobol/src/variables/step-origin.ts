import { DataError, type Place } from '../data/place.ts';
import type { Call } from '../engine/call.ts';
import type { Stop } from '../engine/stop.ts';
import type { Program, Statement } from '../program.ts';
import { isWord } from '../source/tokens.ts';
import { mentionsOf } from './mentions.ts';

/** The items of the statement that a step begins on. They outlast its paragraph, so they can be read afterwards. */
export interface StepOrigin {
  program: Program;
  /** The number of running programs. */
  depth: number;
  places: { name: string; place: Place }[];
}

export async function readStepOrigin({ calls }: Stop): Promise<StepOrigin | undefined> {
  const [call] = calls;
  if (!call) return undefined;
  const { program, evaluator } = call;
  // A counter changes once the paragraph has ended, which is not the work of its last statement.
  const counters = (await call.performs()).flatMap(({ statement }) => countersOf(statement));
  const places: StepOrigin['places'] = [];
  for (const { name, item, subscripts } of mentionsOf(await call.statement(), program)) {
    if (counters.includes(item.name.toUpperCase())) continue;
    try {
      places.push({ name, place: { item, subscripts: await evaluator.subscripts(subscripts) } });
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
    }
  }
  return { program, depth: calls.length, places };
}

/** The call that was left from, unless it has returned. */
export function callOf({ program, depth }: StepOrigin, { calls }: Stop): Call | undefined {
  const call = calls.at(-depth);
  return call?.program === program ? call : undefined;
}

function countersOf({ tokens }: Statement): string[] {
  return tokens.filter((_, at) => isWord(tokens[at - 1], 'VARYING', 'AFTER')).map(({ text }) => text);
}
