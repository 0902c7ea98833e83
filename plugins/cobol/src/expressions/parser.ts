import Big from 'big.js';
import { DataError } from '../data/place.ts';
import { isIntrinsic } from '../functions/intrinsics.ts';
import type { Program } from '../program.ts';
import { isWord, toBytes, Tokenizer, type Token } from '../source/tokens.ts';
import { classNamed } from './classes.ts';
import { Cursor } from './cursor.ts';
import { figurative, quoted } from './literals.ts';
import { findConstant, itemsNamed } from './names.ts';
import {
  type Arithmetic,
  type Part,
  type Comparison,
  type Expression,
  type Name,
  type Range,
  type Reference,
  type Relation,
} from './syntax.ts';

const ZERO: Expression = { kind: 'literal', value: { kind: 'number', number: Big(0) } };
/** Unlike the number, it can be compared with text. */
const ZEROS: Expression = { kind: 'literal', value: { kind: 'fill', bytes: Buffer.from('0'), isZero: true } };
const SIGNS = { POSITIVE: '>', NEGATIVE: '<', ZERO: '=', ZEROS: '=', ZEROES: '=' } as const;
const OPPOSITES = { '=': '<>', '<>': '=', '<': '>=', '>=': '<', '>': '<=', '<=': '>' } as const;
const MAX_NESTING = 100;

/** The program says which words are its own classes, which are functions, and what its decimal point is. */
export function parseExpression(source: string, program?: Program): Expression {
  return new Parser(new Cursor(new Tokenizer().split(toBytes(source))), program).whole();
}

/** The value of a name that is a constant or a symbolic character. */
export function constantNamed(name: Name, program: Program): Expression | undefined {
  if (itemsNamed(program, name).length > 0) return undefined;
  const byte = program.specialNames?.characters.get(name[0]);
  if (byte !== undefined) return { kind: 'literal', value: { kind: 'text', bytes: Buffer.of(byte) } };
  const constant = findConstant(program, name[0]);
  if (constant?.value.some((token) => isWord(token, 'NEXT', 'START')))
    throw new DataError(`${name[0]} is an offset that the compiler worked out, and has not kept`);
  return constant && inIntegers(new Parser(new Cursor(constant.value), program, constant.isLeftToRight).whole());
}

/** cobc drops the fraction after each operation of a constant. A sign is none. */
function inIntegers(expression: Expression): Expression {
  if (expression.kind !== 'arithmetic') return expression;
  const operation = { ...expression, left: inIntegers(expression.left), right: inIntegers(expression.right) };
  return expression.left === ZERO ? operation : { kind: 'function', name: 'INTEGER-PART', operands: [operation] };
}

/** The reference that starts at a token of a statement, and how many tokens it has. */
export function parseReference(tokens: Token[], at: number): { reference: Reference; length: number } {
  const cursor = new Cursor(tokens, at);
  return { reference: new Parser(cursor).reference(), length: cursor.at - at };
}

/** The name that the tokens start with. */
export function parseName(tokens: Token[]): Name {
  return new Parser(new Cursor(tokens)).name();
}

/** An 88-level's values, and the one that SET TO FALSE stores. */
export function parseValues(tokens: Token[]): { ranges: Range[]; whenFalse?: Expression } {
  const cursor = new Cursor(tokens);
  const parser = new Parser(cursor);
  const ranges: Range[] = [];
  while (cursor.next && !cursor.sees('WHEN', 'SET', 'TO', 'FALSE')) {
    ranges.push({ from: parser.joined(), through: cursor.accept('THRU', 'THROUGH') && parser.joined() });
    cursor.accept(',', ';');
  }
  while (cursor.accept('WHEN', 'SET', 'TO', 'FALSE', 'IS'));
  return { ranges, whenFalse: cursor.next && parser.joined() };
}

/** Each method reads one level of precedence, from the loosest to the tightest. */
class Parser {
  readonly #cursor: Cursor;
  readonly #program: Program | undefined;
  readonly #isLeftToRight: boolean;
  /** The comparison that an abbreviated one repeats. */
  #last: Comparison | undefined;
  #nesting = 0;
  /** What the innermost parentheses hold, if it is a list. */
  #list: 'subscripts' | 'arguments' | undefined;

  constructor(cursor: Cursor, program?: Program, isLeftToRight = false) {
    this.#cursor = cursor;
    this.#program = program;
    this.#isLeftToRight = isLeftToRight;
  }

