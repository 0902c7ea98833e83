// Puts the calls of runtime/recorder/debugmcp/Probe.java into one method, and describes them for Function.java.
import type { FunctionFacts, StatementFacts } from 'debugmcp-plugin-api';
import { remember } from '../lazy.ts';
import { isBetween, OP, type Instruction } from '../mirrors/bytecode.ts';
import { stacksOf } from '../mirrors/operand-stack.ts';
import { OBJECT, resultOf, shortName, signatureOf, simpleName } from '../mirrors/type-names.ts';
import { dup, kindOf, load, type Bytes, type PoolBuilder } from '../rewriter/assembler.ts';
import { Insertions } from '../rewriter/class-editor.ts';
import type { MethodBody } from '../rewriter/method-body.ts';
import { storesUnfinished } from '../rewriter/stack-frames.ts';
import { Accesses, type Place, type Use } from './accesses.ts';
import type { SourceLines } from './source-lines.ts';
import { statementsOf, type Piece, type Statement } from './statements.ts';

export const PROBE = 'debugmcp.Probe';
const CALL = 'debugmcp.Call';
const [I2L, F2D] = [0x85, 0x8d];
/** The flags of Function.java. */
const SITE = { writes: 1, identityOnly: 2, watched: 4, changed: 8, listed: 16 };
const FUNCTION = { constructs: 1, main: 2, included: 4, makesThreads: 8 };

/** A method that is too large for more gets less. */
export type Detail = 'values' | 'lines' | 'calls';

/** What the classes of one JVM share. */
export interface Ids {
  next(kind: 'function' | 'statement'): number;
  /** The identity that stands for a class, as the owner of its static fields. */
  ofClass(name: string): number;
}

export interface Origin {
  file: number;
  path: string;
  source: SourceLines;
  hasNames: boolean;
  isIncluded: boolean;
  makesThreads: boolean;
}

/** Numbers, texts and lists, in the order in which the agent reads them. */
export type Table = (number | string | Table)[];

interface Paths {
  reads: Set<string>;
  writes: Set<string>;
  changes: Set<string>;
  owners: Set<string>;
  sites: Map<string, { place: Place; flags: number; number: number }>;
}

export class MethodProbes {
  readonly insertions = new Insertions();
  readonly #body: MethodBody;
  readonly #pool: PoolBuilder;
  readonly #ids: Ids;
  readonly #origin: Origin;
  readonly #id: number;
  readonly #accesses: Accesses;
  readonly #statements: Statement[];
  readonly #paths = new Map<Statement, Paths>();
  readonly #parameters: Place[] = [];
  readonly #call: Bytes;
  #siteCount = 0;

  constructor(body: MethodBody, pool: PoolBuilder, ids: Ids, origin: Origin, detail: Detail) {
    const all = [...body.code.values()];
    if (all.some(({ opcode }) => opcode === OP.jsr)) throw new RangeError('it was compiled for Java 5 or older');
    // Without names, nothing else tells a local that holds an object under construction, which no probe may take.
    if (detail === 'values' && !origin.hasNames && storesUnfinished(body, pool)) throw new RangeError('it lacks -g');
    const stacks = stacksOf(body.code, body.owner.pool);
    const { pieces, statements } = statementsOf(body, stacks, origin.source);
    this.#body = body;
    this.#pool = pool;
    this.#ids = ids;
    this.#origin = origin;
    this.#id = ids.next('function');
    this.#accesses = new Accesses(body, stacks, origin.hasNames);
    this.#statements = detail === 'calls' ? [] : statements;
    this.#call = load(CALL, body.maxLocals);
    this.#probeEntry(all);
    if (detail !== 'calls') this.#probeSteps(pieces);
    for (const { instructions, statement } of pieces) {
      for (const instruction of instructions) {
        if (statement && detail === 'values') this.#probeValues(instruction, statement);
        this.#probeExit(instruction);
      }
    }
  }

