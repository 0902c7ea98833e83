import type { DapEvent } from '../plan.ts';

/** Delivers events in order, and keeps those that come before the first listener. */
export class EventChannel {
  readonly #listeners: ((event: DapEvent) => void)[] = [];
  readonly #early: DapEvent[] = [];

  readonly emit = (event: DapEvent): void => {
    if (this.#listeners.length === 0) this.#early.push(event);
    for (const listener of this.#listeners) listener(event);
  };

  readonly listen = (listener: (event: DapEvent) => void): void => {
    this.#listeners.push(listener);
    for (const event of this.#early.splice(0)) listener(event);
  };
}
