// The standard library's common functions of text and numbers. Each gives nothing where it could differ from Go's.
import { isUtf8 } from 'node:buffer';
import { fromBytes, toBytes } from '../source/tokens.ts';
import { assign, charactersOf, fromRunes, toRunes } from './conversions.ts';
import { encode, zero, type Operand, type Scalar } from './operand.ts';
import { inOrder, makeSlice, makeText, type Target } from './scope.ts';

/** A letter for each parameter, and after `>` for each result. `t` is a string or bytes, as the package has it. */
type Plain = [letters: string, compute: (...args: never[]) => unknown];

const TYPES: Record<string, string> = {
  s: 'string',
  i: 'int',
  l: 'int64',
  u: 'uint',
  q: 'uint64',
  d: 'uint32',
  r: 'rune',
  y: 'byte',
  f: 'float64',
  b: 'bool',
};
const SPACE = /^[\t-\r\x85\p{Z}]$/u;
/** Beyond this, the program's own function is quicker. */
const LONGEST = 1 << 20;

const isSpace = (character: string): boolean => SPACE.test(fromBytes(character));
const among =
  (set: string) =>
  (character: string): boolean =>
    charactersOf(set).includes(character);
const indexAny = (text: string, set: string): number => {
  const characters = charactersOf(text);
  const index = characters.findIndex(among(set));
  return index < 0 ? index : characters.slice(0, index).join('').length;
};
const split = (text: string, separator: string): string[] => (separator ? text.split(separator) : charactersOf(text));
const ascii = <T>(text: string, result: T): T | undefined => (/[\x80-\xff]/.test(text) ? undefined : result);
const hasClass = (pattern: RegExp): Plain => ['r>b', (rune: number) => pattern.test(fromBytes(fromRunes([rune])))];

function trim(text: string, isCut: (character: string) => boolean, ends: 'left' | 'right' | 'both'): string {
  const characters = charactersOf(text);
  const start = ends === 'right' ? 0 : characters.findIndex((each) => !isCut(each));
  const end = ends === 'left' ? characters.length : characters.findLastIndex((each) => !isCut(each)) + 1;
  return start < 0 ? '' : characters.slice(start, end).join('');
}

/** Go maps one character to one. */
function recase(text: string, method: 'toUpperCase' | 'toLowerCase'): string | undefined {
  const characters = charactersOf(text).map((each) => fromBytes(each)[method]());
  return characters.every((each) => /^.$/su.test(each)) ? toBytes(characters.join('')) : undefined;
}

function replace(text: string, old: string, fresh: string, count = -1): string | undefined {
  return old ? text.replaceAll(old, () => (count-- === 0 ? (count++, old) : fresh)) : undefined;
}

