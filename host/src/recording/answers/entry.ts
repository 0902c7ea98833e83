// How to stop at a recorded call in a run of the same command.
import { lastName, type Fn } from '../events/model.ts';
import type { Located, Recording } from '../recording.ts';

export interface Entry {
  breakpoint: { file?: string; line?: number; function?: string; hitCondition: string };
  /** Its plain arguments, which another run can be held to. An object's preview differs between the two. */
  args: Map<string, string>;
  /** Hot calls before it were dropped, so the count may be off. */
  isUncertain: boolean;
}

export function entryOf(recording: Recording, { timeline, call }: Located): Entry {
  const { fn } = call;
  const isIt = (other: Fn): boolean => other.path === fn.path && other.line === fn.line && other.name === fn.name;
  const all = recording.timelines.flatMap(({ functions }) => functions);
  const first = timeline.statementAt(timeline.stepsOf(call)[0] ?? -1);
  const isHitOnce =
    fn.kind === 'subroutine' ||
    (first && first.kind !== 'loop' && first.endLine === first.line && first.line > fn.line);
  const isOnlyOfName = all.every((other) => isIt(other) || lastName(other.name) !== lastName(fn.name));
  const byName = !isHitOnce && isOnlyOfName && fn.kind === undefined && /^[\w$]+$/.test(lastName(fn.name));

  let [hits, isUncertain] = [1, call.isLate];
  for (const each of recording.timelines.slice(0, recording.timelines.indexOf(timeline) + 1)) {
    const before = each === timeline ? call.start : Infinity;
    for (const same of each.functions.filter(isIt)) {
      for (const earlier of same.calls.filter(({ start }) => start < before)) {
        const steps =
          byName || isHitOnce
            ? []
            : each.stepsOf(earlier).filter((step) => step < before && each.lineAt(step) === first?.line);
        hits += Math.max(steps.length, 1);
      }
      for (const { time, calls } of same.dropped) if (time <= before) hits += calls;
      isUncertain ||= each.gaps.some((gap) => gap.fn === same && gap.hasCalls && gap.from <= before && gap.to > before);
    }
  }
  const place = byName ? { function: lastName(fn.name) } : { file: fn.path, line: first?.line ?? fn.line };
  const args = new Map<string, string>();
  for (const pair of timeline.pairsAt(call.start)) {
    const { text, object } = timeline.valueOf(pair);
    if (text !== undefined && !object) args.set(timeline.pathOf(pair), text);
  }
  return { breakpoint: { ...place, hitCondition: String(hits) }, args, isUncertain };
}
