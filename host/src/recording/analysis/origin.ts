// One chain from a value back to where it was made. At each step it takes the input most likely to carry the fault.
import { isTestCode, bareName, isSame, lastName, type Value } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Recording } from '../recording.ts';
import { decidingBranch } from './branches.ts';
import { hasAny, isMissing, isWrong, type Clues } from './clues.ts';
import { controlBehind, dataBehind } from './dependencies.ts';
import type { Link } from './sources.ts';

export interface Hop extends Link {
  /** Something that was not recorded lies between this hop and the one before it, and may have had a part. */
  crossesGap?: boolean;
}

export interface Search {
  recording: Recording;
  timeline: Timeline;
  clues: Clues;
  /** From 0 to 1: how much a step's statement belongs to failing runs only. */
  suspicionAt?: (step: number) => number;
}

interface Scored {
  link: Link;
  score: number;
}

const NEVER = -100;
const MAX_HOPS = 200;
const MAX_BRANCHES = 3;
const LOOK_AHEAD = 40;
const WEIGHED = 12;

/** The hops behind `start`. `firstChoices` stands for what `start` depends on, where only one variable is asked about. */
export function followOrigin(search: Search, start: Link, firstChoices?: Link[]): Hop[] {
  const { timeline } = search;
  const chain: Hop[] = [];
  const visited = new Set([keyOf(start)]);
  let branches = 0;
  for (let current = start; chain.length < MAX_HOPS;) {
    const data = (current === start && firstChoices) || dataBehind(timeline, current);
    const isNew = (link: Link): boolean => !visited.has(keyOf(link));
    const { chose, skipped } = controlBehind(timeline, current, data);
    // Why the first step ran says nothing of a variable that was asked about there.
    const reason = current === start && firstChoices?.length ? undefined : chose;
    const control = branches < MAX_BRANCHES ? [reason ?? [], skipped].flat().filter(isNew) : [];
    const next = choose(search, current, data.filter(isNew), control, chose);
    if (!next) break;
    if (next.how === 'branch') branches++;
    visited.add(keyOf(next));
    chain.push({ ...next, crossesGap: crossesGap(search, current, next) });
    current = next;
  }
  return chain;
}

/** Whether calls that a step made were dropped. */
export function madeDroppedCalls({ recording, timeline }: Search, step: number): boolean {
  const statement = timeline.statementAt(step);
  const [code, end] = [statement ? recording.codeOf(statement) : '', timeline.endOf(step)];
  return timeline.gaps.some(
    ({ fn, from, to, hasCalls }) => hasCalls && from <= end && to > step && code.includes(`${lastName(fn.name)}(`),
  );
}

function keyOf({ step, callee, path }: Link): string {
  return callee ? `${step} ${callee.index} ${path}` : `${step}`;
}

function choose(search: Search, current: Link, data: Link[], branches: Link[], chose?: Link): Link | undefined {
  const { timeline } = search;
  const keys = textsIn(timeline, current.step).filter((text) => text.length > 2 && text.length < 40);
  const isBetter = (a: Scored, b: Scored): number => b.score - a.score || b.link.step - a.link.step;
  const scored = [
    ...data.map((link) => ({ link, score: scoreData(search, current, link, data, keys) })),
    ...branches.map((link) => ({
      link,
      score: link === chose ? scoreChoice(search, current) : scoreSkip(search, current, link),
    })),
  ];
  const possible = scored.filter(({ score }) => score > NEVER);
  for (const each of possible) each.score += 2 * (search.suspicionAt?.(each.link.step) ?? 0);
  const best = possible
    .sort(isBetter)
    .slice(0, WEIGHED)
    .filter(({ score }) => score > (possible[0]?.score ?? 0) - 4);
  // Of two sides of a comparison, or two operands, the one with a history is the one to explain.
  for (const each of best.length > 1 ? best : []) {
    each.score += each.link.how === 'branch' && each.score < 4 ? 0 : historyBehind(timeline, each.link);
  }
  return best.sort(isBetter)[0]?.link;
}

/** `keys` has the short values that the current step reads, which name the item that matters in a container. */
function scoreData(search: Search, current: Link, link: Link, data: Link[], keys: string[]): number {
  const { timeline, clues } = search;
  const [reader, writer] = [timeline.callAt(current.step), timeline.callAt(link.step)];
  const hasWrongText = isWrong(link.value?.text, clues);
  if (link.isEarlierContent && !hasWrongText) return NEVER;
  let score = 1 + (hasWrongText ? 4 : 0) + (isSame(link.value, current.value) ? 3 : 0);
  if (link.how === 'returned') score += 1.5;
  if (link.how === 'raised') score += current.how === 'raised' ? 3 : -1;
  if (link.how === 'mutated') {
    const isOfOtherTest = writer.test && reader.test && writer.test !== reader.test;
    score += 0.5 + (isOfOtherTest ? 4 : 0) + (mentions(search, link.step, keys) ? 1 : 0);
    // A preview may be too short to show what was added.
    const addsIt = textsIn(timeline, link.step, link.path).some((text) => isWrong(text, clues));
    if (addsIt || isFirstWith(data, link, clues)) score += hasWrongText ? 2 : 5;
  }
  if (link.how === 'same value' || link.how === 'argument') score -= 0.5;
  if (link.value?.text === undefined) score -= 2;
  return score - (writer.fn.kind === 'module' && writer !== reader ? 1 : 0);
}

