// One chain from a value back to where it was made. At each step it takes the input most likely to carry the fault.
import { isSame, lastName, type Value } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Recording } from '../recording.ts';
import { hasAny, type Clues } from './clues.ts';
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
    const control = branches < MAX_BRANCHES ? [chose ?? [], skipped].flat().filter(isNew) : [];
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

function choose(
  search: Search,
  current: Link,
  data: Link[],
  branches: Link[],
  chose: Link | undefined,
): Link | undefined {
  const { timeline, clues } = search;
  const statement = timeline.statementAt(current.step);
  const { test } = timeline.callAt(current.step);
  const tracked = current.value;
  const inStep = (link: Link, wanted: string[]): boolean =>
    textsIn(timeline, link.step).some((text) => hasAny(text, wanted));
  // What the step reads names the item that matters, where a container was changed many times.
  const keys = textsIn(timeline, current.step).filter((text) => text.length > 2 && text.length < 40);

  const ofData = (link: Link): number => {
    const call = timeline.callAt(link.step);
    let score = 1;
    if (hasAny(link.value?.text, clues.wrong)) score += 4;
    if (isSame(link.value, tracked)) score += 3;
    if (link.how === 'returned') score += 1.5;
    if (link.how === 'raised') score += statement?.kind === 'catch' || current.how === 'raised' ? 3 : -1;
    if (link.how === 'mutated') {
      score += 0.5 + (call.test && test && call.test !== test ? 4 : 0) + (mentions(search, link.step, keys) ? 1 : 0);
      if (isFirstWith(data, link, clues.wrong)) score += 2;
    }
    if (link.how === 'same value' || link.how === 'argument') score -= 0.5;
    if (link.value?.text === undefined) score -= 2;
    if (call.fn.kind === 'module' && call !== timeline.callAt(current.step)) score -= 1;
    return score + 2 * (search.suspicionAt?.(link.step) ?? 0);
  };
  const ofControl = (link: Link): number => {
    const suspicion = 2 * (search.suspicionAt?.(link.step) ?? 0);
    if (link !== chose)
      return (
        (inStep(link, clues.missing) || holdsPartOf(timeline, link.step, clues.missing) ? 7 : 0) +
        suspicion +
        (isEmpty(tracked) ? 4.6 : -1)
      );
    if (statement?.kind === 'throw') return 9;
    // A statement that uses no data gave its value because it was reached.
    return current.how === 'argument' || current.how === 'branch'
      ? -9
      : statement?.kind === 'branch' && current.how === 'returned'
        ? 0
        : 0.4;
  };
  const scored = [
    ...data.map((link) => ({ link, score: ofData(link) })),
    ...branches.map((link) => ({ link, score: ofControl(link) })),
  ].sort((a, b) => b.score - a.score || b.link.step - a.link.step);
  const best = scored.slice(0, WEIGHED).filter(({ score }) => score > -0.9 && score > (scored[0]?.score ?? 0) - 4);
  // Of two sides of a comparison, or two operands, the one with a history is the one to explain.
  if (best.length > 1) for (const each of best) each.score += historyBehind(timeline, each.link);
  const chosen = best.sort((a, b) => b.score - a.score || b.link.step - a.link.step)[0];
  return chosen && (chosen.score > 0 || data.includes(chosen.link)) ? chosen.link : undefined;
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
    if (fn.path !== test?.path && fn.kind !== 'module') count++;
    if (pending.length < 3 * LOOK_AHEAD) pending.push(...dataBehind(timeline, link));
  }
  return (3 * Math.log1p(count)) / Math.log1p(LOOK_AHEAD);
}

function textsIn(timeline: Timeline, step: number): string[] {
  return timeline.readsOf(step).flatMap((path) => timeline.valueRead(step, path)?.text ?? []);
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

/** The step looked at an item that the expected value has and the actual one lacks. */
function holdsPartOf(timeline: Timeline, step: number, missing: string[]): boolean {
  const items = textsIn(timeline, step).map((text) => text.replace(/^(["'])(.*)\1$/, '$2'));
  return items.some((item) => /\w/.test(item) && missing.some((clue) => clue.split(/[^\w.-]+/).includes(item)));
}

/** Of the changes to one object, the one after which it first held the wrong text. */
function isFirstWith(data: Link[], link: Link, wrong: string[]): boolean {
  return data.find((each) => each.value?.object === link.value?.object && hasAny(each.value?.text, wrong)) === link;
}

function isEmpty(value: Value | undefined): boolean {
  return /^(\w*[[{(]+[\]})]+|""|'')$/.test(value?.text ?? '');
}

function crossesGap(search: Search, from: Link, to: Link): boolean {
  const { timeline } = search;
  if (to.callee) return to.callee.isLate;
  const name = lastName(to.path ?? '');
  const isShared = to.how !== 'assigned' || timeline.callAt(from.step) !== timeline.callAt(to.step);
  const canWrite = (paths: string[]): boolean => paths.some((path) => lastName(path) === name);
  const isHidden = timeline.gaps.some(
    ({ fn, from: start, to: end }) =>
      start <= from.step &&
      end > to.step &&
      (isShared || fn === timeline.callAt(from.step).fn) &&
      fn.statements.some(({ writes, changes }) => canWrite(writes) || canWrite(changes)),
  );
  return isHidden || madeDroppedCalls(search, to.step);
}
