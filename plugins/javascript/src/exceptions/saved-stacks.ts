import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { argumentFor } from '../cdp/remote-helper.ts';
import type { Pause, Stack } from '../engine/pause.ts';
import { pastFrame } from '../engine/past-frames.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;

interface Saved {
  stack: Stack;
  /** What was thrown, and then the `this` and the scopes of the frames that keep them. */
  objects: RemoteObject[];
  listId: Promise<string | undefined>;
  group: string;
  timer: NodeJS.Timeout;
  time: number;
}

const [MAX_STACKS, MAX_FRAMES] = [32, 8];
/** Node finds a rejection unhandled as soon as the microtasks have run. Longer would keep the program's objects alive. */
const KEPT_MS = 1000;

/** The variables at recent throws, for the stop that comes if one turns out to be unhandled when its frames are gone. */
export class SavedStacks {
  readonly #cdp: Cdp;
  readonly #saved = new Set<Saved>();
  #count = 0;

  constructor(cdp: Cdp) {
    this.#cdp = cdp;
  }

  /** Call before the program resumes. */
  save(pause: Pause): void {
    const { thrown, event, userFrames } = pause;
    if (!thrown?.objectId || userFrames.length === 0) return;
    const kept = userFrames.slice(0, MAX_FRAMES).flatMap((frame) => [frame.this, ...frame.scopeChain.map(objectOf)]);
    const objects = [thrown, ...kept];
    const group = `debugmcp-saved-${++this.#count}`;
    const listId = this.#call(thrown, 'function () { return arguments; }', objects, group).then(
      (list) => list?.objectId,
    );
    const timer = setTimeout(() => this.#release(saved), KEPT_MS).unref();
    const saved = { stack: event, objects, listId, group, timer, time: performance.now() };
    for (const old of [...this.#saved.add(saved)].slice(0, -MAX_STACKS)) this.#release(old);
  }

  /** The stack as it was when this error was last thrown. */
  async find(error: RemoteObject): Promise<Stack | undefined> {
    const candidates = [...this.#saved].reverse();
    for (const { timer } of candidates) clearTimeout(timer);
    for (const { stack, objects, listId } of error.objectId ? candidates : []) {
      const objectId = await listId;
      const isSame = await this.#call(error, 'function (list) { return list[0] === this; }', [
        { type: 'object', objectId },
      ]);
      if (!objectId || !isSame?.value) continue;
      const { result } = await this.#cdp.send('Runtime.getProperties', { objectId, ownProperties: true });
      const renewed = (old: RemoteObject): RemoteObject => result[objects.indexOf(old)]?.value ?? old;
      const callFrames = stack.callFrames.map((frame) => {
        if (!objects.includes(frame.this)) return pastFrame(frame);
        const scopeChain = frame.scopeChain.map((scope) => ({ ...scope, object: renewed(scope.object) }));
        return { ...pastFrame(frame), this: renewed(frame.this), scopeChain };
      });
      return { callFrames, asyncStackTrace: stack.asyncStackTrace };
    }
    return undefined;
  }

  /** What was thrown last, if that was a moment ago. */
  async newest(): Promise<RemoteObject | undefined> {
    const saved = [...this.#saved].at(-1);
    const objectId = saved && performance.now() - saved.time < KEPT_MS && (await saved.listId);
    return objectId ? this.#call({ type: 'object', objectId }, 'function () { return this[0]; }', []) : undefined;
  }

  /** Keeps `newest` from giving any of the errors so far. */
  expire(): void {
    for (const saved of this.#saved) saved.time = -Infinity;
  }

  #release(saved: Saved): void {
    clearTimeout(saved.timer);
    this.#saved.delete(saved);
    this.#cdp.send('Runtime.releaseObjectGroup', { objectGroup: saved.group }).catch(ignore);
  }

  /** Nothing, for objects of several contexts. */
  async #call(
    { objectId }: RemoteObject,
    functionDeclaration: string,
    args: RemoteObject[],
    objectGroup?: string,
  ): Promise<RemoteObject | undefined> {
    const request = { objectId, functionDeclaration, arguments: args.map(argumentFor), objectGroup, silent: true };
    return (await this.#cdp.send('Runtime.callFunctionOn', request).catch(ignore))?.result;
  }
}

function objectOf({ object }: Protocol.Debugger.Scope): RemoteObject {
  return object;
}
