import type { Die } from '../binary/dwarf.ts';

/** As in runtime/recorder.h, which says what each one's `numbers` are. */
export const KIND = {
  label: 0,
  signed: 1,
  unsigned: 2,
  bool: 3,
  char: 4,
  float: 5,
  enum: 6,
  address: 7,
  string: 8,
  pointer: 9,
  inner: 10,
  optional: 11,
  variant: 12,
  view: 13,
  pair: 14,
  record: 15,
  tuple: 16,
  array: 17,
  vector: 18,
  ring: 19,
  blocks: 20,
  table: 21,
  chain: 22,
  tree: 23,
  btree: 24,
} as const;

export interface Field {
  name: string;
  offset?: number;
  type?: Die | Shape;
  /** Of an enumerator, or the tag of a variant. */
  value?: bigint;
  bits?: { count: number; shift: number };
}

export interface Shape {
  kind: number;
  size?: number;
  /** For a container, its brackets, or `"` if it holds text. */
  name?: string;
  item?: Die | Shape;
  fields?: Field[];
  numbers?: number[];
}
