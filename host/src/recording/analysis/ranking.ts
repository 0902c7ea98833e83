// Which calls to show for a failure. Each function gets a score from several kinds of evidence, and one call stands for it.
import { addTo } from '../events/int-list.ts';
import type { Call, Fn } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Located, Recording } from '../recording.ts';
import { isPartOfActual, isWrong, type Clues } from './clues.ts';
import { callsIn, helpersOf, type Incident } from './incident.ts';
import type { Hop } from './origin.ts';
import { distancesFrom } from './slice.ts';
import type { Spectrum } from './spectrum.ts';
import { likenessTo } from './wording.ts';

/** Each is from 0 to 1. */
export interface Evidence {
  /** It was under way at the failure, and how near the top of the stack. */
  stack: number;
  /** The origin passes through it. */
  origin: number;
  /** The failing statement depends on it, and how closely. */
  slice: number;
  /** The wrong text came out of it without having gone in. */
  birth: number;
  /** The wrong text went into it. */
  carries: number;
  /** It returned a text that the wrong result holds. */
  contributes: number;
  /** It was called very often. */
  hot: number;
  /** It only sets up an object, or ran before the test. */
  setUp: number;
  /** It took or gave a text. */
  textual: number;
  /** How many of its statements ran. */
  ran: number;
  /** No passing test ran one of its lines, though some ran the function. */
  fork: number;
  /** It ran lines that few passing tests run. */
  spectrum: number;
  /** It is worded like the test and its failure. */
  wording: number;
  /** It has logic enough to hold a fault. */
  size: number;
  /** It is a part of the tests, and not of what they test. */
  ofTests: number;
}

export interface Ranked extends Located {
  /** All the calls of its function that were looked at, the likeliest first. */
  calls: Call[];
  evidence: Evidence;
  score: number;
}

/** Fitted to the benchmark's tuning bugs, and kept nearer to plain sense where those say little. */
const WEIGHTS: Evidence = {
  stack: 1.5,
  origin: 0.3,
  slice: 0.5,
  birth: 1.3,
  carries: 0.9,
  contributes: 0.6,
  hot: 0.5,
  setUp: -0.8,
  textual: 0.6,
  ran: 1.2,
  fork: 0.7,
  spectrum: 3.5,
  wording: 4.2,
  size: 2.6,
  ofTests: -4,
};
/** Among one function's calls, what counts is being on the way to the failure. */
const CALL_WEIGHTS: Partial<Evidence> = { stack: 3, origin: 2, slice: 2, birth: 2, carries: 1.2, spectrum: 4 };
/** The calls of one function whose arguments and results are searched for the wrong text. */
const SEARCHED = 600;
/** The calls of one function whose values and steps are read. */
const EXAMINED = 60;
const TEST_FOLDER = /(^|[\\/])(tests?|specs?|__tests__)[\\/]/;

interface Case {
  recording: Recording;
  incident: Incident;
  clues: Clues;
  spectrum: Spectrum;
  origin: Hop[];
}

