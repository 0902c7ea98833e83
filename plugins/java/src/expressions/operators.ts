import type { Numeric, Primitive } from '../wire/value.ts';
import { evaluationFailed } from './errors.ts';

type NumericType = Numeric['type'];

/** Narrowest first. A `char` widens to an int, but not to or from a byte or a short. */
const WIDTHS: NumericType[] = ['byte', 'short', 'char', 'int', 'long', 'float', 'double'];

const COMPARISONS: Record<string, (a: number | bigint, b: number | bigint) => boolean> = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const ON_INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};

const ON_FRACTIONS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

const ON_BOOLEANS: Record<string, (a: boolean, b: boolean) => boolean> = {
  '&': (a, b) => a && b,
  '|': (a, b) => a || b,
  '^': (a, b) => a !== b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

/** Whether Java converts one primitive type to the other without a cast. */
export function widens(from: Primitive['type'], to: Primitive['type']): boolean {
  if (from === to) return true;
  return from !== 'boolean' && to !== 'boolean' && to !== 'char' && WIDTHS.indexOf(from) < WIDTHS.indexOf(to);
}

/** The type in which Java computes with these. */
export function promoted(...types: NumericType[]): NumericType {
  return types.reduce((widest, type) => (WIDTHS.indexOf(type) > WIDTHS.indexOf(widest) ? type : widest), 'int');
}

export function cast(from: Primitive, type: Primitive['type']): Primitive {
  if (from.type === type) return from;
  if (from.type === 'boolean' || type === 'boolean') throw evaluationFailed(`A ${from.type} cannot be cast to ${type}`);
  return convert(from, type);
}

export function unary(operator: string, operand: Primitive): Primitive {
  if (operand.type === 'boolean' && operator === '!') return { type: 'boolean', value: !operand.value };
  if (operand.type !== 'boolean' && operator !== '!') {
    const wide = convert(operand, promoted(operand.type));
    if (operator === '+') return wide;
    if (!isFraction(wide)) return fromInteger(operator === '-' ? -BigInt(wide.value) : ~BigInt(wide.value), wide.type);
    if (operator === '-') return { type: wide.type, value: -wide.value };
  }
  throw evaluationFailed(`${operator} does not apply to ${operand.type}`);
}

export function binary(operator: string, left: Primitive, right: Primitive): Primitive {
  const result =
    left.type !== 'boolean' && right.type !== 'boolean'
      ? onNumbers(operator, left, right)
      : onBooleans(operator, left, right);
  if (result) return result;
  throw evaluationFailed(`${operator} does not apply to ${left.type} and ${right.type}`);
}

function onBooleans(operator: string, left: Primitive, right: Primitive): Primitive | undefined {
  const apply = ON_BOOLEANS[operator];
  if (!apply || left.type !== 'boolean' || right.type !== 'boolean') return undefined;
  return { type: 'boolean', value: apply(left.value, right.value) };
}

function onNumbers(operator: string, left: Numeric, right: Numeric): Primitive | undefined {
  if (/^(<<|>>>?)$/.test(operator)) return shift(operator, left, right);
  const type = promoted(left.type, right.type);
  const [a, b] = [convert(left, type), convert(right, type)];
  const compare = COMPARISONS[operator];
  if (compare) return { type: 'boolean', value: compare(a.value, b.value) };
  if (isFraction(a)) {
    const value = ON_FRACTIONS[operator]?.(a.value, Number(b.value));
    return value === undefined ? undefined : convert({ type: 'double', value }, type);
  }
  if (/^[/%]$/.test(operator) && BigInt(b.value) === 0n)
    throw evaluationFailed('java.lang.ArithmeticException: / by zero');
  const value = ON_INTEGERS[operator]?.(BigInt(a.value), BigInt(b.value));
  return value === undefined ? undefined : fromInteger(value, type);
}

function shift(operator: string, left: Numeric, right: Numeric): Numeric | undefined {
  if (isFraction(left) || isFraction(right)) return undefined;
  const type = promoted(left.type);
  const bits = type === 'long' ? 64 : 32;
  const [value, distance] = [BigInt(left.value), BigInt(right.value) & BigInt(bits - 1)];
  if (operator === '<<') return fromInteger(value << distance, type);
  return fromInteger((operator === '>>' ? value : BigInt.asUintN(bits, value)) >> distance, type);
}

function isFraction(number: Numeric): number is Numeric & { type: 'float' | 'double'; value: number } {
  return number.type === 'float' || number.type === 'double';
}

function convert(from: Numeric, type: NumericType): Numeric {
  if (type === 'double') return { type, value: Number(from.value) };
  if (type === 'float') return { type, value: Math.fround(from.type === 'long' ? roundToOdd(from.value) : from.value) };
  return fromInteger(isFraction(from) ? saturate(from.value, type === 'long' ? 64 : 32) : BigInt(from.value), type);
}

/** A long passes through a double on its way to a float. This keeps it from being rounded twice. */
function roundToOdd(value: bigint): number {
  const isExact = value % 2048n === 0n || BigInt.asIntN(54, value) === value;
  return Number(isExact ? value : (value & ~2047n) | 2048n);
}

function saturate(value: number, bits: number): bigint {
  if (Number.isNaN(value)) return 0n;
  const limit = 2 ** (bits - 1);
  return value >= limit ? BigInt(limit) - 1n : BigInt(Math.trunc(Math.max(value, -limit)));
}

function fromInteger(value: bigint, type: NumericType): Numeric {
  if (type === 'long') return { type, value: BigInt.asIntN(64, value) };
  if (type === 'char') return { type, value: Number(BigInt.asUintN(16, value)) };
  return { type, value: Number(BigInt.asIntN(type === 'byte' ? 8 : type === 'short' ? 16 : 32, value)) };
}
