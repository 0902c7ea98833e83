// Which earlier step gave a path the value that a step read.
import { countWhile } from '../events/int-list.ts';
import { isSame, lastName, ownerPath, scopeOf, type Call, type Fn, type Value } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';

export type How = 'returned' | 'assigned' | 'argument' | 'mutated' | 'raised' | 'branch' | 'same value';

/** A step that a later one depends on. */
export interface Link {
  step: number;
  how: How;
  /** What it gave. */
  value?: Value;
  /** The name under which it was written or read. */
  path?: string;
  /** For an argument: the call that took it. Nothing from then on can have made it. */
  callee?: Call;
  /** It made what a container held before the change that is being followed. */
  isEarlierContent?: boolean;
}

/** How far back a search goes through writes that turn out to be another variable's. */
const SEARCHED = 300;
const CHANGES_KEPT = 24;

/** The write that set a path, and then the changes to its object since, the latest last. */
export function sourcesOf(timeline: Timeline, step: number, path: string, before = step): Link[] {
  if (timeline.process.namesSources) {
    const read = timeline.pairRead(step, path);
    const written = read === undefined ? [] : timeline.namedSourcesOf(read);
    return written.flatMap((pair) => linkOf(timeline, pair, false, undefined));
  }
  const value = timeline.valueRead(step, path);
  const { pair, isGuess } = findWrite(timeline, step, path, value, before);
  const written = pair === undefined ? -1 : timeline.timeOf(pair);
  const changes = changesOf(timeline, value, written, before);
  if (pair !== undefined) return [...linkOf(timeline, pair, isGuess, value), ...changes];
  // A field that nobody was seen to write came with its object.
  const ofOwner = ownerPath(path) ? sourcesOf(timeline, step, ownerPath(path), before) : [];
  const isOfOtherField = (link: Link): boolean =>
    link.how === 'mutated' && timeline.statementAt(link.step)?.writes.includes(link.path ?? '') === true;
  const since = Math.max(-1, ...ofOwner.map((link) => (link.how === 'mutated' ? -1 : link.step)));
  return [
    ...ofOwner.filter((link) => !isOfOtherField(link)),
    ...(ofOwner.length > 0 ? changesOf(timeline, value, since, before) : changes),
  ];
}

/** Of many changes, the first and the last ones. */
export function changesOf(timeline: Timeline, value: Value | undefined, after: number, before: number): Link[] {
  const all = timeline.changes.get(value?.object ?? 0) ?? [];
  const from = countWhile(all, (pair) => timeline.timeOf(pair) <= after);
  const to = countWhile(all, (pair) => timeline.timeOf(pair) <= before);
  const kept =
    to - from > CHANGES_KEPT
      ? [...all.slice(from, from + CHANGES_KEPT / 3), ...all.slice(to - (CHANGES_KEPT * 2) / 3, to)]
      : all.slice(from, to);
  return kept.map((pair) => ({
    step: timeline.stepAt(timeline.timeOf(pair)),
    how: 'mutated',
    value: timeline.valueOf(pair),
    path: timeline.pathOf(pair),
  }));
}

/** The pair's statement assigned its path, as against changing the object there. */
export function isAssignment(timeline: Timeline, pair: number): boolean {
  const time = timeline.timeOf(pair);
  const kind = timeline.kindAt(time);
  if (timeline.process.namesSources) return kind === 'w';
  return kind === 'c' || (kind === 'w' && timeline.statementAt(time)?.writes.includes(timeline.pathOf(pair)) === true);
}

function linkOf(timeline: Timeline, pair: number, isGuess: boolean, read: Value | undefined): Link[] {
  const [time, path, written] = [timeline.timeOf(pair), timeline.pathOf(pair), timeline.valueOf(pair)];
  const value = written.text === undefined && read ? read : written;
  const call = timeline.callAt(time);
  if (time === call.start)
    return call.madeAt < 0 ? [] : [{ step: call.madeAt, how: 'argument', value, path, callee: call }];
  const isField = path.includes('.') && call.fn.kind !== 'constructor';
  return [{ step: timeline.stepAt(time), how: isGuess ? 'same value' : isField ? 'mutated' : 'assigned', value, path }];
}