const TEXT: Record<string, Plain> = {
  Contains: ['tt>b', (text: string, part: string) => text.includes(part)],
  ContainsAny: ['ts>b', (text: string, set: string) => indexAny(text, set) >= 0],
  ContainsRune: ['tr>b', (text: string, rune: number) => toRunes(text).includes(rune)],
  HasPrefix: ['tt>b', (text: string, part: string) => text.startsWith(part)],
  HasSuffix: ['tt>b', (text: string, part: string) => text.endsWith(part)],
  EqualFold: ['tt>b', (a: string, b: string) => ascii(a + b, a.toLowerCase() === b.toLowerCase())],
  Compare: ['tt>i', (a: string, b: string) => Number(a > b) - Number(a < b)],
  Count: ['tt>i', (text: string, part: string) => split(text, part).length + (part ? -1 : 1)],
  Index: ['tt>i', (text: string, part: string) => text.indexOf(part)],
  IndexAny: ['ts>i', indexAny],
  IndexByte: ['ty>i', (text: string, byte: number) => text.indexOf(String.fromCharCode(byte))],
  IndexRune: [
    'tr>i',
    (text: string, rune: number) =>
      fromRunes([rune]) === fromRunes([-1]) ? undefined : text.indexOf(fromRunes([rune])),
  ],
  LastIndex: ['tt>i', (text: string, part: string) => text.lastIndexOf(part)],
  LastIndexByte: ['ty>i', (text: string, byte: number) => text.lastIndexOf(String.fromCharCode(byte))],
  ToLower: ['t>t', (text: string) => recase(text, 'toLowerCase')],
  ToUpper: ['t>t', (text: string) => recase(text, 'toUpperCase')],
  TrimSpace: ['t>t', (text: string) => trim(text, isSpace, 'both')],
  Trim: ['ts>t', (text: string, set: string) => trim(text, among(set), 'both')],
  TrimLeft: ['ts>t', (text: string, set: string) => trim(text, among(set), 'left')],
  TrimRight: ['ts>t', (text: string, set: string) => trim(text, among(set), 'right')],
  TrimPrefix: ['tt>t', (text: string, part: string) => (text.startsWith(part) ? text.slice(part.length) : text)],
  TrimSuffix: [
    'tt>t',
    (text: string, part: string) => (part && text.endsWith(part) ? text.slice(0, -part.length) : text),
  ],
  Repeat: [
    'ti>t',
    (text: string, count: number) => (count >= 0 && count * text.length < LONGEST ? text.repeat(count) : undefined),
  ],
  Replace: ['ttti>t', replace],
  ReplaceAll: ['ttt>t', replace],
  Split: ['tt>T', split],
  SplitN: [
    'tti>T',
    (text: string, separator: string, count: number) => {
      const parts = split(text, separator);
      if (count === 0) return undefined;
      return count < 0 || count >= parts.length
        ? parts
        : [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
    },
  ],
  Fields: [
    't>T',
    (text: string) =>
      charactersOf(text)
        .map((each) => (isSpace(each) ? ' ' : each))
        .join('')
        .split(' ')
        .filter(Boolean),
  ],
  Join: ['Tt>t', (parts: string[], separator: string) => parts.join(separator)],
};

export const PLAIN: Record<string, Record<string, Plain>> = {
  strings: TEXT,
  bytes: { ...TEXT, Equal: ['tt>b', (a: string, b: string) => a === b] },
  strconv: {
    Itoa: ['I>s', String],
    FormatInt: ['Li>s', (value: bigint, base: number) => (base >= 2 && base <= 36 ? value.toString(base) : undefined)],
    Atoi: ['s>ie', (text: string) => (/^[+-]?\d{1,18}$/.test(text) ? BigInt(text) : undefined)],
    Quote: ['s>s', (text: string) => (/^[ -~\t\n\r]*$/.test(text) ? JSON.stringify(text) : undefined)],
  },
  math: {
    Abs: ['f>f', Math.abs],
    Floor: ['f>f', Math.floor],
    Ceil: ['f>f', Math.ceil],
    Trunc: ['f>f', Math.trunc],
    Sqrt: ['f>f', Math.sqrt],
    Round: ['f>f', (x: number) => Math.sign(x) * Math.round(Math.abs(x))],
    Max: ['ff>f', (x: number, y: number) => (x === Infinity || y === Infinity ? Infinity : Math.max(x, y))],
    Min: ['ff>f', (x: number, y: number) => (x === -Infinity || y === -Infinity ? -Infinity : Math.min(x, y))],
    Mod: ['ff>f', (x: number, y: number) => x % y],
    // Other powers could differ from Go's in the last digit.
    Pow: [
      'ff>f',
      (x: number, y: number) => (y === 2 ? x * x : [x, y, x ** y].every(Number.isSafeInteger) ? x ** y : undefined),
    ],
    Inf: ['i>f', (sign: number) => (sign >= 0 ? Infinity : -Infinity)],
  },
  // The compiler turns these into instructions.
  'math/bits': Object.fromEntries(
    Object.entries({ '': 'U', 64: 'Q', 32: 'D' }).flatMap(([suffix, letter]) => {
      const width = BigInt(suffix || 64);
      const digits = (value: bigint): string => value.toString(2).padStart(Number(width), '0');
      const leading = (value: bigint): number => `${digits(value)}1`.indexOf('1');
      const all: Record<string, Plain> = {
        Len: [`${letter}>i`, (value: bigint) => Number(width) - leading(value)],
        LeadingZeros: [`${letter}>i`, leading],
        TrailingZeros: [`${letter}>i`, (value: bigint) => Number(width) - 1 - digits(value).lastIndexOf('1')],
        OnesCount: [`${letter}>i`, (value: bigint) => digits(value).replaceAll('0', '').length],
      };
      return Object.entries(all).map(([name, plain]) => [name + suffix, plain]);
    }),
  ),
  unicode: {
    IsLetter: hasClass(/\p{L}/u),
    IsDigit: hasClass(/\p{Nd}/u),
    IsNumber: hasClass(/\p{N}/u),
    IsUpper: hasClass(/\p{Lu}/u),
    IsLower: hasClass(/\p{Ll}/u),
    IsPunct: hasClass(/\p{P}/u),
    IsSpace: hasClass(SPACE),
    ToUpper: [
      'r>r',
      (rune: number) => (rune < 0 ? undefined : toRunes(recase(fromRunes([rune]), 'toUpperCase') ?? '')[0]),
    ],
    ToLower: [
      'r>r',
      (rune: number) => (rune < 0 ? undefined : toRunes(recase(fromRunes([rune]), 'toLowerCase') ?? '')[0]),
    ],
  },
  'unicode/utf8': {
    RuneCountInString: ['s>i', (text: string) => charactersOf(text).length],
    RuneCount: ['t>i', (text: string) => charactersOf(text).length],
    ValidString: ['s>b', (text: string) => isUtf8(Buffer.from(text, 'latin1'))],
    Valid: ['t>b', (text: string) => isUtf8(Buffer.from(text, 'latin1'))],
  },
};

export async function runPlain(
  target: Target,
  path: string,
  [letters, compute]: Plain,
  args: Operand[],
): Promise<Operand[] | undefined> {
  const { memory, types } = target;
  const [params = '', results = ''] = letters.split('>');
  const text = types.named(path === 'strings' ? 'string' : '[]uint8');
  const typeFor = (letter: string): typeof text =>
    letter === 't' ? text : letter === 'T' ? types.sliceOf(text) : types.named(TYPES[letter.toLowerCase()] ?? 'error');
  if (args.length !== params.length) return undefined;
  const values = await inOrder(args, async (given, index) => {
    const letter = params.charAt(index);
    const arg = await assign(target, given, typeFor(letter));
    if (letter === 'T') return inOrder(await memory.itemsOf(arg), (item) => memory.textOf(item));
    if ('st'.includes(letter)) return memory.textOf(arg);
    // A capital is for all 64 bits.
    return 'ILUQD'.includes(letter) ? memory.scalar(arg) : Number(await memory.scalar(arg));
  });
  const result = compute(...(values as never[]));
  if (result === undefined) return undefined;
  return inOrder(results.split(''), async (letter) => {
    const type = typeFor(letter);
    if (letter === 'e') return zero(type);
    if (Array.isArray(result))
      return makeSlice(
        target,
        type,
        result.map((each: string) => makeText(target, each, text)),
      );
    return typeof result === 'string' ? makeText(target, result, type) : encode(type, result as Scalar);
  });
}
