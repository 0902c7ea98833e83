import type { Debuggee } from '../debuggee.ts';
import { isBetween } from '../mirrors/bytecode.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { JavaThread } from '../mirrors/thread.ts';
import { filters, type Filter } from '../wire/events.ts';
import { onJdwpError } from '../wire/protocol.ts';
import { isSameMethod, type Location } from '../wire/value.ts';
import { OUTSIDE_INTERNALS, type Cancel, type Hit, type Scope } from './requests.ts';

interface Step {
  frame: Frame;
  depth: number;
  /** It ends on no other line of the frame. */
  isOut: boolean;
  scope: Scope;
  /** Takes what ends with the step. */
  keep: (cancel: Cancel) => void;
  /** Withdraws the JVM's own step. */
  cancel: Cancel;
}

/** Each entry to a library's method costs a round trip. */
const MAX_EVENTS = 5000;
const MAX_THREADS = 200;

/**
 * Takes a step on from the end of a callback, where the JVM's own would pass over the next one, or never end. It goes
 * to the next code of the user's in the same thread. If that has none left to return to, as at the end of a pool's
 * task, any thread's will do.
 */
export class Departure {
  readonly #debuggee: Debuggee;
  readonly #step: Step;
  #events = 0;
  #hasLeft = false;

  constructor(debuggee: Debuggee, step: Step) {
    this.#debuggee = debuggee;
    this.#step = step;
  }

  /** `entersCallbacks` is for a step that would pass over them by itself. */
  async watch(entersCallbacks: boolean): Promise<void> {
    const { vm, requests } = this.#debuggee;
    const { frame, depth, isOut, keep } = this.#step;
    const { method, threadId, location } = frame;
    const thread = vm.thread(threadId);
    const caller = depth > 1 ? await thread.locationOf(1) : undefined;
    if (!method?.hasCode || (caller && (await this.#isUsers(caller))) || !(await this.#isUsers(location))) return;
    const below = (await thread.frames()).slice(1);
    const isLast = !(await this.#hasUsers(below));
    if (!isLast && !entersCallbacks) return;

    const [code, line] = await Promise.all([method.bytecode(), frame.line()]);
    const inThread = filters.inThread(threadId);
    for (const { index } of [...code.values()].filter((each) => isBetween(each, 'ireturn', 'return'))) {
      if (index === location.index) return this.#leave(isLast);
      if (!isOut && (await method.lineAt(index)) !== line) continue;
      const handle = async (): Promise<void> => ((await thread.depth()) === depth ? this.#leave(isLast) : undefined);
      keep(await requests.add('breakpoint', { filters: [filters.at(method.at(index)), inThread], handle }));
    }
    if (!isLast) return;
    const cancel = await requests.add('exception', {
      filters: [filters.exceptions({ caught: true }), inThread],
      handle: async ({ catcher }) => {
        if (++this.#events > MAX_EVENTS) cancel();
        if (catcher && below.some((each) => isSameMethod(each.location, catcher))) await this.#leave(true);
      },
    });
    keep(cancel);
  }

  async #leave(isLast: boolean): Promise<void> {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    const { vm } = this.#debuggee;
    const { threadId } = this.#step.frame;
    this.#step.cancel();
    await this.#stopAtUsers('methodEntry', isLast ? [] : [filters.inThread(threadId)]);
    if (!isLast) return this.#stopAtUsers('step', [filters.step(threadId, 'out')]);
    vm.wire.post('Vm.Suspend');
    try {
      const others = (await vm.platformThreads()).filter(({ id }) => id !== threadId).slice(0, MAX_THREADS);
      await Promise.all(others.map((other) => this.#awaitReturn(other).catch(onJdwpError(undefined))));
    } finally {
      vm.wire.post('Vm.Resume');
    }
  }

  /** For a thread that is amid the user's code, perhaps waiting for this task. */
  async #awaitReturn(thread: JavaThread): Promise<void> {
    const frames = await thread.frames();
    if (!(await this.#hasUsers(frames))) return;
    const isInside = !(await this.#hasUsers(frames.slice(0, 1)));
    await this.#stopAtUsers('step', [filters.step(thread.id, isInside ? 'out' : 'over')]);
  }

  async #stopAtUsers(kind: 'step' | 'methodEntry', first: Filter[]): Promise<void> {
    const { frame, scope, keep } = this.#step;
    const cancel: Cancel = await this.#debuggee.requests.add(kind, {
      suspend: scope,
      filters: [...first, ...OUTSIDE_INTERNALS],
      handle: async ({ location, thread }): Promise<Hit | undefined> => {
        if (kind === 'methodEntry' && ++this.#events > MAX_EVENTS) cancel();
        if (!(await this.#isUsers(location))) return undefined;
        const hit: Hit = { reason: 'step', scope, steppedFrom: thread === frame.threadId ? undefined : frame.threadId };
        if (!location.isInGate) return hit;
        keep(await this.#debuggee.requests.once(location, thread, () => hit, scope));
        return undefined;
      },
    });
    keep(cancel);
  }

  async #hasUsers(frames: Frame[]): Promise<boolean> {
    return (await Promise.all(frames.map(({ location }) => this.#isUsers(location)))).includes(true);
  }

  async #isUsers(location: Location): Promise<boolean> {
    const { vm, sources } = this.#debuggee;
    const [type, method] = await Promise.all([vm.classes.get(location.type), vm.classes.methodAt(location)]);
    return !method?.isGenerated && (await sources.kindOf(type)) === 'user';
  }
}
