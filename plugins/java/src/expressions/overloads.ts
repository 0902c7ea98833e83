import type { Method } from '../mirrors/method.ts';
import { simpleName } from '../mirrors/type-names.ts';
import { isPrimitiveType } from '../wire/value.ts';
import { BOXES, unboxedType, type Conversions } from './conversions.ts';
import { evaluationFailed, NeedsCompiler } from './errors.ts';
import type { StaticType } from './static-type.ts';

export interface Choice {
  method: Method;
  /** The last arguments go into an array. */
  isSpread: boolean;
}

/** Java tries these in turn. */
const PHASES = [
  { boxes: false, isSpread: false },
  { boxes: true, isSpread: false },
  { boxes: true, isSpread: true },
];

export interface Argument {
  declared: StaticType;
  /** The type of its value. */
  actual: string;
}

/**
 * The overload that the compiler would choose, from the first group that has one. Where it would find none, the
 * types of the values decide, which saves a cast.
 */
export async function chooseOverload(groups: Method[][], args: Argument[], conversions: Conversions): Promise<Choice> {
  const choose = async (types: string[]): Promise<Choice | undefined> => {
    for (const methods of groups) {
      const choice = await chooseFor(types, methods, conversions);
      if (choice) return choice;
    }
    return undefined;
  };
  const actual = args.map((arg) => arg.actual);
  const widest = await choose(args.map(({ declared }) => declared.name));
  const doubtful = args.findIndex((arg) => arg.declared.isBound && arg.actual !== 'null');
  const narrowed = args.map((arg) => (arg.declared.isBound && arg.actual !== 'null' ? arg.actual : arg.declared.name));
  const narrowest = doubtful < 0 ? widest : await choose(narrowed);
  if (widest && narrowest && widest.method !== narrowest.method) {
    const rivals = listOf([widest.method, narrowest.method]);
    const cause = `The compiler would infer the type of argument ${doubtful + 1} to choose between ${rivals}`;
    throw new NeedsCompiler(cause, 'Cast that argument.');
  }
  const choice = narrowest ?? (await choose(actual));
  if (choice) return choice;
  const methods = groups.at(-1) ?? [];
  const given = actual.map(simpleName).join(', ');
  throw evaluationFailed(`No overload takes (${given}). There ${methods.length > 1 ? 'are' : 'is'} ${listOf(methods)}`);
}

async function chooseFor(types: string[], methods: Method[], conversions: Conversions): Promise<Choice | undefined> {
  for (const { boxes, isSpread } of PHASES) {
    const accepts = (from: string, to: string): Promise<boolean> =>
      conversions.isSubtype(boxes ? boxedFor(from, to) : from, to);
    const applicable = await keep(methods, (method) =>
      matches(types, parametersFor(method, types.length, isSpread), accepts),
    );
    if (applicable.length > 0)
      return { method: await mostSpecific(applicable, types.length, isSpread, conversions), isSpread };
  }
  return undefined;
}

/** The type that each of `count` arguments must have. Nothing if the method cannot take that many. */
export function parametersFor(method: Method, count: number, isSpread: boolean): string[] | undefined {
  const { parameters } = method;
  if (!isSpread) return parameters.length === count ? parameters : undefined;
  if (!method.is('varargs') || count < parameters.length - 1) return undefined;
  const item = (parameters.pop() ?? '').slice(0, -2);
  return Array.from({ length: count }, (_, index) => parameters[index] ?? item);
}

function boxedFor(from: string, to: string): string {
  if (isPrimitiveType(to)) return unboxedType(from) ?? from;
  return isPrimitiveType(from) ? BOXES[from] : from;
}

async function mostSpecific(
  methods: Method[],
  count: number,
  isSpread: boolean,
  conversions: Conversions,
): Promise<Method> {
  // One more place tells `f(int...)` from `f(long...)` when nothing is passed.
  const typesOf = (method: Method): string[] => parametersFor(method, count + Number(isSpread), isSpread) ?? [];
  const beats = (a: Method, b: Method): Promise<boolean> =>
    matches(typesOf(a), typesOf(b), (from, to) => conversions.isSubtype(from, to));
  const [best] = await keep(methods, async (a) => (await keep(methods, (b) => beats(a, b))).length === methods.length);
  if (best) return best;
  throw evaluationFailed(`The call is ambiguous between ${listOf(methods)}`, 'Cast an argument.');
}

async function matches(
  from: string[],
  to: string[] | undefined,
  accepts: (from: string, to: string) => Promise<boolean>,
): Promise<boolean> {
  for (const [index, type] of from.entries()) if (!to || !(await accepts(type, to[index] ?? ''))) return false;
  return to !== undefined;
}

/** One after the other, as a test may load a class, and a thread runs one call at a time. */
async function keep<T>(items: T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const kept: T[] = [];
  for (const item of items) if (await test(item)) kept.push(item);
  return kept;
}

function listOf(methods: Method[]): string {
  const describe = ({ name, owner, parameters }: Method): string =>
    `${name === '<init>' ? simpleName(owner.name) : name}(${parameters.map(simpleName).join(', ')})`;
  return methods.slice(0, 12).map(describe).join(', ');
}
