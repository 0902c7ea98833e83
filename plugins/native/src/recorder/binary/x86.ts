// As much of x86-64 as it takes to find each instruction, follow jumps, and run an instruction at another address.

export interface Instruction {
  address: number;
  bytes: Buffer;
  /** `fixed` cannot run elsewhere. `stop` has no successor. */
  kind: 'plain' | 'branch' | 'jump' | 'call' | 'return' | 'stop' | 'fixed';
  /** Of a direct branch, jump or call. */
  target?: number;
  opcode: number;
  /** The place of its ModRM byte. */
  modrm?: number;
}

/**
 * A letter for each opcode. `.` has no operand, `m` a ModRM byte, `1` to `3` so many bytes, `z` two or four, `v` up to
 * eight, and `a` an address. `B` and `Z` are a ModRM byte with `1` or `z`. `j` and `J` are short and long displacements.
 */
const ONE_BYTE =
  'mmmm1z??mmmm1z??mmmm1z??mmmm1z??mmmm1z??mmmm1z??mmmm1z??mmmm1z??' +
  '????????????????................???m????zZ1B....jjjjjjjjjjjjjjjj' +
  'BZ?Bmmmmmmmmmmmm..........?.....aaaa....1z......11111111vvvvvvvv' +
  'BB2.??BZ3.2..1?.mmmm???.mmmmmmmmjjjj1111JJ?j....?.??..mm......mm';
const TWO_BYTES =
  'mmmm?.....?.?m.Bmmmmmmmmmmmmmmmmmmmm????mmmmmmmm......?.????????' +
  'mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mm??mmmm' +
  'JJJJJJJJJJJJJJJJmmmmmmmmmmmmmmmm...mBm??...mBmmmmmmmmmmmmmBmmmmm' +
  'mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm';
const PREFIXES = new Set([0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3]);

/** Nothing if the bytes are not wholly instructions, as where inline assembly has put data among them. */
export function decodeAll(code: Buffer, address: number): Instruction[] | undefined {
  const all: Instruction[] = [];
  for (let at = 0; at < code.length;) {
    const next = decode(code.subarray(at, at + 15), address + at);
    if (!next) return undefined;
    all.push(next);
    at += next.bytes.length;
  }
  return all;
}

function decode(code: Buffer, address: number): Instruction | undefined {
  let at = 0;
  const take = (): number => code[at++] ?? 0;
  let [opcode, isShort, isWide, hasShortAddress, map] = [take(), false, false, false, 0];
  for (; PREFIXES.has(opcode) || opcode >> 4 === 4; opcode = take()) {
    isShort ||= opcode === 0x66;
    hasShortAddress ||= opcode === 0x67;
    isWide = opcode >> 3 === 9;
  }
  if (opcode === 0x0f) {
    opcode = take();
    map = opcode === 0x38 ? 2 : opcode === 0x3a ? 3 : 1;
    if (map > 1) opcode = take();
  } else if (opcode === 0xc5 || opcode === 0xc4 || opcode === 0x62) {
    map = opcode === 0xc5 ? 1 : (code[at] ?? 0) & 7;
    at += opcode === 0xc5 ? 1 : opcode === 0xc4 ? 2 : 3;
    opcode = take();
    if (map === 1 && (opcode === 0x7a || opcode === 0x7b)) map = 2;
  }
  let operands = map === 0 ? ONE_BYTE[opcode] : map === 1 ? TWO_BYTES[opcode] : map === 3 ? 'B' : 'm';
  if (!operands || operands === '?') return undefined;
  const modrm = 'mBZ'.includes(operands) ? at : undefined;
  const extension = ((code[at] ?? 0) >> 3) & 7;
  if (modrm !== undefined) {
    const byte = take();
    const mode = byte >> 6;
    const base = mode !== 3 && (byte & 7) === 4 ? take() & 7 : byte & 7;
    at += mode === 1 ? 1 : mode === 2 || (mode === 0 && base === 5) ? 4 : 0;
    if (map === 0 && opcode >> 1 === 0x7b && extension < 2) operands = opcode & 1 ? 'Z' : 'B';
  }
  const z = isShort && !isWide ? 2 : 4;
  at += { 1: 1, 2: 2, 3: 3, B: 1, j: 1, J: 4, z, Z: z, v: isWide ? 8 : z, a: hasShortAddress ? 4 : 8 }[operands] ?? 0;
  if (at > code.length) return undefined;
  const size = operands === 'j' ? 1 : operands === 'J' ? 4 : 0;
  const target = size ? address + at + code.readIntLE(at - size, size) : undefined;
  return { address, bytes: code.subarray(0, at), kind: kindOf(map * 256 + opcode, extension), target, opcode, modrm };
}

