// Where arguments and results go on x86-64. See cmd/compile/abi-internal.md in Go's source.
import { alignUp, WORD, type Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';

/** A part of a value that has a register to itself. */
export interface Piece {
  offset: number;
  size: number;
  isFloat: boolean;
  /** Among the registers of its class. */
  register: number;
}

/** In registers, or else at an offset on the stack. */
export type Placement = Piece[] | number;

export interface CallLayout {
  params: Placement[];
  results: Placement[];
  /** With the room where the callee may save its registers. */
  frameSize: number;
}

const [INTEGERS, FLOATS] = [9, 15];
/** The processor's numbers for RAX, RBX, RCX, RDI, RSI and R8 to R11, and then for RDX, which has a closure. */
const ENCODINGS = [0, 3, 1, 7, 6, 8, 9, 10, 11, 2];
export const REGISTER_NAMES = 'rax rbx rcx rdi rsi r8 r9 r10 r11'.split(' ');
export const CLOSURE_REGISTER = INTEGERS;
/** The registers' values wait this far below the stack pointer. */
export const VALUES_BELOW = 256;

export function layOutCall(params: Type[], results: Type[]): CallLayout {
  let frameSize = 0;
  const reserve = ({ alignment, size }: Type): number => (frameSize = alignUp(frameSize, alignment) + size) - size;
  const place = (types: Type[]): Placement[] => {
    let used = { integers: 0, floats: 0 };
    const placements = types.map((type) => {
      const next = { ...used };
      const pieces = piecesOf(type, 0)?.map((each) => ({
        ...each,
        register: each.isFloat ? next.floats++ : next.integers++,
      }));
      if (!pieces || type.size === 0 || next.integers > INTEGERS || next.floats > FLOATS) return reserve(type);
      used = next;
      return pieces;
    });
    frameSize = alignUp(frameSize, WORD);
    return placements;
  };
  const layout = { params: place(params), results: place(results) };
  for (const [index, type] of params.entries()) if (Array.isArray(layout.params[index])) reserve(type);
  return { ...layout, frameSize };
}

/** Code for the address `at` that loads each register from its word below the stack pointer, and jumps to `entry`. */
export function trampoline(registers: Pick<Piece, 'isFloat' | 'register'>[], at: bigint, entry: bigint): Buffer {
  // LEA -128(SP), R13
  const code = [0x4c, 0x8d, 0x6c, 0x24, 0x80];
  for (const [index, { isFloat, register }] of registers.entries()) {
    const number = isFloat ? register : (ENCODINGS[register] ?? 0);
    const high = number >= 8 ? 4 : 0;
    code.push(...(isFloat ? [0xf2, 0x41 | high, 0x0f, 0x10] : [0x49 | high, 0x8b]));
    code.push(0x45 | ((number % 8) << 3), (index * WORD - VALUES_BELOW + 128) & 0xff);
  }
  return Buffer.concat([Buffer.from(code), jump(at + BigInt(code.length), entry)]);
}

export function jump(from: bigint, to: bigint): Buffer {
  const code = Buffer.from([0xe9, 0, 0, 0, 0]);
  code.writeInt32LE(Number(to - from) - code.length, 1);
  return code;
}

function piecesOf(type: Type, offset: number): Omit<Piece, 'register'>[] | undefined {
  if (type.kind === Kind.array) return type.length > 1 ? undefined : type.length ? piecesOf(type.elem, offset) : [];
  if (type.kind === Kind.struct) {
    const fields = type.fields.map((field) => piecesOf(field.type, offset + field.offset));
    return fields.every((pieces) => pieces !== undefined) ? fields.flat() : undefined;
  }
  const size = type.alignment;
  const isFloat = type.isFloat || type.isComplex;
  return Array.from({ length: type.size / size }, (_, index) => ({ offset: offset + index * size, size, isFloat }));
}
