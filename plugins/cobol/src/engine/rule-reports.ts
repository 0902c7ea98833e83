import type { DapEvent, Tally } from 'debugmcp-plugin-api';
import type { ProgramRules } from './program-rules.ts';

const LOGS_MS = 20;
const TALLIES_MS = 1000;

/** Tells the host of the passes that it has not seen: those of the program's own rules, and those passed over here. */
export class RuleReports {
  readonly #rules: ProgramRules;
  readonly #emit: (event: DapEvent) => void;
  readonly #passedOver = new Map<string, number>();
  readonly #told = new Map<string, number>();
  #reporting = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #toldAt = 0;

  constructor(rules: ProgramRules, emit: (event: DapEvent) => void) {
    this.#rules = rules;
    this.#emit = emit;
  }

  passOver(key: string): void {
    this.#passedOver.set(key, (this.#passedOver.get(key) ?? 0) + 1);
  }

  /** Reports from time to time, until `pause`. */
  start(delay = this.#rules.logs ? LOGS_MS : TALLIES_MS): void {
    clearTimeout(this.#timer);
    const timer = setTimeout(() => {
      void this.#report(Date.now() - this.#toldAt >= TALLIES_MS).then((hits) => {
        if (this.#timer === timer) this.start(hits > 100 ? 0 : undefined);
      });
    }, delay);
    this.#timer = timer.unref();
  }

  pause(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async flush(): Promise<void> {
    await this.#report(true);
  }

  /** Gives the number of hits that were logged. */
  #report(withTallies: boolean): Promise<number> {
    const report = async (): Promise<number> => {
      const all = withTallies ? this.#tallies() : [];
      const hits = await this.#rules.takeHits();
      if (hits.length > 0) this.#emit({ event: 'logged', body: { hits } });
      const tallies = all.filter(({ key, passes }) => passes > (this.#told.get(key) ?? 0));
      for (const { key, passes } of tallies) this.#told.set(key, passes);
      if (tallies.length > 0) this.#emit({ event: 'tally', body: { tallies } });
      return hits.length;
    };
    const reported = this.#reporting.then(report);
    this.#reporting = reported.then(() => {});
    return reported;
  }

  #tallies(): Tally[] {
    this.#toldAt = Date.now();
    const all = new Map(this.#rules.tallies().map((tally) => [tally.key, tally]));
    for (const [key, passes] of this.#passedOver) {
      const { passes: own = 0, hits = 0 } = all.get(key) ?? {};
      all.set(key, { key, passes: own + passes, hits });
    }
    return [...all.values()];
  }
}
