// A gate is a call that is put into a method before a line. It applies a breakpoint's rule there, or only calls the
// engine, so the method needs none of the JVM's breakpoints and stays compiled. A stop is always an ordinary one, at
// the line's own first instruction.
import { isDebugError, messageOf } from 'debugmcp-plugin-api';
import pLimit from 'p-limit';
import type { Debuggee } from '../debuggee.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { VmEvent } from '../wire/events.ts';
import type { GateKeeper } from './gate-keeper.ts';
import { gainsFromGates, isGateFrame, type Placement } from './placement.ts';
import type { ThrowFilter } from './throw-filter.ts';

/** The engine's side of gates. A program that needs none never loads the rest. */
export class Gates {
  readonly #debuggee: () => Debuggee;
  readonly #log: (message: string) => void;
  readonly #isAllowed: boolean;
  readonly #placements = new Set<Placement>();
  readonly #enqueue = pLimit(1);
  #keeper: GateKeeper | undefined;
  /** A placement has changed, or one still waits for a thread that can run our calls. */
  #isUnsettled = false;

  /** A program that we only attach to is left as it is. */
  constructor(debuggee: () => Debuggee, isAllowed: boolean, log: (message: string) => void) {
    this.#debuggee = debuggee;
    this.#isAllowed = isAllowed;
    this.#log = log;
  }

  get exist(): boolean {
    return this.#keeper !== undefined;
  }

  /** Also after its rule has changed. */
  add(placement: Placement): void {
    this.#placements.add(placement);
    this.#isUnsettled = this.#isAllowed;
  }

  remove(placement: Placement): void {
    this.#placements.delete(placement);
    this.#isUnsettled = this.#isAllowed;
  }

  /** Brings the gates in line with the breakpoints. To add any takes a thread that an event has stopped. */
  async settle(thread?: bigint): Promise<void> {
    if (!this.#isUnsettled || (thread === undefined && !this.#keeper)) return;
    if (thread !== undefined && this.#debuggee().calls.isBusy(thread)) return;
    await this.#run(async () => {
      this.#isUnsettled = false;
      const all = [...this.#placements];
      const gains = await Promise.all(all.map(gainsFromGates));
      const wanted = all.filter((_, place) => gains[place]);
      if (wanted.length === 0 && !this.#keeper) return;
      const isDone = await (await this.#load()).settle(all, wanted, thread);
      this.#isUnsettled ||= !isDone;
    });
  }

  /** Tells the host of the hits and passes so far. */
  async flush(): Promise<void> {
    await this.#keeper?.ledger.flush();
  }

  /** What happens in a call that a rule makes is not the program's doing. */
  async isInsideRule(events: VmEvent[]): Promise<boolean> {
    const event = events.find((each) => 'location' in each && each.kind !== 'exception');
    if (!event || !this.#keeper?.hasCalls) return false;
    const frames = await this.#debuggee().vm.thread(event.thread).frames();
    const isTrap = event.kind === 'breakpoint' && frames[0] && isGateFrame(frames[0]);
    return !isTrap && frames.some(isGateFrame);
  }

  /** Nothing where there can be none. */
  async throwFilter(thread: bigint, onUnknown: (thread: bigint) => Promise<void>): Promise<ThrowFilter | undefined> {
    let filter: ThrowFilter | undefined;
    if (this.#isAllowed)
      await this.#run(async () => void (filter = await (await this.#load()).throwFilter(thread, onUnknown)));
    return filter;
  }

  /** A method that a hot swap leaves as it was must keep its gates, or its calls under way would count as old code. */
  swap(type: ClassType, bytes: Buffer, redefine: (bytes: Buffer) => Promise<unknown>): Promise<unknown> {
    return this.#enqueue(() => (this.#keeper ? this.#keeper.swap(type, bytes, redefine) : redefine(bytes)));
  }

  async #load(): Promise<GateKeeper> {
    const { GateKeeper } = await import('./gate-keeper.ts');
    const unsettle = (): void => void (this.#isUnsettled = true);
    return (this.#keeper ??= new GateKeeper(this.#debuggee(), {
      run: (work) => this.#run(work),
      unsettle,
      log: this.#log,
    }));
  }

  /** The JVM's breakpoints serve wherever this fails. */
  #run(work: () => Promise<void>): Promise<void> {
    return this.#enqueue(work).catch((error: unknown) => {
      if (!isDebugError(error, 'engine_lost')) this.#log(`Gates failed: ${messageOf(error)}`);
    });
  }
}
