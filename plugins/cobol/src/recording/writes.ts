// Tells from the bytes that a statement left which items it wrote, under every name that they have.
import { dimensionsOf } from '../data/place.ts';
import type { Captured } from '../probes/code.ts';
import type { Item } from '../program.ts';
import type { Use } from './effects.ts';
import { areasOf, fieldsIn, isWithin, pathOfOffset, type Area, type Field } from './layout.ts';
import { preview, previewTable } from './preview.ts';
import type { Meaning } from './sites.ts';
import type { Writers } from './writers.ts';

export type Pair = [path: string, value: string | null];

/** An area, and where a process has it. */
export interface Region {
  area: Area;
  address: number;
}

type Write = Meaning & { role: 'write' };

/** The target first, with offsets from it. `isOwn` marks those that lie inside it. */
type Touched = (Field & { isOwn: boolean })[];

const CACHED = 20_000;

export class Writes {
  readonly #writers: Writers;
  readonly #named: Set<Item>;
  readonly #statics = new Map<Area, Region>();
  readonly #cache = new Map<string, Touched>();
  /** How many pairs there have been. */
  #count = 0;

  constructor(writers: Writers, named: Set<Item>) {
    this.#writers = writers;
    this.#named = named;
  }

  addStatic(region: Region): void {
    this.#statics.set(region.area, region);
    this.#cache.clear();
  }

  /** All of them must go into a `w` event. `locals` gives the LOCAL-STORAGE of the calls that are under way. */
  pairsOf(write: Write, captured: Captured, locals: () => Region[]): Pair[] {
    const { address, size, lead, bytes } = captured;
    const { writing } = write.use;
    const written = bytes.subarray(lead, bytes.length - lead);
    if (size === 0 || (writing !== 'set' && !this.#writers.differs(address, written))) return [];
    const bounds = (field: Field): [number, number] => [
      Math.max(field.offset, 0),
      Math.min(field.offset + field.size, size),
    ];
    const differs = (field: Field): boolean =>
      this.#writers.differs(address + bounds(field)[0], written.subarray(...bounds(field)));
    const all = this.#touched(write, captured, locals);
    const fields = writing === 'change' ? all.filter(differs) : all;

    for (const [index, field] of fields.entries()) {
      const [start, end] = bounds(field);
      // What did not change keeps its writer.
      const isWhole = writing !== 'change' || fields.length === 1 || field.item.encoding.kind !== 'group';
      if (isWhole && (index === 0 || field.isOwn))
        this.#writers.write(address + start, end - start, written.subarray(start, end), this.#count + index);
    }
    if (writing === 'change') this.#writers.read(address, size, written);
    this.#count += fields.length;
    return fields.map((field): Pair => {
      const [start, end] = bounds(field);
      if (field === all[0] && !write.use.part) return [field.path, valueOf(write.use, written, size)];
      const from = lead + field.offset;
      const isCut = from < 0 || (from + field.size > bytes.length && end - start < field.size);
      if (!isCut) return [field.path, preview(field.item, bytes.subarray(from), field.size) ?? null];
      const part = `${field.path}(${start - field.offset + 1}:${end - start})`;
      return [part, preview(undefined, written.subarray(start), end - start) ?? null];
    });
  }

  #touched({ use, program }: Write, { id, address, offset, size }: Captured, locals: () => Region[]): Touched {
    const key = `${id} ${address} ${size}`;
    const known = this.#cache.get(key);
    if (known) return known;
    const area = areasOf(program).get(use.item.base);
    const fieldsOf = (region: Region): Touched => {
      const start = address - region.address;
      if (start >= region.area.size || start + size <= 0) return [];
      return fieldsIn(region.area, start, start + size, this.#named).map((field) => ({
        ...field,
        offset: field.offset - start,
        isOwn: region.area === area && isWithin(field.item, use.item),
      }));
    };
    const own = area && !use.item.actualSize ? fieldsOf({ area, address: address - offset }) : [];
    // A parameter is its caller's storage, and a subscript that is out of range leads to a neighbour's.
    const isShared = !program.variables.statics.has(use.item.base) || offset < 0 || offset + size > (area?.size ?? 0);
    const regions = isShared ? [...this.#statics.values(), ...locals()].filter((each) => each.area !== area) : [];
    const others = [...own, ...regions.flatMap(fieldsOf)];

    const path = pathOfOffset(use.item, area?.program ?? program, offset, use.subscripts.length);
    const part = use.part && own.find(({ item }) => item === use.item);
    const target = part ?? { item: use.item, path: use.part ? use.path : path, offset: 0, size, isOwn: true };
    const paths = new Set([target.path]);
    const rest = others.filter((field) => !paths.has(field.path) && paths.add(field.path));
    // A part of a group, or of an item of any length, is a text.
    if (use.part && !part) target.item = { ...use.item, encoding: { kind: 'text', isJustified: false } };
    if (this.#cache.size >= CACHED) this.#cache.clear();
    this.#cache.set(key, [target, ...rest]);
    return [target, ...rest];
  }
}

/** The value of an item as a statement names it. */
export function valueOf({ item, subscripts, part }: Use, bytes: Buffer, size: number): string | null {
  if (subscripts.length === dimensionsOf(item).length) return preview(part ? undefined : item, bytes, size) ?? null;
  const isOwnTable = item.occurs && subscripts.length === dimensionsOf(item).length - 1;
  return isOwnTable ? previewTable(item, bytes, size) : null;
}
