import type { Debuggee } from '../debuggee.ts';
import { isBetween } from '../mirrors/bytecode.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Method } from '../mirrors/method.ts';
import { filters, type VmEvent } from '../wire/events.ts';
import { onJdwpError } from '../wire/protocol.ts';
import { isSameMethod, type JavaObject, type Value } from '../wire/value.ts';
import { cancelAll, type Cancel } from './requests.ts';

export type Outcome = { value: Value } | { exception: JavaObject };

/** Each exception, and each return of a deeper call of the same method, costs a round trip. */
const MAX_EVENTS = 2000;

/**
 * Catches how one frame ends. Asking the JVM for every method's exit would flood us, so breakpoints on the frame's
 * return instructions say when to ask.
 */
export class ReturnCatcher {
  readonly #debuggee: Debuggee;
  readonly #frame: Frame;
  readonly #depth: number;
  readonly #cancels: Cancel[] = [];
  #deeperReturns = 0;
  #throws = 0;
  #cancelThrows: Cancel = () => {};
  #value: Value | undefined;
  #lastThrown: JavaObject | undefined;

  constructor(debuggee: Debuggee, frame: Frame, depth: number) {
    this.#debuggee = debuggee;
    this.#frame = frame;
    this.#depth = depth;
  }

  /** With `isOneLine`, the frame will run no other line than its current one. */
  async arm(method: Method, isOneLine: boolean): Promise<void> {
    const { requests } = this.#debuggee;
    const { threadId, location } = this.#frame;
    const code = await method.bytecode().catch(onJdwpError(undefined));
    if (!code) return;
    const all = [...code.values()].filter((each) => isBetween(each, 'ireturn', 'return')).map(({ index }) => index);
    if (all.includes(location.index)) return this.#awaitExit();

    const [line, ...lines] = await Promise.all([location.index, ...all].map((index) => method.lineAt(index)));
    const inThread = filters.inThread(threadId);
    const atReturns = all
      .filter((_, position) => !isOneLine || lines[position] === line)
      .map((index) =>
        requests.add('breakpoint', {
          filters: [filters.at(method.at(index)), inThread],
          handle: () => this.#onReturn(method),
        }),
      );
    const atThrows = requests.add('exception', {
      filters: [inThread],
      handle: (event) => this.#onThrow(event),
    });
    this.#cancels.push(...(await Promise.all([...atReturns, atThrows])));
    this.#cancelThrows = await atThrows;
  }

  disarm(): void {
    cancelAll(this.#cancels);
  }

  /** Nothing while the frame is still there. */
  async outcome(): Promise<Outcome | undefined> {
    if (this.#value) return { value: this.#value };
    const exception = this.#lastThrown;
    return exception && (await this.hasEnded()) ? { exception } : undefined;
  }

  async hasEnded(): Promise<boolean> {
    return this.#value !== undefined || (await this.#currentDepth()) < this.#depth;
  }

  #currentDepth(): Promise<number> {
    return this.#debuggee.vm.thread(this.#frame.threadId).depth();
  }

  /** Once the frame is gone, library code may throw other exceptions before the step ends. */
  async #onThrow(event: VmEvent<'exception'>): Promise<void> {
    const { vm } = this.#debuggee;
    vm.throwSites.add(event);
    if (++this.#throws > MAX_EVENTS) {
      this.#lastThrown = undefined;
      return this.#cancelThrows();
    }
    const frames = await vm.thread(event.thread).frames();
    const own = frames[frames.length - this.#depth];
    if (own && isSameMethod(own.location, this.#frame.location)) this.#lastThrown = event.exception;
    else this.#cancelThrows();
  }

  async #onReturn({ name }: Method): Promise<void> {
    const depth = await this.#currentDepth();
    if (depth === this.#depth) return this.#awaitExit();
    if (depth < this.#depth || ++this.#deeperReturns < MAX_EVENTS) return;
    this.disarm();
    this.#lastThrown = undefined;
    this.#debuggee.warn(`${name} called itself too often for its return value to be caught.`);
  }

  async #awaitExit(): Promise<void> {
    const { threadId, location } = this.#frame;
    const cancel = await this.#debuggee.requests.add('methodExit', {
      filters: [filters.inThread(threadId)],
      handle: (event) => {
        if (isSameMethod(event.location, location)) this.#value = event.value;
        this.disarm();
      },
    });
    this.#cancels.push(cancel);
  }
}