function findWrite(
  timeline: Timeline,
  step: number,
  path: string,
  value: Value | undefined,
  before: number,
): { pair?: number; isGuess: boolean } {
  const [call, name, owner] = [timeline.callAt(step), lastName(path), ownerPath(path)];
  const fits = (pair: number): boolean => !differs(timeline.valueOf(pair), value);
  const object = owner ? timeline.valueRead(step, owner)?.object : undefined;
  const scope = owner ? timeline.namespaces.get(object ?? 0) : scopeOf(call.fn, name);
  const candidates = [
    scope && variableWrite(timeline, call, scope, name, before, fits),
    object && fieldWrite(timeline, object, name, before),
    owner && !object ? lastAssignment(timeline, call, path, before) : undefined,
  ].filter((pair): pair is number => typeof pair === 'number');
  const pair = candidates.length > 0 ? Math.max(...candidates) : undefined;
  const isOwn = !owner && scope === call.fn;
  if (pair !== undefined && (isOwn || fits(pair))) return { pair, isGuess: false };
  if (isOwn || !value) return { isGuess: false };
  const equal = latest(timeline, timeline.sharedWrites.get(name), before, (each) =>
    isSame(timeline.valueOf(each), value),
  );
  return { pair: equal, isGuess: !value.object };
}

/** A variable is written by its own call, by a function inside it, or as a field of its module. */
function variableWrite(
  timeline: Timeline,
  reader: Call,
  scope: Fn,
  name: string,
  before: number,
  fits: (pair: number) => boolean,
): number | undefined {
  const home = scope === reader.fn ? reader : homeOf(timeline, reader, scope, name, before, fits);
  const own = home && lastAssignment(timeline, home, name, before);
  const after = own === undefined ? (home?.start ?? -1) : timeline.timeOf(own);
  const isThisVariable = (pair: number): boolean => {
    const [path, time] = [timeline.pathOf(pair), timeline.timeOf(pair)];
    const { fn } = timeline.callAt(time);
    if (path === name) return fn !== scope && (scopeOf(fn, name) ?? scope) === scope && fits(pair);
    return timeline.namespaces.get(timeline.valueRead(timeline.stepAt(time), ownerPath(path))?.object ?? 0) === scope;
  };
  return latest(timeline, timeline.sharedWrites.get(name), before, isThisVariable, after) ?? own;
}

/** The call of an outer function whose variable a closure reads. */
function homeOf(
  timeline: Timeline,
  reader: Call,
  scope: Fn,
  name: string,
  before: number,
  fits: (pair: number) => boolean,
): Call | undefined {
  const count = countWhile(scope.calls, ({ start }) => start < reader.start);
  const recent = scope.calls.slice(Math.max(count - 20, 0), count);
  const holdsIt = (call: Call): boolean => {
    const pair = lastAssignment(timeline, call, name, before);
    return pair !== undefined && fits(pair);
  };
  return recent.findLast(holdsIt) ?? scope.calls[count - 1] ?? scope.calls[0];
}

function fieldWrite(timeline: Timeline, object: number, name: string, before: number): number | undefined {
  const isIt = (pair: number): boolean => lastName(timeline.pathOf(pair)) === name && isAssignment(timeline, pair);
  const pair = latest(timeline, timeline.changes.get(object), before, isIt);
  if (pair !== undefined) return pair;
  // An object that changes all the time may have set this field once, at its start.
  return timeline.changes
    .get(object)
    ?.slice(0, SEARCHED)
    .findLast((each) => timeline.timeOf(each) <= before && isIt(each));
}

function lastAssignment(timeline: Timeline, call: Call, path: string, before: number): number | undefined {
  const pairs = timeline.pairsOf(call, path);
  const found = latest(timeline, pairs, before, (pair) => isAssignment(timeline, pair));
  return (
    found ??
    pairs.slice(0, SEARCHED).findLast((pair) => timeline.timeOf(pair) <= before && isAssignment(timeline, pair))
  );
}

function latest(
  timeline: Timeline,
  pairs: readonly number[] = [],
  before: number,
  isWanted: (pair: number) => boolean,
  after = -1,
): number | undefined {
  const count = countWhile(pairs, (pair) => timeline.timeOf(pair) <= before);
  for (let index = count - 1; index >= Math.max(count - SEARCHED, 0); index--) {
    const pair = pairs[index] as number;
    if (timeline.timeOf(pair) <= after) break;
    if (isWanted(pair)) return pair;
  }
  return undefined;
}

/** Both are known, and cannot be one value. */
function differs(a: Value, b: Value | undefined): boolean {
  const isKnown = (value: Value | undefined): boolean => value?.text !== undefined || value?.object !== undefined;
  return isKnown(a) && isKnown(b) && !isSame(a, b);
}
