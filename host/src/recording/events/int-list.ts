const BITS = 12;
const MASK = (1 << BITS) - 1;

/** A growing list of 32-bit integers. It grows by blocks, so a million of them take four megabytes and no copying. */
export class IntList {
  readonly #blocks: Int32Array[] = [];
  length = 0;

  push(value: number): void {
    if ((this.length & MASK) === 0) this.#blocks.push(new Int32Array(MASK + 1));
    this.set(this.length++, value);
  }

  set(index: number, value: number): void {
    const block = this.#blocks[index >> BITS];
    if (block) block[index & MASK] = value;
  }

  /** -1 outside the list. */
  get(index: number): number {
    return index < this.length ? (this.#blocks[index >> BITS]?.[index & MASK] ?? -1) : -1;
  }
}

/** How many of the first items pass a test that, once it fails, fails for all later ones. */
export function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
