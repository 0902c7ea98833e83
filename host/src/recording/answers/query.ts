// The questions of query_recording.
import { sizeOf } from '../../common/json.ts';
import { hasAny, spellingsOf } from '../analysis/clues.ts';
import { branchesPassing } from '../analysis/branches.ts';
import { isAssignment } from '../analysis/sources.ts';
import { bareName, lastName, ownerPath, type Call, type Fn, type Statement, type Test } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import { pathAsRecorded, timesContaining } from './search.ts';
import { ROOM, type Place, type ShownCall, type ShownStep, type Values } from './shapes.ts';
import type { View } from './view.ts';

export interface Filter {
  start?: number;
  count?: number;
  contains?: string;
  functions?: Set<Fn>;
  call?: Call;
  test?: Test;
}

interface Page {
  total: number;
  nextStart?: number;
  /** What is missing from this answer. */
  gap?: string;
}

export interface ShownLine {
  line?: number;
  code?: string;
  values?: Values;
  changed?: Values;
  calls?: string[];
  folded?: string;
}

type At = [timeline: Timeline, time: number];

const DEFAULT_COUNT = 20;
const LINES_COUNT = 60;
/** Of a long loop, this many passes are shown at its start, and as many at its end. */
const PASSES_SHOWN = 2;

export function listCalls(view: View, filter: Filter): Page & { calls: ShownCall[] } {
  const found = view.recording.timelines.flatMap((timeline) => {
    const { contains } = filter;
    const having =
      contains && timesContaining(timeline, contains).filter((time) => 'crxy'.includes(timeline.kindAt(time) ?? ''));
    const calls = having ? [...new Set(having.map((time) => timeline.callAt(time)))] : timeline.calls;
    return calls.flatMap((call): At[] => (isWanted(call, filter) ? [[timeline, call.start]] : []));
  });
  const { items: calls, ...page } = pageOf(found, filter, ([timeline, time]) => {
    const call = timeline.callAt(time);
    return {
      ...view.call(timeline, call, found.length > 3 ? 120 : 400, 10),
      test: call.test && view.text(call.test.name, 100),
    };
  });
  return { calls, ...page, gap: gapIn(view, filter.functions) };
}

export function showCall(
  view: View,
  timeline: Timeline,
  call: Call,
  filter: Filter,
): Page & ShownCall & { callers: (Place & { id: string })[]; lines: ShownLine[] } {
  const callers: (Place & { id: string })[] = [];
  for (let at = call.madeAt; at >= 0 && callers.length < 10; at = timeline.callAt(at).madeAt) {
    callers.push({ id: view.recording.idOf(timeline, timeline.callAt(at)), ...view.place(timeline, at) });
  }
  const head = { ...view.call(timeline, call, 300, 12), test: call.test && view.text(call.test.name, 200), callers };
  const having = filter.contains
    ? new Set(timesContaining(timeline, filter.contains).map((time) => timeline.stepAt(time)))
    : undefined;
  const all = timeline.stepsOf(call);
  const steps = having ? all.filter((step) => having.has(step) || hasIn(view, timeline, step, filter)) : all;
  const isPaged = filter.start !== undefined || filter.count !== undefined || having;
  const entries = isPaged ? steps.map((step, index) => ({ step, index, folded: 0 })) : foldLoops(timeline, steps);
  const { items: lines, nextStart } = pageOf(
    entries,
    { count: LINES_COUNT, ...defined(filter) },
    ({ step, index, folded }): ShownLine => {
      const { line, code } = view.statement(timeline, step);
      if (folded) return { line, folded: `${folded} more passes; \`start\`: ${index} shows them` };
      const changed = timeline.writesOf(step).map((pair) => [timeline.pathOf(pair), timeline.valueOf(pair)] as const);
      const ids = timeline.callsMadeAt(step).map((each) => view.recording.idOf(timeline, each));
      const calls = ids.length > 6 ? [...ids.slice(0, 4), `… ${ids.length} in all`, ...ids.slice(-1)] : ids;
      return {
        line,
        code,
        values: view.values(view.reads(timeline, step), 60, 4),
        changed: view.values(changed, 120, 5),
        calls: calls.length > 0 ? calls : undefined,
      };
    },
    ROOM - sizeOf(head) - 250,
  );
  const isInGap = timeline.gaps.some(({ fn, from, to }) => fn === call.fn && from <= call.last && to > call.start);
  const gap = isInGap || call.isLate ? gapIn(view, new Set([call.fn])) : undefined;
  return { ...head, lines, total: steps.length, nextStart: entries[nextStart ?? -1]?.index, gap };
}

