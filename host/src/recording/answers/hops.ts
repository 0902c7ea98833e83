import { sizeOf } from '../../common/json.ts';
import { isWrong } from '../analysis/clues.ts';
import type { Hop, Search } from '../analysis/origin.ts';
import { overwrittenAt } from '../analysis/unseen.ts';
import { isSame } from '../events/model.ts';
import type { ShownHop } from './shapes.ts';
import type { View } from './view.ts';

const GAP = 'crosses hot code that was not recorded';

/** A chain within `room`. Hops that only pass a value on go first, and then the middle of a long chain. */
export function showHops(view: View, search: Search, chain: Hop[], from: number, room: number, limit = 70): ShownHop[] {
  const { timeline, clues } = search;
  const startedIn = timeline.callAt(from).test;
  const passesOn = (hop: Hop, index: number): boolean => {
    const next = chain[index + 1];
    if (!next || hop.crossesGap || hop.how === 'same value' || !isSame(hop.value, next.value)) return false;
    return (hop.how === 'assigned' && next.how === 'returned') || (chain.length > 6 && hop.how !== 'mutated');
  };
  const hops = chain.filter((hop, index) => !passesOn(hop, index));
  // Where the wrong text was made matters more than what it was made from.
  const birth = hops.findLastIndex((hop) => isWrong(hop.value?.text, clues));
  const anchors = birth >= 0 ? [birth, 0, hops.length - 1] : [0, hops.length - 1];
  const distance = (index: number): number =>
    Math.min(...anchors.map((anchor, rank) => Math.abs(index - anchor) * (rank + 1) + rank / 10));
  const kept = new Map<number, ShownHop>();
  for (const index of [...hops.keys()].sort((a, b) => distance(a) - distance(b))) {
    const { step, how, value, path, crossesGap } = hops[index] as Hop;
    const { test } = timeline.callAt(step);
    const shown = view.step(timeline, step, limit, 4);
    const given = value && view.value(path ?? '', value, limit);
    const overwritten = overwrittenAt(timeline, step) ?? (index === 0 ? overwrittenAt(timeline, from) : undefined);
    const hop: ShownHop = {
      how,
      ...shown,
      value: Object.values(shown.values ?? {}).includes(given ?? '') ? undefined : given,
      test: test && test !== startedIn ? view.text(test.name, 100) : undefined,
      gap: overwritten
        ? `no recorded line gave ${view.text(overwritten, 60)} its value: find_origin with it as \`variable\` runs again to watch it`
        : crossesGap
          ? GAP
          : undefined,
    };
    if ((room -= sizeOf(hop) + 18) < 0 && kept.size > 0) break;
    kept.set(index, hop);
  }
  const indexes = [...kept.keys()].sort((a, b) => a - b);
  return indexes.map((index, place) => {
    const leftOut = hops.slice((indexes[place - 1] ?? -1) + 1, index);
    const gap = leftOut.some(({ crossesGap }) => crossesGap) ? { gap: GAP } : {};
    return { ...kept.get(index), ...gap, hopsLeftOut: leftOut.length || undefined };
  });
}
