// How a place looks to the agent: its value, its type and what it holds.
import { digest } from 'debugmcp-plugin-api';
import { DataError, nameOf, openDimension, type Place } from '../data/place.ts';
import { showWithin } from '../data/show.ts';
import { NoStorage, readCell } from '../data/storage.ts';
import { cutLiteral, type Preview } from '../data/text.ts';
import type { Evaluator } from '../expressions/evaluator.ts';
import type { Item } from '../program.ts';

export interface Shown extends Preview {
  /** The value says why there is none. */
  isAbsent?: boolean;
}

/** A text inside the preview of a group or a table is cut here. */
const NESTED_ROOM = 40;
/** So much of a text is always read, to see whether the rest of it is spaces. */
const TEXT_READ = 4096;
/** A preview's last member may start just inside its room, and the marks of a cut follow that. */
const OVERSHOOT = 160;
const PADDED = ' & SPACES';
const DIGEST_READ = 65_536;

/** Fails if the place cannot be found. A group or a table shows as many of its members as start within `room`. */
async function show(place: Place, evaluator: Evaluator, room: number, nestedRoom = NESTED_ROOM): Promise<Shown> {
  const { storage } = evaluator;
  const cell = await storage.locate(place);
  const isTable = openDimension(place) !== undefined;
  if (!isTable && place.item.values) return { value: String(await evaluator.holds(place)) };
  if (cell.encoding.kind === 'group') return preview(place, evaluator, room, nestedRoom);
  const bytes = await readCell(storage.memory, cell, Math.max(4 * room, TEXT_READ));
  return showWithin(bytes, cell.encoding, room, cell.size);
}

/** All of the value, if that fits in `room`. */
export async function showWhole(place: Place, evaluator: Evaluator, room: number): Promise<Shown> {
  const whole = await show(place, evaluator, room, room);
  if (!isComposite(place) || (!whole.truncated && whole.value.length <= room)) return whole;
  return { ...(await show(place, evaluator, Math.max(room - OVERSHOOT, room / 4))), truncated: true };
}

/** In a list, what is wrong with one item is its value. */
export function showOrExplain(place: Place, evaluator: Evaluator, room: number, nestedRoom?: number): Promise<Shown> {
  return show(place, evaluator, room, nestedRoom).catch((error: unknown) => ({
    value: explain(error),
    isAbsent: true,
  }));
}

/** Of the first bytes of a place that has them to itself, as a column of a table does not. */
export async function digestOf(place: Place, { storage }: Evaluator): Promise<string | undefined> {
  const table = openDimension(place);
  if (table && table !== place.item.occurs) return undefined;
  const { address, size } = await storage.locate(place);
  const bytes = await storage.memory.read(address, Math.min(size, DIGEST_READ));
  return bytes && digest(size, bytes);
}

export function isComposite(place: Place): boolean {
  return (
    !place.part && (openDimension(place) !== undefined || (place.item.encoding.kind === 'group' && !place.item.values))
  );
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

async function preview(place: Place, evaluator: Evaluator, room: number, nestedRoom: number): Promise<Shown> {
  const isTable = openDimension(place) !== undefined;
  const members = await membersOf(place, evaluator);
  const parts: string[] = [];
  let truncated = false;
  for (let index = 0, left = room; index < members.total; index++) {
    const member = members.at(index);
    if (!isTable && member.item.values) continue;
    if (left <= 0) {
      parts.push(isTable ? cutTable(members.total) : '…');
      truncated = true;
      break;
    }
    const label = isTable ? '' : `${member.item.name}: `;
    const own = isComposite(member) ? left - label.length : nestedRoom + PADDED.length;
    const shown = shorten(await showOrExplain(member, evaluator, own, nestedRoom), nestedRoom);
    parts.push(label + shown.value);
    truncated ||= shown.truncated === true;
    left -= label.length + shown.value.length + 2;
  }
  return { value: isTable ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`, truncated };
}

export function cutTable(count: number): string {
  return `… ${count} ${count === 1 ? 'item' : 'items'}`;
}

/** For a member. Trailing spaces make no difference to a COBOL comparison, so a preview leaves them out. */
export function shorten({ value, truncated }: Preview, room = NESTED_ROOM): Preview {
  if (value === 'SPACES') return { value: '" "' };
  if (!/^N?X?"/.test(value)) return { value, truncated };
  const text = value
    .replace(/" & SPACES$/, '"')
    .replace(/(?<=^"|[^ ]) +"$/, (spaces, at: number) => (at === 1 ? ' "' : spaces.trim()));
  return text.length > room ? { value: cutLiteral(text, room), truncated: true } : { value: text, truncated };
}