export function listHits(
  view: View,
  path: string,
  line: number,
  filter: Filter,
): Page & { hits: ShownStep[]; passedBy?: ShownStep[]; note?: string } {
  const { timelines } = view.recording;
  const isThere = (statement: Statement | undefined): boolean =>
    statement?.fn.path === path && statement.line <= line && line <= statement.endLine;
  const around = timelines.flatMap(({ statements }) => statements.filter(isThere));
  // A statement that holds a whole function spans that function's lines too.
  const innermost = Math.max(...around.map(({ fn }) => (fn.line < line ? fn.line : 0)));
  const targets = new Set(around.filter(({ fn }) => fn.line >= innermost));
  const steps = timelines.flatMap((timeline) => {
    const found: At[] = [];
    for (let time = 0; time < timeline.length; time++) {
      const statement = timeline.statements[timeline.events.statement.get(time)];
      if (statement && targets.has(statement) && isWanted(timeline.callAt(time), filter)) found.push([timeline, time]);
    }
    return found;
  });
  const matching = filter.contains ? steps.filter(([timeline, step]) => hasIn(view, timeline, step, filter)) : steps;
  const { items: hits, ...page } = pageOf(matching, filter, ([timeline, step]) => {
    const { callId, values = {} } = view.step(timeline, step, 120, 8);
    return { callId, values };
  });
  const [first] = targets;
  const head = { function: first?.fn.name, file: view.recording.nameOf(path), line, code: view.code(path, line, line) };
  const answer = { ...head, hits, ...page, gap: gapIn(view, new Set([...targets].map(({ fn }) => fn))) };
  if (steps.length > 0) return answer;
  const passedBy = timelines.flatMap((timeline) =>
    timeline.statements
      .filter((each) => targets.has(each))
      .flatMap((target) => {
        const calls = target.fn.calls.filter((call) => isWanted(call, filter)).slice(-3);
        return calls
          .flatMap((call) => branchesPassing(timeline, call, target).slice(-2))
          .map((step) => view.step(timeline, step));
      }),
  );
  if (passedBy.length > 0) return { ...answer, passedBy: passedBy.slice(-5) };
  const wasCalled = [...targets].some(({ fn }) => fn.calls.length > 0);
  return {
    ...answer,
    note: wasCalled ? 'Its function ended before it.' : 'The line has no statement, or its function was never called.',
  };
}

export function listWrites(
  view: View,
  variable: string,
  filter: Filter,
): Page & { writes: (ShownStep & { name?: string; value?: string })[] } {
  const wanted = filter.contains ? spellingsOf(filter.contains) : undefined;
  const found = view.recording.timelines.flatMap((timeline) =>
    writesOfVariable(timeline, pathAsRecorded(timeline, variable), filter).flatMap((pair): At[] =>
      !wanted || hasAny(timeline.valueOf(pair).text, wanted) ? [[timeline, pair]] : [],
    ),
  );
  const { items: writes, ...page } = pageOf(found, filter, ([timeline, pair]) => {
    const name = timeline.pathOf(pair);
    const value = view.value(variable, timeline.valueOf(pair), 200) ?? '<unknown>';
    return {
      ...view.statement(timeline, timeline.stepAt(timeline.timeOf(pair))),
      name: name === variable ? undefined : name,
      value,
    };
  });
  const isIt = (path: string): boolean => lastName(bareName(path)) === lastName(bareName(variable));
  const mayWrite = ({ statements }: Fn): boolean =>
    statements.some((each) => [...each.writes, ...each.changes].some(isIt));
  const writers = view.recording.timelines.flatMap(({ functions }) => functions.filter(mayWrite));
  return { writes, ...page, gap: gapIn(view, new Set(writers)) };
}

