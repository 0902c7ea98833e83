import { ConstantPool } from './mirrors/constant-pool.ts';

export interface ClassFile {
  bytes: Buffer;
  version: number;
  pool: ConstantPool;
  name: string;
  sourceFile: string | undefined;
  methods: MethodInfo[];
  /** The class's own, which end the file. */
  attributes: Attribute[];
  attributesStart: number;
}

export interface MethodInfo {
  name: string;
  signature: string;
  isStatic: boolean;
  /** The compiler made it, and it is not a lambda's body. */
  isGenerated: boolean;
  code: Attribute | undefined;
}

export interface Attribute {
  name: string;
  /** Where `data` starts among the bytes that were read. */
  start: number;
  data: Buffer;
}

const MAGIC = 0xcafebabe;
export const POOL_START = 10;
const [STATIC, SYNTHETIC] = [0x8, 0x1000];

/** Throws a RangeError at the end of its bytes. */
export class Reader {
  readonly #bytes: Buffer;
  offset = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  take(size: number): Buffer {
    if (this.offset + size > this.#bytes.length) throw new RangeError('The class file is cut short.');
    return this.#bytes.subarray(this.offset, (this.offset += size));
  }

  byte(): number {
    return this.#bytes.readUInt8(this.offset++);
  }

  short(): number {
    return this.#bytes.readUInt16BE((this.offset += 2) - 2);
  }

  /** Bytes that follow their count. */
  block(): Buffer {
    return this.take(this.take(4).readUInt32BE());
  }

  list<T>(read: () => T): T[] {
    return Array.from({ length: this.short() }, read);
  }

  attributes(pool: ConstantPool): Attribute[] {
    return this.list(() => ({ name: pool.text(this.short()), start: this.offset + 4, data: this.block() }));
  }
}

/** Nothing if the bytes are not a class file. */
export function parseClassFile(bytes: Buffer): ClassFile | undefined {
  try {
    return bytes.readUInt32BE(0) === MAGIC ? parse(bytes) : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function parse(bytes: Buffer): ClassFile {
  const input = new Reader(bytes);
  const version = input.take(8).readUInt16BE(6);
  const pool = new ConstantPool(input.short(), bytes.subarray(POOL_START));
  input.take(pool.length);
  const member = (): MethodInfo => {
    const [access, name, signature] = [input.short(), pool.text(input.short()), pool.text(input.short())];
    return {
      name,
      signature,
      isStatic: (access & STATIC) !== 0,
      isGenerated: (access & SYNTHETIC) !== 0 && !name.startsWith('lambda$'),
      code: input.attributes(pool).find((each) => each.name === 'Code'),
    };
  };
  const self = input.take(6).readUInt16BE(2);
  const [, , methods] = [input.list(() => input.short()), input.list(member), input.list(member)];
  const [attributesStart, attributes] = [input.offset, input.attributes(pool)];
  const source = attributes.find(({ name }) => name === 'SourceFile');
  const sourceFile = source && pool.text(source.data.readUInt16BE());
  return { bytes, version, pool, name: pool.className(self), sourceFile, methods, attributes, attributesStart };
}
