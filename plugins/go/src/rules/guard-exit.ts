import type { Claim, Sites } from '../breakpoints/sites.ts';
import type { State, Thread } from '../delve/api.ts';
import type { Goroutines } from '../engine/goroutines.ts';
import type { Stop } from '../engine/stops.ts';
import type { Rules } from './rules.ts';

/** Lets a goroutine finish a guard before the agent sees it stopped, as if the rule took no instructions. */
export class GuardExit {
  readonly #rules: Rules;
  readonly #sites: Sites;
  readonly #goroutines: Goroutines;
  #held: { stop: Stop; claim: Claim } | undefined;

  constructor(rules: Rules, sites: Sites, goroutines: Goroutines) {
    this.#rules = rules;
    this.#sites = sites;
    this.#goroutines = goroutines;
  }

  /** Says whether it has put the stop off. The program must then continue. */
  async hold([stop, ...others]: Stop[], { Threads }: State): Promise<boolean> {
    const { guards } = this.#rules;
    const held = this.#held;
    this.#held = undefined;
    if (held) await this.#sites.release(held.claim);
    if (!stop?.threadId || stop === held?.stop || others.length > 0 || guards.length === 0) return false;
    if (stop.reason !== 'step' && stop.reason !== 'pause') return false;
    const pc = Number(Threads?.find(({ goroutineID }) => goroutineID === stop.threadId)?.pc);
    const isBeginning = guards.some(({ beginnings }) => beginnings.some(([from, to]) => from <= pc && pc <= to));
    if (!isBeginning && !(await this.#goroutines.isInRecorder(stop.threadId))) return false;
    this.#held = { stop, claim: await this.#sites.claim({ addrs: guards.flatMap(({ passed }) => passed) }) };
    return true;
  }

  get isHolding(): boolean {
    return this.#held !== undefined;
  }

  /** The stop that was put off, once its goroutine is at any end of a guard. */
  reached({ goroutineID }: Thread): Stop | undefined {
    return goroutineID === this.#held?.stop.threadId ? this.#held.stop : undefined;
  }
}
