import type { Debuggee } from '../debuggee.ts';
import type { ThrowFilter } from '../gates/throw-filter.ts';
import { OP } from '../mirrors/bytecode.ts';
import { operandsOf, stacksOf } from '../mirrors/operand-stack.ts';
import type { Location } from '../wire/value.ts';
import type { Throw } from './catch-prediction.ts';

/** How many throws in a row, each from one of a few stacks, make it worth the change. */
const HOT = 40;
const MAX_SWITCHES = 20;
const IDLE_MS = 100;
const NEW = 0xbb;

/**
 * While anyone listens for exceptions, each throw costs the JVM ten times what it would. So in a loop that keeps catching
 * the same ones, nobody listens, until an exception of another kind is made or the loop goes idle.
 */
export class HotThrows {
  isQuiet = false;
  readonly #debuggee: Debuggee;
  readonly #listen: (isOn: boolean) => Promise<void>;
  readonly #counts = new Map<string, number>();
  /** The threads whose latest exception may still be thrown, or thrown again. */
  readonly #undecided = new Set<bigint>();
  #filter: ThrowFilter | undefined;
  #waking = Promise.resolve();
  #streak = 0;
  #switches = 0;

  constructor(debuggee: Debuggee, listen: (isOn: boolean) => Promise<void>) {
    this.#debuggee = debuggee;
    this.#listen = listen;
  }

  /** For a throw that was no reason to stop. `stack` is the same for throws that have the same callers. */
  async onHarmless({ thread, exception, location, catcher }: Throw, stack: string): Promise<void> {
    const { vm, gates } = this.#debuggee;
    if (this.isQuiet || this.#switches >= MAX_SWITCHES) return;
    const key = `${(await vm.heap.typeOf(exception)).id} ${stack}`;
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    this.#streak = count > 1 ? this.#streak + 1 : 0;
    if (this.#streak < HOT / 2 && this.#undecided.size === 0) return;
    if (!catcher || (await this.#mayRethrow(catcher))) return void this.#undecided.add(thread);
    this.#undecided.delete(thread);
    // Compiled code may use one object for all of the JVM's own exceptions, with no constructor.
    const thrower = await (await vm.classes.methodAt(location))?.bytecode();
    if (this.#streak < HOT / 2 || thrower?.get(location.index)?.opcode !== OP.athrow) return;
    this.#filter ??= await gates.throwFilter(thread, (maker) => (this.#undecided.add(maker), this.wake()));
    if (!this.#filter) this.#switches = MAX_SWITCHES;
    if (!(await this.#filter?.learn(exception, key))) this.#streak = 0;
    if (this.#streak < HOT || this.#undecided.size > 0 || !this.#filter) return;
    await this.#filter.enable(true);
    await this.#listen(false);
    this.isQuiet = true;
    this.#wakeWhenIdle(this.#filter, ++this.#switches);
  }

  wake(): Promise<void> {
    if (!this.isQuiet) return this.#waking;
    [this.isQuiet, this.#streak] = [false, 0];
    return (this.#waking = this.#listen(true).then(() => this.#filter?.enable(false)));
  }

  #wakeWhenIdle(filter: ThrowFilter, turn: number, before?: unknown): void {
    const check = async (): Promise<void> => {
      const now = await filter.matches();
      if (turn !== this.#switches || !this.isQuiet) return;
      if (now === before) await this.wake();
      else this.#wakeWhenIdle(filter, turn, now);
    };
    setTimeout(() => void check().catch(() => {}), IDLE_MS).unref();
  }

  /** Whether the method throws anything that it has not just made. */
  async #mayRethrow(catcher: Location): Promise<boolean> {
    const { classes } = this.#debuggee.vm;
    const [method, type] = await Promise.all([classes.methodAt(catcher), classes.get(catcher.type)]);
    if (!method?.hasCode) return true;
    const [code, pool] = await Promise.all([method.bytecode(), type.constantPool()]);
    const throws = [...code.values()].filter(({ opcode }) => opcode === OP.athrow);
    const stacks = stacksOf(code, pool);
    return throws.some((each) => operandsOf(each, stacks, pool)[0]?.opcode !== NEW);
  }
}
