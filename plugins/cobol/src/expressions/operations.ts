// What operators do to values.
import Big from 'big.js';
import { isInteger, MAX_DIGITS, showNumber } from '../data/numbers.ts';
import { DataError } from '../data/place.ts';
import { showPointer } from '../data/show.ts';
import { showTextWithin } from '../data/text.ts';
import { exp, ln, rounded } from '../functions/series.ts';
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
  if (isInteger(right) && digits.lte(MAX_POWER_DIGITS))
    return Quotient(right.lt(0) ? divisor(left) : left).pow(right.toNumber());
  // A rate with many decimals, raised to many periods, has a small result and a long fraction.
  const magnitude = left.gt(0) ? Math.abs(Math.log10(left.toNumber()) * right.toNumber()) : Infinity;
  if (magnitude <= MAX_DIGITS) return rounded(exp(ln(left).times(right)));
  if (left.eq(0) && right.gt(0)) return left;
  throw new DataError(
    `A power needs a result of at most ${MAX_POWER_DIGITS} digits, and a root one of at most ${MAX_DIGITS} from a positive number`,
  );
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

/** A text is cut to `limit` characters. */
export function showValue(value: Value, limit = 80): string {
  if (value.kind === 'number') return showNumber(value.number);
  if (value.kind === 'truth') return String(value.holds);
  if (value.kind === 'pointer') return showPointer(value.address);
  if (value.kind === 'text') return showTextWithin(value.bytes, limit).value;
  return value.isZero ? '0' : `ALL ${showTextWithin(value.bytes, limit).value}`;
}

export function divisor(value: Big): Big {
  if (value.eq(0)) throw new DataError('The expression divides by zero');
  return value;
}

export function orderOf(left: Value, right: Value, collation: Collation | undefined): number {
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
