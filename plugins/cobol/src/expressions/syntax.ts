import type Big from 'big.js';

export type Value =
  /** `written` is a literal as it was typed. */
  | { kind: 'number'; number: Big; written?: string }
  | { kind: 'text'; bytes: Buffer; isHex?: boolean; isNational?: boolean }
  /** SPACES, ZERO or `ALL "x"`: these bytes, repeated to any length. */
  | { kind: 'fill'; bytes: Buffer; isZero?: boolean; isExtreme?: boolean }
  | { kind: 'truth'; holds: boolean }
  | { kind: 'pointer'; address: bigint };

/** `A OF B` is `['A', 'B']`. */
export type Name = [string, ...string[]];

export interface Reference {
  kind: 'reference';
  name: Name;
  subscripts: Expression[];
  part?: Part;
}

export type Arithmetic = '+' | '-' | '*' | '/' | '**';
export type Relation = '=' | '<>' | '<' | '<=' | '>' | '>=';

/** A reference modification. */
export interface Part {
  start: Expression;
  length?: Expression;
}

export interface Comparison {
  kind: 'comparison';
  relation: Relation;
  left: Expression;
  right: Expression;
  /** Only `right` was written, as in `A = 1 OR 2`. If that is a condition, it stands alone. */
  isAbbreviated?: boolean;
}

export type Expression =
  | Reference
  | Comparison
  | { kind: 'literal'; value: Value }
  | { kind: 'arithmetic'; operator: Arithmetic; left: Expression; right: Expression }
  | { kind: 'concatenation' | 'and' | 'or'; left: Expression; right: Expression }
  | { kind: 'not'; operand: Expression }
  /** `members` matches a text that has only the characters of the class. */
  | { kind: 'class'; name: string; members: RegExp; operand: Expression }
  | { kind: 'length' | 'address'; operand: Expression }
  | { kind: 'function'; name: string; operands: Expression[] }
  /** A part of a function's result. An item's is in its reference. */
  | { kind: 'part'; operand: Expression; part: Part };

/** One entry of an 88-level's VALUE clause. */
export interface Range {
  from: Expression;
  through?: Expression;
}
