import { DebugError } from 'debugmcp-plugin-api';
import { within } from '../../common/deadline.ts';
import type { Binder } from './binder.ts';
import { Breakpoint, type BreakpointSpec } from './breakpoint.ts';

const MAX_BREAKPOINTS = 1000;
/** A child that outlives the program never ends its events. */
const DRAIN_MS = 1000;

/** The breakpoints of a session and its children. They outlast its runs. */
export class BreakpointStore {
  /** One for each engine that takes breakpoints now. */
  readonly binders = new Set<Binder>();
  #lastId = 0;
  all: readonly Breakpoint[] = [];

  get enabled(): Breakpoint[] {
    return this.all.filter(({ enabled }) => enabled);
  }

  /** Gives a new engine the breakpoints. The others hand their hit counts back first, as those now span processes. */
  async addBinder(binder: Binder): Promise<void> {
    const others = [...this.binders];
    this.binders.add(binder);
    const counted = this.enabled.filter(({ spec }) => spec.hitCondition);
    await Promise.all(others.map((other) => other.refreshRules(counted)));
    await binder.sync(binder.active);
  }

  /** After the program's exit: the last tallies and log lines may still be on their way. */
  async untilDrained(): Promise<void> {
    const ends = [...this.binders].filter(({ rules }) => !rules.isEmpty).map(({ drained }) => drained.promise);
    if (ends.length > 0) await within<unknown>(DRAIN_MS, Promise.all(ends), () => {});
  }

  /** Adds all or none, and tells no engine yet. Asking again for a breakpoint that exists gives that one. */
  add(specs: BreakpointSpec[]): Breakpoint[] {
    const byKey = new Map(this.all.map((breakpoint) => [keyOf(breakpoint.spec), breakpoint]));
    if (new Set([...byKey.keys(), ...specs.map(keyOf)]).size > MAX_BREAKPOINTS) {
      throw new DebugError('limit_exceeded', `A session holds at most ${MAX_BREAKPOINTS} breakpoints`, 'Remove some.');
    }
    const added = specs.map((spec) => {
      const breakpoint = byKey.get(keyOf(spec)) ?? new Breakpoint(`b${++this.#lastId}`, spec);
      byKey.set(keyOf(spec), breakpoint);
      breakpoint.enabled = true;
      return breakpoint;
    });
    this.all = [...new Set([...this.all, ...added])];
    return added;
  }

  get(id: string): Breakpoint {
    const found = this.all.find((breakpoint) => breakpoint.id === id);
    if (found) return found;
    throw new DebugError('breakpoint_not_found', `There is no breakpoint ${id}`, 'See list_breakpoints.');
  }

  remove(unwanted: readonly Breakpoint[]): Promise<void> {
    this.discard(unwanted);
    return this.#sync(unwanted);
  }

  /** For those that no engine has. */
  discard(unwanted: readonly Breakpoint[]): void {
    this.all = this.all.filter((breakpoint) => !unwanted.includes(breakpoint));
  }

  setEnabled(breakpoint: Breakpoint, enabled: boolean): Promise<void> {
    breakpoint.enabled = enabled;
    return this.#sync([breakpoint]);
  }

  async #sync(changed: readonly Breakpoint[]): Promise<void> {
    await Promise.all([...this.binders].map((binder) => binder.sync(changed)));
  }
}

function keyOf({ place, condition, hitCondition, logMessage, suspendPolicy }: BreakpointSpec): string {
  const where = 'file' in place ? [place.file, place.line] : place;
  return JSON.stringify([where, condition, hitCondition, logMessage, suspendPolicy]);
}
