import { isDeepStrictEqual } from 'node:util';
import { picksHit, type DapEvent, type Rule, type Tally } from 'debugmcp-plugin-api';
import type { Claim, Place, Sites } from '../breakpoints/sites.ts';
import type { Thread } from '../delve/api.ts';
import { Mode, SLOTS, type Board } from './board.ts';
import { askOfDelve, verdictIn } from './delve-condition.ts';
import type { Guard } from './guards.ts';

/** A rule that a guard applies, and the guard's counts that are in its tally already. */
interface Compiled {
  rule: Rule;
  passes: number;
  hits: number;
}

const LOG_MS = 20;
const TALLY_MS = 1000;

/** Applies breakpoints' rules: in the program where a guard fits, and otherwise at each of Delve's stops. */
export class Rules {
  readonly #sites: Sites;
  readonly #emit: (event: DapEvent) => void;
  readonly #rules = new Map<Claim, Rule | undefined>();
  readonly #compiled = new Map<Guard, Compiled>();
  readonly #tallies = new Map<string, Tally>();
  readonly #changed = new Set<Tally>();
  readonly #timers = [setInterval(() => this.report(), TALLY_MS)];
  #board: Board | undefined;
  guards: Guard[] = [];

  constructor(sites: Sites, emit: (event: DapEvent) => void) {
    this.#sites = sites;
    this.#emit = emit;
  }

  useGuards(guards: Guard[], board: Board): void {
    this.guards = guards;
    this.#board = board;
    this.#timers.push(setInterval(() => this.#sendLog(), LOG_MS));
  }

  /** Any breakpoint on a guard's line goes at the guard's ends, so that an edit never makes one pass count twice. */
  placeFor(place: Place): Place {
    const guard = this.guards.find(({ file, line, functionName }) =>
      'file' in place ? place.file === file && place.line === line : isDeepStrictEqual(place, { functionName }),
    );
    return guard ? { addrs: [...guard.handedOver, ...guard.stopped] } : place;
  }

  async update(set: [Claim, Rule | undefined][], dropped: Claim[]): Promise<void> {
    this.report();
    for (const claim of dropped) this.#rules.delete(claim);
    for (const [claim, rule] of set) this.#rules.set(claim, rule);
    for (const guard of this.guards) this.#arm(guard);
    for (const [claim, rule] of set) await this.#sites.evaluateAtHits(claim, askOfDelve(rule?.condition));
  }

  /** Nothing if the program is to go on. A stop that is not `ruled` is the host's to judge. */
  judge(thread: Thread, claims: Claim[]): { ruled?: string[] } | undefined {
    const pc = Number(thread.pc);
    for (const guard of this.guards) {
      const key = this.#compiled.get(guard)?.rule.key;
      if (guard.stopped.includes(pc)) return { ruled: key ? [key] : undefined };
      if (key && guard.handedOver.includes(pc)) return {};
    }
    const rule = claims[0] && claims.length === 1 ? this.#rules.get(claims[0]) : undefined;
    if (!rule) return {};
    const verdict = rule.condition ? verdictIn(thread.breakPointInfo?.variables ?? []) : 'true';
    if (verdict === 'false' || (verdict === 'panic' && rule.ignoresErrors)) {
      this.#count(rule, 1, 0);
      return undefined;
    }
    const hit = rule.earlierHits + (this.#tallies.get(rule.key)?.hits ?? 0) + 1;
    const isPicked = !rule.hitCondition || picksHit(rule.hitCondition, hit);
    if (verdict !== 'true' || (isPicked && rule.logged)) return {};
    this.#count(rule, 1, 1);
    return isPicked ? { ruled: [rule.key] } : undefined;
  }

  /** An evaluation passes breakpoints by. */
  async whileSuspended<T>(work: () => Promise<T>): Promise<T> {
    this.#board?.suspend(true);
    return work().finally(() => this.#board?.suspend(false));
  }

  report(): void {
    for (const [{ id }, known] of this.#compiled) {
      const now = this.#board?.counts(id) ?? known;
      if (now.passes > known.passes) this.#count(known.rule, now.passes - known.passes, now.hits - known.hits);
      if (now.passes > known.passes) Object.assign(known, now);
    }
    this.#sendLog();
    const tallies = [...this.#changed].map((tally) => ({ ...tally }));
    this.#changed.clear();
    if (tallies.length > 0) this.#emit({ event: 'tally', body: { tallies } });
  }

  close(): void {
    for (const timer of this.#timers) clearInterval(timer);
    this.report();
    this.#board?.close();
  }

  #arm(guard: Guard): void {
    const { id, handedOver, rule: built } = guard;
    const [only, ...others] = [...this.#rules].filter(([{ site }]) => site.addrs.includes(handedOver[0] ?? 0));
    const rule = others.length === 0 ? only?.[1] : undefined;
    if (rule && rule.key === this.#compiled.get(guard)?.rule.key) return;
    this.#compiled.delete(guard);
    if (!only) return this.#board?.clear(id);
    if (!rule || rule.condition !== built.condition || !this.#board) return this.#board?.set(id, Mode.handOver);
    const logs = isDeepStrictEqual(rule.logged, built.logged) ? Mode.log : Mode.handOverHits;
    const earlierHits = rule.earlierHits + (this.#tallies.get(rule.key)?.hits ?? 0);
    this.#board.set(id, rule.logged ? logs : Mode.stop, { ...rule, earlierHits });
    this.#compiled.set(guard, { rule, ...this.#board.counts(id) });
  }

  #count({ key }: Rule, passes: number, hits: number): void {
    const tally = this.#tallies.get(key) ?? { key, passes: 0, hits: 0 };
    tally.passes += passes;
    tally.hits += hits;
    this.#tallies.set(key, tally);
    this.#changed.add(tally);
  }

  #sendLog(): void {
    const lines = this.#board?.takeLog() ?? [];
    if (lines.length === 0) return;
    const keys = new Map([...this.#compiled].map(([{ id }, { rule }]) => [id % SLOTS, rule.key]));
    this.#emit({
      event: 'logged',
      body: { hits: lines.map(([slot, ...values]) => [keys.get(slot) ?? '', ...values]) },
    });
  }
}
