// The `file`, `function` and `statement` events, which the recorder writes when a function is first called.
import type { Declaration, FunctionFacts, StatementFacts } from 'debugmcp-plugin-api';
import type { Statement } from '../source/statements.ts';
import type { Source } from '../source/tokens.ts';
import type { Heap } from './heap.ts';

export interface DeclaredStatement {
  id: number;
  facts: Required<Pick<StatementFacts, 'reads' | 'writes' | 'changes'>> & StatementFacts;
}

/** One function of the source, whatever number of compiled instances it has. */
export interface Declared {
  id: number;
  /** Its record in the heap. */
  reference: number;
  facts: FunctionFacts;
  source: Source;
  statements: Map<Statement, DeclaredStatement>;
}

/** Stands for the top level of every file, and holds the global variables. */
const GLOBALS = 1;

export class Declarations {
  readonly globals = new Set<string>();
  readonly #heap: Heap;
  readonly #files = new Map<string, number>();
  readonly #functions = new Map<string, Declared>();
  #statementCount = 0;

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  get count(): number {
    return this.#functions.size;
  }

  addFunction(source: Source, start: number, given: Omit<FunctionFacts, 'file'>): Declared {
    if (!this.#files.has(source.path)) this.#files.set(source.path, this.#files.size + 1);
    const facts = { ...given, file: this.#files.get(source.path) as number, outer: GLOBALS };
    const key = [facts.file, facts.line, start, facts.name, facts.params].join();
    let declared = this.#functions.get(key);
    if (!declared) {
      const id = GLOBALS + this.#functions.size + 1;
      declared = { id, reference: this.#heap.add([id, 0, 0]), facts, source, statements: new Map() };
      this.#functions.set(key, declared);
    }
    return declared;
  }

  addStatement(fn: Declared, statement: Statement): DeclaredStatement {
    const known = fn.statements.get(statement);
    if (known) return known;
    const { tokens, kind } = statement;
    const parent = statement.parent && this.addStatement(fn, statement.parent).id;
    // Its text ends where a statement inside it begins.
    const last = tokens.find((token, index) => tokens[index + 1] !== token + 1);
    const [line, endLine] = [tokens[0], last].map((token) =>
      token === undefined ? fn.facts.line : fn.source.line(token),
    ) as [number, number];
    const facts = {
      fn: fn.id,
      line,
      endLine: endLine > line ? endLine : undefined,
      kind,
      parent,
      reads: [],
      writes: [],
      changes: [],
    };
    const declared = { id: ++this.#statementCount, facts };
    fn.statements.set(statement, declared);
    return declared;
  }

  /** Gives each function its text. Returns what comes before any of them. */
  finish(): string {
    for (const { id, reference, facts, statements } of this.#functions.values()) {
      const own = [...statements.values()].map((each): Declaration => ['statement', each.id, each.facts]);
      this.#heap.set(reference + 1, [this.#heap.blob(Buffer.from(linesOf([['function', id, facts], ...own])))]);
    }
    const top: FunctionFacts = {
      name: '(globals)',
      file: 1,
      line: 1,
      endLine: 1,
      params: [],
      locals: [...this.globals],
      kind: 'module',
    };
    return linesOf([
      ...[...this.#files].map(([path, id]): Declaration => ['file', id, path]),
      ['function', GLOBALS, top],
    ]);
  }
}

function linesOf(events: Declaration[]): string {
  const withoutEmpty = (key: string, value: unknown): unknown =>
    Array.isArray(value) && value.length === 0 && key !== 'params' ? undefined : value;
  return events.map((event) => `${JSON.stringify(event, withoutEmpty)}\n`).join('');
}
