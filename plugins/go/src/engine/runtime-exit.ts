import type { Claim, Sites } from '../breakpoints/sites.ts';
import type { Delve } from '../delve/client.ts';
import { readText } from './failures.ts';
import type { Goals } from './goals.ts';
import type { Goroutines } from './goroutines.ts';
import type { Packages } from './packages.ts';

interface Parts {
  delve: Delve;
  sites: Sites;
  goals: Goals;
  goroutines: Goroutines;
  packages: Packages;
}

const PANIC = 'runtime.gopanic';
const IN_RUNTIME = /^(runtime\.|internal\/)/;
const RUNTIME_FRAMES = 64;
const MAX_INSTRUCTIONS = 200;

/**
 * Delve's steps get lost in the runtime: among its signal handlers and stack switches, and when a panic unwinds the
 * frame that they wait for. This gets a goroutine back to the program's code with a breakpoint instead.
 */
export class RuntimeExit {
  readonly #parts: Parts;
  #panicWatch: Claim | undefined;
  /** The panic that brought the goroutine to where it is, since Delve last moved it. */
  panic: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Before a move of Delve's own. A panic must interrupt a step, and need not slow a plain run. */
  async prepare({ isStep }: { isStep: boolean }): Promise<void> {
    const { sites } = this.#parts;
    this.panic = undefined;
    if (isStep) this.#panicWatch ??= await sites.claim({ functionName: PANIC });
    else if (this.#panicWatch) {
      await sites.release(this.#panicWatch);
      this.#panicWatch = undefined;
    }
  }

  /**
   * Delve finds no callers at the edges of a signal handler. This moves the selected goroutine alone, an instruction
   * at a time, until it does. Says whether it had to.
   */
  async repairStack(goroutine: number): Promise<boolean> {
    const { delve, goroutines } = this.#parts;
    for (let moves = 0; moves < MAX_INSTRUCTIONS; moves++) {
      const locations = await goroutines.locations(goroutine, RUNTIME_FRAMES);
      const isWhole = locations.length === RUNTIME_FRAMES || locations.at(-1)?.function?.name === 'runtime.goexit';
      const isInHandler = locations.some((location) => location.function?.name.startsWith('runtime.sig'));
      if (!isInHandler || (isWhole && locations.every((location) => location.function))) return moves > 0;
      await delve.call('Command', { name: 'stepInstruction' });
    }
    return true;
  }

  /** Says whether the goroutine is in the runtime. If so, a plain `continue` now stops when it is out. */
  async aim(goroutine: number): Promise<boolean> {
    const { delve, goals, goroutines, packages } = this.#parts;
    const locations = await goroutines.locations(goroutine, RUNTIME_FRAMES);
    const names = locations.map((location) => location.function?.name ?? '');
    if (!IN_RUNTIME.test(names[0] ?? '')) return false;
    const caller = locations.find(({ file }) => packages.classify(file) !== 'internal');
    const Frame = names.slice(0, caller && locations.indexOf(caller)).indexOf(PANIC);
    if (Frame >= 0) {
      const scope = { GoroutineID: goroutine, Frame };
      this.panic = (await readText(delve, scope, 'e')) ?? (await readText(delve, scope, 'runtime.curg._panic.arg'));
      // A function that recovers goes on by running the rest of its deferred calls.
      await goals.add({ functionName: 'runtime.deferreturn' }, { goroutine }, ' && runtime.curg._panic == nil');
    } else if (caller) await goals.add({ addr: caller.pc }, { goroutine });
    return true;
  }
}
