import type { Item, Occurs } from '../program.ts';

/** An item with some of its subscripts. With too few of them, it stands for a table of the item. */
export interface Place {
  item: Item;
  subscripts: number[];
  /** A reference modification. `start` counts from 1. */
  part?: { start: number; length?: number };
}

/** Why a value cannot be had or set, in words for the agent. */
export class DataError extends Error {}

/** The tables that an item is in, outermost first. */
export function dimensionsOf(item: Item): Occurs[] {
  const outer = item.parent && item.level !== 66 ? dimensionsOf(item.parent) : [];
  return item.occurs ? [...outer, item.occurs] : outer;
}

/** The table that the next subscript would pick from. */
export function openDimension({ item, subscripts }: Place): Occurs | undefined {
  return dimensionsOf(item)[subscripts.length];
}

export function nameOf({ item, subscripts }: Place): string {
  return subscripts.length > 0 ? `${item.name}(${subscripts.join()})` : item.name;
}

/** GnuCOBOL 3.1 stores it as other text, but counts two bytes for a character. */
export function isNationalItem({ encoding, type }: Item): boolean {
  return encoding.kind === 'national' || type.startsWith('PIC N');
}
