// The questions of find_origin.
import { DebugError } from 'debugmcp-plugin-api';
import { brief } from '../../common/text.ts';
import { hasAny, spellingsOf } from '../analysis/clues.ts';
import { firstIncident } from '../analysis/incident.ts';
import { followOrigin, type Hop, type Search } from '../analysis/origin.ts';
import { isAssignment, sourcesOf, type Link } from '../analysis/sources.ts';
import { ownerPath, type Statement } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Located, Recording } from '../recording.ts';
import { showHops } from './hops.ts';
import { pathAsRecorded, timesContaining } from './search.ts';
import { ROOM, type ShownHop } from './shapes.ts';
import type { View } from './view.ts';

const VALUE_LIMIT = 120;
const CHAIN_ROOM = ROOM * 0.7;

export function originOfVariable(view: View, located: Located, asked: string, line?: number): ShownHop[] {
  const { timeline } = located;
  const variable = pathAsRecorded(timeline, asked);
  const { step, written } = momentOf(view.recording, located, variable, line);
  const search: Search = { recording: view.recording, timeline, clues: { wrong: [], missing: [] } };
  const start: Link = { step, how: 'assigned', value: timeline.valueRead(step, variable) };
  const chain =
    written === undefined
      ? followOrigin(search, start, sourcesOf(timeline, step, variable))
      : chainFrom(search, linkOfPair(timeline, written));
  return showHops(view, search, chain, step, CHAIN_ROOM, VALUE_LIMIT);
}

/** The step that a question about a variable means, and the pair if that step wrote it. */
export function momentOf(
  recording: Recording,
  { timeline, call }: Located,
  variable: string,
  line?: number,
): { step: number; written?: number } {
  const id = recording.idOf(timeline, call);
  const isAtLine = (step: number): boolean => {
    const statement = timeline.statementAt(step);
    return line === undefined || (statement !== undefined && statement.line <= line && line <= statement.endLine);
  };
  const step =
    timeline.stepsOf(call).findLast(isAtLine) ?? (line === undefined || line === call.fn.line ? call.start : undefined);
  if (step === undefined) {
    throw new DebugError(
      'invalid_location',
      `Call ${id} did not run line ${line}`,
      'query_recording with its `callId` lists its lines.',
    );
  }
  const pairs = timeline.pairsOf(call, variable);
  if (pairs.length === 0 && timeline.pairsOf(call, ownerPath(variable)).length === 0) {
    const names = new Set([
      ...call.fn.params,
      ...call.fn.statements.flatMap(({ reads, writes }) => [...writes, ...reads]),
    ]);
    const known = [...names].filter((name) => timeline.pairsOf(call, name).length > 0).slice(0, 30);
    throw new DebugError(
      'invalid_argument',
      `Call ${id} has no value for ${brief(variable)}`,
      `It has: ${known.join(', ') || 'none'}.`,
    );
  }
  // A line that writes the variable and does not read it means the value that it leaves, as does the end of the call.
  const isRead = line !== undefined && timeline.readsOf(step).includes(variable);
  const written = isRead ? undefined : timeline.writesOf(step).findLast((pair) => timeline.pathOf(pair) === variable);
  return { step, written };
}

/** Starts where the text was last seen, in the failing test if it is there. */
export function originOfValue(view: View, text: string, within?: Located): ShownHop[] {
  const { recording } = view;
  const wrong = (view.focus = spellingsOf(text));
  const incident = firstIncident(recording);
  const whole = new RegExp(`(?<![\\w.-])${text.replace(/\W/g, '\\$&')}(?!\\w|\\.\\d)`);
  const sightings = recording.timelines.flatMap((timeline) => {
    const all = timesContaining(timeline, text).filter((time) => !within || timeline.callAt(time) === within.call);
    const failing =
      timeline === incident?.timeline ? all.filter((time) => timeline.callAt(time).test === incident.failure.test) : [];
    // An exception's message repeats the value, and `10` is also in `100`.
    const times = (failing.length > 0 ? failing : all).slice(-2000);
    // So does a subroutine's result.
    const isEcho = (time: number): boolean =>
      timeline.kindAt(time) === 'x' || (timeline.kindAt(time) === 'r' && timeline.process.namesSources === true);
    const plain = times.filter((time) => !isEcho(time));
    const exact = plain.findLast((time) => timeline.textsAt(time).some((each) => whole.test(each)));
    const time = exact ?? plain.at(-1) ?? times.at(-1);
    return time === undefined
      ? []
      : { timeline, time, first: all[0] ?? time, rank: (exact === undefined ? 0 : 1) + (failing.length > 0 ? 2 : 0) };
  });
  const seen = sightings.sort((a, b) => a.rank - b.rank).at(-1);
  if (!seen) return originOfOutput(view, text);
  const { timeline, time, first } = seen;
  const search: Search = { recording, timeline, clues: { wrong, missing: [] } };
  const chain = chainAt(search, time);
  // The chain may lose the text in a library, or inside a value that is too large to show it.
  const isEarlier =
    chain.every(({ step }) => step > first) &&
    text.length > 3 &&
    timeline.callAt(first).test === timeline.callAt(time).test;
  const [birth, ...rest] = isEarlier && first !== time ? chainAt(search, first) : [];
  const joined: Hop[] =
    birth && !chain.some(({ step }) => step === birth.step)
      ? [...chain, { ...birth, how: 'same value' }, ...rest]
      : chain;
  return showHops(view, search, joined, time, CHAIN_ROOM, VALUE_LIMIT);
}

