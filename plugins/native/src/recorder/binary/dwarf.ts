// DWARF's tree of entries. A unit is indexed when it is first entered, and an entry decoded when it is first read.
import { AT, RUST } from './constants.ts';
import type { Image } from './image.ts';
import { lastAtMost, Reader } from './reader.ts';

interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  attributes: { name: number; form: number; constant: number }[];
}

/** Where an attribute's value is, and how it is written. */
export interface Attribute {
  form: number;
  at: number;
  constant?: number;
}

/** The size of each form that has a fixed one, by its number. */
const SIZES = [
  -1, 8, -1, -1, -1, 2, 4, 8, -1, -1, -1, 1, 1, -1, 4, -1, 4, 1, 2, 4, 8, -1, -1, 4, -1, 0, -1, -1, 4, 4, 16, 4, 8, 0,
  -1, -1, 8, 1, 2, 3, 4, 1, 2, 3, 4,
];
const FORM = {
  address: 1,
  string: 8,
  signed: 0x0d,
  strp: 0x0e,
  global: 0x10,
  flag: 0x19,
  lineStrp: 0x1f,
  implicit: 0x21,
};
/** The size of each kind of block's length, or 0 for a LEB128. */
const BLOCKS: Record<number, number> = { 0x03: 2, 0x04: 4, 0x09: 0, 0x0a: 1, 0x18: 0 };

export function skipForm(reader: Reader, form: number): void {
  const size = SIZES[form] ?? (form === 0x1f20 || form === 0x1f21 ? 4 : -1);
  if (size >= 0) reader.at += size;
  else if (form === FORM.string) reader.at = reader.bytes.indexOf(0, reader.at) + 1 || Infinity;
  else if (form in BLOCKS) readBlock(reader, form);
  else reader.uleb();
}

function readBlock(reader: Reader, form: number): Buffer {
  const size = BLOCKS[form];
  return reader.block(size ? reader.unsigned(size) : reader.uleb());
}

export function readNumber(reader: Reader, form: number): number {
  const size = SIZES[form] ?? -1;
  return size > 0 ? reader.unsigned(Math.min(size, 8)) : form === FORM.signed ? reader.sleb() : reader.uleb();
}

export function readUnits(image: Image): Unit[] {
  const reader = new Reader(image.section('.debug_info'));
  const units: Unit[] = [];
  while (reader.at + 12 < reader.bytes.length) {
    const start = reader.at;
    const end = start + 4 + reader.unsigned(4);
    const version = reader.unsigned(2);
    if (end > reader.bytes.length || version < 2 || version > 5) break;
    const kind = version === 5 ? reader.unsigned(2) & 255 : 1;
    const abbreviations = reader.unsigned(4);
    // Units of types, and the stubs of split ones, have no functions.
    if (kind === 1 || kind === 3)
      units.push(
        new Unit(image, units, { start, end, version, abbreviations, first: start + (version === 5 ? 12 : 11) }),
      );
    reader.at = end;
  }
  return units;
}

export class Unit {
  readonly image: Image;
  readonly all: Unit[];
  readonly header: { start: number; end: number; version: number; abbreviations: number; first: number };
  readonly root: Die;
  readonly isRust: boolean;
  readonly #abbreviations = new Map<number, Abbreviation>();
  readonly #dies = new Map<number, Die>();
  #index: { offsets: number[]; parents: number[]; next: number[]; tags: number[] } | undefined;

  constructor(image: Image, all: Unit[], header: Unit['header']) {
    this.image = image;
    this.all = all;
    this.header = header;
    const reader = new Reader(image.section('.debug_abbrev'), header.abbreviations);
    for (let code; (code = reader.uleb());) {
      const entry: Abbreviation = { tag: reader.uleb(), hasChildren: reader.unsigned(1) !== 0, attributes: [] };
      for (let name, form; (name = reader.uleb()) + (form = reader.uleb()) > 0;)
        entry.attributes.push({ name, form, constant: form === FORM.implicit ? reader.sleb() : 0 });
      this.#abbreviations.set(code, entry);
    }
    this.root = this.dieAt(header.first);
    this.isRust = this.root.number(AT.language) === RUST;
  }

  dieAt(offset: number): Die {
    let die = this.#dies.get(offset);
    if (die) return die;
    const reader = new Reader(this.image.section('.debug_info'), offset);
    const { tag, attributes } = this.#abbreviation(reader.uleb());
    this.#dies.set(offset, (die = new Die(this, offset, tag, attributes, reader.at)));
    return die;
  }

  withTag(...wanted: number[]): Die[] {
    const { offsets, tags } = this.#indexed();
    return offsets.filter((_, index) => wanted.includes(tags[index] as number)).map((offset) => this.dieAt(offset));
  }

