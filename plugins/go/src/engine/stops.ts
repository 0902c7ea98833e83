import type { Events } from 'debugmcp-plugin-api';
import type { Breakpoints } from '../breakpoints/breakpoints.ts';
import type { Claim, Sites } from '../breakpoints/sites.ts';
import type { Watchpoints } from '../breakpoints/watchpoints.ts';
import type { Thread } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { GuardExit } from '../rules/guard-exit.ts';
import type { Rules } from '../rules/rules.ts';
import { fatalFailure, type Failure, type Trap } from './failures.ts';
import type { Goals } from './goals.ts';
import { NO_GOROUTINE, type Goroutines } from './goroutines.ts';
import type { Packages } from './packages.ts';

export type Stop = Events['stopped'];

interface Parts {
  delve: Delve;
  sites: Sites;
  breakpoints: Breakpoints;
  watchpoints: Watchpoints;
  goroutines: Goroutines;
  packages: Packages;
  goals: Goals;
  rules: Rules;
  guardExit: GuardExit;
}

/** How far to look for a goroutine in the user's code, and how deep in each. */
const SEARCHED = 64;

/** Says what it means that a thread stands on one of Delve's breakpoints. */
export class Stops {
  readonly #parts: Parts;
  readonly #traps = new Map<Claim, Trap>();
  #filters: string[] = [];
  readonly #entries: Claim[] = [];
  /** By goroutine, at this stop. */
  readonly failures = new Map<number, Failure>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Of several entries, the first that is reached counts. */
  async stopAtEntry(functionName: string): Promise<void> {
    this.#entries.push(await this.#parts.sites.claim({ functionName }));
  }

  async setFilters(filters: string[], traps: Trap[]): Promise<void> {
    const { sites } = this.#parts;
    this.#filters = filters;
    for (const claim of this.#traps.keys()) await sites.release(claim);
    this.#traps.clear();
    for (const trap of traps) if (!trap.filter || filters.includes(trap.filter)) await this.#set(trap);
  }

  async explain(thread: Thread): Promise<Stop | undefined> {
    const { sites, breakpoints, watchpoints, rules, guardExit } = this.#parts;
    const { breakPoint: site, goroutineID: threadId } = thread;
    if (!site) return undefined;
    const claims = sites.claimsOn(site);
    const failure = await this.#failureOf(thread, claims);
    if (failure) return this.fail(threadId || (await this.goroutineInUserCode()), failure);

    const own = claims.filter((claim) => breakpoints.has(claim));
    const hitBreakpointIds = own.map(({ id }) => id);
    if (claims.some((claim) => this.#entries.includes(claim))) {
      for (const entry of this.#entries.splice(0)) await sites.release(entry);
      return { reason: 'entry', threadId, hitBreakpointIds };
    }
    const verdict = own.length > 0 && rules.judge(thread, own);
    if (verdict) return { reason: 'breakpoint', threadId, hitBreakpointIds, ...verdict };
    const held = guardExit.reached(thread);
    if (held) return held;
    const goal = this.#parts.goals.reachedBy(thread);
    if (goal && !goal.isEnd) return { reason: 'step', threadId, steppedFrom: goal.steppedFrom };
    // With no ids, the program itself asked for the stop.
    if (site.name === 'hardcoded-breakpoint') return { reason: 'breakpoint', threadId };
    const watch = await watchpoints.hit(site);
    return watch && { reason: 'data breakpoint', threadId, hitBreakpointIds: [watch.id], newValue: watch.newValue };
  }

  fail(threadId: number, failure: Failure): Stop {
    this.failures.set(threadId, failure);
    return { reason: 'exception', threadId, isHandled: failure.breakMode === 'userUnhandled' };
  }

  /** A deadlock is found by the scheduler, on no goroutine, and a pause may find every one asleep. */
  async goroutineInUserCode(): Promise<number> {
    const { goroutines, packages } = this.#parts;
    const all = await goroutines.list();
    for (const { id } of all.slice(0, SEARCHED)) {
      const locations = await goroutines.locations(id, SEARCHED);
      if (locations.some(({ file }) => packages.classify(file) === 'user')) return id;
    }
    return all[0]?.id ?? NO_GOROUTINE;
  }

  async #set(trap: Trap): Promise<void> {
    const { sites, packages } = this.#parts;
    if ([...this.#traps.values()].includes(trap) || (trap.onlyWith && !(await packages.has(trap.onlyWith)))) return;
    // The linker drops a function that the program cannot reach.
    const claim = await sites.claim({ functionName: trap.functionName }).catch(() => undefined);
    if (claim) this.#traps.set(claim, trap);
  }

  async #failureOf(thread: Thread, claims: Claim[]): Promise<Failure | undefined> {
    const { delve } = this.#parts;
    const trap = claims.map((claim) => this.#traps.get(claim)).find(Boolean);
    if (trap?.arms) await this.#set(trap.arms);
    if (trap) return trap.onHit(thread, delve);
    return this.#filters.includes('fatal') ? fatalFailure(thread, delve) : undefined;
  }
}