function kindOf(opcode: number, extension: number): Instruction['kind'] {
  if (opcode >> 4 === 7 || opcode >> 4 === 0x18) return 'branch';
  if (opcode === 0xe9 || opcode === 0xeb || (opcode === 0xff && extension === 4)) return 'jump';
  if (opcode === 0xe8 || (opcode === 0xff && extension === 2)) return 'call';
  if (opcode === 0xc3 || opcode === 0xc2) return 'return';
  if (opcode === 0x10b) return 'stop';
  // Counted loops, the program's own traps, far transfers and transactions.
  const isFar = opcode === 0xff && (extension === 3 || extension === 5);
  return opcode >> 2 === 0x38 || opcode === 0xcc || isFar || (opcode === 0xc7 && extension === 7) ? 'fixed' : 'plain';
}

/** Copies of instructions that a trap or a jump has replaced. Each goes on where the original would. */
export class Stubs {
  readonly bytes: number[] = [];
  /** The places of displacements, which are right for stubs at address 0 and must be moved with them. */
  readonly fixups: number[] = [];

  /** Returns the stub's offset. The instructions follow each other. */
  add(instructions: Instruction[]): number {
    const start = this.bytes.length;
    let next = 0;
    for (const instruction of instructions)
      this.#copy(instruction, (next = instruction.address + instruction.bytes.length));
    this.#relative([0xe9], next);
    return start;
  }

  #copy({ bytes, kind, target, opcode, modrm }: Instruction, next: number): void {
    if (kind === 'branch') return this.#relative([0x0f, 0x80 | (opcode & 15)], target ?? 0);
    if (kind === 'jump' && target !== undefined) return this.#relative([0xe9], target);
    if (kind === 'call' && target !== undefined) {
      // The callee must return to the original, where unwinders know it: push rax twice, and set the first to that.
      this.#relative([0x50, 0x50, 0x48, 0x8d, 0x05], next);
      return this.#relative([0x48, 0x89, 0x44, 0x24, 0x08, 0x58, 0xe9], target);
    }
    const copy = [...bytes];
    // An indirect call pushes its target instead.
    if (kind === 'call' && modrm !== undefined) copy[modrm] = (bytes[modrm] as number) | 0x30;
    if (modrm !== undefined && ((bytes[modrm] as number) & 0xc7) === 5) {
      const rest = copy.slice(modrm + 5);
      this.#relative(copy.slice(0, modrm + 1), next + bytes.readInt32LE(modrm + 1) - rest.length);
      this.bytes.push(...rest);
    } else this.bytes.push(...copy);
    if (kind !== 'call') return;
    // push rax; lea rax, [next]; xchg rax, [rsp+8]; mov [rsp-8], rax; pop rax; jmp [rsp-16]
    this.#relative([0x50, 0x48, 0x8d, 0x05], next);
    this.bytes.push(0x48, 0x87, 0x44, 0x24, 0x08, 0x48, 0x89, 0x44, 0x24, 0xf8, 0x58, 0xff, 0x64, 0x24, 0xf0);
  }

  #relative(start: number[], target: number): void {
    const place = this.bytes.push(...start);
    const displacement = target - place - 4;
    this.fixups.push(place);
    this.bytes.push(...[0, 8, 16, 24].map((shift) => (displacement >> shift) & 255));
  }
}
