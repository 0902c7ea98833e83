import { WORD, type Field, type Type } from '../binary/type.ts';
import { CURRENT, hex, Kind } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { NotGo } from '../source/syntax.ts';
import { decode, fromRatio, nameOf, ofWords, panicOnNil, type Operand, type Scalar } from './operand.ts';
import type { Callable } from './scope.ts';

/** Something that an expression has made. It gets into the program only if a call there needs it. */
export interface Block {
  /** Of each of its items. */
  type: Type;
  bytes: Buffer;
  /** Where it is in the program, once it is there. */
  placed?: bigint;
  /** It stands for a map, or a function. One with neither these nor bytes stands for its type, in an interface. */
  entries?: [key: Operand, item: Operand][];
  callable?: Callable;
}

/** The items of a string, a slice or an array. */
export interface Span {
  base: bigint;
  length: number;
  capacity: number;
}

/** No program has memory up here. Each block gets 4 GB of it. */
const FIRST_BLOCK = 0xdeb0n << 48n;
const BLOCK_BITS = 32n;
/** Delve reads little at a time, and all of it or nothing. */
const PAGE = 512n;
const MAX_BYTES = 16 << 20;
const MAX_CACHED_PAGES = 4096;

/** The program's memory, and beside it that of one expression. */
export class Memory {
  readonly #delve: Delve;
  readonly #blocks: Block[] = [];
  readonly #pages = new Map<bigint, Promise<Buffer>>();

  constructor(delve: Delve) {
    this.#delve = delve;
  }

  /** The program has run. */
  forget(): void {
    this.#pages.clear();
  }

  allocate(block: Block): bigint {
    return FIRST_BLOCK + (BigInt(this.#blocks.push(block) - 1) << BLOCK_BITS);
  }

  blockAt(address: bigint): Block | undefined {
    return address >= FIRST_BLOCK ? this.#blocks[Number((address - FIRST_BLOCK) >> BLOCK_BITS)] : undefined;
  }

  /** Where it is in the program, if its block has been placed. */
  current(address: bigint): bigint {
    const placed = this.blockAt(address)?.placed;
    return placed === undefined ? address : placed + BigInt(offsetOf(address));
  }

  async read(given: bigint, length: number): Promise<Buffer> {
    const address = this.current(given);
    const own = this.blockAt(address)?.bytes;
    if (own) return Buffer.from(own.subarray(offsetOf(address), offsetOf(address) + length));
    if (length === 0) return Buffer.alloc(0);
    requireSmall(length);
    const pages: Promise<Buffer>[] = [];
    for (let at = address - (address % PAGE); at < address + BigInt(length); at += PAGE) pages.push(this.#page(at));
    const start = Number(address % PAGE);
    return Buffer.concat(await Promise.all(pages)).subarray(start, start + length);
  }

  async write(given: bigint, bytes: Buffer): Promise<void> {
    const address = this.current(given);
    const own = this.blockAt(address)?.bytes;
    if (own) return void bytes.copy(own, offsetOf(address));
    this.forget();
    const writes: Promise<unknown>[] = [];
    for (let at = 0, width; at < bytes.length; at += width) {
      width = bytes.length - at >= WORD ? WORD : 1;
      const Symbol = `*(*uint${8 * width})(${hex(address + BigInt(at))})`;
      const Value = String(width === 1 ? bytes[at] : bytes.readBigUInt64LE(at));
      writes.push(this.#delve.call('Set', { Scope: CURRENT, Symbol, Value }));
    }
    await Promise.all(writes);
  }

  async bytesOf({ type, bytes, address, exact, wraps }: Operand): Promise<Buffer> {
    return (exact ? fromRatio(type, exact, wraps).bytes : bytes) ?? this.read(address ?? 0n, type.size);
  }

  /** As it is now, whatever happens to its place. */
  async copyOf(operand: Operand, type = operand.type): Promise<Operand> {
    return { type, bytes: await this.bytesOf(operand) };
  }

  async scalar(operand: Operand): Promise<Scalar> {
    return decode(operand.type, await this.bytesOf(operand));
  }

  async word(operand: Operand, index = 0): Promise<bigint> {
    return this.current((await this.bytesOf(operand)).readBigUInt64LE(index * WORD));
  }

  async wordAt(address: bigint): Promise<bigint> {
    return (await this.read(address, WORD)).readBigUInt64LE();
  }

  /** A value that has no place gets one. */
  async addressOf(operand: Operand): Promise<bigint> {
    return operand.address ?? this.allocate({ type: operand.type, bytes: Buffer.from(await this.bytesOf(operand)) });
  }

  async follow(pointer: Operand): Promise<Operand> {
    if (pointer.type.kind !== Kind.pointer) throw new NotGo(`${nameOf(pointer.type)} is not a pointer`);
    return { type: pointer.type.elem, address: (await this.word(pointer)) || panicOnNil() };
  }

  async spanOf(operand: Operand): Promise<Span> {
    const { kind, length } = operand.type;
    if (kind === Kind.array) return { base: await this.addressOf(operand), length, capacity: length };
    if (kind !== Kind.string && kind !== Kind.slice) throw new NotGo(`${nameOf(operand.type)} is not a list or text`);
    const bytes = await this.bytesOf(operand);
    const at = (offset: number): number => Number(bytes.readBigInt64LE(offset));
    return { base: bytes.readBigUInt64LE(), length: at(WORD), capacity: at(bytes.length - WORD) };
  }

  /** The bytes of all its items. */
  async contentOf(operand: Operand): Promise<Buffer> {
    const { base, length } = await this.spanOf(operand);
    return this.read(base, length * (operand.type.parts.elem?.size ?? 1));
  }

  /** One character for each byte. */
  async textOf(operand: Operand): Promise<string> {
    return (await this.contentOf(operand)).toString('latin1');
  }

  async itemsOf(list: Operand): Promise<Operand[]> {
    const { base, length } = await this.spanOf(list);
    requireSmall(length * WORD);
    return Array.from({ length }, (_, index) => itemAt(base, list.type.elem, index));
  }

  /** A string or a slice with this content. */
  makeList(type: Type, elem: Type, bytes: Buffer, length = bytes.length / elem.size, capacity = length): Operand {
    return ofWords(type, this.allocate({ type: elem, bytes }), length, capacity);
  }

  #page(address: bigint): Promise<Buffer> {
    if (this.#pages.size > MAX_CACHED_PAGES) this.forget();
    const read = async (): Promise<Buffer> => {
      const { Mem } = await this.#delve.call('ExamineMemory', { Address: Number(address), Length: Number(PAGE) });
      return Buffer.from(Mem, 'base64');
    };
    const page = this.#pages.get(address) ?? read();
    this.#pages.set(address, page);
    return page;
  }
}

export class TooLarge extends Error {}

export function requireSmall(bytes: number): number {
  if (bytes >= 0 && bytes <= MAX_BYTES) return bytes;
  throw new TooLarge(`That needs ${bytes} bytes of the program at once. Use a slice of the value`);
}

export function itemAt(base: bigint, type: Type, index: number): Operand {
  return { type, address: base + BigInt(index * type.size) };
}

export function fieldOf({ type: owner, bytes, address }: Operand, field: Field | string): Operand {
  const { type, offset } = typeof field === 'string' ? owner.field(field) : field;
  if (address !== undefined) return { type, address: address + BigInt(offset) };
  return { type, bytes: bytes?.subarray(offset, offset + type.size) };
}

export function offsetOf(address: bigint): number {
  return Number(BigInt.asUintN(Number(BLOCK_BITS), address));
}
