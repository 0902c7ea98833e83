import type { Binary } from '../binary/binary.ts';
import { Type, type Signature } from '../binary/type.ts';
import type { Types } from '../binary/types.ts';
import { Kind } from '../delve/api.ts';
import type { Declared, SourceFile, Sources } from '../source/sources.ts';
import { NotGo, type Node } from '../source/syntax.ts';
import type { Caller } from './caller.ts';
import type { FrameVariables } from './frame-variables.ts';
import type { Memory } from './memory.ts';
import { encode, ofWords, type Operand } from './operand.ts';

/** The program, for the time of one evaluation. */
export interface Target {
  binary: Binary;
  types: Types;
  sources: Sources;
  memory: Memory;
  caller: Caller;
  /** Fails once the evaluation's time is up. */
  checkTime(): void;
  resolve(node: Node, scope: Scope): Promise<Meaning>;
}

/** A place in the source, which gives names their meanings. */
export interface Scope {
  target: Target;
  /** That of its package's symbols. */
  prefix: string;
  file?: SourceFile;
  /** 0 outside any function. */
  line: number;
  /** Parameters, type parameters and `iota`. */
  bound: ReadonlyMap<string, Meaning>;
  frame?: FrameVariables;
}

export type Meaning =
  | Operand
  | Type
  | { package: string }
  | { builtin: string }
  /** A generic type or function, before its type arguments. */
  | { instantiate(args: Type[]): Promise<Meaning>; callable?: Callable };

export interface Callable {
  name: string;
  signature?: Signature;
  /** Only one that has this can be handed to the program. */
  entry?: bigint;
  call(args: Operand[], isSpread: boolean): Promise<Operand[]>;
}

export const NIL = new Type('untyped nil', Kind.invalid, 0);
const UNKNOWN_FUNCTION = new Type('func', Kind.func, 8);

export function scopeOf(target: Target, { prefix, file }: Declared, bound: Scope['bound'] = new Map()): Scope {
  return { target, prefix, file, line: 0, bound };
}

export function asValue(meaning: Meaning, { text }: Node, target: Target): Operand {
  if ('callable' in meaning && meaning.callable) return functionValue(target, meaning.callable);
  if ('type' in meaning) return meaning;
  const what = 'package' in meaning ? 'a package' : 'builtin' in meaning ? 'a built-in function' : 'a type';
  throw new NotGo(`${text} is ${what}, not a value`);
}

export async function valueOf(node: Node, scope: Scope): Promise<Operand> {
  const value = asValue(await scope.target.resolve(node, scope), node, scope.target);
  if (value.results) throw new Error(`${node.text} has ${value.results.length} results, where one value is needed`);
  return value;
}

export async function typeOf(node: Node, scope: Scope): Promise<Type> {
  const meaning = await scope.target.resolve(node, scope);
  if (meaning instanceof Type) return meaning;
  throw new NotGo(`${node.text} is not a type`);
}

/** One after the other, as they may have effects. */
export async function inOrder<T, R>(items: T[], map: (item: T, index: number) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await map(item, results.length));
  return results;
}

export function functionValue({ types, memory }: Target, callable: Callable): Operand {
  const { signature, entry = 0n } = callable;
  const code = ofWords(types.named('uintptr'), entry);
  const address = memory.allocate({ type: code.type, bytes: code.bytes ?? Buffer.alloc(0), callable });
  return ofWords(signature ? types.funcOf(signature) : UNKNOWN_FUNCTION, address);
}

export function makeBool({ types }: Target, value: boolean): Operand {
  return { ...encode(types.named('bool'), value), isUntyped: true };
}

export function makeInt({ types }: Target, value: number | bigint): Operand {
  return encode(types.named('int'), BigInt(value));
}

/** A string or a slice of bytes, from one character for each byte. */
export function makeText({ types, memory }: Target, bytes: string, type = types.named('string')): Operand {
  return memory.makeList(type, types.named('uint8'), Buffer.from(bytes, 'latin1'));
}

export async function makeSlice({ memory }: Target, type: Type, items: Operand[]): Promise<Operand> {
  const bytes = Buffer.concat(await inOrder(items, (item) => memory.bytesOf(item)));
  return memory.makeList(type, type.elem, bytes, items.length);
}

export async function pointerTo({ types, memory }: Target, operand: Operand): Promise<Operand> {
  return ofWords(types.pointerTo(operand.type), await memory.addressOf(operand));
}

/** What it says now may not be what was compiled. */
export function isEdited({ binary }: Target, file: SourceFile): boolean {
  return file.modified > binary.modified;
}

export function requireUnedited(target: Target, { file, declaration }: Declared): void {
  if (!isEdited(target, file)) return;
  throw new Error(`Only the source has ${declaration.name}, and ${file.path} has changed since the program was built`);
}
