import { sizeOf } from '../../common/json.ts';
import type { Call, Fn } from '../events/model.ts';
import type { Located } from '../recording.ts';
import type { CallNode } from './shapes.ts';
import type { View } from './view.ts';

export interface Candidate extends Located {
  /** How long each of its values may be. */
  limit: number;
}

/** As many of the first candidates as fit, each under the nearest of its callers that is there too. */
export function callTree(view: View, candidates: Candidate[], totals: Map<Fn, number>, room: number): CallNode[] {
  const chosen = new Map<Call, CallNode>();
  let [tree, misses] = [[] as CallNode[], 0];
  for (const { timeline, call, limit } of candidates) {
    if (chosen.has(call)) continue;
    const shown = view.call(timeline, call, limit, limit < 50 ? 4 : 6);
    // A name finds its function, unless it is a made-up one.
    chosen.set(call, { ...shown, line: limit < 50 && /^[\w$.#]+$/.test(call.fn.name) ? undefined : shown.line });
    const larger = nest(chosen, totals);
    if (sizeOf(larger) <= room) tree = larger;
    else if (chosen.delete(call) && ++misses > 3) break;
  }
  return tree;
}

function nest(chosen: Map<Call, CallNode>, totals: Map<Fn, number>): CallNode[] {
  const roots: CallNode[] = [];
  const nodes = new Map<Call, CallNode>();
  const shown = new Map<Fn, number>();
  for (const { fn } of chosen.keys()) shown.set(fn, (shown.get(fn) ?? 0) + 1);
  const ordered = [...chosen].sort(([, a], [, b]) => Number(a.id?.slice(1)) - Number(b.id?.slice(1)));
  for (const [call, shownCall] of ordered) {
    let [parent, via] = [call.parent, 0];
    for (; parent && !nodes.has(parent); parent = parent.parent) via++;
    const above = parent && nodes.get(parent);
    const node: CallNode = {
      ...shownCall,
      file: parent?.fn.path === call.fn.path ? undefined : shownCall.file,
      via: (above && via) || undefined,
      repeats: Math.max((totals.get(call.fn) ?? 0) - (shown.get(call.fn) ?? Infinity), 0) || undefined,
    };
    // The first call of a function tells of those that are left out.
    shown.delete(call.fn);
    nodes.set(call, node);
    (above ? (above.calls ??= []) : roots).push(node);
  }
  return roots;
}
