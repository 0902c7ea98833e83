import { countWhile } from '../events/int-list.ts';
import { isSame, type Call } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import { branchesPassing, branchesSkipping, decidingBranch } from './branches.ts';
import { changesOf, sourcesOf, type Link } from './sources.ts';

const INPUTS_KEPT = 40;

/** The steps whose data a step used: what its calls gave, and the writes of what it read. */
export function dataBehind(timeline: Timeline, { step, how, value, callee }: Link): Link[] {
  const before = callee?.start ?? Infinity;
  const inputs = timeline.inputsOf(step);
  const count = countWhile(inputs, (time) => time < before);
  const half = INPUTS_KEPT / 2;
  const kept =
    count > INPUTS_KEPT ? [...inputs.slice(0, half), ...inputs.slice(count - half, count)] : inputs.slice(0, count);
  const given = kept.flatMap((time) => resultsOf(timeline, time, before));
  const paths = timeline.readsOf(step);
  const read = (path: string): Link[] => sourcesOf(timeline, step, path);
  if (how === 'argument') {
    // The argument is one of the statement's values, unless it was worked out on the spot.
    const results = given.filter((link) => isSame(link.value, value));
    const named = paths.filter((path) => isSame(timeline.valueRead(step, path), value));
    if (results.length + named.length > 0) return [...named.flatMap(read), ...results];
  }
  // What has no preview is a receiver or a module, of which the statement uses no more than its fields.
  const isData = (path: string): boolean => {
    const held = timeline.valueRead(step, path);
    return held?.text !== undefined || !held?.object;
  };
  // A change adds to its container. What the container held before is another matter.
  const changed = how === 'mutated' ? (timeline.statementAt(step)?.changes ?? []) : [];
  const earlier = changed.flatMap(read).map((link) => ({ ...link, isEarlierContent: true }));
  return [...paths.filter((path) => isData(path) && !changed.includes(path)).flatMap(read), ...earlier, ...given];
}

/** The branch that chose a step, and those that kept what it read from being written. */
export function controlBehind(
  timeline: Timeline,
  { step, how }: Link,
  data: Link[],
): { chose?: Link; skipped: Link[] } {
  const call = timeline.callAt(step);
  const isSilentEnd =
    how === 'returned' && call.fn.kind !== 'generator' && timeline.statementAt(step)?.kind !== 'return';
  const returns = isSilentEnd ? call.fn.statements.filter(({ kind }) => kind === 'return').slice(-8) : [];
  const passed = returns.flatMap((statement) => branchesPassing(timeline, call, statement));
  const branch = passed.length > 0 ? Math.max(...passed) : decidingBranch(timeline, step);
  const skipped = timeline.readsOf(step).flatMap((path) => {
    const set = data.find(
      (link) => link.path === path && link.how === 'assigned' && timeline.callAt(link.step) === call,
    );
    return branchesSkipping(timeline, call, path, set?.step ?? call.start, step);
  });
  return {
    chose: branch === undefined ? undefined : { step: branch, how: 'branch' },
    skipped: skipped.slice(-INPUTS_KEPT).map((each) => ({ step: each, how: 'branch' })),
  };
}

function resultsOf(timeline: Timeline, time: number, before: number): Link[] {
  if (timeline.kindAt(time) === 'y')
    return [{ step: timeline.stepAt(time), how: 'returned', value: timeline.resultAt(time) }];
  const call = timeline.callAt(time);
  const ending = timeline.endingOf(call);
  if (!ending || call.last > before || call.fn.kind === 'module' || call.fn.kind === 'subroutine') return [];
  if (call.fn.kind === 'constructor' && ending === 'returned') return fieldsSetBy(timeline, call);
  // Its yields are what it gave.
  if (call.fn.kind === 'generator' && ending === 'returned') return [];
  return [{ step: timeline.stepAt(call.last), how: ending, value: timeline.resultAt(call.last) }];
}

function fieldsSetBy(timeline: Timeline, call: Call): Link[] {
  const [receiver] = timeline.pairsAt(call.start);
  const made = receiver === undefined ? undefined : timeline.valueOf(receiver);
  return changesOf(timeline, made, call.start, call.last).map((link) => ({ ...link, how: 'assigned' }));
}
