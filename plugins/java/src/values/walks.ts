import type { Fields } from '../mirrors/fields.ts';
import type { Heap } from '../mirrors/heap.ts';
import { NULL, type JavaObject, type Value } from '../wire/value.ts';
import { slotsOf, type Entry } from './items.ts';

type Nodes = AsyncGenerator<Fields>;

export async function* chain(heap: Heap, first: JavaObject | undefined, next = 'next'): Nodes {
  for (let node = first; node;) {
    const fields = await heap.fields(node);
    yield fields;
    const following = fields.link(next);
    // The concurrent queues make a removed node point to itself.
    node = following?.id === node.id ? undefined : following;
  }
}

export function doublyLinked(heap: Heap, list: Fields, backwards: boolean): Nodes {
  return backwards ? chain(heap, list.link('last'), 'prev') : chain(heap, list.link('first'));
}

/** `backwards` is for the order of the buckets, and `isChainReversed` for the nodes within each. */
export async function* buckets(
  heap: Heap,
  table: JavaObject | undefined,
  backwards: boolean,
  isChainReversed: boolean,
): Nodes {
  for await (const slot of slotsOf(heap, table, backwards)) {
    if (slot.type !== 'object') continue;
    if (!isChainReversed) yield* bucket(heap, slot);
    else {
      const nodes: Fields[] = [];
      for await (const node of bucket(heap, slot)) nodes.push(node);
      yield* nodes.reverse();
    }
  }
}

async function* bucket(heap: Heap, first: JavaObject): Nodes {
  for await (const node of chain(heap, first)) {
    // A crowded bucket of a ConcurrentHashMap is a holder, whose nodes are chained as well as in a tree.
    if (node.has('first')) yield* chain(heap, node.link('first'));
    else yield node;
  }
}

export async function* inOrder(heap: Heap, root: JavaObject | undefined, backwards: boolean): Nodes {
  if (!root) return;
  const node = await heap.fields(root);
  yield* inOrder(heap, node.link(backwards ? 'right' : 'left'), backwards);
  yield node;
  yield* inOrder(heap, node.link(backwards ? 'left' : 'right'), backwards);
}

/** In the concurrent collections, a node without a value is a header, or is being removed. */
export async function* entriesOf(nodes: Nodes, { skipsEmpty = false } = {}): AsyncGenerator<Entry> {
  for await (const node of nodes) {
    const value = node.get(['item', 'val'].find((name) => node.has(name)) ?? 'value');
    if (!skipsEmpty || value.type !== 'null') yield { key: node.has('key') ? node.get('key') : undefined, value };
  }
}

export async function* filledSlots(heap: Heap, table: JavaObject): AsyncGenerator<Entry> {
  for await (const value of slotsOf(heap, table)) if (value.type !== 'null') yield { value };
}

/** A table in which each key is followed by its value. */
export async function* pairedSlots(heap: Heap, table: JavaObject, nullKey: Value = NULL): AsyncGenerator<Entry> {
  let key: Value | undefined;
  for await (const slot of slotsOf(heap, table)) {
    if (key && key.type !== 'null') yield { key: unmasked(key, nullKey), value: slot };
    key = key ? undefined : slot;
  }
}

/** Some maps store an object of their own in place of null. */
export function unmasked(value: Value, mask: Value): Value {
  return value.type === 'object' && mask.type === 'object' && value.id === mask.id ? NULL : value;
}
