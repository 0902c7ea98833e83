import type { DebugProtocol } from 'debugmcp-plugin-api';
import { cancelAll, type Cancel, type Hit, type Scope } from '../control/requests.ts';
import type { Debuggee } from '../debuggee.ts';
import { remember } from '../lazy.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { filters, type VmEvent } from '../wire/events.ts';
import type { Location } from '../wire/value.ts';
import { Arrivals, type Site } from './arrivals.ts';

/** One of the host's breakpoints, which is any number of the JVM's: in each class loader, overload and lambda. */
export class Binding {
  readonly #debuggee: Debuggee;
  readonly #hit: Hit;
  readonly #byClass = new Map<ClassType, Cancel[]>();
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

  async bind(type: ClassType, sites: Site[]): Promise<void> {
    const arrivals = new Arrivals(sites);
    const { locations } = arrivals;
    if (locations.length === 0 || this.#byClass.has(type)) return;
    const cancels = remember(this.#byClass, type, () => []);
    const handle = (event: VmEvent<'breakpoint'>): Hit | undefined => (arrivals.isHit(event) ? this.#hit : undefined);
    const add = async (location: Location): Promise<void> => {
      const request = { suspend: this.#hit.scope, filters: [filters.at(location)], handle };
      cancels.push(await this.#debuggee.requests.add('breakpoint', request));
    };
    const failure = (await Promise.allSettled(locations.map(add))).find((each) => each.status === 'rejected');
    if (this.#isRemoved) cancelAll(cancels);
    if (!failure) return;
    this.unbind(type);
    throw failure.reason;
  }

  unbind(type: ClassType): void {
    cancelAll(this.#byClass.get(type) ?? []);
    this.#byClass.delete(type);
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
