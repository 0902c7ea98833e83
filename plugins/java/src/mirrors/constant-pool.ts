import { remember } from '../lazy.ts';
import { nameOf } from './type-names.ts';

/** A field or a method that an instruction names. A dynamic call site has no class. */
export interface MemberRef {
  className: string;
  name: string;
  signature: string;
}

/** `data` lies in the bytes that were read. That of a text is without its length. */
export interface PoolEntry {
  tag: number;
  data: Buffer;
}

const UTF8 = 1;
const CLASS = 7;
const INVOKE_DYNAMIC = 18;
/** The bytes that follow the tag of each kind of constant but text. */
const SIZES = [0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2];

/** The names that a class's code refers to by number. */
export class ConstantPool {
  readonly #entries = new Map<number, PoolEntry>();
  readonly #texts = new Map<number, string>();
  /** In bytes. */
  readonly length: number;

  /** Reads `count - 1` entries from the start of `bytes`. Throws a RangeError if they are not there. */
  constructor(count: number, bytes: Buffer) {
    let offset = 0;
    for (let index = 1; index < count; index++) {
      const tag = bytes.readUInt8(offset);
      const [start, size] = tag === UTF8 ? [offset + 3, bytes.readUInt16BE(offset + 1)] : [offset + 1, SIZES[tag]];
      offset = start + (size ?? 0);
      if (size === undefined || offset > bytes.length) throw new RangeError('The constant pool is malformed.');
      this.#entries.set(index, { tag, data: bytes.subarray(start, offset) });
      // A long or a double takes two places.
      if (tag !== UTF8 && size === 8) index++;
    }
    this.length = offset;
  }

  /** They include every class that is declared directly inside this one. */
  get classNames(): string[] {
    return [...this.#entries].filter(([, { tag }]) => tag === CLASS).map(([index]) => this.className(index));
  }

  get entries(): PoolEntry[] {
    return [...this.#entries.values()];
  }

  entry(index: number): PoolEntry | undefined {
    return this.#entries.get(index);
  }

  text(index: number): string {
    return remember(this.#texts, index, () => this.#entries.get(index)?.data.toString() ?? '');
  }

  className(index: number): string {
    const name = this.text(this.#link(index, 0));
    return name.startsWith('[') ? nameOf(name) : name.replaceAll('/', '.');
  }

  member(index: number): MemberRef {
    const nameAndType = this.#link(index, 2);
    return {
      className: this.#entries.get(index)?.tag === INVOKE_DYNAMIC ? '' : this.className(this.#link(index, 0)),
      name: this.text(this.#link(nameAndType, 0)),
      signature: this.text(this.#link(nameAndType, 2)),
    };
  }

  #link(index: number, offset: number): number {
    return this.#entries.get(index)?.data.readUInt16BE(offset) ?? 0;
  }
}
