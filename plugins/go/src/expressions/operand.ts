import type { Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { withoutImportPaths } from '../values/loaded.ts';

/** A fraction, with a denominator above zero. Go computes constants exactly. */
export type Ratio = [numerator: bigint, denominator: bigint];
export type Complex = [real: number, imaginary: number];
export type Scalar = bigint | number | boolean | Complex;

/** A value of an expression: its bytes as the program would have them, or the place where they are. */
export interface Operand {
  type: Type;
  bytes?: Buffer;
  address?: bigint;
  /** It takes the type of what it meets. `type` is its default. */
  isUntyped?: boolean;
  /** An untyped real number, which has no bytes yet. */
  exact?: Ratio;
  /** It comes from a constant shifted by a variable, so it may overflow. */
  wraps?: boolean;
  /** The results of a call that has none, or several. */
  results?: Operand[];
}

/** What the program itself would die of. */
export class Panic extends Error {}

export function panic(cause: string): never {
  throw new Panic(`It would panic: ${cause}`);
}

export function panicOnNil(): never {
  panic('invalid memory address or nil pointer dereference');
}

export function nameOf({ name }: { name: string }): string {
  return withoutImportPaths(name);
}

export function zero(type: Type): Operand {
  return { type, bytes: Buffer.alloc(type.size) };
}

export function ofWords(type: Type, ...words: (bigint | number)[]): Operand {
  return { type, bytes: Buffer.from(BigUint64Array.from(words, BigInt).buffer, 0, type.size) };
}

/** An integer wraps around, and a float is rounded, as they are in the program. */
export function encode(type: Type, value: Scalar): Operand {
  if (!type.isFloat && !type.isComplex) return ofWords(type, BigInt(value as bigint | boolean));
  const numbers = Array.isArray(value) ? value : type.isComplex ? [Number(value), 0] : [Number(value)];
  return { type, bytes: Buffer.from((type.alignment === 4 ? Float32Array : Float64Array).from(numbers).buffer) };
}

export function decode(type: Type, bytes: Buffer): Scalar {
  const float = (at: number): number => (type.alignment === 4 ? bytes.readFloatLE(at) : bytes.readDoubleLE(at));
  if (type.kind === Kind.bool) return bytes[0] !== 0;
  if (type.isComplex) return [float(0), float(type.size / 2)];
  if (type.isFloat) return float(0);
  if (type.size >= 8) return type.isSigned ? bytes.readBigInt64LE() : bytes.readBigUInt64LE();
  return BigInt(type.isSigned ? bytes.readIntLE(0, type.size) : bytes.readUIntLE(0, type.size));
}

export function fromRatio(type: Type, [numerator, denominator]: Ratio, wraps = false): Operand {
  if (!type.isInteger) {
    // Enough digits for the nearest float.
    const scale = 40 + String(denominator).length;
    return encode(type, Number(`${(numerator * 10n ** BigInt(scale)) / denominator}e-${scale}`));
  }
  const integer = numerator / denominator;
  if (numerator % denominator !== 0n) throw new Error(`A constant with a fraction cannot be used as ${nameOf(type)}`);
  if (!wraps && !fits(type, integer)) throw new Error(`The constant ${integer} overflows ${nameOf(type)}`);
  return encode(type, integer);
}

export function fits({ isSigned, size }: Type, integer: bigint): boolean {
  return integer === (isSigned ? BigInt.asIntN(8 * size, integer) : BigInt.asUintN(8 * size, integer));
}

export function parseNumber(literal: string): { ratio: Ratio; isFloat: boolean } {
  const text = literal.replaceAll('_', '').toLowerCase();
  const isHex = text.startsWith('0x');
  if (!(isHex ? /[.p]/ : /[.e]/).test(text))
    return { ratio: [BigInt(text.replace(/^0(?=\d)/, '0o')), 1n], isFloat: false };
  const [digits = '', exponent = '0'] = text.split(isHex ? 'p' : 'e');
  const power = Number(exponent) - (digits.split('.')[1]?.length ?? 0) * (isHex ? 4 : 1);
  if (Math.abs(power) > 10_000) throw new Error(`The constant ${literal} is too large`);
  const [whole, scale] = [BigInt(digits.replace('.', '')), (isHex ? 2n : 10n) ** BigInt(Math.abs(power))];
  return { ratio: power < 0 ? [whole, scale] : [whole * scale, 1n], isFloat: true };
}
