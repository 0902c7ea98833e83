import type { CodeKind, StepDirection } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import { GATE } from '../gates/placement.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { JavaThread } from '../mirrors/thread.ts';
import { isInternal } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { filters } from '../wire/events.ts';
import { onJdwpError } from '../wire/protocol.ts';
import { Departure } from './departure.ts';
import { cancelAll, OUTSIDE_INTERNALS, type Cancel, type Scope } from './requests.ts';
import { ReturnCatcher, type Outcome } from './return-catcher.ts';

export interface Step {
  thread: JavaThread;
  direction: StepDirection;
  catchReturn?: boolean;
}

/** One step of one thread. The JVM passes through its own code by itself, and stops when that calls back. */
export class Stepper {
  readonly #debuggee: Debuggee;
  readonly #cancels: Cancel[] = [];
  #catcher: ReturnCatcher | undefined;
  /** The frame that `#catcher` watches, while its outcome has not been read. */
  #origin: Frame | undefined;
  #reportsVoid = false;
  #isTracing = false;

  constructor(debuggee: Debuggee) {
    this.#debuggee = debuggee;
  }

  async outcome(): Promise<Outcome | undefined> {
    this.#origin = undefined;
    const outcome = await this.#catcher?.outcome();
    const isVoid = outcome && 'value' in outcome && outcome.value.type === 'void';
    return isVoid && !this.#reportsVoid ? undefined : outcome;
  }

  /** Call before every move, also one that is no step. */
  async arm(step: Step | undefined, scope: Scope): Promise<void> {
    const { requests, justMyCode } = this.#debuggee;
    if (!step) {
      this.#catcher = this.#origin = undefined;
      this.#isTracing = false;
      return;
    }
    const { thread, direction, catchReturn = false } = step;
    const [[frame], depth] = await Promise.all([thread.frames(1), thread.depth()]);
    if (!(direction === 'out' && frame && (await this.#isLeavingCaller(frame)))) {
      this.#catcher = this.#origin = undefined;
      if (frame?.method?.hasCode && (direction === 'out' || catchReturn)) {
        this.#catcher = new ReturnCatcher(this.#debuggee, frame, depth);
        this.#origin = frame;
        this.#reportsVoid = catchReturn;
        await this.#catcher.arm(frame.method, direction !== 'out');
      }
    }
    // Whoever has stopped inside the JDK means to step there.
    const skips = justMyCode && (direction === 'out' || !frame || !isInternal(frame.type.name));
    const cancel: Cancel = await requests.add('step', {
      suspend: scope,
      filters: [
        filters.step(thread.id, direction),
        ...(skips ? OUTSIDE_INTERNALS : [filters.outsideClasses(`${GATE}*`)]),
      ],
      handle: async ({ location }, isAlone) => {
        if (direction === 'into' && isAlone && location.index === 0) {
          await undoOvershoot(this.#debuggee.vm, thread.id, depth).catch(onJdwpError(undefined));
        }
        const hit = { reason: 'step', scope } as const;
        if (!location.isInGate) return hit;
        // The step ends behind the gate, together with any stop that this asks for.
        cancel();
        this.#cancels.push(await requests.once(location, thread.id, () => hit, scope));
        return undefined;
      },
    });
    const keep = (each: Cancel): void => void this.#cancels.push(each);
    keep(cancel);
    // A trace has to see each call end.
    this.#isTracing = catchReturn || (this.#isTracing && direction === 'out');
    if (!justMyCode || !frame || this.#isTracing) return;
    const isOut = direction === 'out';
    await new Departure(this.#debuggee, { frame, depth, isOut, scope, keep, cancel }).watch(direction === 'over');
  }

  /** Any stop ends the step. */
  disarm(): void {
    cancelAll(this.#cancels);
    this.#catcher?.disarm();
  }

  /** A step out goes on through callers that are not the user's. What those return is of no interest. */
  async #isLeavingCaller(frame: Frame): Promise<boolean> {
    const { justMyCode, sources } = this.#debuggee;
    const origin = this.#origin;
    if (!justMyCode || origin?.threadId !== frame.threadId || !(await this.#catcher?.hasEnded())) return false;
    const kindOf = async ({ method, type }: Frame): Promise<CodeKind> =>
      method?.isGenerated ? 'internal' : sources.kindOf(type);
    const [from, here] = await Promise.all([kindOf(origin), kindOf(frame)]);
    return from !== 'internal' && here !== 'user' && here !== from;
  }
}

/**
 * When code that a step passes over calls back, the JVM misses the callback's first instruction. If that was a call,
 * the thread is now at the start of the method called, which has done nothing yet and can be left again.
 */
async function undoOvershoot(vm: Vm, id: bigint, depthBefore: number): Promise<void> {
  const thread = vm.thread(id);
  if ((await thread.depth()) <= depthBefore + 1) return;
  const [top, caller] = await thread.frames(2);
  if (caller?.location.index !== 0 || caller.method?.isGenerated || isInternal(caller.type.name)) return;
  if (top?.method?.name !== '<clinit>' && (await caller.line()) > 0) await top?.pop();
}
