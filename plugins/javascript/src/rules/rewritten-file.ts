import type { AnyNode } from 'acorn';
import type { CallTrace, RuleSource } from 'debugmcp-plugin-api';
import { findFunctions, answersTo } from '../breakpoints/find-functions.ts';
import { SourceNames } from '../expressions/source-names.ts';
import type { SiteCode } from '../in-target/rules.ts';
import type { TraceSetup } from '../in-target/tracer.ts';
import { Insertions } from '../recorder/rewrite/insertions.ts';
import { forEachChild, isFunction } from '../recorder/rewrite/nodes.ts';
import { endOfTokenBefore, findToken, parseSource, type Parsed } from '../recorder/rewrite/parse.ts';
import { nodesAround, Place } from '../recorder/rewrite/places.ts';
import { isDirective } from '../recorder/rewrite/statements.ts';
import { lastAtMost, lineStartsOf, sourceOffset, type RewrittenText } from '../recorder/script.ts';
import { readText } from '../scripts/files.ts';
import { isSamePath } from '../scripts/paths.ts';
import type { SourceMap } from '../scripts/source-map.ts';
import type { Position } from '../scripts/syntax.ts';
import { rewriteForTrace, type TraceInsertion } from '../tracing/rewrite-function.ts';
import { detach, type Inputs } from './expressions.ts';

/** Where a breakpoint is wanted. A line is counted from 0. */
export type Spot = { path: string; line: number } | { name: string };

/** Code before a statement that asks a function of the registry whether to stop, and passes it the variables. */
export interface Site {
  slot: string;
  statement: AnyNode;
  place: Place;
  /** It runs once for each call, at the start of the function's body. */
  isEntry: boolean;
  inputs: Inputs;
  /** Where its code goes in the source. */
  offset: number;
}

/** What is inserted into a file. */
export interface Contents {
  sites: Site[];
  trace: TraceInsertion[];
}

/** A breakpoint that a file's sites serve. */
export interface Assignment {
  codes: Map<Site, SiteCode>;
  /** The line of the breakpoint's own file that it stops on. */
  line?: number;
  /** Nothing refers to its function. */
  isUnused: boolean;
}

type Target = Pick<Site, 'statement' | 'place' | 'isEntry'>;

const STOPS_AT_START = /^(Expression|Return|Throw|If|Switch|Break|Continue)Statement$/;
const HAS_LIST = /^(Program|BlockStatement|StaticBlock|SwitchCase)$/;
const MAX_SPARES = 50;
let lastKey = 0;

/** One text that a script is compiled from, and the sites in it. */
export class RewrittenFile {
  readonly parsed: Parsed;
  readonly columnOffset: number;
  map: SourceMap | undefined;
  text: RewrittenText;
  contents: Contents = { sites: [], trace: [] };
  readonly #registry: string;
  readonly #sourceLines: number[];
  readonly #originals = new Map<string, string | undefined>();
  #codeLines: number[];
  /** The site that each insertion belongs to. A closing brace has none. */
  #owners: (Site | undefined)[] = [];

  /** Throws if the source does not parse. */
  constructor(path: string, source: string, registry: string, columnOffset = 0) {
    this.parsed = parseSource(source, 'module');
    this.text = { key: `k${++lastKey}`, path, source, code: source, starts: [], ends: [], offsets: [] };
    this.columnOffset = columnOffset;
    this.#registry = registry;
    this.#codeLines = this.#sourceLines = lineStartsOf(source).with(0, -columnOffset);
  }

  /** Whether code of the user's follows an insertion on its line. */
  get shiftsColumns(): boolean {
    const { source, offsets } = this.text;
    return offsets.some((offset) => /^[^\S\r\n]*(?!\/\/)\S/.test(source.slice(offset, offset + 200)));
  }

