// Values that no recorded line wrote, as after a write through a stray pointer.
import { countWhile } from '../events/int-list.ts';
import { lastName } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import { sourcesOf } from './sources.ts';

const SEARCHED_PAIRS = 200_000;
const COMPARED = 200;

/** Whether a step read a value that can be watched, and that none of its recorded sources shows. */
export function isUnexplained(timeline: Timeline, step: number, path: string): boolean {
  const { text, storage } = timeline.valueRead(step, path) ?? {};
  if (text === undefined || storage === undefined) return false;
  const { fn, start } = timeline.callAt(step);
  const isHot = timeline.gaps.some((gap) => gap.fn === fn && gap.from <= step && gap.to > start);
  // The call's own hot loop is the likely writer, and watching it would be slow.
  if (isHot && fn.statements.some(({ writes, parent }) => parent && writes.includes(path))) return false;
  // A field's source may be a write of its whole object.
  const shows = (other: string | undefined, at: string | undefined): boolean =>
    other === text || (path.includes('.') && lastName(at ?? '') !== lastName(path) && other?.includes(text) === true);
  return !sourcesOf(timeline, step, path).some((link) => shows(link.value?.text, link.path));
}

/** A plain value that a step read, which was last seen to be another, with no recorded write since. */
export function overwrittenAt(timeline: Timeline, step: number): string | undefined {
  return timeline.readsOf(step).find((path) => {
    const pair = timeline.pairRead(step, path);
    const { text, storage, object } = pair === undefined ? {} : timeline.valueOf(pair);
    if (pair === undefined || storage === undefined || object) return false;
    const first = countWhile(timeline.pairsOf(timeline.callAt(step), path), (each) => each < pair);
    const own = timeline.pairsOf(timeline.callAt(step), path)[first - 1];
    const earlier = own ?? lastSighting(timeline, pair, storage);
    const before = earlier === undefined ? {} : timeline.valueOf(earlier);
    return before.storage === storage && before.text !== text && isUnexplained(timeline, step, path);
  });
}

function lastSighting(timeline: Timeline, pair: number, storage: string): number | undefined {
  const name = lastName(timeline.pathOf(pair));
  const isAlike = timeline.paths.map((path) => lastName(path) === name);
  for (let at = pair - 1, compared = 0; at >= Math.max(pair - SEARCHED_PAIRS, 0) && compared < COMPARED; at--) {
    if (!isAlike[timeline.pairs.path.get(at)]) continue;
    if (timeline.valueOf(at).storage === storage) return at;
    compared++;
  }
  return undefined;
}