  parentOf({ offset }: Die): Die | undefined {
    const { offsets, parents } = this.#indexed();
    const parent = offsets[parents[this.#placeOf(offset)] as number];
    return parent === undefined ? undefined : this.dieAt(parent);
  }

  childrenOf({ offset }: Die): Die[] {
    const { offsets, parents, next } = this.#indexed();
    const [place, children] = [this.#placeOf(offset), [] as Die[]];
    for (let at = place + 1; parents[at] === place; at = next[at] as number)
      children.push(this.dieAt(offsets[at] as number));
    return children;
  }

  /** An entry of one of the tables that DWARF 5 numbers. */
  entry(section: string, base: number, index: number, size: number): number {
    return new Reader(this.image.section(section), (this.root.number(base) ?? 8) + index * size).unsigned(size);
  }

  address(index: number): number {
    return this.entry('.debug_addr', AT.addressesBase, index, 8);
  }

  readText(reader: Reader, form: number): string | undefined {
    if (form === FORM.string) return reader.text();
    // The rest are in another file.
    if (form > 0x28) {
      skipForm(reader, form);
      return undefined;
    }
    const number = readNumber(reader, form);
    const isOffset = form === FORM.strp || form === FORM.lineStrp;
    const offset = isOffset ? number : this.entry('.debug_str_offsets', AT.stringsBase, number, 4);
    return new Reader(this.image.section(form === FORM.lineStrp ? '.debug_line_str' : '.debug_str'), offset).text();
  }

  #placeOf(offset: number): number {
    const { offsets } = this.#indexed();
    return lastAtMost(offsets.length, (index) => offsets[index] as number, offset);
  }

  #abbreviation(code: number): Abbreviation {
    const found = this.#abbreviations.get(code);
    if (!found) throw new RangeError('The debug information is damaged');
    return found;
  }

  #indexed(): { offsets: number[]; parents: number[]; next: number[]; tags: number[] } {
    if (this.#index) return this.#index;
    const [offsets, parents, next, tags]: [number[], number[], number[], number[]] = [[], [], [], []];
    const reader = new Reader(this.image.section('.debug_info'), this.header.first);
    for (let parent = -1; reader.at < this.header.end;) {
      const offset = reader.at;
      const code = reader.uleb();
      if (code === 0) {
        if (parent < 0) break;
        next[parent] = offsets.length;
        parent = parents[parent] as number;
        continue;
      }
      const { tag, hasChildren, attributes } = this.#abbreviation(code);
      for (const { form } of attributes) skipForm(reader, form);
      next.push(offsets.push(offset));
      parents.push(parent);
      tags.push(tag);
      if (hasChildren) parent = offsets.length - 1;
    }
    return (this.#index = { offsets, parents, next, tags });
  }
}

export class Die {
  readonly unit: Unit;
  readonly offset: number;
  readonly tag: number;
  readonly #attributes: Abbreviation['attributes'];
  readonly #values: number;

  constructor(unit: Unit, offset: number, tag: number, attributes: Abbreviation['attributes'], values: number) {
    this.unit = unit;
    this.offset = offset;
    this.tag = tag;
    this.#attributes = attributes;
    this.#values = values;
  }

  get parent(): Die | undefined {
    return this.unit.parentOf(this);
  }

  get children(): Die[] {
    return this.unit.childrenOf(this);
  }

  get name(): string {
    return this.holderOf(AT.name).text(AT.name) ?? '';
  }

  get type(): Die | undefined {
    return this.holderOf(AT.type).reference(AT.type);
  }

  /** The entry that this one completes, or itself. It is the one that lies in its class or namespace. */
  get declaration(): Die {
    return this.#completed()?.declaration ?? this;
  }

  /** The nearest entry with the attribute, of this one and those that it completes. */
  holderOf(name: number): Die {
    return this.attribute(name) ? this : (this.#completed()?.holderOf(name) ?? this);
  }

  inherited(name: number): number | undefined {
    return this.holderOf(name).number(name);
  }

  attribute(wanted: number): Attribute | undefined {
    if (!this.#attributes.some(({ name }) => name === wanted)) return undefined;
    const reader = this.#readerAt(this.#values);
    for (const { name, form, constant } of this.#attributes) {
      if (name === wanted) return { form, at: reader.at, constant };
      skipForm(reader, form);
    }
    return undefined;
  }

  number(name: number): number | undefined {
    const found = this.attribute(name);
    if (!found || found.form in BLOCKS) return undefined;
    const { form, at, constant } = found;
    if (form === FORM.flag || form === FORM.implicit) return form === FORM.flag ? 1 : constant;
    const number = readNumber(this.#readerAt(at), form);
    return isIndexedAddress(form) ? this.unit.address(number) : number;
  }

  /** A constant, with all of its lower 64 bits. */
  exact(name: number): bigint | undefined {
    const { form = 0, at = 0 } = this.attribute(name) ?? {};
    if (form === 0x0d || form === 0x0f) return this.#readerAt(at).bigLeb(form === FORM.signed);
    const bytes = form === 0x07 || form === 0x1e ? this.#readerAt(at).block(8) : this.block(name);
    if (bytes) return bytes.length >= 8 ? bytes.readBigUInt64LE() : undefined;
    return form ? BigInt(this.number(name) ?? 0) : undefined;
  }

  isAddress(name: number): boolean {
    const { form = 0 } = this.attribute(name) ?? {};
    return form === FORM.address || isIndexedAddress(form);
  }

  text(name: number): string | undefined {
    const found = this.attribute(name);
    return found && this.unit.readText(this.#readerAt(found.at), found.form);
  }

  block(name: number): Buffer | undefined {
    const found = this.attribute(name);
    return found && found.form in BLOCKS ? readBlock(this.#readerAt(found.at), found.form) : undefined;
  }

  reference(name: number): Die | undefined {
    const { form = 0, at = 0 } = this.attribute(name) ?? {};
    if (form < FORM.global || form > 0x15) return undefined;
    const offset = readNumber(this.#readerAt(at), form);
    if (form !== FORM.global) return this.unit.dieAt(this.unit.header.start + offset);
    return this.unit.all.find(({ header }) => header.start <= offset && offset < header.end)?.dieAt(offset);
  }

  #completed(): Die | undefined {
    return this.reference(AT.origin) ?? this.reference(AT.specification);
  }

  #readerAt(at: number): Reader {
    return new Reader(this.unit.image.section('.debug_info'), at);
  }
}

function isIndexedAddress(form: number): boolean {
  return form === 0x1b || (form >= 0x29 && form <= 0x2c);
}
