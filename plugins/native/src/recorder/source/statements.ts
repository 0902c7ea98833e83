// The statements of one function, found by brackets and keywords. What is not understood is one plain statement.
import type { StatementFacts } from 'debugmcp-plugin-api';
import { isName, type Source } from './tokens.ts';

export interface Statement {
  /** Its own tokens, without those of the statements inside it. */
  tokens: number[];
  kind?: StatementFacts['kind'];
  parent?: Statement;
  /** The statement whose variables take its value, as a `let` takes that of an arm of its `match`. */
  gives?: Statement;
}

export interface Body {
  /** Its first and last token, with the parameters. */
  start: number;
  end: number;
  owners: Map<number, Statement>;
}

/** Where an expression's value goes. */
type Use = 'return' | Statement | undefined;

const C_HEADS: Record<string, Statement['kind']> = {
  if: 'branch',
  switch: 'branch',
  for: 'loop',
  while: 'loop',
  catch: 'catch',
};
const RUST_HEADS: Record<string, Statement['kind']> = {
  if: 'branch',
  match: 'branch',
  for: 'loop',
  while: 'loop',
  loop: 'loop',
};
const RUST_ITEM = /^(fn|struct|enum|impl|trait|mod|use|static|type|extern|pub|macro_rules)$/;

/** `start` is where the function's head is, or the `|` of a closure. Nothing if no body follows. */
export function parseBody(source: Source, start: number, isClosure: boolean): Body | undefined {
  const parser = new Parser(source);
  const end = source.isRust ? parser.rustFunction(start, isClosure) : parser.cFunction(start);
  return end === undefined ? undefined : { start, end, owners: parser.owners };
}

class Parser {
  readonly owners = new Map<number, Statement>();
  readonly #source: Source;

  constructor(source: Source) {
    this.#source = source;
  }

  cFunction(start: number): number | undefined {
    const source = this.#source;
    const limit = source.tokens.length;
    let open = source.find(['{', ';', '}', ':'], start, limit);
    if (source.text(open) === ':') {
      // A constructor's initialisers, each of which ends with a group.
      do {
        const end = source.after(source.find(['(', '{'], open + 1, limit));
        this.#add(open + 1, end, undefined);
        open = source.find([',', '{'], end, limit);
      } while (source.text(open) === ',');
    }
    if (source.text(open) !== '{') return undefined;
    let end = this.#c(open, limit, undefined);
    while (source.text(end) === 'catch') end = this.#c(end, limit, undefined);
    return end - 1;
  }

