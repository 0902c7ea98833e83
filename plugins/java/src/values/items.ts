import { UnknownLayout } from '../mirrors/fields.ts';
import type { Heap } from '../mirrors/heap.ts';
import type { JavaObject, Value } from '../wire/value.ts';

export interface Entry {
  /** Only a map's entries have one. */
  key?: Value;
  value: Value;
}

/** The contents of an array, a collection or a map. */
export interface Items {
  size: number;
  isMap?: boolean;
  /** The caller keeps the range inside `size`. */
  read(start: number, count: number): Promise<Entry[]>;
}

export function listed(entries: Entry[], isMap = false): Items {
  return { size: entries.length, isMap, read: (start, count) => Promise.resolve(entries.slice(start, start + count)) };
}

/** The first `size` items of an array, or all of them. */
export async function arrayItems(heap: Heap, array: JavaObject, size?: number): Promise<Items> {
  const length = await heap.length(array);
  if (size !== undefined && size > length) throw new UnknownLayout('the size is beyond the array');
  return {
    size: size ?? length,
    read: async (start, count) => (await heap.items(array, start, count)).map((value) => ({ value })),
  };
}

export function sliced(whole: Items, offset: number, size: number): Items {
  if (offset + size > whole.size) throw new UnknownLayout('the view is beyond its list');
  return { size, read: (start, count) => whole.read(offset + start, count) };
}

export function reversed(whole: Items): Items {
  const { size } = whole;
  return { size, read: async (start, count) => (await whole.read(size - start - count, count)).reverse() };
}

/** Items that start at `head`, and go on at the array's start when they reach its end. */
export function wrapped(slots: Items, head: number, size: number): Items {
  return {
    size,
    async read(start, count) {
      const from = (head + start) % slots.size;
      const first = Math.min(count, slots.size - from);
      return (await Promise.all([slots.read(from, first), slots.read(0, count - first)])).flat();
    },
  };
}

/** One side of a map, or its entries, as a collection. */
export function viewOf(map: Items, side: 'key' | 'value'): Items {
  return {
    size: map.size,
    read: async (start, count) => (await map.read(start, count)).map((entry) => ({ value: entry[side] as Value })),
  };
}

/** Items that can be reached only one after the other. The walk goes no further than anyone reads. */
export function walked(size: number, walk: AsyncIterator<Entry>, isMap = false): Items {
  const seen: Entry[] = [];
  return {
    size,
    isMap,
    async read(start, count) {
      while (seen.length < start + count) {
        const next = await walk.next();
        if (next.done) break;
        seen.push(next.value);
      }
      return seen.slice(start, start + count);
    },
  };
}

const FIRST_CHUNK = 64;
const MAX_CHUNK = 16_384;

/** An array's slots, in growing chunks, since a table may be huge and nearly empty. */
export async function* slotsOf(heap: Heap, array: JavaObject | undefined, backwards = false): AsyncGenerator<Value> {
  const length = array ? await heap.length(array) : 0;
  for (
    let done = 0, chunk = FIRST_CHUNK;
    array && done < length;
    done += chunk, chunk = Math.min(chunk * 2, MAX_CHUNK)
  ) {
    const count = Math.min(chunk, length - done);
    const slots = await heap.items(array, backwards ? length - done - count : done, count);
    yield* backwards ? slots.reverse() : slots;
  }
}
