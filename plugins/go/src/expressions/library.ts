// The standard library's common functions, worked out here: the linker drops those that a program does not use.
import { Kind } from '../delve/api.ts';
import { toBytes } from '../source/tokens.ts';
import { formatDuration, formatFloat, SECOND } from '../values/formats.ts';
import { assign } from './conversions.ts';
import { heldBy, methodsOf } from './interfaces.ts';
import { fieldOf, TooLarge } from './memory.ts';
import { ofWords, zero, type Operand } from './operand.ts';
import { binary, extreme, isEqual } from './operators.ts';
import { PLAIN, runPlain } from './plain-functions.ts';
import { inOrder, makeBool, makeInt, makeText, type Target } from './scope.ts';

type CallValue = (target: Target, callee: Operand, args: Operand[]) => Promise<Operand[]>;

export interface LibraryFunction {
  /** The program's own is to be called, if it is there. */
  isLastResort?: boolean;
  /** Nothing for arguments that it is not sure of. */
  run(target: Target, args: Operand[], call: CallValue): Promise<Operand[] | undefined>;
}

/** Those that take values of any type. */
const GENERAL: Record<string, LibraryFunction['run']> = {
  'slices.Index': async (target, [list, wanted]) =>
    list && wanted && [makeInt(target, await indexIn(target, list, (item) => binary(target, '==', item, wanted)))],
  'slices.IndexFunc': async (target, [list, test], call) =>
    list &&
    test && [makeInt(target, await indexIn(target, list, async (item) => (await call(target, test, [item]))[0]))],
  'slices.Max': (target, [list]) => bestIn(target, list, '>'),
  'slices.Min': (target, [list]) => bestIn(target, list, '<'),
  async 'slices.Equal'(target, [a, b]) {
    const { memory, types } = target;
    if (!a || !b || a.type.elem !== b.type.elem) return undefined;
    const [left, right] = await inOrder([a, b], async (list) => {
      const { base, length } = await memory.spanOf(list);
      return { type: types.arrayOf(length, list.type.elem), address: base };
    });
    return left && right && [makeBool(target, left.type === right.type && (await isEqual(target, left, right)))];
  },
  'time.Duration.String': async (target, [duration]) =>
    duration && [makeText(target, toBytes(formatDuration((await target.memory.scalar(duration)) as bigint)))],
  async 'time.Time.Add'({ memory }, [time, duration]) {
    // One that also has a monotonic reading packs its fields differently.
    const wall = time && (await memory.word(time));
    if (!time || !duration?.type.isInteger || wall === undefined || wall >> 63n) return undefined;
    const total =
      BigInt.asIntN(64, await memory.word(time, 1)) * SECOND + wall + BigInt.asIntN(64, await memory.word(duration));
    return total < 0n ? undefined : [ofWords(time.type, total % SECOND, total / SECOND, await memory.word(time, 2))];
  },
  async 'errors.Is'(target, [error, wanted]) {
    const type = target.types.named('error');
    if (!error || !wanted) return undefined;
    const isIn = await isInChain(target, await assign(target, error, type), await assign(target, wanted, type));
    return isIn === undefined ? undefined : [makeBool(target, isIn)];
  },
  async 'errors.Unwrap'(target, [error]) {
    const type = target.types.named('error');
    const causes = error && (await causesOf(target, await assign(target, error, type)));
    return causes && [(causes.length === 1 && causes[0]) || zero(type)];
  },
  'fmt.Sprint': (target, args) =>
    format(target, args, (values) =>
      values
        .map((value, index) =>
          index > 0 && ![value, values[index - 1]].some((each) => typeof each === 'string') ? ' %v' : '%v',
        )
        .join(''),
    ),
  async 'fmt.Sprintf'(target, [pattern, ...args]) {
    const text = pattern && (await target.memory.textOf(pattern));
    return text === undefined ? undefined : format(target, args, () => text);
  },
};

/** Where each of the standard library's errors has what it wraps. */
const CAUSES: Record<string, string> = {
  '*fmt.wrapError': 'err',
  '*io/fs.PathError': 'Err',
  '*os.SyscallError': 'Err',
  '*net.OpError': 'Err',
  '*net/url.Error': 'Err',
  '*strconv.NumError': 'Err',
};

export function isLibrary(path: string): boolean {
  return Object.hasOwn(PLAIN, path) || /^(errors|fmt|slices|unsafe)$/.test(path);
}

