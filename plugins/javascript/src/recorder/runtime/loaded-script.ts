import type { Script, ScriptFunction, ScriptStatement } from '../script.ts';
import type { Meter } from './budget.ts';
import type { Enter } from './hot-path.ts';
import type { Recording } from './recording.ts';

export interface LiveFunction extends Meter {
  facts: ScriptFunction;
  script: LoadedScript;
  isDeclared: boolean;
  /** For its unrecorded calls that an exception ends, which are told of late. */
  throws: number;
}

export interface LiveStatement extends Meter, ScriptStatement {
  runs: number;
  /** The newest test in which it ran. */
  test: number;
}

/** Of a larger script, only the functions that run are declared. */
const DECLARED_WHOLE = 3000;
const INCLUDED_FACTOR = 20;

/** A rewritten file in this thread. Its code begins each call with `enter`. */
export class LoadedScript {
  readonly script: Script;
  readonly enter: Enter;
  readonly statements: LiveStatement[];
  readonly functions: LiveFunction[];
  readonly #recording: Recording;
  #hasRun = false;

  constructor(script: Script, recording: Recording) {
    this.script = script;
    this.#recording = recording;
    const counters = new Int32Array(script.statements.length);
    const [firstFunction, firstStatement] = recording.reserveIds(script);
    const paths = new Set(script.functions.map(({ path }) => path));
    const included = new Set([...paths].filter((path) => recording.filter.select(path) === 'included'));
    const meter = (fn: number, statementId: number, index: number): Meter => {
      const factor = included.has(script.functions[fn]!.path) ? INCLUDED_FACTOR : 1;
      return {
        fnId: firstFunction + fn,
        statementId,
        factor,
        left: 0,
        round: 0,
        isOff: false,
        dropped: 0,
        stride: 0,
        index,
      };
    };
    this.functions = script.functions.map((facts, index) =>
      Object.assign(meter(index, 0, index), { facts, script: this, isDeclared: false, throws: 0 }),
    );
    this.enter = recording.makeEnter(this.functions, counters);
    this.statements = script.statements.map(({ facts, before, after, offset }, index) =>
      Object.assign(meter(facts.fn, firstStatement + index, index), {
        counters,
        facts,
        before,
        after,
        offset,
        runs: 0,
        test: 0,
      }),
    );
  }

  declare(fn: LiveFunction): void {
    if (!this.#hasRun) {
      this.#hasRun = true;
      if (this.statements.length <= DECLARED_WHOLE) for (const each of this.functions) this.declare(each);
    }
    if (fn.isDeclared) return;
    const { log } = this.#recording;
    const { name, path, line, endLine, params, locals, kind, statements } = fn.facts;
    const outer = fn.facts.outer === undefined ? undefined : this.functions[fn.facts.outer];
    if (outer) this.declare(outer);
    if (!log.hasRoom(statements.length * 200)) return;
    const file = this.#recording.fileId(path);
    log.emit('function', fn.fnId, { name, file, line, endLine, params, locals, outer: outer?.fnId, kind });
    fn.isDeclared = true;
    for (const index of statements) {
      const { facts, statementId } = this.statements[index]!;
      const parent = facts.parent === undefined ? undefined : this.statements[facts.parent]?.statementId;
      log.emit('statement', statementId, { ...facts, fn: fn.fnId, parent });
    }
  }
}
