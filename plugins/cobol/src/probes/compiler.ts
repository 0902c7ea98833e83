// Turns references and arithmetic into code that gives what the evaluator would.
import type Big from 'big.js';
import { isNumeric, type Encoding } from '../data/encoding.ts';
import { DataError, dimensionsOf, isNationalItem } from '../data/place.ts';
import { findItem } from '../expressions/names.ts';
import { asNumber } from '../expressions/operations.ts';
import { constantNamed, parseName } from '../expressions/parser.ts';
import type { Expression, Reference } from '../expressions/syntax.ts';
import type { Amount, Item, Occurs, Program } from '../program.ts';
import { constant, OP, type Code } from './code.ts';

/** An item as an expression names it. With too few subscripts, it is a table. */
export type Named = Pick<Reference, 'subscripts' | 'part'> & { item: Item };

/** An integer of at most `digits` digits, which stands for itself divided by ten to the power `scale`. */
export interface Scaled {
  code: Code;
  scale: number;
  digits: number;
}

/** The machine's integers have 128 bits, and one sum must fit beside these. */
const MAX_DIGITS = 37;
const MAX_INT = 2 ** 31 - 1;
const ZONED_SIGNS = { none: 0, ascii: 1, ebcdic: 2, separate: 3 };
const PACKED_SIGNS = { none: 0, unsigned: 1 << 15, signed: 3 << 12, host: (3 << 12) | (1 << 15) };

/** Each method throws a `DataError` for what the machine cannot do. */
export class Compiler {
  readonly program: Program;
  /** Whether any code so far follows a pointer. */
  usesPointers = false;
  readonly #checksBounds: boolean;

  /** Without `checksBounds`, a place is wherever the program would take it to be. */
  constructor(program: Program, checksBounds: boolean) {
    this.program = program;
    this.#checksBounds = checksBounds;
  }

  /** Nothing for what is not a data item. */
  named(expression: Expression): Named | undefined {
    if (expression.kind !== 'reference') return undefined;
    return { ...expression, item: findItem(this.program, expression.name) };
  }

  /** A constant's name gives way to its value. */
  resolve(expression: Expression): Expression {
    const value = expression.kind === 'reference' && constantNamed(expression.name, this.program);
    if (!value) return expression;
    return expression.part ? { kind: 'part', operand: value, part: expression.part } : this.resolve(value);
  }

  /** The index that the machine knows a C variable by. */
  indexOf(variable: string): number {
    const { statics, locals } = this.program.variables;
    if (statics.has(variable)) return statics.get(variable) ?? 0;
    this.usesPointers = true;
    return ~(locals.get(variable) ?? unsupported());
  }

