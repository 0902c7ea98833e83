// The code that machine.c runs. A place is three numbers on its stack: a record's address, an offset and a size.
// A text is two: an address and a size.

/** In the order of the C's `enum op`. */
export const OP = {
  /** Pushes its operand. */
  CONSTANT: 0,
  /** Pushes the address of the program's variable with this index, and fails if that is NULL. */
  VARIABLE: 1,
  ADD: 2,
  SUBTRACT: 3,
  MULTIPLY: 4,
  /** Cuts off, and needs a divisor that is not 0. */
  DIVIDE: 5,
  MODULO: 6,
  ABSOLUTE: 7,
  /** Pushes the number that lies this far below the top. */
  COPY: 8,
  SWAP: 9,
  /** Pops a count, and fails unless the top is from 1 to that. */
  WITHIN: 10,
  /** Brings the top between 0 and its operand. */
  CLAMP: 11,
  /** Pops a start and a length, and narrows a place to them. With the operand 1, it fails if they lie outside it. */
  PART: 12,
  /** Turns a place into a text, and fails if that cannot be read. */
  CELL: 13,
  /** Each of these turns a text into the integer that it stores, or fails. Two operands describe the encoding. */
  ZONED: 14,
  PACKED: 15,
  BINARY: 16,
  /** Whether the one of those three that follows would succeed. */
  VALID: 17,
  /** Pushes the text that follows: its size, and its bytes. */
  TEXT: 18,
  TRIM: 19,
  /** Whether a text has only bytes from the set of 256 bits that follows. */
  ALL_IN: 20,
  /** Turns two texts into a number whose sign is their order. An operand for each says that it repeats. */
  ORDER: 21,
  /** Whether the top's sign is among the operand's bits: 1 for negative, 2 for zero and 4 for positive. */
  RELATION: 22,
  NOT: 23,
  /** If the top decides, each skips this many words. Otherwise it pops. */
  AND: 24,
  OR: 25,
  /** Pops a place and logs its bytes. The operands are an id, a margin on each side, and a limit. */
  CAPTURE: 26,
  /** The same, once the statement has ended. */
  LATER: 27,
  /** Storage that could be read may have been freed since. */
  FORGET: 28,
} as const;

export const SITE = {
  RULE: 0,
  STATEMENT: 1,
  PAUSE: 2,
  PROGRAM: 3,
  SECTION: 4,
  PARAGRAPH: 5,
  RESUME: 6,
  LEAVE: 7,
  INITIAL: 8,
} as const;

export const RECORD = { STEP: 1, CALL: 2, RETURN: 3, VALUE: 4, STACK: 5, FAILURE: 6 } as const;

export const RELATIONS = { '<': 1, '=': 2, '<=': 3, '>': 4, '<>': 5, '>=': 6 } as const;

export type Code = number[];

/** What a CAPTURE logged. */
export interface Captured {
  id: number;
  address: number;
  /** From the start of its record. */
  offset: number;
  size: number;
  /** They start `lead` bytes before the address, and may end early. */
  bytes: Buffer;
  lead: number;
}

const VALUE_BYTES = 28;
const LIMB = 2n ** 30n;

export function constant(value: number | bigint): Code {
  const integer = BigInt(value);
  if (integer > -LIMB && integer < LIMB) return [OP.CONSTANT, Number(integer)];
  const scaled = [...constant(integer / LIMB), OP.CONSTANT, Number(LIMB), OP.MULTIPLY];
  return [...scaled, ...constant(integer % LIMB), OP.ADD];
}

export function text(bytes: Buffer): Code {
  const words = new Int32Array(Math.ceil(bytes.length / 4));
  bytes.copy(new Uint8Array(words.buffer));
  return [OP.TEXT, bytes.length, ...words];
}

/** Code that the machine runs, and that fails, by itself. */
export function piece(code: Code): Code {
  return [code.length, ...code];
}

export function readCaptured(log: Buffer, at: number): Captured {
  return {
    id: log.readInt32LE(at + 4),
    address: log.readUInt32LE(at + 8) + log.readUInt32LE(at + 12) * 2 ** 32,
    offset: log.readInt32LE(at + 16),
    size: log.readInt32LE(at + 20),
    lead: log.readInt32LE(at + 24),
    bytes: log.subarray(at + VALUE_BYTES, at + VALUE_BYTES + (log.readInt32LE(at) >> 8)),
  };
}

export function bytesOf({ bytes }: Captured): number {
  return VALUE_BYTES + ((bytes.length + 3) & ~3);
}
