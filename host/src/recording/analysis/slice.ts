import type { Call } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import { isWrong, type Clues } from './clues.ts';
import { decidingBranch } from './branches.ts';
import { dataBehind } from './dependencies.ts';
import type { Link } from './sources.ts';

const MAX_STEPS = 8000;
const COST = { wrong: 1, data: 3, branch: 4 };

/** How far each call that a step depends on lies from it. A link that carries the wrong text is a short one. */
export function distancesFrom(timeline: Timeline, step: number, clues: Clues): Map<Call, number> {
  const distances = new Map<Call, number>();
  const seen = new Set<number>();
  const byDistance: Link[][] = [[{ step, how: 'raised' }]];
  for (let distance = 0; distance < byDistance.length; distance++) {
    const add = (link: Link, cost: number): void => void (byDistance[distance + cost] ??= []).push(link);
    for (const link of byDistance[distance] ?? []) {
      const key = link.callee
        ? -(link.callee.start * 8 + link.callee.fn.params.indexOf(link.path ?? '') + 1)
        : link.step;
      if (seen.has(key)) continue;
      if (seen.size >= MAX_STEPS) return distances;
      seen.add(key);
      const call = timeline.callAt(link.step);
      if (!distances.has(call)) distances.set(call, distance);
      for (const next of dataBehind(timeline, link))
        add(next, isWrong(next.value?.text, clues) ? COST.wrong : COST.data);
      const branch = decidingBranch(timeline, link.step);
      if (branch !== undefined) add({ step: branch, how: 'branch' }, COST.branch);
      else if (call.madeAt >= 0) add({ step: call.madeAt, how: 'argument', callee: call }, COST.branch);
    }
    byDistance[distance] = [];
  }
  return distances;
}
