// The parts that new bytecode is made of.
import { remember } from '../lazy.ts';
import { OP } from '../mirrors/bytecode.ts';
import { signatureOf } from '../mirrors/type-names.ts';

export type Bytes = number[];

/** In the order of the typed opcodes, such as `iload`, `lload`, `fload`, `dload` and `aload`. */
export const KINDS = ['int', 'long', 'float', 'double', 'java.lang.Object'] as const;
const SMALL = ['int', 'boolean', 'char', 'short', 'byte'];
const [LDC_W, DUP2] = [0x13, 0x5c];

export function u2(value: number): Bytes {
  if (value > 0xffff) throw new RangeError('it is too large');
  return [(value >> 8) & 0xff, value & 0xff];
}

export function u4(value: number): Bytes {
  return [value >>> 24, (value >> 16) & 0xff, (value >> 8) & 0xff, value & 0xff];
}

export function counted(items: Bytes[]): Bytes {
  return u2(items.length).concat(...items);
}

/** What to add to the `int` form of a typed opcode. */
export function kindOf(type: string): number {
  return SMALL.includes(type) ? 0 : (KINDS as readonly string[]).indexOf(type) > 0 ? KINDS.indexOf(type as 'int') : 4;
}

export function load(type: string, slot: number, base: number = OP.iload): Bytes {
  const opcode = base + kindOf(type);
  return slot < 256 ? [opcode, slot] : [OP.wide, opcode, ...u2(slot)];
}

/** Copies the top value, and puts the copy below so many other slots. */
export function dup(type: string, below = 0): Bytes {
  return [(kindOf(type) % 2 ? DUP2 : OP.dup) + below];
}

/** Adds constants after those that a class has. */
export class PoolBuilder {
  readonly bytes: Bytes = [];
  readonly #known = new Map<string, number>();
  count: number;

  constructor(count = 1) {
    this.count = count;
  }

  text(text: string): number {
    // The JVM's UTF-8 has no zero byte, and takes each half of a surrogate pair by itself.
    const bytes = text.split('').flatMap((char) => {
      const code = char.charCodeAt(0);
      if (code > 0 && code < 0x80) return code;
      const tail = [0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f)];
      return code < 0x800 ? [0xc0 | (code >> 6), ...tail.slice(1)] : [0xe0 | (code >> 12), ...tail];
    });
    return this.add([1, ...u2(bytes.length), ...bytes]);
  }

  type(name: string): number {
    return this.add([7, ...u2(this.text(name.endsWith('[]') ? signatureOf(name) : name.replaceAll('.', '/')))]);
  }

  /** An instruction that names a field or a method. `tag` is 11 for an interface's method. */
  member(
    opcode: number,
    owner: string,
    name: string,
    signature: string,
    tag = signature.startsWith('(') ? 10 : 9,
  ): Bytes {
    const index = remember(this.#known, `${tag} ${owner} ${name} ${signature}`, () => {
      const nameAndType = this.add([12, ...u2(this.text(name)), ...u2(this.text(signature))]);
      return this.add([tag, ...u2(this.type(owner)), ...u2(nameAndType)]);
    });
    return [opcode, ...u2(index)];
  }

  int(value: number): Bytes {
    if (value >= -1 && value <= 5) return [OP.iconstM1 + 1 + value];
    if (Math.abs(value) < 0x8000) return [OP.sipush, ...u2(value)];
    return [LDC_W, ...u2(this.add([3, ...u4(value)]))];
  }

  string(text: string): Bytes {
    return [LDC_W, ...u2(this.add([8, ...u2(this.text(text))]))];
  }

  attribute(name: string, data: Bytes): Bytes {
    return u2(this.text(name)).concat(u4(data.length), data);
  }

  add(entry: Bytes, places = 1): number {
    const key = entry.join();
    let index = this.#known.get(key);
    if (index === undefined) {
      u2(this.count + places);
      this.#known.set(key, (index = this.count));
      this.count += places;
      for (const byte of entry) this.bytes.push(byte);
    }
    return index;
  }
}
