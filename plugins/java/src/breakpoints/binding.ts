import type { DebugProtocol, Rule } from 'debugmcp-plugin-api';
import { cancelAll, type Cancel, type Hit, type Scope } from '../control/requests.ts';
import type { Debuggee } from '../debuggee.ts';
import type { Placement } from '../gates/placement.ts';
import { remember } from '../lazy.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { filters, type VmEvent } from '../wire/events.ts';
import type { Location } from '../wire/value.ts';
import { Arrivals, type Site } from './arrivals.ts';

/** One of the host's breakpoints, which is any number of the JVM's: in each class loader, overload and lambda. */
export class Binding {
  readonly #debuggee: Debuggee;
  readonly #hit: Hit;
  readonly #byClass = new Map<ClassType, Placement[]>();
  #rule: Rule | undefined;
  #isRemoved = false;
  #lastReported: string | undefined;
  line: number | undefined;
  /** Why it is not bound. */
  message: string | undefined;

  constructor(debuggee: Debuggee, reason: Hit['reason'], scope: Scope) {
    this.#debuggee = debuggee;
    this.#hit = { reason, scope, breakpointId: debuggee.nextBreakpointId() };
  }

  get isBound(): boolean {
    return this.#byClass.size > 0;
  }

  setRule(rule: Rule | undefined): void {
    if (rule?.key === this.#rule?.key) return;
    this.#rule = rule;
    for (const placement of [...this.#byClass.values()].flat()) this.#debuggee.gates.add(placement);
  }

  async bind(type: ClassType, sites: Site[]): Promise<void> {
    const placements = sites.filter(({ starts }) => starts.length > 0).map((site) => this.#placeAt(type, site));
    if (placements.length === 0 || this.#byClass.has(type)) return;
    this.#byClass.set(type, placements);
    const outcomes = await Promise.allSettled(placements.map((each) => each.arm(true)));
    const failure = outcomes.find((each) => each.status === 'rejected');
    for (const placement of placements) this.#debuggee.gates.add(placement);
    if (failure || this.#isRemoved) this.unbind(type, placements);
    if (failure) throw failure.reason;
  }

  unbind(type: ClassType, placements = this.#byClass.get(type) ?? []): void {
    for (const placement of placements) {
      void placement.arm(false);
      this.#debuggee.gates.remove(placement);
    }
    this.#byClass.delete(type);
  }

  #placeAt(type: ClassType, site: Site): Placement {
    const arrivals = new Arrivals(site);
    const cancels: Cancel[] = [];
    let isWanted = false;
    const { vm, compiler } = this.#debuggee;
    let prepared: Rule | undefined;
    const handle = async (event: VmEvent<'breakpoint'>): Promise<Hit | undefined> => {
      if (!arrivals.isHit(event)) return undefined;
      if (this.#rule && this.#rule !== prepared) {
        prepared = this.#rule;
        await compiler.prepare(prepared, async () => (await vm.thread(event.thread).frames(1))[0]);
      }
      return this.#hit;
    };
    const add = async (location: Location): Promise<void> => {
      const request = { suspend: this.#hit.scope, filters: [filters.at(location)], handle };
      cancels.push(await this.#debuggee.requests.add('breakpoint', request));
      if (!isWanted) cancelAll(cancels);
    };
    const arm = async (isArmed: boolean): Promise<void> => {
      const was = isWanted;
      isWanted = isArmed && this.#byClass.get(type)?.includes(placement) === true;
      if (!isWanted) cancelAll(cancels);
      else if (!was) await Promise.all(arrivals.locations.map(add));
    };
    const placement: Placement = { ...site, type, hit: this.#hit, rule: () => this.#rule, arm };
    return placement;
  }

  remove(): void {
    this.#isRemoved = true;
    for (const type of this.#byClass.keys()) this.unbind(type);
  }

  /** For the answer to the host's request. */
  report(): DebugProtocol.Breakpoint {
    const { isBound: verified, line, message } = this;
    const status = { id: this.#hit.breakpointId, verified, line, message: verified ? undefined : message };
    this.#lastReported = JSON.stringify(status);
    return status;
  }

  /** Tells the host of a change since its request was answered. */
  announce(): void {
    const before = this.#lastReported;
    if (before === undefined || this.#isRemoved) return;
    const breakpoint = this.report();
    if (this.#lastReported !== before)
      this.#debuggee.emit({ event: 'breakpoint', body: { reason: 'changed', breakpoint } });
  }
}

/** Makes `current` hold just the wanted entries. Those that stay are not touched, so no hit is missed meanwhile. */
export function reconcile<Wanted, Entry extends { remove(): void }>(
  current: Map<string, Entry>,
  wanted: Wanted[],
  make: (wanted: Wanted) => Entry,
): Entry[] {
  const entries = wanted.map((each) => remember(current, JSON.stringify(each), () => make(each)));
  const kept = new Set(entries);
  for (const [key, entry] of current) {
    if (kept.has(entry)) continue;
    entry.remove();
    current.delete(key);
  }
  return entries;
}
