import { DebugError } from 'debugmcp-plugin-api';
import { walked, type Entry, type Items } from './items.ts';

/** A walk costs a round trip for each item that it passes. */
const NEAR = 1000;
const MAX_WALK = 50_000;

/** A linked collection, whose pages are reached from the nearer end. */
export function linked(size: number, walk: (backwards: boolean) => AsyncIterator<Entry>, isMap = false): Items {
  const [fromStart, fromEnd] = [walked(size, walk(false)), walked(size, walk(true))];
  return {
    size,
    isMap,
    async read(start, count) {
      const skippedAtEnd = size - start - count;
      if (Math.min(start, skippedAtEnd) > MAX_WALK) {
        const cause = `These items lie more than ${MAX_WALK} links from either end of the collection`;
        throw new DebugError(
          'limit_exceeded',
          cause,
          `Evaluate its ${isMap ? 'entrySet().' : ''}toArray(), and page that.`,
        );
      }
      // In the middle of a change, the size may be off, and then only a walk from the start numbers the items rightly.
      return start <= Math.max(skippedAtEnd, NEAR)
        ? fromStart.read(start, count)
        : (await fromEnd.read(skippedAtEnd, count)).reverse();
    },
  };
}