  describe(): Table {
    const { owner, method, lines } = this.#body;
    const { file, path, source, isIncluded, makesThreads } = this.#origin;
    const numbers = lines.map(({ line }) => line);
    const constructs = method.name === '<init>';
    const params = this.#parameters.map((each) => each.path);
    const written = [...this.#paths.values()].flatMap(({ writes }) => [...writes]);
    const first = constructs ? (numbers[0] ?? 1) : Math.min(...numbers);
    const facts: FunctionFacts = {
      name: `${shortName(owner.name)}.${method.name}`,
      file,
      line: source.declarationOf(constructs ? simpleName(owner.name) : method.name, first),
      endLine: source.endOf(Math.max(...numbers)),
      params,
      locals: [...new Set(written.filter((name) => !name.includes('.') && !params.includes(name)))],
      kind: constructs ? 'constructor' : method.name === '<clinit>' ? 'module' : undefined,
    };
    const events: unknown[] = [
      ['file', file, path],
      ['function', this.#id, facts],
    ];
    const ids = new Map(this.#statements.map((each) => [each, this.#ids.next('statement')]));
    const statements = [...ids].map(([statement, id]): Table => {
      const { line, endLine, kind, parent } = statement;
      const { reads, writes, changes, owners, sites } = this.#pathsOf(statement);
      const listed = (paths: Set<string>): string[] | undefined => (paths.size > 0 ? [...paths] : undefined);
      const described: StatementFacts = {
        fn: this.#id,
        line,
        endLine: endLine > line ? endLine : undefined,
        kind,
        parent: parent && ids.get(parent),
        reads: listed(reads),
        writes: listed(writes),
        changes: listed(changes),
      };
      events.push(['statement', id, described]);
      const classes = [...owners].map((name) => `,${JSON.stringify(simpleName(name))},${this.#ids.ofClass(name)}`);
      const rows = [...sites.values()].map(({ place, flags, number }) => [
        number,
        `,${JSON.stringify(place.path)},`,
        letterOf(place.type),
        // A for-each loop reads its items once, and uses them in every pass.
        /^(\w+: ?)?for ?\([^;]*:/.test(source.at(line)) ? flags & ~SITE.listed : flags,
      ]);
      return [id, `,${id}${classes.join('')}`, rows];
    });
    const flags = { constructs, main: method.name === 'main', included: isIncluded, makesThreads };
    return [
      this.#id,
      events.map((event) => `${JSON.stringify(event)}\n`).join(''),
      this.#ids.ofClass(owner.name),
      Object.entries(FUNCTION).reduce((sum, [name, bit]) => sum + (flags[name as keyof typeof flags] ? bit : 0), 0),
      this.#parameters.map(({ type }) => letterOf(type)).join(''),
      letterOf(resultOf(method.signature)),
      this.#siteCount,
      statements,
    ];
  }

  #probeEntry(all: Instruction[]): void {
    const { insertions } = this;
    const { method, maxLocals, owner } = this.#body;
    const { superCall, parameters } = this.#accesses;
    // A coverage tool's code comes before the parameters have names.
    const entry = Math.min(...this.#body.variables.map(({ start }) => start));
    const usesThis = all.some(({ opcode, operand }) => opcode === OP.aload && operand === 0);
    const code = [
      this.#pool.int(this.#id),
      this.#pool.member(OP.invokestatic, PROBE, 'enter', `(I)${signatureOf(CALL)}`),
      load(CALL, maxLocals, OP.istore),
    ];
    for (const { slot, type } of parameters) {
      const isThis = slot === 0 && !method.isStatic;
      const place = this.#accesses.variable(slot, entry, type);
      if (!place || (isThis && !usesThis) || /^(val|this)\$/.test(place.path)) continue;
      const number = this.#parameters.push({ path: place.path, type }) - 1;
      if (!isThis || method.name !== '<init>') code.push(load(type, slot), this.#invoke('argument', type, number));
    }
    insertions.prologue = code.flat().concat(this.#invoke('begin'));
    insertions.local = CALL;
    insertions.extraStack = 6;
    // The verifier lets no handler span the call of `super`. The agent ends such a call when its caller goes on.
    if (superCall || method.name !== '<init>') {
      const rethrow = [OP.dup, ...this.#invoke('thrown', OBJECT), OP.athrow];
      insertions.onThrow = { from: superCall?.end ?? 0, code: rethrow };
    }
    if (!superCall) return;
    const delegate = this.#ids.ofClass(owner.pool.member(superCall.operand).className);
    insertions.add('before', superCall.index, this.#invoke('delegate', undefined, delegate));
    insertions.add('after', superCall.index, load(OBJECT, 0), this.#invoke('constructed', OBJECT));
  }

  #probeSteps(pieces: Piece[]): void {
    const numbers = new Map(this.#statements.map((each, number) => [each, number]));
    for (const { start, statement } of pieces) {
      if (statement) this.insertions.add('before', start, this.#invoke('step', undefined, numbers.get(statement)));
    }
    // A step to the statement that is under way is no step, so a loop within one statement has to end it.
    for (const { index, successors } of this.#body.code.values()) {
      const target = successors.find((each) => each <= index);
      if (target === undefined) continue;
      const inside = pieces.flatMap((each) => (each.start >= target && each.start <= index && each.statement) || []);
      if (new Set(inside).size === 1) this.insertions.add('before', index, this.#invoke('again'));
    }
  }

  #probeValues(instruction: Instruction, statement: Statement): void {
    const { insertions } = this;
    const { index, opcode, operand } = instruction;
    const read = this.#accesses.readBy(instruction);
    if (read) insertions.add('after', index, dup(read.type), this.#read(statement, read));
    const place = this.#accesses.writtenBy(instruction);
    if (!place) return;
    this.#pathsOf(statement).writes.add(place.path);
    const write = this.#site(statement, place, SITE.writes);
    if (opcode === OP.iinc) {
      insertions.add('before', index, load('int', operand), this.#read(statement, { ...place, isRead: true }));
      insertions.add('after', index, load('int', operand), write);
    } else if (opcode === OP.putfield || opcode === OP.putstatic) {
      // Told afterwards, since the write may throw.
      insertions.add('before', index, dup(place.type, Number(opcode === OP.putfield)));
      insertions.add('after', index, write);
    } else insertions.add('before', index, dup(place.type), write);
  }

  #probeExit(instruction: Instruction): void {
    if (!isBetween(instruction, 'ireturn', 'return')) return;
    const type = resultOf(this.#body.method.signature);
    const value = type === 'void' ? [OP.aconstNull] : dup(type);
    this.insertions.add('before', instruction.index, value, this.#invoke('leave', type));
  }

  #read(statement: Statement, read: Place & Use): Bytes {
    const { reads, changes } = this.#pathsOf(statement);
    const isListed = read.isRead && !read.isResult;
    if (isListed) reads.add(read.path);
    if (read.isChanged) changes.add(read.path);
    const flags =
      (read.isRead ? 0 : SITE.identityOnly) |
      (read.isWatched ? SITE.watched : 0) |
      (read.isChanged ? SITE.changed : 0) |
      (isListed ? SITE.listed : 0);
    return this.#site(statement, read, flags);
  }

  #site(statement: Statement, place: Place, flags: number): Bytes {
    const { sites, owners } = this.#pathsOf(statement);
    if (place.owner) owners.add(place.owner);
    const key = `${place.path} ${letterOf(place.type)} ${flags & SITE.writes}`;
    const site = remember(sites, key, () => ({ place, flags, number: this.#siteCount++ }));
    site.flags = ((site.flags | flags) & ~SITE.identityOnly) | (site.flags & flags);
    return this.#invoke('value', place.type, site.number);
  }

  #pathsOf(statement: Statement): Paths {
    return remember(this.#paths, statement, () => ({
      reads: new Set(),
      writes: new Set(),
      changes: new Set(),
      owners: new Set(),
      sites: new Map(),
    }));
  }

  /** Hands over the value on the stack, if `type` says that there is one. Every primitive goes as a long. */
  #invoke(name: string, type?: string, number?: number): Bytes {
    const pool = this.#pool;
    const kind = type === undefined ? -1 : kindOf(type);
    const bits =
      kind === 2 || kind === 3 ? pool.member(OP.invokestatic, 'java.lang.Double', 'doubleToRawLongBits', '(D)J') : [];
    const value = type === undefined ? '' : kind === 4 ? signatureOf(OBJECT) : 'J';
    return [
      ...(kind === 0 ? [I2L] : kind === 2 ? [F2D] : []),
      ...bits,
      ...this.#call,
      ...(number === undefined ? [] : pool.int(number)),
      ...pool.member(OP.invokestatic, PROBE, name, `(${value}${signatureOf(CALL)}${number === undefined ? '' : 'I'})V`),
    ];
  }
}

function letterOf(type: string): string {
  return type === 'void' ? 'V' : kindOf(type) === 4 ? 'L' : signatureOf(type);
}
