import Big from 'big.js';
import { DataError } from '../data/place.ts';
import { toBytes, Tokenizer, type Token } from '../source/tokens.ts';
import { Cursor } from './cursor.ts';
import { figurative, quoted } from './literals.ts';
import {
  CLASSES,
  type Comparison,
  type Expression,
  type Name,
  type Range,
  type Reference,
  type Relation,
} from './syntax.ts';

const ZERO: Expression = { kind: 'literal', value: { kind: 'number', number: Big(0) } };
const SIGNS = { POSITIVE: '>', NEGATIVE: '<', ZERO: '=', ZEROS: '=', ZEROES: '=' } as const;
const OPPOSITES = { '=': '<>', '<>': '=', '<': '>=', '>=': '<', '>': '<=', '<=': '>' } as const;
const MAX_NESTING = 100;

export function parseExpression(source: string | Token[]): Expression {
  const cursor = new Cursor(typeof source === 'string' ? new Tokenizer().split(toBytes(source)) : source);
  const expression = new Parser(cursor).condition();
  cursor.accept('.');
  if (cursor.next) throw cursor.unexpected('an operator or the end');
  return expression;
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
  /** The comparison that an abbreviated one repeats. */
  #last: Comparison | undefined;
  #nesting = 0;

  constructor(cursor: Cursor) {
    this.#cursor = cursor;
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
    if (last && relation) return (this.#last = { ...last, relation, right: this.#sum() });
    if (this.#cursor.accept('NOT')) return { kind: 'not', operand: this.#nested(() => this.#negation()) };
    const operand = this.#sum();
    return this.#test(operand) ?? (last ? { ...last, right: operand, isAbbreviated: true } : operand);
  }

  #test(left: Expression): Expression | undefined {
    const cursor = this.#cursor;
    const relation = this.#relation();
    if (relation) return (this.#last = { kind: 'comparison', relation, left, right: this.#sum() });
    const start = cursor.at;
    cursor.accept('IS');
    const isNegated = cursor.accept('NOT');
    const name = cursor.accept(...CLASSES);
    const sign = name ? undefined : cursor.accept(...(Object.keys(SIGNS) as (keyof typeof SIGNS)[]));
    let test: Expression;
    if (name) test = { kind: 'class', name, operand: left };
    else if (sign) test = { kind: 'comparison', relation: SIGNS[sign], left, right: ZERO };
    else if (cursor.at === start) return undefined;
    else throw cursor.unexpected('a relation or a class, such as = or NUMERIC');
    return isNegated ? { kind: 'not', operand: test } : test;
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
    return this.#chain(['+', '-'], () => this.#chain(['*', '/'], () => this.#chain(['**'], () => this.joined())));
  }

  #chain(operators: ('+' | '-' | '*' | '/' | '**')[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; (operator = this.#cursor.accept(...operators));) {
      left = { kind: 'arithmetic', operator, left, right: operand() };
    }
    return left;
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
    const number = repeats ? undefined : cursor.take('number');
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

  #phrase(): Expression | undefined {
    const cursor = this.#cursor;
    const word = cursor.accept('+', '-', '(', 'LENGTH', 'ADDRESS', 'FUNCTION');
    if (word === '+' || word === '-') return { kind: 'arithmetic', operator: word, left: ZERO, right: this.#operand() };
    if (word === '(') {
      const inner = this.condition();
      cursor.expect(')');
      return inner;
    }
    if (word === 'FUNCTION') {
      const [name] = this.name();
      return { kind: 'function', name, operands: cursor.accept('(') ? this.#list(this.#sum()) : [] };
    }
    if (word) cursor.accept('OF');
    return word && { kind: word === 'LENGTH' ? 'length' : 'address', operand: this.#operand() };
  }

  reference(): Reference {
    const cursor = this.#cursor;
    const reference: Reference = { kind: 'reference', name: this.name(), subscripts: [] };
    while (!reference.part && cursor.accept('(')) {
      const first = this.#sum();
      if (cursor.accept(':')) {
        reference.part = { start: first, length: cursor.sees(')') ? undefined : this.#sum() };
        cursor.expect(')');
      } else reference.subscripts.push(...this.#list(first));
    }
    return reference;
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

  /** The rest of a list in parentheses. */
  #list(first: Expression): Expression[] {
    const all = [first];
    while (!this.#cursor.accept(')')) {
      if (!this.#cursor.next) throw this.#cursor.unexpected(')');
      this.#cursor.accept(',', ';');
      all.push(this.#sum());
    }
    return all;
  }

  #nested(read: () => Expression): Expression {
    if (++this.#nesting > MAX_NESTING) throw new DataError(`The expression is nested more than ${MAX_NESTING} deep`);
    const expression = read();
    this.#nesting--;
    return expression;
  }
}
