import type { JavaObject, Value } from '../wire/value.ts';
import type { Field } from './class-type.ts';
import type { Heap } from './heap.ts';

/** A watchpoint stops just before its write. We make that early, so that conditions and locals agree with `newValue`. */
export class EarlyWrites {
  readonly #heap: Heap;
  readonly #writes: { field: Field; object: JavaObject | undefined; before: Value }[] = [];

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  async make(field: Field, object: JavaObject | undefined, before: Value, after: Value): Promise<void> {
    await this.#heap.keep(before);
    await this.#heap.write(field, object, after);
    this.#writes.push({ field, object, before });
  }

  has(field: Field, object: JavaObject | undefined): boolean {
    return this.#writes.some((each) => each.field === field && each.object?.id === object?.id);
  }

  /** Leaves each write to the program, just before that moves on. */
  undo(): void {
    for (const { field, object, before } of this.#writes.splice(0).reverse()) {
      this.#heap.write(field, object, before).catch(() => {});
    }
  }
}
