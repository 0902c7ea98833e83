// The C does not always say where an item of LOCAL-STORAGE lies. Such a place is worked out by the compiler's
// rules, and counts only if the same rules agree with every size and place that the C does give.
import type { Amount, Item } from '../program.ts';

export const LOCAL_STORAGE = 'cob_local_ptr';
const RECORD_ALIGNMENT = 16;

/** The clauses that move an item from the end of the one before. */
export interface Clauses {
  redefinitions: Set<Item>;
  synchronized: Set<Item>;
}

/** `total` is the size of all LOCAL-STORAGE. Index names may take up its start, so records are counted from its end. */
export function completeLocalLayout(all: Item[], total: number, clauses: Clauses): void {
  const records = all.filter(({ base, level }) => base === LOCAL_STORAGE && level !== 66);
  const { offsets, end } = layOut(records, clauses, () => RECORD_ALIGNMENT, 0);
  const first = total - alignedTo(RECORD_ALIGNMENT, end);
  adopt(
    records,
    offsets.map((offset) => first + offset),
  );
  for (const record of records) completeMembers(record, clauses);
}

function completeMembers(group: Item, clauses: Clauses): void {
  const members = group.children.filter(({ values }) => !values);
  if (!group.offset || group.offset.varying.length > 0) return;
  const start = group.offset.fixed;
  const alignmentOf = (item: Item): number => (clauses.synchronized.has(item) ? greatest(item.size) : 1);
  const { offsets, end } = layOut(members, clauses, alignmentOf, start);
  // What follows a table of varying size may slide with it.
  const slides = members.slice(0, -1).some(({ occurs, size }) => occurs?.dependingOn ?? size?.varying.length);
  if (end - start === greatest(group.size) && !slides) adopt(members, offsets);
  for (const member of members) completeMembers(member, clauses);
}

function layOut(
  items: Item[],
  { redefinitions }: Clauses,
  alignmentOf: (item: Item) => number,
  start: number,
): { offsets: number[]; end: number } {
  let [offset, end] = [start, start];
  const offsets = items.map((item) => {
    if (!redefinitions.has(item)) offset = alignedTo(alignmentOf(item), end);
    end = Math.max(end, offset + greatest(item.size) * (item.occurs?.max ?? 1));
    return offset;
  });
  return { offsets, end };
}

function adopt(items: Item[], offsets: number[]): void {
  const agrees = items.every(({ offset }, index) => !offset || offset.fixed === offsets[index]);
  if (!agrees || !offsets.every((offset) => offset >= 0 && Number.isFinite(offset))) return;
  items.forEach((item, index) => {
    const conditions = item.children.filter(({ values }) => values);
    for (const each of [item, ...conditions]) each.offset ??= { fixed: offsets[index] ?? 0, varying: [] };
  });
}

export function greatest(size: Amount): number {
  return size?.varying.reduce((bytes, { table, factor }) => bytes + factor * table.max, size.fixed) ?? NaN;
}

function alignedTo(alignment: number, offset: number): number {
  return Math.ceil(offset / alignment) * alignment;
}
