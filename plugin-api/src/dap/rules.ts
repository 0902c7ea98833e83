/**
 * A breakpoint's condition, hit count and log message, for an engine with `supportsRules` to apply with no round trip.
 * At each pass it tests `condition`. If that holds, the pass is a hit. If `hitCondition` picks the hit, the engine logs
 * it, or else stops with the key in `stopped.ruled`.
 *
 * An engine may hand any pass to the host: it stops without `ruled`, and counts nothing. That is how it deals with a
 * condition that fails, and with a rule that it cannot apply. One that can only pass over false conditions counts those
 * passes, and hands over the rest.
 */
export interface Rule extends RuleSource {
  /** A rule never changes. An edit gives a new key, and a key that is sent again keeps its tally. */
  key: string;
  /** The number of the engine's first hit is one more than this. */
  earlierHits: number;
  /** The agent knows that the condition fails at times. Such a pass then counts as a false one. */
  ignoresErrors?: boolean;
}

/** What the agent wrote. */
export interface RuleSource {
  condition?: string;
  hitCondition?: HitCondition;
  /** Makes it a logpoint: the expressions of its message, in order, of which there may be none. */
  logged?: string[];
}

/** A test of a hit's number, which counts from 1. `%` picks the multiples of `count`. */
export interface HitCondition {
  operator: '==' | '>' | '>=' | '<' | '<=' | '%';
  count: number;
}

/** Totals since the engine first had the key. */
export interface Tally {
  key: string;
  passes: number;
  hits: number;
}

/** As `evaluate` would give it with a `maxLength` of 1,024, or why it failed. A text alone is the value. */
export type LoggedValue = string | { value: string; type?: string } | { error: string };

export interface RuleEvents {
  /**
   * Not part of DAP. Send the tallies that have changed before each stop, before the program's end, and before the answer
   * to a request that drops a rule. Where it is cheap, send them once a second too.
   */
  tally: { tallies: Tally[] };
  /** Not part of DAP: hits of logpoints, in order. Send what is held within 100 ms, and before any tally. */
  logged: { hits: [key: string, ...values: LoggedValue[]][] };
}

/** A breakpoint that the host is going to set, for a plugin that compiles rules in. It may be edited or removed later. */
export interface KnownBreakpoint {
  /** An absolute path. It comes with `line`, where there is no `function`. */
  file?: string;
  line?: number;
  function?: string;
  /** The rule that follows has the same `condition`. It may lack the other members, which the host then applies. */
  rule?: RuleSource;
}

export function picksHit({ operator, count }: HitCondition, hit: number): boolean {
  if (operator === '%') return hit % count === 0;
  return hit === count ? operator.includes('=') : operator.startsWith(hit > count ? '>' : '<');
}
