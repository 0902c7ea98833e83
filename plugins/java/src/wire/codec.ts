import type { Bytecode } from '../mirrors/bytecode.ts';
import { NULL, PRIMITIVE_TAGS, type JavaObject, type Location, type TypeRef, type Value } from './value.ts';

/** The bytes that each kind of id takes. The JVM chooses. */
export type IdSizes = Record<'field' | 'method' | 'object' | 'type' | 'frame', number>;

/** How a method that we have put code into relates to its original. All above the wire sees only the original. */
export interface Relocation {
  toNew(index: number): number;
  toOld(index: number): number;
  code: Bytecode;
}

/** By the method's id. */
export type Relocations = Map<bigint, Relocation>;

const OBJECT_TAGS = '[Lstglc';

export class MalformedPacket extends Error {}

/** Builds the data of a packet. */
export class Writer {
  readonly #sizes: IdSizes;
  readonly #relocations: Relocations | undefined;
  readonly #parts: Buffer[] = [];

  constructor(sizes: IdSizes, relocations?: Relocations) {
    this.#sizes = sizes;
    this.#relocations = relocations;
  }

  byte(value: number): this {
    return this.#put(1, (buffer) => buffer.writeUInt8(value & 0xff));
  }

  int(value: number): this {
    return this.#put(4, (buffer) => buffer.writeInt32BE(value));
  }

  long(value: bigint): this {
    return this.#put(8, (buffer) => buffer.writeBigInt64BE(value));
  }

  bytes(bytes: Buffer): this {
    this.int(bytes.length).#parts.push(bytes);
    return this;
  }

  string(text: string): this {
    return this.bytes(Buffer.from(text));
  }

  id(kind: keyof IdSizes, id: bigint): this {
    const wide = Buffer.alloc(8);
    wide.writeBigUInt64BE(id);
    this.#parts.push(wide.subarray(8 - this.#sizes[kind]));
    return this;
  }

  location({ type, method, index }: Location): this {
    const actual = this.#relocations?.get(method)?.toNew(index) ?? index;
    return this.byte(type.tag).id('type', type.id).id('method', method).long(BigInt(actual));
  }

  list<T>(items: readonly T[], write: (item: T) => unknown): this {
    this.int(items.length);
    for (const item of items) write(item);
    return this;
  }

  value(value: Value): this {
    const tag = value.type === 'object' ? value.tag : value.type === 'null' ? 'L' : PRIMITIVE_TAGS[value.type];
    return this.byte(tag.charCodeAt(0)).untagged(value);
  }

  untagged(value: Value): this {
    switch (value.type) {
      case 'boolean':
      case 'byte':
        return this.byte(Number(value.value));
      case 'short':
      case 'char':
        return this.#put(2, (buffer) => buffer.writeUInt16BE(value.value & 0xffff));
      case 'int':
        return this.int(value.value);
      case 'long':
        return this.long(value.value);
      case 'float':
        return this.#put(4, (buffer) => buffer.writeFloatBE(value.value));
      case 'double':
        return this.#put(8, (buffer) => buffer.writeDoubleBE(value.value));
      case 'object':
        return this.id('object', value.id);
      case 'null':
        return this.id('object', 0n);
      case 'void':
        return this;
    }
  }

  finish(): Buffer {
    return Buffer.concat(this.#parts);
  }

  #put(size: number, write: (buffer: Buffer) => unknown): this {
    const buffer = Buffer.allocUnsafe(size);
    write(buffer);
    this.#parts.push(buffer);
    return this;
  }
}

/** Takes the data of a packet apart, from its start. */
export class Reader {
  readonly #sizes: IdSizes;
  readonly #relocations: Relocations | undefined;
  readonly #data: Buffer;
  #offset = 0;

  constructor(sizes: IdSizes, data: Buffer, relocations?: Relocations) {
    this.#sizes = sizes;
    this.#relocations = relocations;
    this.#data = data;
  }

  byte(): number {
    return this.#data.readUInt8(this.#advance(1));
  }

  int(): number {
    return this.#data.readInt32BE(this.#advance(4));
  }

  long(): bigint {
    return this.#data.readBigInt64BE(this.#advance(8));
  }

  bytes(): Buffer {
    return this.#data.subarray(this.#advance(this.int()), this.#offset);
  }

  /** All that has not been read yet. */
  rest(): Buffer {
    return this.#data.subarray(this.#advance(this.#data.length - this.#offset));
  }

  string(): string {
    return this.#data.toString('utf8', this.#advance(this.int()), this.#offset);
  }

  id(kind: keyof IdSizes): bigint {
    const size = this.#sizes[kind];
    const start = this.#advance(size);
    if (size === 8) return this.#data.readBigUInt64BE(start);
    return BigInt(`0x${this.#data.toString('hex', start, this.#offset)}`);
  }

  type(): TypeRef {
    return { tag: this.byte(), id: this.id('type') };
  }

  location(): Location {
    const actual = { type: this.type(), method: this.id('method'), index: Number(this.long()) };
    const relocation = this.#relocations?.get(actual.method);
    if (!relocation) return actual;
    const index = relocation.toOld(actual.index);
    return { ...actual, index, isInGate: relocation.toNew(index) !== actual.index };
  }

  list<T>(read: () => T): T[] {
    const length = this.int();
    if (length < 0 || length > this.#data.length - this.#offset) throw tooShort();
    return Array.from({ length }, read);
  }

  value(): Value {
    return this.#untagged(String.fromCharCode(this.byte()));
  }

  /** A tagged object, or nothing for null. */
  object(): JavaObject | undefined {
    const value = this.value();
    return value.type === 'object' ? value : undefined;
  }

  /** Items of an array. Primitives share one tag, and objects each have their own. */
  region(): Value[] {
    const tag = String.fromCharCode(this.byte());
    return this.list(() => (OBJECT_TAGS.includes(tag) ? this.value() : this.#untagged(tag)));
  }

  #untagged(tag: string): Value {
    const data = this.#data;
    switch (tag) {
      case 'Z':
        return { type: 'boolean', value: this.byte() !== 0 };
      case 'B':
        return { type: 'byte', value: data.readInt8(this.#advance(1)) };
      case 'S':
        return { type: 'short', value: data.readInt16BE(this.#advance(2)) };
      case 'C':
        return { type: 'char', value: data.readUInt16BE(this.#advance(2)) };
      case 'I':
        return { type: 'int', value: this.int() };
      case 'J':
        return { type: 'long', value: this.long() };
      case 'F':
        return { type: 'float', value: data.readFloatBE(this.#advance(4)) };
      case 'D':
        return { type: 'double', value: data.readDoubleBE(this.#advance(8)) };
      case 'V':
        return { type: 'void' };
    }
    if (!OBJECT_TAGS.includes(tag)) throw new MalformedPacket('the JVM sent a value of an unknown type');
    const id = this.id('object');
    return id === 0n ? NULL : { type: 'object', id, tag };
  }

  /** Returns where the next `size` bytes start. */
  #advance(size: number): number {
    const start = this.#offset;
    if (size < 0 || start + size > this.#data.length) throw tooShort();
    this.#offset += size;
    return start;
  }
}

function tooShort(): MalformedPacket {
  return new MalformedPacket('the JVM sent a truncated packet');
}
