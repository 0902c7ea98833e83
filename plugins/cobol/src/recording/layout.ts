// Which items lie in a stretch of a record.
import { dimensionsOf } from '../data/place.ts';
import { greatest } from '../generated/local-layout.ts';
import type { Item, Program } from '../program.ts';
import { pathOf } from './effects.ts';

/** The records that share one C variable. */
export interface Area {
  program: Program;
  records: Item[];
  size: number;
}

/** One occurrence of an item. */
export interface Field {
  item: Item;
  path: string;
  offset: number;
  size: number;
}

const MAX_FIELDS = 300;
/** Of the tables in one write, only this many occurrences are listed. */
const MAX_OCCURRENCES = 50;

const areas = new WeakMap<Program, Map<string, Area>>();

export function areasOf(program: Program): Map<string, Area> {
  let known = areas.get(program);
  if (known) return known;
  known = new Map(program.parent ? areasOf(program.parent) : []);
  for (const record of program.data.records) {
    const area = known.get(record.base) ?? { program, records: [], size: 0 };
    area.records.push(record);
    area.size = Math.max(area.size, spanOf(record)[1] || 0);
    known.set(record.base, area);
  }
  areas.set(program, known);
  return known;
}

/** NaN where it slides with a table before it. */
export function offsetOf({ offset }: Item): number {
  return offset?.varying.length === 0 ? offset.fixed : NaN;
}

export function isWithin(item: Item | undefined, group: Item): boolean {
  return item !== undefined && (item === group || (item.level !== 66 && isWithin(item.parent, group)));
}

export function membersOf({ children }: Item): Item[] {
  return children.filter(({ values }) => !values);
}

/** The elementary items that a stretch touches, and those groups of `wanted` that it covers. */
export function fieldsIn({ program, records }: Area, start: number, end: number, wanted: Set<Item>): Field[] {
  const fields: Field[] = [];
  let occurrences = 0;
  const visit = (item: Item, shift: number, subscripts: number[]): void => {
    const { max = 1, stride = 0 } = item.occurs ?? {};
    const [first, size] = [offsetOf(item) + shift, greatest(item.size)];
    const members = membersOf(item);
    for (let index = stride ? Math.max(0, Math.floor((start - first) / stride)) : 0; index < max; index++) {
      const offset = first + index * stride;
      if (!(offset < end) || fields.length >= MAX_FIELDS || (item.occurs && occurrences++ >= MAX_OCCURRENCES)) return;
      if (!(offset + size > start)) continue;
      const own = item.occurs ? [...subscripts, index + 1] : subscripts;
      const isListed = members.length === 0 || (wanted.has(item) && offset >= start && offset + size <= end);
      if (isListed && item.name !== 'FILLER') fields.push({ item, path: pathAt(item, program, own), offset, size });
      for (const member of members) visit(member, shift + index * stride, own);
    }
  };
  for (const record of records) visit(record, 0, []);
  return fields;
}

/** An item's path with the subscripts that lead to an offset, which may lie outside its table. */
export function pathOfOffset(item: Item, program: Program, offset: number, count: number): string {
  let rest = offset - offsetOf(item);
  const subscripts = dimensionsOf(item)
    .slice(0, count)
    .map(({ stride }) => {
      const index = Math.floor(rest / stride);
      rest -= index * stride;
      return index + 1;
    });
  return pathAt(item, program, subscripts.some(Number.isNaN) ? [] : subscripts);
}

/** The size of the largest elementary item that a write of `target` may cover only in part. */
export function overhangOf({ records }: Area, target: Item): number {
  const [start, end] = spanOf(target);
  const largest = (item: Item): number => {
    const [from, to] = spanOf(item);
    if (item === target || !(from < end && to > start)) return 0;
    const members = membersOf(item);
    return members.length > 0 ? Math.max(...members.map(largest)) : greatest(item.size);
  };
  return records.reduce((most, record) => Math.max(most, largest(record)), 0);
}

function pathAt(item: Item, program: Program, subscripts: number[]): string {
  return pathOf(item, program, subscripts.length > 0 ? `(${subscripts.join()})` : '');
}

/** From its first occurrence to the end of its last. */
function spanOf(item: Item): [start: number, end: number] {
  const last = dimensionsOf(item).reduce((offset, { max, stride }) => offset + (max - 1) * stride, offsetOf(item));
  return [offsetOf(item), last + greatest(item.size)];
}
