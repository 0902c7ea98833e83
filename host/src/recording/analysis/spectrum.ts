import type { Statement } from '../events/model.ts';
import type { Recording } from '../recording.ts';

/** How many passing and failing runs went through each statement. A run is a test, or a whole recording that has none. */
export class Spectrum {
  passingRuns = 0;
  #failingRuns = 0;
  readonly #recording: Recording;
  readonly #counts = new Map<string, { passed: number; failed: number }>();
  readonly #keys = new Map<Statement, string>();
  /** Set when a whole other recording is the measure, and so a test's own lines can be compared too. */
  readonly hasBaseline: boolean;

  constructor(recording: Recording, baseline?: Recording) {
    this.#recording = recording;
    this.hasBaseline = baseline !== undefined;
    for (const { outcome, covered } of recording.timelines.flatMap(({ tests }) => tests)) {
      if (outcome === 'failed' || (outcome === 'passed' && !baseline)) this.#add(recording, covered, outcome);
    }
    if (!baseline) return;
    const tests = baseline.timelines.flatMap((timeline) => timeline.tests);
    for (const { outcome, covered } of tests) if (outcome === 'passed') this.#add(baseline, covered, 'passed');
    this.#add(
      baseline,
      baseline.timelines.flatMap(({ covered }) => [...covered]),
      'passed',
    );
  }

  passesThrough(statement: Statement): number {
    return this.#counts.get(this.#keyOf(this.#recording, statement))?.passed ?? 0;
  }

  /** Ochiai's measure, from 0 to 1, for a statement that the failing run went through. 0 with nothing to compare. */
  suspicionOf(statement: Statement | undefined): number {
    if (!statement || this.passingRuns === 0) return 0;
    const { passed = 0, failed = 0 } = this.#counts.get(this.#keyOf(this.#recording, statement)) ?? {};
    const failing = Math.max(failed, 1);
    return failing / Math.sqrt(Math.max(this.#failingRuns, 1) * (failing + passed));
  }

  #add(recording: Recording, covered: Iterable<Statement>, outcome: 'passed' | 'failed'): void {
    if (outcome === 'passed') this.passingRuns++;
    else this.#failingRuns++;
    for (const key of new Set([...covered].map((statement) => this.#keyOf(recording, statement)))) {
      const counts = this.#counts.get(key) ?? { passed: 0, failed: 0 };
      counts[outcome]++;
      this.#counts.set(key, counts);
    }
  }

  /** By its text and not its line, which an edit between two runs may have moved. */
  #keyOf(recording: Recording, statement: Statement): string {
    if (!this.#keys.has(statement)) {
      const { fn } = statement;
      const seen = new Map<string, number>();
      for (const each of fn.statements) {
        const code = recording.codeOf(each);
        seen.set(code, (seen.get(code) ?? 0) + 1);
        const head = this.hasBaseline ? '' : fn.line;
        this.#keys.set(each, [recording.nameOf(fn.path), fn.name, head, code, seen.get(code)].join('\0'));
      }
    }
    return this.#keys.get(statement) ?? '';
  }
}
