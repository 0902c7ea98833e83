// What each probe of a recorded build is to log, and what that will mean.
import type { FunctionFacts, StatementFacts } from 'debugmcp-plugin-api';
import { dimensionsOf } from '../data/place.ts';
import { greatest } from '../generated/local-layout.ts';
import { OP, piece, SITE, type Code } from '../probes/code.ts';
import { attempt, Compiler } from '../probes/compiler.ts';
import type { Point } from '../probes/points.ts';
import type { Item, Procedure, Program, Statement } from '../program.ts';
import { isWord } from '../source/tokens.ts';
import { useOf, usesIn, usesOf, verbOf, type Use } from './effects.ts';
import { areasOf, membersOf, overhangOf, type Area } from './layout.ts';
import { GROUP_ROOM, TEXT_ROOM } from './preview.ts';

export interface Fn extends Omit<FunctionFacts, 'file'> {
  id: number;
  path: string;
  steps: Step[];
  /** All the functions of its program. */
  family: Fn[];
}

export interface Step extends Omit<StatementFacts, 'fn' | 'reads'> {
  id: number;
  fn: Fn;
  reads: string[];
}

/** What a capture's id stands for. `before` is how an item was before a statement that may change it. */
export type Meaning =
  | { role: 'read'; use: Use; index: number; isPrinted: boolean }
  | { role: 'before' }
  | { role: 'write'; use: Use; program: Program; step?: Step }
  | { role: 'area'; area: Area; isLocal: boolean };

const MAX_ARGUMENTS = 8;
const WRITTEN_BYTES = 2048;
const MAX_MARGIN = 256;
/** A subscript that is out of range writes into what follows the table. */
const TABLE_MARGIN = 16;
const FIRST_HEADER: Record<string, number> = { Section: SITE.SECTION, Paragraph: SITE.PARAGRAPH };
const KINDS: Record<string, Step['kind']> = {
  IF: 'branch',
  EVALUATE: 'branch',
  WHEN: 'branch',
  GO: 'jump',
  NEXT: 'jump',
  GOBACK: 'return',
  STOP: 'return',
};

/** The ids in the logs of one recording. None is 0. */
export class Sites {
  readonly sites: (Fn | Step | undefined)[] = [undefined];
  readonly meanings: Meaning[] = [];
  readonly functions: (Fn | undefined)[] = [undefined];
  /** The groups that some statement names. */
  readonly named = new Set<Item>();
  steps = 0;
}

/** Makes the sites of one program. */
export class SiteBuilder {
  readonly #all: Sites;
  readonly #program: Program;
  readonly #compiler: Compiler;
  readonly #isExcluded: (path: string) => boolean;
  readonly #family: Fn[] = [];
  readonly #functions = new Map<Procedure | undefined, Fn[]>();
  readonly #uses = new Map<Statement, Use[]>();
  readonly #steps = new Map<Statement, Step>();
  readonly #loops: Set<Statement>;

