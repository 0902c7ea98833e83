import type { Instruction } from '../mirrors/bytecode.ts';
import type { Method } from '../mirrors/method.ts';
import type { VmEvent } from '../wire/events.ts';
import type { Location } from '../wire/value.ts';

/** Where a breakpoint lies in one method. */
export interface Site {
  method: Method;
  starts: number[];
  /** An arrival at a start straight from one of these is no hit. */
  quietFrom: Instruction[];
}

/** Tells hits from other arrivals. The JVM does not say where a thread came from, so those places are watched too. */
export class Arrivals {
  readonly locations: Location[] = [];
  readonly #starts = new Set<string>();
  readonly #quiet = new Set<string>();
  /** The threads that have just passed one of `#quiet`. */
  readonly #passing = new Set<bigint>();

  constructor({ method, starts, quietFrom }: Site) {
    const indexes = new Set([...starts, ...quietFrom.flatMap(({ index, successors }) => [index, ...successors])]);
    for (const index of indexes) this.locations.push(method.at(index));
    for (const index of starts) this.#starts.add(keyOf(method.at(index)));
    for (const { index } of quietFrom) this.#quiet.add(keyOf(method.at(index)));
  }

  /** Call it for each arrival at one of `locations`. */
  isHit({ thread, location }: VmEvent<'breakpoint'>): boolean {
    const isQuiet = this.#passing.delete(thread);
    if (this.#quiet.has(keyOf(location))) this.#passing.add(thread);
    return !isQuiet && this.#starts.has(keyOf(location));
  }
}

function keyOf({ method, index }: Location): string {
  return `${method} ${index}`;
}
