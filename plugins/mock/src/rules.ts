import { messageOf, picksHit, type EventChannel, type LoggedValue, type Rule, type Tally } from 'debugmcp-plugin-api';

/** Applies breakpoints' rules, as an engine with `supportsRules` does. */
export class RuleBook {
  readonly #events: EventChannel;
  readonly #tallies = new Map<string, Tally>();

  constructor(events: EventChannel) {
    this.#events = events;
  }

  /** `show` gives an expression's value. `unsure` hands the pass to the host. */
  apply(rule: Rule, show: (expression: string) => string): 'pass' | 'stop' | 'unsure' {
    const { key, condition, hitCondition, logged } = rule;
    const attempt = (expression: string): LoggedValue => {
      try {
        return show(expression);
      } catch (error) {
        return { error: messageOf(error) };
      }
    };
    const result = condition ? attempt(condition) : 'true';
    if (result !== 'true' && result !== 'false' && !(rule.ignoresErrors && typeof result !== 'string')) return 'unsure';
    const tally = this.#tallies.get(key) ?? { key, passes: 0, hits: 0 };
    this.#tallies.set(key, tally);
    tally.passes++;
    if (result !== 'true') return 'pass';
    tally.hits++;
    if (hitCondition && !picksHit(hitCondition, rule.earlierHits + tally.hits)) return 'pass';
    if (!logged) return 'stop';
    this.#events.emit({ event: 'logged', body: { hits: [[key, ...logged.map(attempt)]] } });
    return 'pass';
  }

  report(): void {
    const tallies = [...this.#tallies.values()].map((tally) => ({ ...tally }));
    if (tallies.length > 0) this.#events.emit({ event: 'tally', body: { tallies } });
  }
}