  whole(): Expression {
    const expression = this.condition();
    this.#cursor.accept('.');
    if (this.#cursor.next) throw this.#cursor.unexpected('an operator or the end');
    return expression;
  }

  condition(): Expression {
    let left = this.#conjunction();
    while (this.#cursor.accept('OR')) left = { kind: 'or', left, right: this.#conjunction() };
    return left;
  }

  #conjunction(): Expression {
    let left = this.#negation();
    while (this.#cursor.accept('AND')) left = { kind: 'and', left, right: this.#negation() };
    return left;
  }

  #negation(): Expression {
    const last = this.#last;
    const relation = last && this.#relation();
    if (last && relation) return this.#comparison(last.left, relation);
    if (this.#cursor.accept('NOT')) return { kind: 'not', operand: this.#nested(() => this.#negation()) };
    const operand = this.#sum();
    return this.#test(operand) ?? (last ? { ...last, right: operand, isAbbreviated: true } : operand);
  }

  #test(left: Expression): Expression | undefined {
    const cursor = this.#cursor;
    const relation = this.#relation();
    if (relation) return this.#comparison(left, relation);
    const start = cursor.at;
    cursor.accept('IS');
    const isNegated = cursor.accept('NOT');
    const name = cursor.next?.text ?? '';
    const members = classNamed(name, this.#program);
    const sign = cursor.accept(...(Object.keys(SIGNS) as (keyof typeof SIGNS)[]));
    let test: Expression;
    if (members && cursor.accept(name)) test = { kind: 'class', name, members, operand: left };
    else if (sign)
      test = { kind: 'comparison', relation: SIGNS[sign], left, right: SIGNS[sign] === '=' ? ZEROS : ZERO };
    else if (cursor.accept('OMITTED')) test = isOmitted(left);
    else if (cursor.at === start) return undefined;
    else throw cursor.unexpected('a relation or a class, such as = or NUMERIC');
    return isNegated ? { kind: 'not', operand: test } : test;
  }

  #comparison(left: Expression, relation: Relation): Expression {
    if (!this.#cursor.opensOn('AND', 'OR'))
      return (this.#last = { kind: 'comparison', relation, left, right: this.#sum() });
    // As in `A = (1 OR 2)`, where each operand inside is an abbreviated comparison.
    this.#last = { kind: 'comparison', relation, left, right: ZERO };
    return this.#operand();
  }

  #relation(): Relation | undefined {
    const cursor = this.#cursor;
    const start = cursor.at;
    cursor.accept('IS');
    const isNegated = cursor.accept('NOT');
    let relation: Relation | undefined = cursor.accept('=', '<>', '<', '<=', '>', '>=');
    if (!relation && cursor.accept('EQUAL', 'EQUALS', '==')) relation = '=';
    if (!relation && cursor.accept('!=')) relation = '<>';
    const word = relation ? undefined : cursor.accept('GREATER', 'LESS');
    if (word) {
      cursor.accept('THAN');
      const orEqual = cursor.accept('OR') && (cursor.expect('EQUAL'), '=' as const);
      relation = `${word === 'LESS' ? '<' : '>'}${orEqual ?? ''}`;
    }
    if (relation) cursor.accept('TO');
    else cursor.at = start;
    return relation && isNegated ? OPPOSITES[relation] : relation;
  }

  #sum(): Expression {
    if (this.#isLeftToRight) return this.#chain(['+', '-', '*', '/', '**'], () => this.joined());
    return this.#chain(['+', '-'], () => this.#chain(['*', '/'], () => this.#chain(['**'], () => this.joined())));
  }

  #chain(operators: Arithmetic[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; !this.#seesSignedArgument() && (operator = this.#cursor.accept(...operators));) {
      left = { kind: 'arithmetic', operator, left, right: operand() };
    }
    return left;
  }

