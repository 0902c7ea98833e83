// The part of DWARF 4 and 5 that Go's linker writes.
import { textAt } from './object-file.ts';

export const Tag = {
  array: 0x01,
  parameter: 0x05,
  pointer: 0x0f,
  struct: 0x13,
  typedef: 0x16,
  moreParameters: 0x18,
  constant: 0x27,
  function: 0x2e,
  variable: 0x34,
} as const;

/** An entry, with the attributes that are used here. */
export interface Entry {
  tag: number;
  offset: number;
  children: Entry[];
  name?: string;
  producer?: string;
  location?: Buffer;
  value?: bigint;
  size?: number;
  start?: number;
  end?: number;
  origin?: number;
  count?: number;
  position?: number;
  type?: number;
  isResult?: number;
  isWrapper?: number;
  addressBase?: number;
  kind?: number;
  key?: number;
  elem?: number;
  isEmbedded?: number;
  runtimeType?: number;
}

const ATTRIBUTES: Record<number, keyof Entry> = {
  0x02: 'location',
  0x03: 'name',
  0x0b: 'size',
  0x11: 'start',
  0x12: 'end',
  0x1c: 'value',
  0x25: 'producer',
  0x31: 'origin',
  0x37: 'count',
  0x38: 'position',
  0x49: 'type',
  0x4b: 'isResult',
  0x56: 'isWrapper',
  0x73: 'addressBase',
  0x2900: 'kind',
  0x2901: 'key',
  0x2902: 'elem',
  0x2903: 'isEmbedded',
  0x2904: 'runtimeType',
};

const Form = { string: 0x08, block: 0x0a, signed: 0x0d, text: 0x0e, unsigned: 0x0f, code: 0x18, index: 0x1b };
const [UNIT_REFERENCE, IMPLICIT] = [0x13, 0x21];
const WIDTHS: Record<number, number> = { 1: 8, 5: 2, 6: 4, 7: 8, 11: 1, 12: 1, 14: 4, 16: 4, 19: 4, 23: 4, 25: 0 };

interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  attributes: [key: keyof Entry | undefined, form: number][];
}

interface Unit {
  start: number;
  abbreviations: Map<number, Abbreviation>;
  addressBase: number;
}

class Cursor {
  readonly bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at: number) {
    this.bytes = bytes;
    this.at = at;
  }

  fixed(width: number): number {
    const start = (this.at += width) - width;
    return width === 8 ? Number(this.bytes.readBigUInt64LE(start)) : width ? this.bytes.readUIntLE(start, width) : 1;
  }

  unsigned(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes.readUInt8(this.at++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  signed(): bigint {
    for (let value = 0n, bits = 7; ; bits += 7) {
      const byte = this.bytes.readUInt8(this.at++);
      value |= BigInt(byte & 127) << BigInt(bits - 7);
      if (byte < 128) return BigInt.asIntN(bits, value);
    }
  }
}

export class Dwarf {
  readonly #sections: Map<string, Buffer>;
  readonly #units: Unit[] = [];
  readonly #tables = new Map<number, Unit['abbreviations']>();

  constructor(sections: Map<string, Buffer>) {
    this.#sections = sections;
  }

  /** Each entry at the top of a unit of Go, without its children. Call it once, before `entryAt`. */
  scan(visit: (entry: Entry, producer: string) => void): void {
    const cursor = new Cursor(this.#section('info'), 0);
    for (let start = 0; start < cursor.bytes.length; start = cursor.at) {
      const end = cursor.fixed(4) + cursor.at;
      const isNew = cursor.fixed(2) >= 5;
      if (isNew) cursor.at += 2;
      const unit = { start, abbreviations: this.#table(cursor.fixed(4)), addressBase: 0 };
      if (!isNew) cursor.at++;
      const root = this.#rootOf(cursor, unit);
      if (root?.producer?.startsWith('Go ')) {
        this.#units.push(Object.assign(unit, { addressBase: root.addressBase ?? 0 }));
        for (let entry; cursor.at < end && (entry = this.#read(cursor, unit, 0));) visit(entry, root.producer);
      }
      cursor.at = end;
    }
  }

  /** With its children, but not theirs. */
  entryAt(offset: number): Entry {
    const unit = this.#units.findLast(({ start }) => start <= offset);
    const entry = unit && this.#read(new Cursor(this.#section('info'), offset), unit, 1);
    if (!entry) throw new Error('The debug information is damaged');
    return entry;
  }

  /** Nothing for a unit of C, which has other forms. */
  #rootOf(cursor: Cursor, unit: Unit): Entry | undefined {
    try {
      return this.#read(cursor, unit, undefined);
    } catch {
      return undefined;
    }
  }

  /** Keeps `depth` levels of children, and passes over the rest. With no depth, it stops before them. */
  #read(cursor: Cursor, unit: Unit, depth: number | undefined): Entry | undefined {
    const offset = cursor.at;
    const abbreviation = unit.abbreviations.get(cursor.unsigned());
    if (!abbreviation) return undefined;
    const entry: Entry = { tag: abbreviation.tag, offset, children: [] };
    for (const [key, form] of abbreviation.attributes) {
      const isKept = key && (depth ?? 0) >= 0;
      const value = this.#attribute(cursor, form, unit, Boolean(isKept));
      if (isKept) (entry as Record<keyof Entry, unknown>)[key] = value;
    }
    if (depth === undefined || !abbreviation.hasChildren) return entry;
    for (let child; (child = this.#read(cursor, unit, depth - 1));) if (depth > 0) entry.children.push(child);
    return entry;
  }

  #attribute(cursor: Cursor, form: number, unit: Unit, isKept: boolean): unknown {
    const { bytes, at } = cursor;
    switch (form) {
      case Form.string:
        while (bytes[cursor.at++]);
        return isKept && bytes.toString('utf8', at, cursor.at - 1);
      case Form.text:
        return textAt(this.#section('str'), cursor.fixed(4));
      case Form.block:
      case Form.code: {
        const length = form === Form.block ? cursor.fixed(1) : cursor.unsigned();
        cursor.at += length;
        return isKept && bytes.subarray(cursor.at - length, cursor.at);
      }
      case Form.signed:
        return cursor.signed();
      case Form.unsigned:
        return cursor.unsigned();
      case Form.index:
        return Number(this.#section('addr').readBigUInt64LE(unit.addressBase + 8 * cursor.unsigned()));
    }
    const width = WIDTHS[form];
    if (width === undefined) throw new Error(`The debug information has the unknown form ${form}`);
    return cursor.fixed(width) + (form === UNIT_REFERENCE ? unit.start : 0);
  }

  #table(offset: number): Unit['abbreviations'] {
    const known = this.#tables.get(offset);
    if (known) return known;
    const table = new Map<number, Abbreviation>();
    const cursor = new Cursor(this.#section('abbrev'), offset);
    for (let code; (code = cursor.unsigned());) {
      const abbreviation: Abbreviation = { tag: cursor.unsigned(), hasChildren: cursor.fixed(1) > 0, attributes: [] };
      for (;;) {
        const [name, form] = [cursor.unsigned(), cursor.unsigned()];
        if (!name) break;
        if (form === IMPLICIT) cursor.signed();
        abbreviation.attributes.push([ATTRIBUTES[name], form]);
      }
      table.set(code, abbreviation);
    }
    this.#tables.set(offset, table);
    return table;
  }

  #section(name: string): Buffer {
    const section = this.#sections.get(name);
    if (!section) throw new Error(`The binary has no .debug_${name}`);
    return section;
  }
}
