import type { JavaObject, Location } from '../wire/value.ts';

const MAX_KEPT = 200;

/** Where the latest exceptions were first seen to be thrown. */
export class ThrowSites {
  readonly #sites = new Map<bigint, Location>();

  add({ exception, location }: { exception: JavaObject; location: Location }): void {
    if (this.#sites.has(exception.id)) return;
    this.#sites.set(exception.id, location);
    if (this.#sites.size > MAX_KEPT) this.#sites.delete(this.#sites.keys().next().value as bigint);
  }

  get({ id }: JavaObject): Location | undefined {
    return this.#sites.get(id);
  }
}