  constructor(all: Sites, program: Program, points: Point[], isExcluded: (path: string) => boolean) {
    this.#all = all;
    this.#program = program;
    this.#compiler = new Compiler(program, false);
    this.#isExcluded = isExcluded;
    this.#loops = new Set(points.flatMap((point) => (point.kind === 'pass' ? point.statement : [])));
    const subjects = new Map<Statement | undefined, Statement>();
    for (const statement of program.code.statements) {
      // cobc adds statements of its own, such as the MOVE of a READ INTO.
      if (statement.tokens.length === 0 || isExcluded(statement.file)) continue;
      const verb = verbOf(statement);
      if (verb === 'EVALUATE') subjects.set(statement.parent, statement);
      const isOfSearch = statement.parent && verbOf(statement.parent) === 'SEARCH';
      const subject = verb === 'WHEN' && !isOfSearch ? subjects.get(statement.parent) : undefined;
      const uses = [...((subject && this.#uses.get(subject)) ?? []), ...usesOf(statement, program)];
      this.#uses.set(statement, uses);
      for (const { item } of uses) all.named.add(item);
      this.#steps.set(statement, this.#declare(statement, subject ?? statement.parent, uses));
    }
  }

  /** Nothing for a probe that stays off. */
  siteOf(point: Point): Code | undefined {
    switch (point.kind) {
      case 'statement': {
        const { statement } = point;
        if (statement.tokens.length === 0) return undefined;
        // A loop's steps are its passes, of which TIMES may have none.
        const waits = this.#loops.has(statement) && !statement.tokens.some((token) => isWord(token, 'TIMES'));
        return waits ? this.#site(SITE.PAUSE) : this.#statement(statement, this.#uses.get(statement));
      }
      case 'pass':
        return this.#pass(point);
      case 'procedure':
        return this.#procedure(point.procedure);
      case 'program':
        return this.#entry();
      case 'leave':
        return this.#leave();
      case 'initial':
        return this.#initial();
      default:
        return this.#site(point.kind === 'pause' ? SITE.PAUSE : SITE.RESUME);
    }
  }

  #site(kind: number, meaning?: Fn | Step, numbers = [0, 0], before: Code = [], after: Code = []): Code {
    const id = this.#all.sites.push(meaning) - 1;
    return [kind, id, ...numbers, before.length, after.length, ...before, ...after];
  }

  #statement(statement: Statement, uses: Use[] = []): Code {
    const step = this.#steps.get(statement);
    if (!step) return this.#site(SITE.PAUSE);
    const verb = verbOf(statement);
    const [before, after]: [Code, Code] = [this.#reads(uses, /^(DISPLAY|(RE)?WRITE)$/.test(verb)), []];
    const targets = uses.filter(({ writing }) => writing);
    for (const [index, use] of targets.entries()) {
      const meaning: Meaning = { role: 'write', use, program: this.#program };
      if (use.writing !== 'set') before.push(...this.#capture(use, OP.CAPTURE, { role: 'before' }, WRITTEN_BYTES));
      // Its place is worked out after the targets before it have been written.
      const isLate = targets.slice(0, index).some(({ item }) => use.inner.includes(item));
      const code = this.#capture(use, isLate ? OP.CAPTURE : OP.LATER, meaning, WRITTEN_BYTES, this.#marginOf(use));
      (isLate ? after : before).push(...code);
    }
    return this.#site(SITE.STATEMENT, step, [Number(/^(CALL|FREE|CANCEL|CLOSE)$/.test(verb)), 0], before, after);
  }

  #pass({ statement, depth, indexes }: Point & { kind: 'pass' }): Code {
    const uses = this.#uses.get(statement) ?? [];
    const counters = uses.filter(({ writing }) => writing);
    const moved = [...new Set(indexes)].flatMap((base) => areasOf(this.#program).get(base)?.records ?? []);
    return this.#statement(statement, [
      ...uses.filter((use) => !counters.slice(0, depth).includes(use)),
      ...moved.map((item) => useOf(item, this.#program, { isRead: false, writing: 'set' })),
    ]);
  }

  #procedure(procedure: Procedure): Code | undefined {
    if (this.#isExcluded(procedure.file)) return undefined;
    const fn = this.#functionOf(procedure, procedure.file);
    const written = new Set<Item>();
    const inputs: Use[] = [];
    for (const uses of procedure.statements.map((each) => this.#uses.get(each) ?? [])) {
      inputs.push(...uses.filter((use) => use.isRead && ![use.item, ...use.inner].some((each) => written.has(each))));
      for (const { item, writing } of uses) if (writing) written.add(item);
    }
    const params = readsOf(inputs).slice(0, MAX_ARGUMENTS);
    fn.params = params.map(({ path }) => path);
    const section = procedure.section ? this.#functionOf(procedure.section, procedure.section.file).id : 0;
    return this.#site(FIRST_HEADER[procedure.kind] ?? 0, fn, [fn.id, section], this.#reads(params));
  }

  #entry(): Code {
    const fn = this.#functionOf(undefined, this.#program.header.file);
    const params = this.#inHeader('USING');
    fn.params = params.map(({ path }) => path);
    return this.#site(SITE.PROGRAM, fn, [fn.id, 0], [...this.#areas(true), ...this.#reads(params)]);
  }

  #leave(): Code {
    const { file, line } = this.#program.header;
    const [result] = [
      ...this.#inHeader('RETURNING'),
      ...usesIn([{ kind: 'word', text: 'RETURN-CODE' }], this.#program),
    ];
    const uses = result ? [result] : [];
    const step = this.#step(this.#functionOf(undefined, file), {
      line,
      kind: 'return',
      reads: uses.map(({ path }) => path),
    });
    return this.#site(SITE.LEAVE, step, [0, 0], this.#reads(uses));
  }

  /** Each VALUE clause is a statement of a call that comes before the program's first. */
  #initial(): Code {
    const program = this.#program;
    const functions = new Map<string, Fn>();
    const functionIn = (path: string, line: number): Fn => {
      const fn = functions.get(path) ?? this.#function(`${program.name} (initial values)`, path, line, 'module');
      functions.set(path, fn);
      return fn;
    };
    const fn = functionIn(program.header.file, program.header.line);
    const code = this.#areas(false);
    const visit = (item: Item): void => {
      if (item.occurs) return;
      if (!item.valueAt) return membersOf(item).forEach(visit);
      const { file, line } = item.valueAt;
      if (this.#isExcluded(file)) return;
      const use = useOf(item, program, { isRead: false, writing: 'set' });
      const step = this.#step(functionIn(file, line), { line, reads: [], writes: [use.path] });
      code.push(
        ...this.#capture(use, OP.CAPTURE, { role: 'write', use, program, step }, WRITTEN_BYTES, this.#marginOf(use)),
      );
    };
    program.data.records.filter(({ section }) => section === 'WORKING-STORAGE').forEach(visit);
    return this.#site(SITE.INITIAL, fn, [fn.id, 0], code);
  }

  /** Logs where the program's own storage lies, so that a write to it under another name can be told. */
  #areas(isLocal: boolean): Code {
    return [...areasOf(this.#program)].flatMap(([base, area]) => {
      const { section } = area.records[0] ?? {};
      if (area.program !== this.#program || section === 'LINKAGE' || (section === 'LOCAL-STORAGE') !== isLocal)
        return [];
      const index = attempt(() => this.#compiler.indexOf(base));
      const id = this.#all.meanings.push({ role: 'area', area, isLocal }) - 1;
      return index === undefined
        ? []
        : piece([OP.VARIABLE, index, OP.CONSTANT, 0, OP.CONSTANT, 0, OP.CAPTURE, id, 0, 0]);
    });
  }

  #inHeader(phrase: 'USING' | 'RETURNING'): Use[] {
    const roles = { USING: { isRead: phrase === 'USING' }, RETURNING: { isRead: phrase === 'RETURNING' } };
    return readsOf(usesIn(this.#program.header.tokens, this.#program, roles));
  }

  #reads(uses: Use[], isPrinted = false): Code {
    return readsOf(uses).flatMap((use, index) => {
      const isComposite = use.item.encoding.kind === 'group' || use.subscripts.length < dimensionsOf(use.item).length;
      const limit = isComposite && !use.part && !isPrinted ? 2 * GROUP_ROOM : TEXT_ROOM;
      return this.#capture(use, OP.CAPTURE, { role: 'read', use, index, isPrinted }, limit);
    });
  }

  #capture(use: Use, op: number, meaning: Meaning, limit: number, margin = 0): Code {
    const exact = attempt(() => this.#compiler.place(use));
    if (exact) return piece([...exact, op, this.#all.meanings.push(meaning) - 1, margin, limit]);
    if (meaning.role !== 'write' || (!use.part && use.subscripts.length === 0)) return [];
    // Its subscript or its position cannot be worked out here, so all that it may be is compared.
    const subscripts = use.part ? use.subscripts : [];
    const wider: Use = { ...use, subscripts, part: undefined, writing: 'change' };
    return [
      ...this.#capture(wider, OP.CAPTURE, { role: 'before' }, limit),
      ...this.#capture(wider, op, { ...meaning, use: wider }, limit),
    ];
  }

  #marginOf({ item, part, subscripts }: Use): number {
    const area = areasOf(this.#program).get(item.base);
    const own = part ? (item.actualSize ? 0 : greatest(item.size) || 0) : subscripts.length > 0 ? TABLE_MARGIN : 0;
    return Math.min(Math.max(own, (area && overhangOf(area, item)) || 0), MAX_MARGIN);
  }

  #declare(statement: Statement, around: Statement | undefined, uses: Use[]): Step {
    const { procedure, file, line, lastLine, tokens } = statement;
    const fn = this.#functionOf(procedure, file, line);
    const parent = around && this.#steps.get(around);
    const exits = verbOf(statement) === 'EXIT' && tokens.length > 1;
    const leaves = exits ? (isWord(tokens[1], 'PERFORM') ? 'jump' : 'return') : undefined;
    const kind = this.#loops.has(statement) ? 'loop' : (KINDS[verbOf(statement)] ?? leaves);
    // What has an AT END or a SIZE ERROR phrase decides whether that runs.
    if (parent) parent.kind ??= 'branch';
    const writes = uses.filter(({ writing }) => writing);
    if (kind === 'loop') for (const use of uses) use.isRead &&= !writes.some(({ path }) => path === use.path);
    return this.#step(fn, {
      line,
      endLine: lastLine > line ? lastLine : undefined,
      kind,
      parent: parent?.fn === fn ? parent.id : undefined,
      reads: readsOf(uses).map(({ path }) => path),
      writes: writes.map(({ path }) => path),
    });
  }

  #step(fn: Fn, facts: Omit<Step, 'id' | 'fn'>): Step {
    const step = { ...facts, id: ++this.#all.steps, fn };
    fn.steps.push(step);
    fn.line = Math.min(fn.line, step.line);
    fn.endLine = Math.max(fn.endLine, step.endLine ?? step.line);
    return step;
  }

  /** A function lies in one file, so what a paragraph copies from another is a function of its own. */
  #functionOf(given: Procedure | undefined, path: string, line = 0): Fn {
    const procedure = given?.kind === 'Entry' ? undefined : given;
    const head = procedure ?? { ...this.#program.header, name: this.#program.name };
    const parts = this.#functions.get(procedure) ?? [];
    this.#functions.set(procedure, parts);
    let fn = parts.find((each) => each.path === path);
    if (fn) return fn;
    if (path === head.file) fn = this.#function(head.name, path, head.line, procedure && 'subroutine');
    else fn = this.#function(`${head.name} (COPY)`, path, line, 'subroutine');
    parts.push(fn);
    return fn;
  }

  #function(name: string, path: string, line: number, kind: Fn['kind']): Fn {
    const [id, family] = [this.#all.functions.length, this.#family];
    const fn: Fn = { id, name, path, line, endLine: line, params: [], kind, steps: [], family };
    this.#all.functions.push(fn);
    family.push(fn);
    return fn;
  }
}

/** Each path once. */
function readsOf(uses: Use[]): Use[] {
  return [...new Map(uses.flatMap((use) => (use.isRead ? [[use.path, use] as const] : []))).values()];
}