/** Its writes under that name, and those to the same object or field under any other. */
function writesOfVariable(timeline: Timeline, variable: string, filter: Filter): number[] {
  const { pairs, paths } = timeline;
  const [name, owner] = [lastName(variable), ownerPath(variable)];
  const isIt = paths.map((path) => path === variable || (!owner && lastName(bareName(path)) === name));
  const ownerId = owner ? paths.indexOf(owner) : -1;
  const found = new Set<number>();
  // An identity may be used again once its object is gone, so only the time in which the name held it counts.
  const held = new Map<number, { from: number; to: number; isOwner: boolean }>();
  for (let pair = 0; pair < pairs.path.length; pair++) {
    const path = pairs.path.get(pair);
    if (!isIt[path] && path !== ownerId) continue;
    const [time, object] = [timeline.timeOf(pair), pairs.object.get(pair)];
    const call = timeline.callAt(time);
    if (!isWanted(call, filter)) continue;
    const kind = timeline.kindAt(time);
    if (isIt[path] && (kind === 'w' || (kind === 'c' && call.fn.kind !== 'subroutine'))) found.add(pair);
    const to = call.fn.kind === 'module' || !timeline.endingOf(call) ? Infinity : call.last;
    if (object)
      held.set(object, {
        from: held.get(object)?.from ?? time,
        to: Math.max(held.get(object)?.to ?? 0, to),
        isOwner: path === ownerId,
      });
  }
  for (const [object, { from, to, isOwner }] of held) {
    const changes = timeline.changes.get(object) ?? [];
    const madeAt = changes.findLast(
      (pair) => timeline.timeOf(pair) < from && timeline.callAt(timeline.timeOf(pair)).fn.kind === 'constructor',
    );
    const since = madeAt === undefined ? from : timeline.callAt(timeline.timeOf(madeAt)).start;
    for (const pair of changes) {
      const isOfField = lastName(timeline.pathOf(pair)) === name && isAssignment(timeline, pair);
      if (timeline.timeOf(pair) >= since && timeline.timeOf(pair) <= to && (!isOwner || isOfField)) found.add(pair);
    }
  }
  // No variable has the owner's name, so it may be a class's or a module's.
  if (found.size === 0 && ownerId < 0)
    return (
      timeline.sharedWrites.get(name)?.filter((pair) => isWanted(timeline.callAt(timeline.timeOf(pair)), filter)) ?? []
    );
  return [...found].sort((a, b) => a - b);
}

function isWanted(call: Call, filter: Filter): boolean {
  return (
    (!filter.call || filter.call === call) &&
    (!filter.test || filter.test === call.test) &&
    (!filter.functions || filter.functions.has(call.fn))
  );
}

function hasIn(view: View, timeline: Timeline, step: number, { contains = '' }: Filter): boolean {
  const values = [
    ...view.reads(timeline, step).map(([, value]) => value),
    ...timeline.writesOf(step).map((pair) => timeline.valueOf(pair)),
  ];
  return values.some(({ text }) => hasAny(text, spellingsOf(contains)));
}

/** The steps with the middle passes of each long loop as one entry. */
function foldLoops(timeline: Timeline, steps: readonly number[]): { step: number; index: number; folded: number }[] {
  const isUnder = (statement: Statement | undefined, loop: Statement): boolean =>
    statement !== undefined && (statement === loop || isUnder(statement.parent, loop));
  const entries: ReturnType<typeof foldLoops> = [];
  const folds = new Map<number, { to: number; passes: number }>();
  const planned = new Map<Statement, number>();
  for (let index = 0; index < steps.length;) {
    const step = steps[index] as number;
    const loop = timeline.statementAt(step);
    if (loop?.kind === 'loop' && index >= (planned.get(loop) ?? 0)) {
      const tests: number[] = [];
      let end = index;
      for (; end < steps.length && isUnder(timeline.statementAt(steps[end] as number), loop); end++) {
        if (timeline.statementAt(steps[end] as number) === loop) tests.push(end);
      }
      planned.set(loop, end);
      const passes = tests.length - 2 * PASSES_SHOWN;
      if (passes > 2) folds.set(tests[PASSES_SHOWN] as number, { to: tests.at(-PASSES_SHOWN) as number, passes });
    }
    const fold = folds.get(index);
    entries.push({ step, index, folded: fold?.passes ?? 0 });
    index = fold?.to ?? index + 1;
  }
  return entries;
}

function gapIn(view: View, functions: Set<Fn> | undefined): string | undefined {
  const gap = view.recording.timelines.flatMap(({ gaps }) => gaps).find(({ fn }) => !functions || functions.has(fn));
  if (!gap) return undefined;
  const dropped = [...(functions ?? [])].flatMap((fn) => fn.dropped).reduce((sum, { calls }) => sum + calls, 0);
  const what = dropped > 0 ? `${dropped} calls, and some lines, were` : 'Some calls or lines were';
  return `${what} dropped as hot. Record with \`include\`: ["${view.recording.nameOf(gap.fn.path)}"] for more.`;
}

function defined({ start, count }: Filter): Filter {
  return { start, ...(count !== undefined && { count }) };
}

function pageOf<Found, Item>(
  all: Found[],
  { start = 0, count = DEFAULT_COUNT }: Filter,
  show: (found: Found) => Item,
  room = ROOM - 600,
): Page & { items: Item[] } {
  const items: Item[] = [];
  for (const found of all.slice(start, start + count)) {
    const item = show(found);
    if ((room -= sizeOf(item) + 1) < 0 && items.length > 0) break;
    items.push(item);
  }
  const next = start + items.length;
  return { items, total: all.length, nextStart: next < all.length ? next : undefined };
}