function chainAt(search: Search, time: number): Hop[] {
  const { timeline, clues } = search;
  const [kind, step, call] = [timeline.kindAt(time), timeline.stepAt(time), timeline.callAt(time)];
  const pair = timeline.pairsAt(time).find((each) => hasAny(timeline.valueOf(each).text, clues.wrong));
  if (pair === undefined) {
    const how = kind === 'x' ? 'raised' : kind === 'o' ? 'argument' : 'returned';
    return chainFrom(search, { step, how, value: timeline.resultAt(time) });
  }
  if (kind === 'w') return chainFrom(search, linkOfPair(timeline, pair));
  const [path, value] = [timeline.pathOf(pair), timeline.valueOf(pair)];
  if (kind === 'c' && call.madeAt >= 0 && !timeline.process.namesSources)
    return chainFrom(search, { step: call.madeAt, how: 'argument', value, path, callee: call });
  const start: Link = { step, how: 'same value', value, path };
  const chain = followOrigin(search, start, sourcesOf(timeline, step, path));
  return chain.length > 0 ? chain : [start];
}

function chainFrom(search: Search, first: Link): Hop[] {
  return [first, ...followOrigin(search, first)];
}

function linkOfPair(timeline: Timeline, pair: number): Link {
  const how = isAssignment(timeline, pair) ? 'assigned' : 'mutated';
  return {
    step: timeline.stepAt(timeline.timeOf(pair)),
    how,
    value: timeline.valueOf(pair),
    path: timeline.pathOf(pair),
  };
}

/** A line of output that was put together as it was printed: the step whose code and values have the most of its words. */
function originOfOutput(view: View, text: string): ShownHop[] {
  const { recording } = view;
  const wordsOf = (some: string): string[] => some.match(/[\p{L}_]+|-?\d+(?:\.\d+)?/gu) ?? [];
  const words = wordsOf(text);
  let best: { timeline: Timeline; step: number; score: number; rest: string[] } | undefined;
  for (const timeline of recording.timelines) {
    const rests = new Map<Statement | undefined, string[]>();
    for (const statement of timeline.statements) {
      const quoted = wordsOf((recording.codeOf(statement).match(/(["'`]).*?\1/g) ?? []).join(' '));
      const rest = words.filter((word) => !quoted.includes(word));
      if (rest.length < words.length) rests.set(statement, rest);
    }
    for (let step = timeline.length - 1, tried = 0; step >= 0 && tried < 20_000; step--) {
      const rest = timeline.kindAt(step) === 's' ? rests.get(timeline.statementAt(step)) : undefined;
      if (!rest) continue;
      tried++;
      const results = timeline
        .callsMadeAt(step)
        .slice(0, 20)
        .flatMap((call) => timeline.textsAt(call.last));
      const given = wordsOf([...view.reads(timeline, step).map(([, value]) => value.text), ...results].join(' '));
      // Formatting may have rounded or padded a number.
      const has = (word: string): boolean =>
        given.some((each) => each === word || Math.abs(Number(each) - Number(word)) < 0.0051);
      const score = 1 - rest.filter((word) => !has(word)).length / words.length;
      if (score >= 0.5 && score > (best?.score ?? 0)) best = { timeline, step, score, rest };
    }
  }
  if (!best) {
    const advice = 'Give a shorter part of it, as a value would hold it. Long values are recorded only in part.';
    throw new DebugError('invalid_argument', `No recorded value contains ${JSON.stringify(brief(text))}`, advice);
  }
  const search: Search = { recording, timeline: best.timeline, clues: { wrong: best.rest, missing: [] } };
  return showHops(
    view,
    search,
    chainFrom(search, { step: best.step, how: 'same value' }),
    best.step,
    CHAIN_ROOM,
    VALUE_LIMIT,
  );
}