  /** `MAX (3 -1)` has two arguments, and `MAX (3 - 1)` has one. */
  #seesSignedArgument(): boolean {
    const cursor = this.#cursor;
    const isSign = cursor.sees('+', '-') && !cursor.next?.isJoined && cursor.ahead(1)?.isJoined === true;
    return this.#list === 'arguments' && isSign && cursor.ahead(1)?.kind === 'number';
  }

  joined(): Expression {
    let left = this.#operand();
    while (this.#cursor.accept('&')) left = { kind: 'concatenation', left, right: this.#operand() };
    return left;
  }

  #operand(): Expression {
    return this.#nested(() => this.#literal() ?? this.#phrase() ?? this.reference());
  }

  #literal(): Expression | undefined {
    const cursor = this.#cursor;
    const repeats = cursor.accept('ALL');
    const number = repeats ? undefined : this.#number();
    if (number) return { kind: 'literal', value: { kind: 'number', number: Big(number), written: number } };
    const text = cursor.take('literal');
    const value = text ? quoted(text) : figurative(cursor.next?.text ?? '');
    if (!text && value) cursor.at++;
    if (!value && repeats) throw cursor.unexpected('a literal');
    const isFill = repeats && value?.kind === 'text' && value.bytes.length > 0;
    if (!isFill) return value && { kind: 'literal', value };
    // cobc takes ALL "0" for ZERO.
    return { kind: 'literal', value: { kind: 'fill', bytes: value.bytes, isZero: value.bytes.toString() === '0' } };
  }

  /** Values are shown with a point, so that is read in every program. A comma in subscripts only parts them. */
  #number(): string | undefined {
    const cursor = this.#cursor;
    const whole = cursor.take('number');
    const isComma = cursor.sees(',') && (!whole || cursor.next?.isJoined) && cursor.ahead(1)?.isJoined;
    const isFraction = isComma && /^\d+$/.test(`${whole ?? ''}${cursor.ahead(1)?.text}`);
    if (!isFraction || this.#program?.dialect.point !== ',' || this.#list === 'subscripts') return whole;
    cursor.at++;
    return `${whole ?? 0}.${cursor.take('number')}`;
  }

  #phrase(): Expression | undefined {
    const cursor = this.#cursor;
    const bytes = cursor.ahead(1)?.text === 'OF' ? cursor.accept('BYTE-LENGTH') : undefined;
    const word = bytes ?? cursor.accept('+', '-', '(', 'LENGTH', 'ADDRESS', 'FUNCTION');
    if (word === '+' || word === '-') return { kind: 'arithmetic', operator: word, left: ZERO, right: this.#operand() };
    if (word === '(') {
      const inner = this.#inside(undefined, () => this.condition());
      cursor.expect(')');
      return inner;
    }
    if (word === 'FUNCTION' || (!word && this.#seesFunction())) return this.#function();
    if (!word) return undefined;
    // The REPOSITORY paragraph lets a program leave out the word FUNCTION.
    if (word === 'LENGTH' && cursor.sees('(')) return { kind: 'function', name: word, operands: [this.#operand()] };
    cursor.accept('OF');
    return { kind: word === 'ADDRESS' ? 'address' : 'length', operand: this.#operand() };
  }

  #seesFunction(): boolean {
    const [word, program] = [this.#cursor.next?.text ?? '', this.#program];
    return !!program && isIntrinsic(word) && itemsNamed(program, [word]).length === 0 && !findConstant(program, word);
  }

  #function(): Expression {
    const cursor = this.#cursor;
    const [name] = this.name();
    const operands = cursor.sees('(') && !cursor.opensOn(':') ? this.#items('arguments') : [];
    const call: Expression = { kind: 'function', name, operands };
    return cursor.opensOn(':') ? { kind: 'part', operand: call, part: this.#part() } : call;
  }

  reference(): Reference {
    const cursor = this.#cursor;
    const reference: Reference = { kind: 'reference', name: this.name(), subscripts: [] };
    while (!reference.part && cursor.sees('(')) {
      if (cursor.opensOn(':')) reference.part = this.#part();
      else reference.subscripts.push(...this.#items('subscripts'));
    }
    return reference;
  }

  #part(): Part {
    const cursor = this.#cursor;
    return this.#inside(undefined, () => {
      cursor.expect('(');
      const start = this.#sum();
      cursor.expect(':');
      const length = cursor.sees(')') ? undefined : this.#sum();
      cursor.expect(')');
      return { start, length };
    });
  }

  name(): Name {
    const word = (): string => {
      const text = this.#cursor.take('word');
      if (!text) throw this.#cursor.unexpected('a name or a literal');
      return text;
    };
    const name: Name = [word()];
    while (this.#cursor.accept('OF', 'IN')) name.push(word());
    return name;
  }

  /** A list in parentheses. */
  #items(list: 'subscripts' | 'arguments'): Expression[] {
    const cursor = this.#cursor;
    cursor.expect('(');
    const all: Expression[] = [];
    while (!((all.length > 0 || list === 'arguments') && cursor.accept(')'))) {
      if (!cursor.next) throw cursor.unexpected(')');
      all.push(this.#inside(list, () => this.#sum()));
      while (cursor.accept(',', ';'));
    }
    return all;
  }

  #inside<T>(list: 'subscripts' | 'arguments' | undefined, read: () => T): T {
    const outer = this.#list;
    this.#list = list;
    const result = read();
    this.#list = outer;
    return result;
  }

  #nested(read: () => Expression): Expression {
    if (++this.#nesting > MAX_NESTING) throw new DataError(`The expression is nested more than ${MAX_NESTING} deep`);
    const expression = read();
    this.#nesting--;
    return expression;
  }
}

function isOmitted(operand: Expression): Expression {
  const right: Expression = { kind: 'literal', value: { kind: 'pointer', address: 0n } };
  return { kind: 'comparison', relation: '=', left: { kind: 'address', operand }, right };
}