export function libraryFunction(whole: string): LibraryFunction | undefined {
  const [, path = '', name = ''] = /^([^.]*)\.([^[]*)/.exec(whole) ?? [];
  const isLoad = path === 'sync/atomic' && /^Load(U?int|Int)/i.test(name);
  const general: LibraryFunction['run'] | undefined = isLoad
    ? async ({ memory }, args) => inOrder(args, (pointer) => memory.follow(pointer))
    : GENERAL[`${path}.${name}`];
  const plain = /^[A-Z]/.test(name) ? PLAIN[path]?.[name] : undefined;
  const run = general ?? (plain && ((target: Target, args: Operand[]) => runPlain(target, path, plain, args)));
  if (!run) return undefined;
  return {
    // A part of a slice would be a copy here.
    isLastResort: path === 'fmt' || (path === 'bytes' && /t$/i.test(plain?.[0] ?? '')),
    run: (...args) =>
      run(...args).catch((error: unknown) => (error instanceof TooLarge ? undefined : Promise.reject(error))),
  };
}

async function indexIn(
  target: Target,
  list: Operand,
  test: (item: Operand) => Promise<Operand | undefined>,
): Promise<number> {
  for (const [index, item] of (await target.memory.itemsOf(list)).entries()) {
    target.checkTime();
    const verdict = await test(item);
    if (verdict && (await target.memory.scalar(verdict))) return index;
  }
  return -1;
}

async function bestIn(target: Target, list: Operand | undefined, operator: '<' | '>'): Promise<Operand[] | undefined> {
  return list && [await extreme(target, operator, await target.memory.itemsOf(list))];
}

/** Nothing if only a method of the program's could tell. */
async function causesOf(target: Target, error: Operand): Promise<Operand[] | undefined> {
  const held = await heldBy(target, error);
  const field = held && CAUSES[held.type.name];
  if (held && field) return [fieldOf(await target.memory.follow(held), field)];
  return held && (await methodsOf(target, held.type))?.has('Unwrap') !== false ? undefined : [];
}

async function isInChain(target: Target, error: Operand, wanted: Operand): Promise<boolean | undefined> {
  if (await isEqual(target, error, wanted).catch(() => false)) return true;
  const held = await heldBy(target, error);
  const causes = await causesOf(target, error);
  if (!causes || (held && (await methodsOf(target, held.type))?.has('Is') !== false)) return undefined;
  return causes[0] && (await heldBy(target, causes[0])) ? isInChain(target, causes[0], wanted) : false;
}

/** Only for the predeclared types, which have no methods, and the usual verbs. */
async function format(
  target: Target,
  args: Operand[],
  patternFor: (values: unknown[]) => string,
): Promise<Operand[] | undefined> {
  const { memory, types } = target;
  if (!args.every(({ type }) => types.predeclared(type.name) && type.kind !== Kind.interface && !type.isComplex))
    return undefined;
  const values = await inOrder<Operand, unknown>(args, (arg) =>
    arg.type.kind === Kind.string ? memory.textOf(arg) : memory.scalar(arg),
  );
  let [next, isKnown] = [0, true];
  const text = patternFor(values).replace(/%(?:\.(\d))?(.?)/gs, (verb, digits?: string) => {
    if (verb === '%%') return '%';
    const [value, size] = [values[next], args[next++]?.type.size];
    if (typeof value === 'number' && verb === '%v') return formatFloat(value, size === 4, 21);
    // A tie would be rounded up here, and to even in Go.
    const isTie = typeof value === 'number' && Math.abs((value * 10 ** Number(digits ?? 6)) % 1) === 0.5;
    if (typeof value === 'number' && verb.endsWith('f') && Math.abs(value) < 1e21 && !isTie)
      return value.toFixed(Number(digits ?? 6));
    if (typeof value === 'bigint' && /^%[vdx]$/.test(verb)) return value.toString(verb === '%x' ? 16 : 10);
    if (typeof value === 'boolean' && /^%[vt]$/.test(verb)) return String(value);
    if (typeof value === 'string' && /^%[vs]$/.test(verb)) return value;
    if (typeof value === 'string' && verb === '%q' && /^[ -~]*$/.test(value)) return JSON.stringify(value);
    isKnown = false;
    return '';
  });
  return isKnown && next === args.length ? [makeText(target, text)] : undefined;
}
