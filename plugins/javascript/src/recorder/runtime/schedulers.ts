import { executionAsyncResource } from 'node:async_hooks';
import { REGISTRY } from '../script.ts';
import type { Frame } from './frame.ts';
import { isObject, sourceOf } from './reflect.ts';

/** A frame, at the statement where it arranged for something to run later. */
export interface Scheduler {
  frame: Frame;
  at: number;
}

const ENTRY = new RegExp(`${REGISTRY.replace('$', '\\$')}\\.(\\w+)\\.enter\\((\\d+)`);
const MOST_WAITING = 100;

/**
 * Finds who scheduled a call that begins on an empty stack. Node's async hooks would know, but they show in printed
 * promises and in stack traces. V8's promise hooks do not.
 */
export class Schedulers {
  readonly #byResource = new WeakMap<object, Scheduler>();
  readonly #names = new WeakMap<object, string>();
  readonly #byFunction = new Map<string, Scheduler[]>();
  #ofPromise: Scheduler | undefined;

  followPromises(current: () => Frame | undefined): void {
    const { promiseHooks } = require('node:v8') as typeof import('node:v8');
    promiseHooks.createHook({
      init: (promise) => {
        const frame = current();
        const scheduler = frame ? { frame, at: frame.at } : this.#ofPromise;
        if (scheduler) this.#byResource.set(promise, scheduler);
      },
      before: (promise) => void (this.#ofPromise = this.#byResource.get(promise)),
      after: () => void (this.#ofPromise = undefined),
    });
  }

  noteTimer(handle: unknown, frame: Frame): void {
    if (isObject(handle)) this.#byResource.set(handle, { frame, at: frame.at });
  }

  /** A named function is passed to a call, which may keep it for later. */
  noteCallback(callback: object, frame: Frame): void {
    let name = this.#names.get(callback);
    if (name === undefined) this.#names.set(callback, (name = ENTRY.exec(sourceOf(callback))?.slice(1).join() ?? ''));
    if (!name) return;
    const waiting = this.#byFunction.get(name) ?? [];
    if (waiting.push({ frame, at: frame.at }) > MOST_WAITING) waiting.shift();
    this.#byFunction.set(name, waiting);
  }

  find({ fn, below }: Frame, creator: Frame | undefined): Scheduler | undefined {
    const waiting = this.#byFunction.size > 0 ? this.#byFunction.get(`${fn.script.script.key},${fn.index}`) : undefined;
    if (below) {
      if (waiting?.at(-1)?.frame === below) waiting.pop();
      return undefined;
    }
    const known = this.#ofPromise ?? this.#byResource.get(executionAsyncResource());
    const index = known ? (waiting?.findIndex(({ frame }) => frame === known.frame) ?? -1) : 0;
    // The last one stays, for a listener that is called again.
    const passer = waiting && index >= 0 && (known || waiting.length > 1) ? waiting.splice(index, 1)[0] : waiting?.[0];
    return known ?? (creator ? { frame: creator, at: fn.facts.passedAt ?? -1 } : passer);
  }
}
