// Where code and variables are: DWARF's range lists, location lists and expressions.
import { AT } from './constants.ts';
import type { Die, Unit } from './dwarf.ts';
import { Reader } from './reader.ts';

export interface Range {
  start: number;
  end: number;
}

/** Bases beside the registers: the canonical frame address, and where the image is loaded. */
export const CFA = 17;
export const IMAGE = 18;
const REGISTERS = 16;

/** The base plus the first offset is an address. Each further offset is added to the pointer that is stored there. */
export interface Location {
  base: number;
  /** Empty if the register holds the value itself. */
  offsets: number[];
}

export function rangesOf(die: Die): Range[] {
  const [start, high] = [die.number(AT.lowPc), die.number(AT.highPc)];
  if (start !== undefined && high !== undefined)
    return [{ start, end: die.isAddress(AT.highPc) ? high : start + high }];
  return listOf(die, AT.ranges);
}

/** A variable's expressions, each with the code in which it holds. */
export function expressionsOf(die: Die): (Range & { expression: Buffer })[] {
  const expression = die.block(AT.location);
  return expression ? [{ start: 0, end: Infinity, expression }] : listOf(die, AT.location);
}

function listOf(die: Die, attribute: number): (Range & { expression: Buffer })[] {
  const { unit } = die;
  let offset = die.number(attribute);
  if (offset === undefined) return [];
  const [isNew, hasExpressions] = [unit.header.version >= 5, attribute === AT.location];
  const section = hasExpressions ? `.debug_loc${isNew ? 'lists' : ''}` : `.debug_${isNew ? 'rnglists' : 'ranges'}`;
  const table = hasExpressions ? AT.locationsBase : AT.rangesBase;
  if ((die.attribute(attribute)?.form ?? 0) >= 0x22)
    offset = (unit.root.number(table) ?? 0) + unit.entry(section, table, offset, 4);
  const reader = new Reader(unit.image.section(section), offset);
  const list: (Range & { expression: Buffer })[] = [];
  let base = unit.root.number(AT.lowPc) ?? 0;
  const add = (start: number, end: number, isLength = false): void => {
    const expression = reader.block(hasExpressions ? (isNew ? reader.uleb() : reader.unsigned(2)) : 0);
    list.push({ start, end: isLength ? start + end : end, expression });
  };
  while (!isNew) {
    const [start, end] = [reader.unsigned(8), reader.unsigned(8)];
    if (start === 0 && end === 0) return list;
    if (start >= 2 ** 63) base = end;
    else add(base + start, base + end);
  }
  for (let kind; (kind = reader.unsigned(1));) {
    // A list of locations has one more kind, the default, in the middle of the numbering.
    if (hasExpressions && kind === 5) add(0, Infinity);
    else if (hasExpressions && kind > 5 ? --kind === 5 : kind === 5) base = reader.unsigned(8);
    else if (kind === 1) base = unit.address(reader.uleb());
    else if (kind === 2) add(unit.address(reader.uleb()), unit.address(reader.uleb()));
    else if (kind === 3) add(unit.address(reader.uleb()), reader.uleb(), true);
    else if (kind === 4) add(base + reader.uleb(), base + reader.uleb());
    else if (kind === 6) add(reader.unsigned(8), reader.unsigned(8));
    else if (kind === 7) add(reader.unsigned(8), reader.uleb(), true);
    else break;
  }
  return list;
}

/** Nothing for a value that is in pieces, is computed, or belongs to a thread. `frameBase` is the function's expression. */
export function locate(expression: Buffer, unit: Unit, frameBase?: Buffer): Location | undefined {
  const reader = new Reader(expression);
  let location: Location | undefined;
  while (reader.at < expression.length) {
    const code = reader.unsigned(1);
    if (location) {
      if (code === 0x06) location = dereference(location);
      else if (code === 0x23) location = plus(location, reader.uleb());
      else return undefined;
    } else if (code === 0x03) location = { base: IMAGE, offsets: [reader.unsigned(8)] };
    else if (code === 0xa1) location = { base: IMAGE, offsets: [unit.address(reader.uleb())] };
    else if (code === 0x9c) location = { base: CFA, offsets: [0] };
    else if (code >= 0x50 && code < 0x50 + REGISTERS) location = { base: code - 0x50, offsets: [] };
    else if (code >= 0x70 && code < 0x70 + REGISTERS) location = { base: code - 0x70, offsets: [reader.sleb()] };
    else {
      const frame = code === 0x91 && frameBase && locate(frameBase, unit);
      if (!frame) return undefined;
      location = plus(frame.offsets.length > 0 ? frame : dereference(frame), reader.sleb());
    }
  }
  return location;
}

/** Where the pointer at a location leads. */
export function dereference({ base, offsets }: Location): Location {
  return { base, offsets: [...offsets, 0] };
}

export function plus({ base, offsets }: Location, bytes: number): Location | undefined {
  const last = offsets.at(-1);
  if (last === undefined) return bytes === 0 ? { base, offsets } : undefined;
  return { base, offsets: [...offsets.slice(0, -1), last + bytes] };
}