  /** Returns the index after the statement, as the others do. */
  #c(at: number, limit: number, parent: Statement | undefined): number {
    const source = this.#source;
    const text = source.text(at);
    if (at >= limit) return limit;
    if (text === '{') {
      const close = source.after(at) - 1;
      for (let next = at + 1; next < close;) next = this.#c(next, close, parent);
      return close + 1;
    }
    if (text === ';' || text === 'try' || text === 'else' || text === '}') return at + 1;
    if (text === 'case' || (isName(text) && source.text(at + 1) === ':'))
      return this.#c(source.find([':'], at, limit) + 1, limit, parent);
    if (text === 'do') {
      const loop: Statement = { tokens: [], kind: 'loop', parent };
      const test = this.#c(at + 1, limit, loop);
      const end = source.find([';'], test, limit) + 1;
      this.#own(loop, test, end);
      return end;
    }
    const afterHead = source.after(source.text(at + 1) === 'constexpr' ? at + 2 : at + 1);
    // A macro with a block, such as a section of a test, decides whether the block runs.
    const isMacro = isName(text) && source.text(at + 1) === '(' && source.text(afterHead) === '{' && text !== 'return';
    if (Object.hasOwn(C_HEADS, text) || isMacro) {
      const head = this.#add(at, afterHead, parent, Object.hasOwn(C_HEADS, text) ? C_HEADS[text] : 'branch');
      const end = this.#c(afterHead, limit, head);
      return text === 'if' && source.text(end) === 'else' ? this.#c(end + 1, limit, head) : end;
    }
    // A macro may have no semicolon after it.
    const stop = source.find([';', 'if', 'for', 'while', 'switch', 'return'], source.after(at), limit);
    const end = source.text(stop) === ';' ? stop + 1 : stop;
    this.#add(at, end, parent, kindOf(text, source.text(at + 1)));
    return end;
  }

  rustFunction(start: number, isClosure: boolean): number | undefined {
    const source = this.#source;
    const limit = source.tokens.length;
    if (isClosure) {
      const bar = source.find(['|', '||', '{'], start, limit);
      const head =
        source.text(bar) === '|' ? source.find(['|'], bar + 1, limit) + 1 : bar + Number(source.text(bar) === '||');
      const body = source.text(head) === '->' ? source.find(['{'], head, limit) : head;
      const end = source.text(body) === '{' ? source.after(body) : source.find([',', ';', ')', ']', '}'], body, limit);
      this.#rustStatement(body, end, undefined, 'return');
      return end - 1;
    }
    const open = source.find(['{', ';', '}'], start, limit);
    return source.text(open) === '{' ? this.#block(open, undefined, 'return') - 1 : undefined;
  }

  #block(open: number, parent: Statement | undefined, use: Use): number {
    const source = this.#source;
    const close = source.after(open) - 1;
    for (let at = open + 1; at < close;) {
      const text = source.text(at);
      if (text === '#') at = source.after(source.find(['['], at, close));
      else if (text === ';') at++;
      else if (text.startsWith("'") && source.text(at + 1) === ':') at += 2;
      else if (RUST_ITEM.test(text)) at = source.after(source.find(['{', ';'], at, close));
      else {
        const whole = this.#endOfBlockLike(at, close);
        const isWhole = whole !== undefined && !/^[.?]$/.test(source.text(whole));
        const end = isWhole ? whole : source.find([';'], at, close);
        this.#rustStatement(at, end, parent, end === close ? use : undefined);
        at = Math.max(end, at + 1);
      }
    }
    return close + 1;
  }

  #rustStatement(start: number, end: number, parent: Statement | undefined, use: Use): void {
    const source = this.#source;
    if (this.#endOfBlockLike(start, end) === end) return this.#blockLike(start, end, parent, use);
    const kind = kindOf(source.text(start), source.text(start + 1)) ?? (use === 'return' ? use : undefined);
    const statement: Statement = { tokens: [], kind, parent, gives: use === 'return' ? undefined : use };
    for (let at = start; at < end;) {
      const [text, before] = [source.text(at), source.text(at - 1)];
      // Most braces in an expression are a struct's.
      const inner =
        text !== '{' || /^(=|else|\|\|?|move|async)$/.test(before) ? this.#endOfBlockLike(at, end) : undefined;
      if (inner === undefined || (source.line(at) === source.line(inner - 1) && before !== 'else')) {
        this.#own(statement, at, ++at);
        continue;
      }
      if (before === 'else') statement.kind = 'branch';
      const taker = before === 'return' ? before : before === '=' && inner === end ? statement : undefined;
      this.#blockLike(at, inner, before === 'else' ? statement : parent, taker);
      at = inner;
    }
  }

  /** Of a block, or of an `if`, a `match` or a loop. */
  #endOfBlockLike(start: number, limit: number): number | undefined {
    const source = this.#source;
    const text = source.text(start);
    if (text !== '{' && text !== 'unsafe' && !Object.hasOwn(RUST_HEADS, text)) return undefined;
    const open = this.#endOfHead(start, limit);
    if (open >= limit || source.text(open) !== '{') return undefined;
    const end = source.after(open);
    return text === 'if' && source.text(end) === 'else' ? this.#endOfBlockLike(end + 1, limit) : end;
  }

  /** A pattern may have braces of its own. */
  #endOfHead(start: number, limit: number): number {
    const source = this.#source;
    let at = source.text(start) === 'for' ? source.find(['in'], start, limit) : start;
    while (source.text((at = source.find(['{', 'let', '=>', ')'], at, limit))) === 'let' && at < limit)
      at = source.find(['='], at, limit);
    return at;
  }

  #blockLike(start: number, end: number, parent: Statement | undefined, use: Use): void {
    const source = this.#source;
    const [text, open] = [source.text(start), this.#endOfHead(start, end)];
    if (!Object.hasOwn(RUST_HEADS, text)) return void this.#block(open, parent, use);
    const head = this.#add(start, open, parent, RUST_HEADS[text]);
    if (text === 'match') return this.#arms(open, head, use);
    const next = this.#block(open, head, text === 'if' ? use : undefined);
    if (next < end) this.#blockLike(next + 1, end, head, use);
  }

  #arms(open: number, head: Statement, use: Use): void {
    const source = this.#source;
    const close = source.after(open) - 1;
    for (let at = open + 1; at < close;) {
      const arrow = source.find(['=>'], at, close);
      if (arrow === close) return;
      this.#add(at, arrow + 1, head, source.find(['if'], at, arrow) < arrow ? 'branch' : undefined);
      const whole = this.#endOfBlockLike(arrow + 1, close);
      const end = whole !== undefined && !/^[.?]$/.test(source.text(whole)) ? whole : source.find([','], arrow, close);
      this.#rustStatement(arrow + 1, end, head, use);
      at = source.text(end) === ',' ? end + 1 : end;
    }
  }

  #add(start: number, end: number, parent: Statement | undefined, kind?: Statement['kind']): Statement {
    const statement: Statement = { tokens: [], kind, parent };
    this.#own(statement, start, end);
    return statement;
  }

  #own(statement: Statement, start: number, end: number): void {
    for (let at = start; at < end; at++) {
      statement.tokens.push(at);
      this.owners.set(at, statement);
    }
  }
}

function kindOf(first: string, second: string): Statement['kind'] {
  if (first === 'return' || first === 'co_return') return 'return';
  if (first === 'throw' || (second === '!' && /^(panic|unreachable|todo|unimplemented)$/.test(first))) return 'throw';
  if (/^(break|continue|goto)$/.test(first)) return 'jump';
  return /^((debug_)?assert|(\w+_)?(ASSERT|EXPECT|REQUIRE|CHECK))(_|$)/.test(first) && /^[(!]$/.test(second)
    ? 'assert'
    : undefined;
}