  place({ item, subscripts, part }: Named): Code {
    const tables = dimensionsOf(item);
    const open = tables[subscripts.length];
    if (subscripts.length > tables.length || (part && (open || item.encoding.kind === 'national'))) unsupported();
    const code = [OP.VARIABLE, this.indexOf(item.base), ...this.#amount(item.offset)];
    for (const [index, subscript] of subscripts.entries()) {
      const table = tables[index] as Occurs;
      code.push(...this.#integer(subscript));
      if (this.#checksBounds) code.push(...this.#count(table), OP.WITHIN);
      code.push(...constant(1), OP.SUBTRACT, ...strideOf(table), OP.MULTIPLY, OP.ADD);
    }
    if (open) code.push(...this.#count(open), ...strideOf(open), OP.MULTIPLY);
    else code.push(...this.#size(item));
    if (!part) return code;
    const rest = [OP.COPY, 1, OP.COPY, 1, OP.SUBTRACT, ...constant(1), OP.ADD];
    const length = part.length ? this.#integer(part.length) : rest;
    return [...code, ...this.#integer(part.start), ...length, OP.PART, Number(this.#checksBounds)];
  }

  /** One occurrence, as a text. */
  cell(named: Named): Code {
    if (named.subscripts.length !== dimensionsOf(named.item).length) unsupported();
    return [...this.place(named), OP.CELL];
  }

  /** The item that counts a table. */
  counterOf({ dependingOn }: Occurs): Named | undefined {
    return dependingOn && { item: findItem(this.program, parseName(dependingOn)), subscripts: [] };
  }

  load(named: Named): Scaled {
    const { encoding, size } = named.item;
    if (named.part || !('scale' in encoding) || !size) unsupported();
    const digitsPerByte = { zoned: 1, packed: 2, binary: 2.41 }[encoding.kind];
    const code = [...this.cell(named), ...decoderOf(encoding)];
    return checked({ code, scale: encoding.scale, digits: Math.ceil(size.fixed * digitsPerByte) });
  }

  number(given: Expression): Scaled {
    const expression = this.resolve(given);
    const named = this.named(expression);
    if (named) return named.item.values ? unsupported() : this.load(named);
    if (expression.kind === 'literal') return literal(asNumber(expression.value));
    if (expression.kind === 'length') return this.#length(expression.operand);
    if (expression.kind === 'function') return this.#function(expression.name, expression.operands);
    if (expression.kind !== 'arithmetic') unsupported();
    const [left, right] = [this.number(expression.left), this.number(expression.right)];
    if (expression.operator === '*') {
      const code = [...left.code, ...right.code, OP.MULTIPLY];
      return checked({ code, scale: left.scale + right.scale, digits: left.digits + right.digits });
    }
    if (expression.operator === '/' && !this.#checksBounds) return quotient(left, right);
    if (expression.operator !== '+' && expression.operator !== '-') unsupported();
    return combine(left, right, expression.operator === '+' ? OP.ADD : OP.SUBTRACT);
  }

  #function(name: string, operands: Expression[]): Scaled {
    const [first, second, third] = operands;
    if (!first || third || (name === 'MOD') !== Boolean(second)) unsupported();
    if (name === 'LENGTH') {
      const isPart = first.kind === 'reference' && first.part;
      return isPart && this.program.dialect.measuresWholeItem ? unsupported() : this.#length(first);
    }
    const value = this.number(first);
    if (second) return combine(value, this.number(second), OP.MODULO);
    if (name === 'ABS') return { ...value, code: [...value.code, OP.ABSOLUTE] };
    return name === 'INTEGER-PART' ? wholePart(value) : unsupported();
  }

  #length(given: Expression): Scaled {
    const operand = this.resolve(given);
    const isTrimmed = operand.kind === 'function' && operand.name === 'TRIM' && operand.operands.length === 1;
    const named = this.named(isTrimmed ? (operand.operands[0] as Expression) : operand) ?? unsupported();
    const { kind } = named.item.encoding;
    if (isNationalItem(named.item) || (isTrimmed && kind !== 'text' && !named.part)) unsupported();
    const cell = [...this.cell(named), ...(isTrimmed ? [OP.TRIM] : [])];
    // The address is multiplied away.
    return { code: [...cell, OP.SWAP, ...constant(0), OP.MULTIPLY, OP.ADD], scale: 0, digits: 10 };
  }

  #integer(expression: Expression): Code {
    const value = this.number(expression);
    return value.scale > 0 && this.#checksBounds ? unsupported() : wholePart(value).code;
  }

  #count(table: Occurs): Code {
    const counter = this.counterOf(table);
    const max = Math.min(table.max, MAX_INT);
    return counter ? [...wholePart(this.load(counter)).code, OP.CLAMP, max] : constant(max);
  }

  #size({ actualSize, size }: Item): Code {
    if (!actualSize) return this.#amount(size);
    return [OP.VARIABLE, this.indexOf(actualSize), ...constant(8), OP.BINARY, 0, 0];
  }

  #amount(amount: Amount): Code {
    const { fixed, varying } = amount ?? unsupported();
    const terms = varying.flatMap(({ table, factor }) => [
      ...this.#count(table),
      ...constant(factor),
      OP.MULTIPLY,
      OP.ADD,
    ]);
    return [...constant(fixed), ...terms];
  }
}

export function unsupported(): never {
  throw new DataError('The program cannot work this out itself');
}

/** Nothing, if the machine cannot do it. */
export function attempt<T>(compile: () => T): T | undefined {
  try {
    return compile();
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
}

export function decoderOf(encoding: Encoding): Code {
  if (!isNumeric(encoding) || !('scale' in encoding)) unsupported();
  if (encoding.kind === 'zoned') return [OP.ZONED, ZONED_SIGNS[encoding.sign], Number(encoding.signLeads)];
  if (encoding.kind === 'packed') return [OP.PACKED, PACKED_SIGNS[encoding.sign], encoding.digits];
  return [OP.BINARY, Number(encoding.isSigned), Number(encoding.isBigEndian)];
}

/** An operation on two numbers that have been brought to one scale. */
export function combine(left: Scaled, right: Scaled, op: number): Scaled {
  const scale = Math.max(left.scale, right.scale);
  const [a, b] = [rescale(left, scale), rescale(right, scale)];
  return { code: [...a.code, ...b.code, op], scale, digits: Math.max(a.digits, b.digits) + 1 };
}

function rescale({ code, scale, digits }: Scaled, wanted: number): Scaled {
  const more = wanted - scale;
  const factor = more > 0 ? [...constant(10n ** BigInt(more)), OP.MULTIPLY] : [];
  return checked({ code: [...code, ...factor], scale: wanted, digits: digits + more });
}

function wholePart(value: Scaled): Scaled {
  if (value.scale <= 0) return rescale(value, 0);
  if (value.scale > MAX_DIGITS) unsupported();
  return { code: [...value.code, ...constant(10n ** BigInt(value.scale)), OP.DIVIDE], scale: 0, digits: value.digits };
}

/** As cobc divides in a subscript, and only by a number that is written out. */
function quotient(left: Scaled, right: Scaled): Scaled {
  const [op, divisor] = right.code;
  if (left.scale !== 0 || right.scale !== 0 || right.code.length > 2 || op !== OP.CONSTANT || !divisor) unsupported();
  return { ...left, code: [...left.code, ...right.code, OP.DIVIDE] };
}

function literal(value: Big): Scaled {
  if (Math.abs(value.e) > MAX_DIGITS) unsupported();
  const [whole = '', fraction = ''] = value.toFixed().split('.');
  const integer = BigInt(whole + fraction);
  return checked({ code: constant(integer), scale: fraction.length, digits: String(integer).length });
}

function strideOf({ stride }: Occurs): Code {
  return Number.isNaN(stride) ? unsupported() : constant(stride);
}

function checked(value: Scaled): Scaled {
  return value.digits > MAX_DIGITS ? unsupported() : value;
}
