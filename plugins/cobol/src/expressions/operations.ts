// What operators and functions do to values.
import Big from 'big.js';
import { isInteger, MAX_DIGITS, showNumber } from '../data/numbers.ts';
import { DataError } from '../data/place.ts';
import { showPointer } from '../data/show.ts';
import { showText, withoutTrailingSpaces } from '../data/text.ts';
import type { Collation } from '../program.ts';
import type { Arithmetic, Relation, Value } from './syntax.ts';

const MAX_POWER_DIGITS = 2000;
const SPACE = Buffer.from(' ');

/** Its quotients are cut off, not rounded, as COBOL's are. */
const Quotient = Object.assign(Big(), { DP: MAX_DIGITS, RM: Big.roundDown });

export function calculate(operator: Arithmetic, left: Big, right: Big): Big {
  if (operator === '+') return left.plus(right);
  if (operator === '-') return left.minus(right);
  if (operator === '*') return left.times(right);
  if (operator === '/') return Quotient(left).div(divisor(right));
  const digits = right.abs().times(left.c.length + Math.abs(left.e));
  if (!isInteger(right) || digits.gt(MAX_POWER_DIGITS)) {
    throw new DataError(`A power needs a whole exponent, and a result of at most ${MAX_POWER_DIGITS} digits`);
  }
  return Quotient(right.lt(0) ? divisor(left) : left).pow(right.toNumber());
}

export function compare(relation: Relation, left: Value, right: Value, collation?: Collation): boolean {
  const order = orderOf(left, right, collation);
  return { '=': order === 0, '<>': order !== 0, '<': order < 0, '<=': order <= 0, '>': order > 0, '>=': order >= 0 }[
    relation
  ];
}

/** Whether a comparison with it goes character by character. */
export function isTextual(value: Value): boolean {
  return value.kind === 'text' || (value.kind === 'fill' && !value.isZero);
}

export function asNumber(value: Value): Big {
  if (value.kind === 'number') return value.number;
  if (value.kind === 'fill' && value.isZero) return Big(0);
  throw new DataError(`${showValue(value)} is not a number`);
}

export function asText(value: Value): Buffer {
  if (value.kind === 'text' || value.kind === 'fill') return value.bytes;
  if (value.kind === 'number' && isInteger(value.number)) return Buffer.from(value.number.abs().toFixed());
  throw new DataError(`${showValue(value)} is not text`);
}

export function asTruth(value: Value): boolean {
  if (value.kind === 'truth') return value.holds;
  throw new DataError(`${showValue(value)} is not a condition`);
}

/** Of a text, only a little more than `limit` characters. */
export function showValue(value: Value, limit = 80): string {
  if (value.kind === 'number') return showNumber(value.number);
  if (value.kind === 'truth') return String(value.holds);
  if (value.kind === 'pointer') return showPointer(value.address);
  if (value.kind === 'text') return showText(value.bytes.subarray(0, limit * 4));
  return value.isZero ? '0' : `ALL ${showText(value.bytes)}`;
}

const text = (bytes: Buffer): Value => ({ kind: 'text', bytes });
const number = (value: Big): Value => ({ kind: 'number', number: value });
const replaced = (value: Value, pattern: RegExp, change: (found: string) => string): Value =>
  text(Buffer.from(asText(value).toString('latin1').replace(pattern, change), 'latin1'));

const FUNCTIONS = new Map<string, (first: Value, second: Value) => Value>([
  ['ABS', (value): Value => number(asNumber(value).abs())],
  ['INTEGER-PART', (value): Value => number(asNumber(value).round(0, Big.roundDown))],
  ['LOWER-CASE', (value): Value => replaced(value, /[A-Z]+/g, (letters) => letters.toLowerCase())],
  ['MOD', (left, right): Value => number(modulo(asNumber(left), divisor(asNumber(right))))],
  ['TRIM', (value): Value => replaced(text(withoutTrailingSpaces(asText(value))), /^ +/, () => '')],
  ['UPPER-CASE', (value): Value => replaced(value, /[a-z]+/g, (letters) => letters.toUpperCase())],
]);

export function callFunction(name: string, operands: Value[]): Value {
  const apply = FUNCTIONS.get(name);
  if (!apply) throw new DataError(`FUNCTION ${name} is not among LENGTH, ${[...FUNCTIONS.keys()].join(', ')}`);
  if (operands.length !== apply.length) throw new DataError(`FUNCTION ${name} takes ${apply.length} argument(s)`);
  return apply(...(operands as [Value, Value]));
}

function modulo(left: Big, right: Big): Big {
  return left.mod(right).plus(right).mod(right);
}

function divisor(value: Big): Big {
  if (value.eq(0)) throw new DataError('The expression divides by zero');
  return value;
}

function orderOf(left: Value, right: Value, collation: Collation | undefined): number {
  if (left.kind === 'pointer' && right.kind === 'pointer') return Math.sign(Number(left.address - right.address));
  if (left.kind === 'truth' && right.kind === 'truth') return Number(left.holds) - Number(right.holds);
  if (!isTextual(left) && !isTextual(right)) return asNumber(left).cmp(asNumber(right));
  const width = Math.max(asText(left).length, asText(right).length);
  return Buffer.compare(ranksOf(left, width, collation), ranksOf(right, width, collation));
}

function ranksOf(value: Value, width: number, collation: Collation | undefined): Uint8Array {
  const bytes = padded(value, width);
  if (!collation) return bytes;
  const { weights } = collation;
  if (!weights || (value.kind === 'text' && value.isNational)) {
    throw new DataError("How the program's COLLATING SEQUENCE orders this text cannot be told");
  }
  return bytes.map((byte) => weights[byte] ?? byte);
}

function padded(value: Value, width: number): Buffer {
  const bytes = Buffer.alloc(width, value.kind === 'fill' ? value.bytes : SPACE);
  asText(value).copy(bytes);
  return bytes;
}
