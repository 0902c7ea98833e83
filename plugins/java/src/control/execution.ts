import { isDebugError, messageOf, type Events } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import type { EventSet, VmEvent } from '../wire/events.ts';
import type { Hit } from './requests.ts';
import { Stepper, type Step } from './stepper.ts';
import { Suspension } from './suspension.ts';
import { Threads } from './threads.ts';

/** Where several things happen at once, the stop is named after the first of these. */
const REASONS: Hit['reason'][] = ['exception', 'data breakpoint', 'entry', 'breakpoint', 'function breakpoint', 'step'];

/** Turns the JVM's events into stops, and moves the program on from them. */
export class Execution {
  readonly threads: Threads;
  readonly stepper: Stepper;
  readonly suspension: Suspension;
  readonly #debuggee: Debuggee;
  readonly #beforeMoving: () => void;
  #eventQueue = Promise.resolve();
  #stops = 0;
  /** The thread that an event has stopped, and so can run calls. */
  #eventThread: bigint | undefined;
  #onStop = (): void => {};
  readonly firstStop = new Promise<void>((resolve) => (this.#onStop = resolve));

  constructor(debuggee: Debuggee, beforeMoving: () => void) {
    this.#debuggee = debuggee;
    this.#beforeMoving = beforeMoving;
    this.threads = new Threads(debuggee);
    this.stepper = new Stepper(debuggee);
    this.suspension = new Suspension(debuggee.vm);
  }

  onEvents(set: EventSet): void {
    const isInCall = this.#debuggee.calls.isBusy(set.thread);
    const events = set.events.filter(({ kind }) => !isInCall || kind === 'classPrepare');
    // The handler of an earlier event may be the one that waits for the call.
    if (isInCall) void this.#handleEvents(set, events);
    else this.#eventQueue = this.#eventQueue.then(() => this.#handleEvents(set, events));
  }

  /** `ready` settles when nothing reads the stopped program any more. */
  async resume(ready: Promise<unknown>, step?: Step): Promise<void> {
    const stops = this.#stops;
    await ready;
    if (!step) await this.settleGates();
    await this.stepper.arm(step, this.suspension.scope ?? 'all');
    // Another thread has stopped meanwhile, and the host will take that for the outcome of this move.
    if (stops !== this.#stops) return this.stepper.disarm();
    this.#beforeMoving();
    this.#debuggee.vm.forgetState();
    this.suspension.release();
  }

  /** Before the program runs freely. */
  settleGates(): Promise<void> {
    return this.#debuggee.gates.settle(this.#eventThread);
  }

  /** Takes its turn among the events, so that the host hears of one stop, not of two. */
  pause(threadId: number): Promise<void> {
    const pausing = this.#eventQueue.then(async () => {
      if (this.suspension.scope) return;
      this.suspension.holdAll();
      this.#eventThread = undefined;
      await this.#debuggee.gates.flush();
      this.#report((await this.threads.toPauseIn(threadId)).id, { reason: 'pause' });
    });
    this.#eventQueue = pausing.catch(() => {});
    return pausing;
  }

  async #handleEvents(set: EventSet, events: VmEvent[]): Promise<void> {
    const { gates } = this.#debuggee;
    if (await gates.isInsideRule(events).catch(() => false)) return this.suspension.dismiss(set);
    const answers = await Promise.all(events.map((event) => this.#handle(event, events.length === 1)));
    const hits = answers.filter((hit) => hit !== undefined);
    const [first] = hits.sort((a, b) => REASONS.indexOf(a.reason) - REASONS.indexOf(b.reason));
    if (events.length > 0 && set.policy !== 'none') this.#eventThread = set.thread;
    if (!first) {
      if (set.policy !== 'none') await this.#settleAfter(set.thread, events);
      return this.suspension.dismiss(set);
    }
    this.suspension.hold(set, hits.some(({ scope }) => scope === 'all') ? 'all' : 'thread');
    const { reason, oldValue, newValue, isHandled } = first;
    const hitBreakpointIds = hits.flatMap(({ breakpointId }) => breakpointId ?? []);
    const ruled = hits.flatMap((hit) => hit.ruled ?? []);
    const steppedFrom = first.steppedFrom === undefined ? undefined : this.threads.numberOf(first.steppedFrom);
    await gates.flush();
    this.#report(set.thread, { reason, steppedFrom, hitBreakpointIds, ruled, oldValue, newValue, isHandled });
  }

  /** The best time to give a class gates is as it loads, when none of its methods is under way. */
  async #settleAfter(thread: bigint, [event]: VmEvent[]): Promise<void> {
    const { vm, gates } = this.#debuggee;
    if (event?.kind === 'breakpoint') return gates.settle(thread);
    if (event?.kind !== 'classPrepare') return undefined;
    const type = await vm.classes.get(event.type, event.signature);
    type.isLoading = true;
    await gates.settle(thread);
    type.isLoading = false;
    return undefined;
  }

  async #handle(event: VmEvent, isAlone: boolean): Promise<Hit | undefined> {
    try {
      return (await this.#debuggee.requests.handle(event, isAlone)) ?? undefined;
    } catch (error) {
      if (!isDebugError(error, 'engine_lost')) {
        this.#debuggee.warn(`A ${event.kind} event of the JVM was passed over: ${messageOf(error)}.`);
      }
      return undefined;
    }
  }

  #report(thread: bigint, stop: Events['stopped']): void {
    this.#stops++;
    this.#onStop();
    this.stepper.disarm();
    this.threads.noteStop(thread);
    const allThreadsStopped = this.suspension.scope === 'all';
    this.#debuggee.emit({
      event: 'stopped',
      body: { ...stop, threadId: this.threads.numberOf(thread), allThreadsStopped },
    });
  }
}
