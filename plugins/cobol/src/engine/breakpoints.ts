import type { Arguments, Dap, DebugProtocol, Rule } from 'debugmcp-plugin-api';
import type { Catalog } from '../catalog.ts';
import type { Statement } from '../program.ts';
import type { ProgramRules } from './program-rules.ts';

/** `step` is where the current step may end. */
export type PointKind = 'line' | 'procedure' | 'step' | 'entry';

export interface Point {
  id: number;
  kind: PointKind;
  statements: Statement[];
  rule?: Rule;
}

/** Above the ids that the engine gives to watchpoints. */
const FIRST_ID = 1_000_000_000;
/** A probe calls it to stop the program. */
const HALT_FUNCTION = 'debugmcp_halt';
const NOT_BUILT =
  'This file is not part of the program. Name it in adapterLaunchConfig.sources or .modules, or COPY it, and restart.';
const EDITED = "This file has changed since the build, so its lines are not the program's. Build again and restart.";

/** A breakpoint becomes one on the first C line of a statement, unless the program applies its rule itself. */
export class Breakpoints {
  readonly #native: Dap;
  readonly #catalog: Catalog;
  readonly #rules: ProgramRules;
  readonly #lists = new Map<string, Point[]>();
  readonly #ids = new Map<string, number>();
  /** The lines that the engine has, by C file. */
  readonly #armed = new Map<string, string>();
  #arming: Promise<unknown> = Promise.resolve();

  /** The keys of the rules that the program applies. */
  #inProgram = new Set<string>();
  #haltId: number | undefined;
  /** The statement whose probe has stopped the program, with the key of the rule if that has said so. */
  halted: { statement: Statement; key?: string } | undefined;

  constructor(native: Dap, catalog: Catalog, rules: ProgramRules) {
    this.#rules = rules;
    this.#native = native;
    this.#catalog = catalog;
  }

  setLines({ source: { path = '' }, breakpoints = [] }: Arguments<'setBreakpoints'>): DebugProtocol.Breakpoint[] {
    const catalog = this.#catalog;
    const movedFrom = catalog.firstMovedLine(path);
    const bound = new Set(this.#lists.get(path)?.flatMap(({ id, statements }) => (statements.length > 0 ? [id] : [])));
    const absent = catalog.files.includes(path) ? 'No statement is on or after this line.' : NOT_BUILT;
    const found = breakpoints.map(({ line, rule }) => {
      const point = { ...this.#point('line', `${path}:${line}`, catalog.statementsFor(path, line)), rule };
      // One that was set before the edit still means the statement that it meant.
      const isMoved = (point.statements[0]?.line ?? line) >= movedFrom && !bound.has(point.id);
      return isMoved ? { point: { ...point, statements: [] }, message: EDITED } : { point, message: absent };
    });
    this.#lists.set(
      path,
      found.map(({ point }) => point),
    );
    return found.map(({ point, message }) => describe(point, message));
  }

  setProcedures({ breakpoints }: Arguments<'setFunctionBreakpoints'>): DebugProtocol.Breakpoint[] {
    const found = breakpoints.map(({ name, rule }) => {
      const procedures = this.#catalog.proceduresNamed(name);
      const message =
        procedures.length > 0 ? `${name} has no statements.` : `No paragraph, section or program is named ${name}.`;
      const statements = procedures.map(({ first }) => first);
      return { point: { ...this.#point('procedure', name, statements), rule }, message };
    });
    this.#lists.set(
      'procedure',
      found.map(({ point }) => point),
    );
    return found.map(({ point, message }) => describe(point, message));
  }

  setEntry(statement: Statement | undefined): void {
    this.#lists.set('entry', [this.#point('entry', '', [statement])]);
  }

  setStep(targets: Statement[]): void {
    this.#lists.set('step', [this.#point('step', '', targets)]);
  }

  /** Those that the program has not passed over itself. */
  at(statement: Statement | undefined): Point[] {
    const points =
      statement === this.halted?.statement ? this.#all : this.#all.filter((point) => !this.#isInProgram(point));
    return points.filter(({ statements }) => statements.some((each) => each === statement));
  }

  get hasRules(): boolean {
    return this.#all.some(({ rule }) => rule);
  }

  isHalt(ids: number[]): boolean {
    return this.#haltId !== undefined && ids.includes(this.#haltId);
  }

  /** Tells the engine and the program of every change so far. */
  arm(): Promise<unknown> {
    return (this.#arming = this.#arming.catch(() => {}).then(() => this.#arm()));
  }

  get #all(): Point[] {
    return [...this.#lists.values()].flat();
  }

  #isInProgram({ rule }: Point): boolean {
    return rule !== undefined && this.#inProgram.has(rule.key);
  }

  async #arm(): Promise<void> {
    const own = this.#all.filter(({ kind }) => kind === 'line' || kind === 'procedure');
    const isAlone = (point: Point): boolean =>
      own.every((other) => other === point || !other.statements.some((each) => point.statements.includes(each)));
    const ruled = own.flatMap((point) =>
      point.rule && point.statements.length > 0 && isAlone(point)
        ? { rule: point.rule, statements: point.statements }
        : [],
    );
    if (ruled.length > 0 && this.#haltId === undefined && this.#rules.canApply) {
      const args = { breakpoints: [{ name: HALT_FUNCTION }] };
      this.#haltId = (await this.#native.request('setFunctionBreakpoints', args)).breakpoints[0]?.id;
    }
    this.#inProgram = await this.#rules.arm(ruled);

    const wanted = new Map([...this.#armed.keys()].map((file) => [file, new Set<number>()]));
    const statements = this.#all.flatMap((point) => (this.#isInProgram(point) ? [] : point.statements));
    for (const { cFile, anchor } of this.halted ? [...statements, this.halted.statement] : statements) {
      wanted.set(cFile, (wanted.get(cFile) ?? new Set()).add(anchor));
    }
    const requests = [...wanted].map(async ([path, anchors]) => {
      const lines = [...anchors].sort((a, b) => a - b);
      if (this.#armed.get(path) === lines.join()) return;
      this.#armed.set(path, lines.join());
      await this.#native.request('setBreakpoints', { source: { path }, breakpoints: lines.map((line) => ({ line })) });
    });
    await Promise.all(requests);
  }

  /** A place keeps its id, so a stop that crosses a change of the list still names it. */
  #point(kind: PointKind, place: string, statements: (Statement | undefined)[]): Point {
    const key = `${kind} ${place}`;
    const id = this.#ids.get(key) ?? FIRST_ID + this.#ids.size;
    this.#ids.set(key, id);
    return { id, kind, statements: statements.filter((statement) => statement !== undefined) };
  }
}

function describe({ id, statements: [first] }: Point, message: string): DebugProtocol.Breakpoint {
  return first
    ? { id, verified: true, line: first.line, source: { path: first.file } }
    : { id, verified: false, message };
}