  /** The sites that a breakpoint needs and the file lacks. Nothing, if it cannot be compiled in. */
  plan(spot: Spot, rule: RuleSource | undefined, isLoaded: boolean): Site[] | undefined {
    const targets = (this.#targetsOf(spot) ?? []).filter((target) => !this.#siteOf(target));
    const sites = targets.flatMap((target) => this.#createSite(target, rule, isLoaded) ?? []);
    const changed = sites.flatMap((site) => [site.offset, ...(needsBraces(site) ? [site.statement.end] : [])]);
    return sites.length === targets.length && (!isLoaded || this.#canEdit(sites, changed)) ? sites : undefined;
  }

  /**
   * Sites that are off, in the loops of a site's function. A stop there is often followed by a condition in such a loop,
   * and V8 cannot edit the function then.
   */
  planSpares({ place }: Site): Site[] {
    const { source } = this.text;
    const starts: number[] = [];
    const visit = (node: AnyNode, isInLoop: boolean): void => {
      if (isInLoop && /Statement$|^VariableDeclaration$/.test(node.type)) starts.push(node.start);
      forEachChild(
        node,
        (child) => isFunction(child) || visit(child, isInLoop || /^(For|While|DoWhile)/.test(node.type)),
      );
    };
    visit(place.owner?.body ?? this.parsed.program, false);
    const beginsLine = (start: number): boolean => /\n[ \t]*$/.test(source.slice(Math.max(start - 200, 0), start));
    return starts
      .filter((start) => this.map ?? beginsLine(start))
      .slice(0, MAX_SPARES)
      .flatMap((start) => this.#statementAt(start) ?? [])
      .flatMap((target) => (this.#siteOf(target) ? [] : (this.#createSite(target, undefined, false) ?? [])));
  }

  /** Nothing, if the calls must be stepped. */
  planTrace(trace: CallTrace): { insertions: TraceInsertion[]; setup: TraceSetup } | undefined {
    const rule = { condition: trace.condition, logged: trace.expressions };
    const [target, ...others] = this.#targetsOf({ name: trace.function }) ?? [];
    const site = target && others.length === 0 && this.#createSite(target, rule, true);
    const code = site && this.#compile(rule, site.place, site.inputs);
    if (!site || !code) return undefined;
    const slot = `${this.text.key}_trace${++lastKey}`;
    const lineAt = (offset: number): number | undefined => {
      const position = positionAt(this.#sourceLines, offset);
      const line = (this.map ? this.map.toOriginal(position) : position)?.line;
      return line === undefined ? undefined : line + 1;
    };
    const traced = rewriteForTrace({ ...site, slot }, this.#registry, lineAt);
    if (
      !traced ||
      !this.#canEdit(
        [site],
        traced.insertions.map(({ offset }) => offset),
      )
    )
      return undefined;
    const { insertions, lines, params } = traced;
    return { insertions, setup: { trace, slot, code, lines, params, isAsync: site.place.owner?.async ?? false } };
  }

  /** Nothing, unless its sites can serve the breakpoint. */
  assign(spot: Spot, rule: RuleSource | undefined): Assignment | undefined {
    const targets = this.#targetsOf(spot);
    const codes = new Map<Site, SiteCode>();
    for (const target of targets ?? []) {
      const site = this.#siteOf(target);
      const inputs = new Map(site?.inputs);
      const code = site && this.#compile(rule, site.place, inputs);
      if (!code || inputs.size > site.inputs.size) return undefined;
      codes.set(site, code);
    }
    if (!targets?.[0]) return undefined;
    const start = positionAt(this.#sourceLines, targets[0].statement.start);
    const isMapped = 'path' in spot && this.map?.covers(spot.path);
    const line = (isMapped ? this.map?.toOriginal(start) : start)?.line;
    return { codes, line, isUnused: targets.every(({ place }) => this.#isUnused(place)) };
  }

  write(contents: Contents): void {
    this.contents = contents;
    const sites = contents.sites.toSorted((a, b) => Number(b.isEntry) - Number(a.isEntry));
    const traced = (role: TraceInsertion['role']): TraceInsertion[] =>
      contents.trace.filter((each) => each.role === role);
    const all: Omit<TraceInsertion, 'role'>[] = [
      ...traced('closes'),
      ...sites.filter(needsBraces).map(({ statement }) => ({ offset: statement.end, text: '}' })),
      ...sites.map((site) => ({
        offset: site.offset,
        text: (needsBraces(site) ? '{' : ';') + this.#codeOf(site),
        owner: site,
      })),
      ...traced('opens'),
      ...traced('ends'),
    ].sort((a, b) => a.offset - b.offset);
    const insertions = new Insertions();
    for (const { offset, text } of all) insertions.add(offset, text);
    this.#owners = all.map(({ owner }) => owner);
    this.text = { ...this.text, ...insertions.applyTo(this.text.source, this.#sourceLines.with(0, 0)) };
    this.#codeLines = lineStartsOf(this.text.code).with(0, -this.columnOffset);
  }

  /** The site whose code holds a position of V8's. `end` is where the user's code goes on. */
  siteAt(position: Position): { site: Site; isStop: boolean; end: Position } | undefined {
    const { starts, ends, code } = this.text;
    const offset = offsetAt(this.#codeLines, position);
    const index = lastAtMost(starts, offset);
    const [site, end = 0] = [this.#owners[index], ends[index]];
    if (!site || offset >= end) return undefined;
    return { site, isStop: code.startsWith('debugger;', offset), end: positionAt(this.#codeLines, end) };
  }

  /** Whether a position of V8's is in the function that has a trace's code. */
  isTracedAt(position: Position): boolean {
    const offset = sourceOffset(this.text, offsetAt(this.#codeLines, position));
    const { trace } = this.contents;
    return trace.some((each) => each.offset <= offset) && trace.some((each) => each.offset >= offset);
  }

  /** A site's code stands for its statement. */
  toSource(position: Position): Position {
    const start = this.siteAt(position)?.site.statement.start;
    return positionAt(this.#sourceLines, start ?? sourceOffset(this.text, offsetAt(this.#codeLines, position)));
  }

  toCode(position: Position): Position {
    const { offsets, ends } = this.text;
    const offset = offsetAt(this.#sourceLines, position);
    const index = lastAtMost(offsets, offset);
    return index < 0 ? position : positionAt(this.#codeLines, ends[index]! + offset - offsets[index]!);
  }

  #createSite(target: Target, rule: RuleSource | undefined, isLoaded: boolean): Site | undefined {
    const { statement, place, isEntry } = target;
    const inputs: Inputs = new Map(place.locals.map((name) => [name, name]));
    // With these, an edit of the rule mostly finds what it needs.
    for (const name of place.mentioned) if (place.readiness(name) === 'safe') inputs.set(name, name);
    if (place.mentioned.has('this') && hasPlainThis(place)) inputs.set('$this', 'this');
    const known = new Set(inputs.keys());
    if (!this.#compile(rule, place, inputs)) return undefined;
    // V8 keeps a function's old code if it would have to capture more.
    const isCaptured = (code: string): boolean => place.mentioned.has(code.split('.')[0] ?? '');
    if (isLoaded && [...inputs].some(([name, code]) => !known.has(name) && !isCaptured(code))) return undefined;
    const before = endOfTokenBefore(this.text.source, statement.start, this.parsed.comments);
    const offset = isLoaded || before === 0 ? statement.start : before;
    return { ...target, slot: `${this.text.key}_${isEntry ? 'call' : ''}${statement.start}`, inputs, offset };
  }

  /**
   * V8 matches the functions of an edited script by comparing lines. One whose first or last line has changed may go
   * unmatched, and then keeps its old code without a word.
   */
  #canEdit(added: Site[], changed: number[]): boolean {
    const lineAt = (offset: number): string => {
      const index = lastAtMost(this.#sourceLines, offset);
      return this.text.source.slice(Math.max(this.#sourceLines[index] ?? 0, 0), this.#sourceLines[index + 1]);
    };
    const edges = [...this.contents.sites, ...added]
      .flatMap(({ place }) => place.ancestors.filter(isFunction))
      .flatMap(({ start, body, end }) => [start, body.start, end - 1].map(lineAt));
    return added.every(({ place }) => place.owner) && !changed.some((offset) => edges.includes(lineAt(offset)));
  }

  /** Optimized code drops a variable after its last use, so each is used once more after the stop. */
  #codeOf({ slot, inputs, place }: Site): string {
    const stop = `{debugger;[${place.locals.join()}]}`;
    return `try{if(${this.#registry}.${slot}?.(${[...inputs.values()].join()}))${stop}}catch${stop}`;
  }

  #siteOf({ statement, isEntry }: Target): Site | undefined {
    return this.contents.sites.find((site) => site.statement === statement && site.isEntry === isEntry);
  }

  #compile(rule: RuleSource | undefined, place: Place, inputs: Inputs): SiteCode | undefined {
    const all = [rule?.condition ?? 'true', ...(rule?.logged ?? [])];
    const names = this.#namesAt(place);
    const [condition, ...logged] = all.flatMap((each) => detach(each, names, inputs) ?? []);
    return condition && logged.length === all.length - 1
      ? { params: [...inputs.keys()], condition, logged }
      : undefined;
  }

  #namesAt(place: Place): SourceNames {
    const { map, text } = this;
    const locate = (offset: number): Position => positionAt(this.#sourceLines, offset);
    const { path } = map?.toOriginal(locate(place.offset)) ?? text;
    const isCompiled = map !== undefined || !/\.[cm]?js$/.test(path);
    if (isCompiled && !this.#originals.has(path)) this.#originals.set(path, map?.contentOf(path) ?? readText(path));
    const original = isCompiled ? this.#originals.get(path) : '';
    return new SourceNames(place, { source: text.source, map, positionAt: locate, path, original });
  }

  #targetsOf(spot: Spot): Target[] | undefined {
    const { source, path } = this.text;
    const isEntry = 'name' in spot;
    let starts: Position[] = [];
    if (isEntry) starts = findFunctions(source, (name) => answersTo(name, spot.name));
    else if (this.map?.covers(spot.path)) starts = this.map.toGenerated(spot.path, spot.line);
    else if (isSamePath(path, spot.path)) starts = [{ line: spot.line, column: 0 }];
    const targets = starts.flatMap((start) => {
      const offset = offsetAt(isEntry ? this.#sourceLines.with(0, 0) : this.#sourceLines, start);
      return (isEntry ? this.#entryAt(offset) : this.#statementAt(offset)) ?? [];
    });
    return targets.length === starts.length ? targets : undefined;
  }

  #entryAt(offset: number): Target | undefined {
    const nodes = nodesAround(this.parsed.program, offset);
    // The first statement may begin with a function of its own.
    const index = nodes.findLastIndex((node) => isFunction(node) && node.start < offset);
    const body = nodes[index + 1];
    const statement = body?.type === 'BlockStatement' && body.body.find((each) => !isDirective(each));
    return statement ? targetOf(nodes.slice(0, index + 2), statement, true) : undefined;
  }

  /** The statement that begins at the next token, if V8's breakpoint would be hit once each time it begins. */
  #statementAt(from: number): Target | undefined {
    const { source } = this.text;
    const isInComment = this.parsed.comments.some(({ start, end }) => start < from && from < end);
    const offset = findToken(source, Math.min(from, source.length));
    const nodes = nodesAround(this.parsed.program, offset);
    const index = nodes.findLastIndex(({ type, start }) => start === offset && /Statement$|Declaration$/.test(type));
    const [parent, statement] = [nodes[index - 1], nodes[index]];
    if (isInComment || !parent || !statement || isDirective(statement)) return undefined;
    const isBody = ['body', 'consequent', 'alternate'].some((key) => Reflect.get(parent, key) === statement);
    if (!HAS_LIST.test(parent.type) && (!isBody || parent.type === 'LabeledStatement')) return undefined;
    const first = firstStopOf(statement);
    const isOnItsLine = first !== undefined && !/[\n\r\u2028\u2029]/.test(source.slice(offset, first));
    return isOnItsLine ? targetOf(nodes.slice(0, index), statement, false) : undefined;
  }

  /** V8 leaves out a declared function that nothing refers to. */
  #isUnused({ ancestors }: Place): boolean {
    return ancestors.some((node, index) => {
      if (node.type !== 'FunctionDeclaration' || !node.id || ancestors[index - 1]?.type.startsWith('Export'))
        return false;
      const { source } = this.text;
      return source.indexOf(node.id.name) === source.lastIndexOf(node.id.name);
    });
  }
}

function needsBraces({ place }: Site): boolean {
  return !HAS_LIST.test(place.ancestors.at(-1)?.type ?? '');
}

function targetOf(ancestors: AnyNode[], statement: AnyNode, isEntry: boolean): Target | undefined {
  // Below a `with`, reading a name can run a getter.
  if (ancestors.some(({ type }) => type === 'WithStatement')) return undefined;
  return { statement, place: new Place(ancestors, statement.start), isEntry };
}

function firstStopOf(node: AnyNode | null | undefined): number | undefined {
  if (node?.type === 'ExportNamedDeclaration') return firstStopOf(node.declaration);
  if (node?.type === 'VariableDeclaration') return node.declarations[0]?.init?.start;
  if (node?.type === 'ForStatement')
    return node.init?.type === 'VariableDeclaration' ? firstStopOf(node.init) : node.init?.start;
  return node && STOPS_AT_START.test(node.type) ? node.start : undefined;
}

/** In a constructor, `this` cannot be read before `super()`. */
function hasPlainThis({ ancestors, owner }: Place): boolean {
  const parent = owner && ancestors[ancestors.indexOf(owner) - 1];
  return (
    owner?.type !== 'ArrowFunctionExpression' && !(parent?.type === 'MethodDefinition' && parent.kind === 'constructor')
  );
}

function offsetAt(lines: number[], { line, column }: Position): number {
  return (lines[line] ?? Infinity) + column;
}

function positionAt(lines: number[], offset: number): Position {
  const line = Math.max(lastAtMost(lines, offset), 0);
  return { line, column: offset - lines[line]! };
}