/** For the branch that led to the current step. A statement that uses no data gave its value because it was reached. */
function scoreChoice({ timeline }: Search, { step, how }: Link): number {
  const { kind } = timeline.statementAt(step) ?? {};
  const isSilentEnd = how === 'returned' && kind !== 'return' && timeline.callAt(step).fn.kind !== 'generator';
  if (kind === 'throw' || isSilentEnd) return 12;
  return how === 'argument' || how === 'branch' || (how === 'mutated' && timeline.readsOf(step).length > 1) ? NEVER : 0;
}

/** For a branch that kept the current step's input from being written. */
function scoreSkip({ timeline, clues }: Search, current: Link, link: Link): number {
  const texts = [...textsIn(timeline, link.step), ...itemOfPass(timeline, link.step)];
  const hasMissing = texts.some((text) => isMissing(text, clues) || isPartOf(text, clues.missing));
  if (hasMissing) return clues.isShort ? 14 : 7;
  return isEmpty(current.value) ? 8 : clues.isShort && isWrong(current.value?.text, clues) ? 6 : NEVER;
}

/** From 0 to 3: how much of the code under test lies behind a link. */
function historyBehind(timeline: Timeline, start: Link): number {
  const pending = [start];
  const seen = new Set<number>();
  let count = 0;
  for (const link of pending) {
    if (seen.size >= LOOK_AHEAD) break;
    if (seen.has(link.step) && !link.callee) continue;
    seen.add(link.step);
    const { fn, test } = timeline.callAt(link.step);
    if (!isTestCode(fn, test) && fn.kind !== 'module') count++;
    if (pending.length < 3 * LOOK_AHEAD) pending.push(...dataBehind(timeline, link));
  }
  return (3 * Math.log1p(count)) / Math.log1p(LOOK_AHEAD);
}

function textsIn(timeline: Timeline, step: number, except?: string): string[] {
  return timeline.readsOf(step).flatMap((path) => (path !== except && timeline.valueRead(step, path)?.text) || []);
}

/** What the loop around a step had just taken. */
function itemOfPass(timeline: Timeline, step: number): string[] {
  let at: number | undefined = step;
  while (at !== undefined && timeline.statementAt(at)?.kind !== 'loop') at = decidingBranch(timeline, at);
  return at === undefined ? [] : timeline.writesOf(at).flatMap((pair) => timeline.valueOf(pair).text ?? []);
}

function mentions({ recording, timeline }: Search, step: number, keys: string[]): boolean {
  const statement = timeline.statementAt(step);
  const code = statement ? recording.codeOf(statement).replaceAll('"', "'") : '';
  return (
    hasAny(
      code,
      keys.map((key) => key.replaceAll('"', "'")),
    ) || textsIn(timeline, step).some((text) => keys.includes(text))
  );
}

function isPartOf(text: string, clues: string[]): boolean {
  const item = text.replace(/^(["'])(.*)\1$/, '$2');
  return /\w/.test(item) && clues.some((clue) => clue.split(/[^\w.-]+/).includes(item));
}

/** Of the changes to one object, the one after which it first held the wrong text. */
function isFirstWith(data: Link[], link: Link, clues: Clues): boolean {
  return data.find((each) => each.value?.object === link.value?.object && isWrong(each.value?.text, clues)) === link;
}

function isEmpty(value: Value | undefined): boolean {
  return /^(\w*[[{(]+[\]})]+|""|'')$/.test(value?.text ?? '');
}

function crossesGap(search: Search, from: Link, to: Link): boolean {
  const { timeline } = search;
  if (to.callee) return to.callee.isLate;
  const name = lastName(bareName(to.path ?? ''));
  const isShared = to.how !== 'assigned' || timeline.callAt(from.step) !== timeline.callAt(to.step);
  const canWrite = (paths: string[]): boolean => paths.some((path) => lastName(bareName(path)) === name);
  const isHidden = timeline.gaps.some(
    ({ fn, from: start, to: end }) =>
      start <= from.step &&
      end > to.step &&
      (isShared || fn === timeline.callAt(from.step).fn) &&
      fn.statements.some(({ writes, changes }) => canWrite(writes) || canWrite(changes)),
  );
  return isHidden || madeDroppedCalls(search, to.step);
}