export function rankCalls({ recording, incident, clues, spectrum, origin }: Case): Ranked[] {
  const { timeline: main, failure, step } = incident;
  const distances = step === undefined ? new Map<Call, number>() : distancesFrom(main, step, clues);
  const stack = new Map<Call, number>();
  for (let call = step === undefined ? undefined : main.callAt(step); call; call = call.parent)
    stack.set(call, stack.size);
  // A runner calls the user's code too, to show values in its report.
  const until = Math.min(
    failure.time,
    Math.max(
      ...[...stack.keys()].map((call) => (main.endingOf(call) ? call.last : Infinity)),
      step === undefined ? Infinity : 0,
    ),
  );
  const onOrigin = new Set(origin.map((hop) => main.callAt(hop.step)));
  const testFiles = new Set(recording.timelines.flatMap(({ tests }) => tests.map(({ path }) => path)));

  const groups = [main, ...helpersOf(recording, main, failure.test)].flatMap((timeline) => {
    const own =
      timeline === main
        ? [...callsIn(main, failure.test, until), ...distances.keys(), ...stack.keys()]
        : timeline.calls;
    const byFunction = new Map<Fn, Call[]>();
    for (const call of new Set(own)) if (call.fn.kind !== 'module') addTo(byFunction, call.fn, call);
    return [...byFunction].map(([fn, calls]) => ({ timeline, fn, calls }));
  });
  const wording = likenessTo(
    recording,
    groups.map(({ fn }) => fn),
    descriptionOf(recording, incident, clues),
  );

  const ranked = groups.map(({ timeline, fn, calls }): Ranked => {
    const nearness = (call: Call): Pick<Evidence, 'stack' | 'origin' | 'slice'> => ({
      stack: stack.has(call) ? 0.3 + 0.7 * 0.7 ** (stack.get(call) ?? 0) : 0,
      origin: Number(onOrigin.has(call)),
      slice: distances.has(call) ? 0.3 + 0.7 * 0.96 ** (distances.get(call) ?? 0) : 0,
    });
    const near = calls
      .map((call, index) => {
        const carries = Number(index < SEARCHED && hasWrongText(timeline, call, clues));
        return { call, score: scoreOf({ ...nearness(call), carries }, CALL_WEIGHTS) };
      })
      .sort((a, b) => b.score - a.score || b.call.start - a.call.start);
    const suspicious = fn.statements.filter((each) => (failure.test ?? timeline).covered.has(each));
    const examined = near.slice(0, EXAMINED).map(({ call }) => {
      const ran = new Set(timeline.stepsOf(call).map((each) => timeline.statementAt(each)));
      const evidence = {
        ...nearness(call),
        ...cluesIn(timeline, call, clues),
        spectrum: Math.max(0, ...[...ran].map((statement) => spectrum.suspicionOf(statement))),
      };
      const isWhole = timeline.endingOf(call) !== undefined && !call.isLate;
      return {
        call,
        evidence,
        score: scoreOf(evidence, CALL_WEIGHTS) + (0.3 * ran.size) / (fn.statements.length + 1) + (isWhole ? 0.5 : 0),
      };
    });
    examined.sort((a, b) => b.score - a.score);
    const best = (key: keyof (typeof examined)[number]['evidence']): number =>
      Math.max(...examined.map(({ evidence }) => evidence[key]));
    const { call } = examined[0] as (typeof examined)[number];
    const evidence: Evidence = {
      stack: best('stack'),
      origin: best('origin'),
      slice: best('slice'),
      birth: best('birth'),
      carries: best('carries'),
      contributes: best('contributes'),
      textual: best('textual'),
      hot: Math.min(Math.log(calls.length) / Math.log(200), 1),
      setUp: Number(fn.kind === 'constructor' || (timeline === main && call.test !== failure.test)),
      ran: Math.min(Math.log1p(suspicious.length) / Math.log(40), 1),
      fork: Number(
        suspicious.some((each) => spectrum.passesThrough(each) === 0) &&
          suspicious.some((each) => spectrum.passesThrough(each) > 0),
      ),
      spectrum: Math.max(0, ...suspicious.map((statement) => spectrum.suspicionOf(statement))),
      wording: wording.get(fn) ?? 0,
      size: sizeOf(fn),
      ofTests: Number(fn.isTest === true || testFiles.has(fn.path) || TEST_FOLDER.test(recording.nameOf(fn.path))),
    };
    const ordered = [...examined, ...near.slice(EXAMINED)].map((each) => each.call);
    return { timeline, call, calls: ordered, evidence, score: scoreOf(evidence, WEIGHTS) };
  });
  return ranked.sort((a, b) => b.score - a.score);
}

function hasWrongText(timeline: Timeline, { start, last }: Call, clues: Clues): boolean {
  return [start, last].some((time) => timeline.textsAt(time).some((text) => isWrong(text, clues)));
}

function scoreOf(evidence: Partial<Evidence>, weights: Partial<Evidence>): number {
  let score = 0;
  for (const key in evidence) score += (evidence[key as keyof Evidence] ?? 0) * (weights[key as keyof Evidence] ?? 0);
  return score;
}

function cluesIn(
  timeline: Timeline,
  call: Call,
  clues: Clues,
): Pick<Evidence, 'birth' | 'carries' | 'textual' | 'contributes'> {
  const args = timeline.textsAt(call.start);
  const isWrite = (time: number): boolean => 'wyr'.includes(timeline.kindAt(time) ?? 'none');
  const results: string[] = [];
  for (let at = call.last, count = 0; at > call.start && count < 30; at = timeline.events.previous.get(at), count++) {
    if (isWrite(at)) results.push(...timeline.textsAt(at));
  }
  const carries = args.some((text) => isWrong(text, clues));
  const returned = timeline.endingOf(call) === 'returned' ? timeline.textsAt(call.last) : [];
  return {
    birth: Number(!carries && results.some((text) => isWrong(text, clues))),
    carries: Number(carries),
    contributes: Number(
      returned.some((text) => /^["']./.test(text) && (isWrong(text, clues) || isPartOfActual(text, clues))),
    ),
    textual: Number([...args, ...returned].some((text) => /^["']/.test(text))),
  };
}

function sizeOf({ statements }: Fn): number {
  const branches = statements.filter(({ kind }) => kind === 'branch' || kind === 'loop' || kind === 'catch').length;
  return Math.min(Math.log1p(statements.length + 2 * branches) / Math.log(80), 1);
}

/** What the failing test is about, in its own words. */
function descriptionOf(recording: Recording, { timeline, failure, step }: Incident, clues: Clues): [string, number][] {
  let outermost = step === undefined ? undefined : timeline.callAt(step);
  while (outermost?.parent && outermost.parent.test === failure.test && outermost.parent.fn.kind !== 'module')
    outermost = outermost.parent;
  const { path = '', line = 1, endLine = 0 } = outermost?.fn ?? {};
  const source = recording.sources.get(path)?.slice(line - 1, Math.min(endLine, line + 60)) ?? [];
  return [
    [failure.test?.name ?? '', 1],
    [[...clues.wrong, ...clues.missing].join(' '), 0.7],
    [source.join('\n'), 0.4],
    [failure.text.slice(0, 600), 0.4],
    [step === undefined ? '' : timeline.textsAt(timeline.callAt(step).start).join(' ').slice(0, 400), 0.2],
  ];
}
