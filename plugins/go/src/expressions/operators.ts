import type { Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { NotGo } from '../source/syntax.ts';
import { assign, isAssignable } from './conversions.ts';
import { heldBy } from './interfaces.ts';
import { entriesIn } from './maps.ts';
import { fieldOf } from './memory.ts';
import { encode, nameOf, panic, type Complex, type Operand, type Ratio } from './operand.ts';
import { makeBool, makeText, NIL, type Target } from './scope.ts';

type Ordered = bigint | number | string;

const ORDERS: Record<string, (a: Ordered, b: Ordered) => boolean> = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

const INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / (b || panic('integer divide by zero')),
  '%': (a, b) => a % (b || panic('integer divide by zero')),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '&^': (a, b) => a & ~b,
};

const FLOATS: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const RATIOS: Record<string, (a: Ratio, b: Ratio) => Ratio> = {
  '+': ([a, b], [c, d]) => [a * d + c * b, b * d],
  '-': ([a, b], [c, d]) => [a * d - c * b, b * d],
  '*': ([a, b], [c, d]) => [a * c, b * d],
  '/': ([a, b], [c, d]) => (c < 0n ? [-a * d, -b * c] : [a * d, b * (c || panic('division by zero'))]),
};

const COMPLEXES: Record<string, (a: Complex, b: Complex) => Complex> = {
  '+': ([a, b], [c, d]) => [a + c, b + d],
  '-': ([a, b], [c, d]) => [a - c, b - d],
  '*': ([a, b], [c, d]) => [a * c - b * d, a * d + b * c],
  '/'([a, b], [c, d]) {
    // Smith's method, which rounds as the runtime does.
    if (Math.abs(c) >= Math.abs(d))
      return [(a + b * (d / c)) / (c + (d / c) * d), (b - a * (d / c)) / (c + (d / c) * d)];
    return [(a * (c / d) + b) / (d + (c / d) * c), (b * (c / d) - a) / (d + (c / d) * c)];
  },
};

const LONGEST_SHIFT = 2048n;

export async function unary({ memory }: Target, operator: string, operand: Operand): Promise<Operand> {
  const { type, exact, isUntyped } = operand;
  const isDefined = operator === '!' ? type.kind === Kind.bool : operator === '^' ? type.isInteger : type.isNumber;
  if (!isDefined) refuse(operator, type);
  if (operator === '+') return operand;
  if (exact) return { ...operand, exact: [operator === '-' ? -exact[0] : ~exact[0], exact[1]] };
  const value = await memory.scalar(operand);
  if (typeof value === 'boolean') return { ...encode(type, !value), isUntyped };
  if (Array.isArray(value)) return { ...encode(type, [-value[0], -value[1]]), isUntyped };
  return encode(type, operator === '-' ? -value : ~value);
}

export async function binary(target: Target, operator: string, first: Operand, second: Operand): Promise<Operand> {
  const { memory } = target;
  if (operator === '<<' || operator === '>>') return shift(target, operator, first, second);
  if (first.exact && second.exact) return fold(target, operator, first, second, [first.exact, second.exact]);
  const isEquality = operator === '==' || operator === '!=';
  if (isEquality && (first.type === NIL || second.type === NIL)) {
    const other = first.type === NIL ? second : first;
    if (!other.type.canBeNil) throw new NotGo(`${nameOf(other.type)} cannot be nil`);
    return makeBool(target, ((await memory.word(other)) === 0n) === (operator === '=='));
  }
  const [left, right] = await matched(target, first, second);
  if (isEquality) return makeBool(target, (await isEqual(target, left, right)) === (operator === '=='));
  const { type } = left;
  const isUntyped = first.isUntyped && second.isUntyped;
  const order = ORDERS[operator];
  if (type.kind === Kind.string) {
    const [a, b] = [await memory.textOf(left), await memory.textOf(right)];
    if (order) return makeBool(target, order(a, b));
    return operator === '+' ? { ...makeText(target, a + b, type), isUntyped } : refuse(operator, type);
  }
  if (!type.isNumber) refuse(operator, type);
  const [a, b] = [await memory.scalar(left), await memory.scalar(right)] as [never, never];
  if (order && !type.isComplex) return makeBool(target, order(a, b));
  const compute = (type.isInteger ? INTEGERS : type.isFloat ? FLOATS : COMPLEXES)[operator] ?? refuse(operator, type);
  return { ...encode(type, compute(a, b)), isUntyped };
}

/** The two with one type. */
export async function matched(target: Target, left: Operand, right: Operand): Promise<[Operand, Operand]> {
  const rank = ({ type, exact, isUntyped }: Operand): number =>
    type.kind === Kind.interface ? 4 + Number(type.isEmptyInterface) : exact ? 0 : isUntyped ? 1 : 2 + +type.isNamed;
  const [lower, higher] = rank(left) < rank(right) ? [left, right] : [right, left];
  // Any two interfaces compare by what they hold.
  const type = higher.type.kind === Kind.interface ? target.types.named('any') : higher.type;
  if (type.kind !== Kind.interface && !lower.isUntyped && !isAssignable(lower, type))
    throw new NotGo(`The types ${nameOf(left.type)} and ${nameOf(right.type)} do not match`);
  return [await assign(target, left, type), await assign(target, right, type)];
}

