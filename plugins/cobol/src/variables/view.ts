// How a place looks to the agent: its value, its type and what it holds.
import { isNumeric } from '../data/encoding.ts';
import { DataError, nameOf, openDimension, type Place } from '../data/place.ts';
import { showBytes } from '../data/show.ts';
import { NoStorage, readCell } from '../data/storage.ts';
import type { Evaluator } from '../expressions/evaluator.ts';
import type { Item } from '../program.ts';

export interface Shown {
  value: string;
  truncated?: boolean;
  /** The value says why there is none. */
  isAbsent?: boolean;
}

/** A text inside the preview of a group or a table is cut here. */
const NESTED_ROOM = 40;
/** So much of a text is always read, to see whether the rest of it is spaces. */
const TEXT_READ = 256;

/** Fails if the place cannot be found. A group or a table shows as many of its members as fit in `room`. */
export async function show(place: Place, evaluator: Evaluator, room: number): Promise<Shown> {
  const { storage } = evaluator;
  const cell = await storage.locate(place);
  const isTable = openDimension(place) !== undefined;
  if (!isTable && place.item.values) return { value: String(await evaluator.holds(place)) };
  if (cell.encoding.kind === 'group') return { value: await preview(place, evaluator, room) };
  // Two bytes for each character is enough for national text, and shows whether there is more of any other.
  const bytes = await readCell(
    storage.memory,
    cell,
    isNumeric(cell.encoding) ? cell.size : Math.max(room, TEXT_READ) * 2,
  );
  return { value: showBytes(bytes, cell.encoding), truncated: bytes.length < cell.size || undefined };
}

/** In a list, what is wrong with one item is its value. */
export function showOrExplain(place: Place, evaluator: Evaluator, room: number): Promise<Shown> {
  return show(place, evaluator, room).catch((error: unknown) => ({ value: explain(error), isAbsent: true }));
}

export function explain(error: unknown): string {
  if (!(error instanceof DataError)) throw error;
  return error instanceof NoStorage ? '<no storage>' : `<${error.message}>`;
}

export function typeOf(place: Place): string {
  const table = openDimension(place);
  if (place.part) return place.item.encoding.kind === 'national' ? 'PIC N' : 'PIC X';
  if (!table) return place.item.type;
  const depending = table.dependingOn ? ` DEPENDING ON ${table.dependingOn[0]?.text}` : '';
  return `${place.item.type} OCCURS ${Number.isFinite(table.max) ? table.max : 'UNBOUNDED'}${depending}`;
}

export function hasMembers(place: Place): boolean {
  return !place.part && (openDimension(place) !== undefined || place.item.children.length > 0);
}

/** A table's occurrences, or else an item's 88-levels and a group's items. */
export async function membersOf(
  place: Place,
  { storage }: Evaluator,
): Promise<{ total: number; at(index: number): Place }> {
  const { item, subscripts } = place;
  const table = openDimension(place);
  if (!table)
    return { total: item.children.length, at: (index) => ({ item: item.children[index] as Item, subscripts }) };
  return { total: await storage.count(table), at: (index) => ({ item, subscripts: [...subscripts, index + 1] }) };
}

export function labelOf(place: Place): string {
  return place.part ? `${nameOf(place)}(${place.part.start}:${place.part.length ?? ''})` : nameOf(place);
}

async function preview(place: Place, evaluator: Evaluator, room: number): Promise<string> {
  const isTable = openDimension(place) !== undefined;
  const members = await membersOf(place, evaluator);
  const parts: string[] = [];
  for (let index = 0, left = room; index < members.total; index++) {
    const member = members.at(index);
    if (!isTable && member.item.values) continue;
    if (left <= 0) {
      parts.push(isTable ? `… ${members.total - index} more` : '…');
      break;
    }
    const label = isTable ? '' : `${member.item.name}: `;
    const part = label + shorten(await showOrExplain(member, evaluator, left - label.length));
    parts.push(part);
    left -= part.length + 2;
  }
  return isTable ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

/** Trailing spaces make no difference to a COBOL comparison, so a preview leaves them out. */
export function shorten({ value, truncated }: Shown): string {
  if (!/^N?X?"/.test(value)) return value;
  const text = truncated
    ? value
    : value.replace(/(?<=^"|[^ ]) +"$/, (spaces, at: number) => (at === 1 ? ' "' : spaces.trim()));
  return truncated || text.length > NESTED_ROOM ? `${text.slice(0, NESTED_ROOM)}…` : text;
}
