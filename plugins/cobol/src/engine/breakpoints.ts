import type { Arguments, Dap, DebugProtocol } from 'debugmcp-plugin-api';
import type { Catalog } from '../catalog.ts';
import type { Statement } from '../program.ts';

/** `step` is where the current step may end. */
export type PointKind = 'line' | 'procedure' | 'step' | 'entry';

export interface Point {
  id: number;
  kind: PointKind;
  statements: Statement[];
  /** The host need not hear of a hit at which this is false. */
  condition?: string;
}

/** Above the ids that the engine gives to watchpoints. */
const FIRST_ID = 1_000_000_000;
const NOT_BUILT =
  'This file is not part of the program. Name it in adapterLaunchConfig.sources or .modules, or COPY it, and restart.';
const EDITED = "This file has changed since the build, so its lines are not the program's. Build again and restart.";

/** Every breakpoint becomes one on the first C line of a statement. */
export class Breakpoints {
  readonly #native: Dap;
  readonly #catalog: Catalog;
  readonly #lists = new Map<string, Point[]>();
  readonly #ids = new Map<string, number>();
  /** The lines that the engine has, by C file. */
  readonly #armed = new Map<string, string>();
  #arming: Promise<unknown> = Promise.resolve();

  constructor(native: Dap, catalog: Catalog) {
    this.#native = native;
    this.#catalog = catalog;
  }

  setLines({ source: { path = '' }, breakpoints = [] }: Arguments<'setBreakpoints'>): DebugProtocol.Breakpoint[] {
    const catalog = this.#catalog;
    const movedFrom = catalog.firstMovedLine(path);
    const bound = new Set(this.#lists.get(path)?.flatMap(({ id, statements }) => (statements.length > 0 ? [id] : [])));
    const absent = catalog.files.includes(path) ? 'No statement is on or after this line.' : NOT_BUILT;
    const found = breakpoints.map(({ line, condition }) => {
      const point = { ...this.#point('line', `${path}:${line}`, catalog.statementsFor(path, line)), condition };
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
    const found = breakpoints.map(({ name }) => {
      const procedures = this.#catalog.proceduresNamed(name);
      const message =
        procedures.length > 0 ? `${name} has no statements.` : `No paragraph, section or program is named ${name}.`;
      return {
        point: this.#point(
          'procedure',
          name,
          procedures.map(({ first }) => first),
        ),
        message,
      };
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

  at(statement: Statement | undefined): Point[] {
    return [...this.#lists.values()].flat().filter(({ statements }) => statements.some((each) => each === statement));
  }

  /** Tells the engine of every change so far. */
  arm(): Promise<unknown> {
    const wanted = new Map([...this.#armed.keys()].map((file) => [file, new Set<number>()]));
    for (const { cFile, anchor } of [...this.#lists.values()].flat().flatMap(({ statements }) => statements)) {
      wanted.set(cFile, (wanted.get(cFile) ?? new Set()).add(anchor));
    }
    const requests = [...wanted].map(async ([path, anchors]) => {
      const lines = [...anchors].sort((a, b) => a - b);
      if (this.#armed.get(path) === lines.join()) return;
      this.#armed.set(path, lines.join());
      await this.#native.request('setBreakpoints', { source: { path }, breakpoints: lines.map((line) => ({ line })) });
    });
    return (this.#arming = Promise.all([this.#arming.catch(() => {}), ...requests]));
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