/** Of two values of one type. */
export async function isEqual(target: Target, left: Operand, right: Operand): Promise<boolean> {
  const { memory } = target;
  const { type } = left;
  const all = async (lefts: Operand[], rights: Operand[]): Promise<boolean> => {
    for (const [index, each] of lefts.entries())
      if (!(await isEqual(target, each, rights[index] ?? each))) return false;
    return true;
  };
  switch (type.kind) {
    case Kind.string: {
      const [a, b] = [await memory.spanOf(left), await memory.spanOf(right)];
      if (a.length !== b.length || a.base === b.base) return a.length === b.length;
      return (await memory.contentOf(left)).equals(await memory.contentOf(right));
    }
    case Kind.interface: {
      const [a, b] = [await heldBy(target, left), await heldBy(target, right)];
      return a && b ? a.type === b.type && isEqual(target, a, b) : a === b;
    }
    case Kind.struct: {
      const fields = type.fields.filter(({ name }) => name !== '_');
      const [lefts = [], rights = []] = [left, right].map((side) => fields.map((field) => fieldOf(side, field)));
      return all(lefts, rights);
    }
    case Kind.array:
      return all(await memory.itemsOf(left), await memory.itemsOf(right));
    case Kind.slice:
    case Kind.map:
    case Kind.func:
      return panic(`comparing uncomparable type ${nameOf(type)}`);
  }
  if (type.canBeNil) return (await memory.word(left)) === (await memory.word(right));
  const [a, b] = [await memory.scalar(left), await memory.scalar(right)];
  return Array.isArray(a) && Array.isArray(b) ? a[0] === b[0] && a[1] === b[1] : a === b;
}

/** `min` or `max`. */
export async function extreme(target: Target, operator: '<' | '>', values: Operand[]): Promise<Operand> {
  let best = values[0] ?? panic('empty list');
  for (const value of values.slice(1)) {
    const holds = async (test: string, a: Operand, b: Operand): Promise<unknown> =>
      target.memory.scalar(await binary(target, test, a, b));
    const pair = best.exact && value.exact ? ([best, value] as const) : await matched(target, best, value);
    // Not a number wins over any.
    const [winner, loser] =
      (await holds(operator, value, best)) || (await holds('!=', value, value)) ? [pair[1], pair[0]] : pair;
    best = winner.exact && loser.type.kind > winner.type.kind ? { ...winner, type: loser.type } : winner;
  }
  return best;
}

/** The hash functions are the program's, so this looks at each key. */
export async function findInMap(target: Target, map: Operand, given: Operand): Promise<Operand | undefined> {
  const key = await assign(target, given, map.type.key);
  for await (const [each, item] of entriesIn(target.memory, map)) {
    target.checkTime();
    if (await isEqual(target, each, key)) return item;
  }
  return undefined;
}

export async function integerOf({ memory, types }: Target, operand: Operand): Promise<bigint> {
  if (!operand.exact && !operand.type.isInteger) throw new NotGo(`${nameOf(operand.type)} is not an integer`);
  return (await memory.scalar(operand.exact ? { ...operand, type: types.named('int') } : operand)) as bigint;
}

async function shift(target: Target, operator: string, left: Operand, right: Operand): Promise<Operand> {
  const { type, exact } = left;
  const given = await integerOf(target, right);
  if (given < 0n) panic('negative shift amount');
  const count = given < LONGEST_SHIFT ? given : LONGEST_SHIFT;
  if (exact ? exact[0] % exact[1] !== 0n : !type.isInteger) refuse(operator, type);
  const value = exact ? exact[0] / exact[1] : await integerOf(target, left);
  const result = operator === '<<' ? value << count : value >> count;
  if (!exact) return encode(type, result);
  const wraps = left.wraps || right.wraps || !right.exact;
  return { ...left, type: type.isInteger ? type : target.types.named('int'), exact: [result, 1n], wraps };
}

function fold(target: Target, operator: string, left: Operand, right: Operand, [a, b]: [Ratio, Ratio]): Operand {
  const order = ORDERS[operator];
  if (order) return makeBool(target, order(a[0] * b[1], b[0] * a[1]));
  // An integer, a rune and a float are in that order among the kinds too.
  const type = left.type.kind > right.type.kind ? left.type : right.type;
  const exact: Ratio = type.isInteger
    ? [(INTEGERS[operator] ?? refuse(operator, type))(a[0], b[0]), 1n]
    : (RATIOS[operator] ?? refuse(operator, type))(a, b);
  return { type, exact, isUntyped: true, wraps: left.wraps || right.wraps };
}

function refuse(operator: string, type: Type): never {
  throw new NotGo(`The operator ${operator} is not defined on ${nameOf(type)}`);
}
