export interface Instruction {
  index: number;
  opcode: number;
  /** A variable's slot, a place in the constant pool, or a small constant. 0 if it has none. */
  operand: number;
  /** Where the following instruction starts. */
  end: number;
  /** The instructions that can run next, exceptions aside. */
  successors: number[];
}

/** A method's instructions by index, in order. */
export type Bytecode = Map<number, Instruction>;

/** The loads and stores with a slot in their opcode, such as `iload_1`, are read as their plain forms. */
export const OP = {
  aconstNull: 0x01,
  iconstM1: 0x02,
  iconst5: 0x08,
  bipush: 0x10,
  sipush: 0x11,
  ldc2: 0x14,
  iload: 0x15,
  aload: 0x19,
  iaload: 0x2e,
  aaload: 0x32,
  saload: 0x35,
  istore: 0x36,
  astore: 0x3a,
  iastore: 0x4f,
  sastore: 0x56,
  dup: 0x59,
  dup2X2: 0x5e,
  swap: 0x5f,
  iinc: 0x84,
  ifeq: 0x99,
  goto: 0xa7,
  jsr: 0xa8,
  ret: 0xa9,
  tableswitch: 0xaa,
  lookupswitch: 0xab,
  ireturn: 0xac,
  return: 0xb1,
  getstatic: 0xb2,
  putstatic: 0xb3,
  getfield: 0xb4,
  putfield: 0xb5,
  invokevirtual: 0xb6,
  invokespecial: 0xb7,
  invokestatic: 0xb8,
  invokeinterface: 0xb9,
  invokedynamic: 0xba,
  arraylength: 0xbe,
  athrow: 0xbf,
  checkcast: 0xc0,
  monitorenter: 0xc2,
  wide: 0xc4,
  multianewarray: 0xc5,
  ifnull: 0xc6,
  ifnonnull: 0xc7,
  gotoW: 0xc8,
} as const;

/** The instructions with operands, as first opcode, last opcode and length. All others take one byte. */
const LENGTHS = [
  [0x10, 0x10, 2],
  [0x11, 0x11, 3],
  [0x12, 0x12, 2],
  [0x13, 0x14, 3],
  [0x15, 0x19, 2],
  [0x36, 0x3a, 2],
  [0x84, 0x84, 3],
  [0x99, 0xa8, 3],
  [0xa9, 0xa9, 2],
  [0xb2, 0xb8, 3],
  [0xb9, 0xba, 5],
  [0xbb, 0xbb, 3],
  [0xbc, 0xbc, 2],
  [0xbd, 0xbd, 3],
  [0xc0, 0xc1, 3],
  [0xc5, 0xc5, 4],
  [0xc6, 0xc7, 3],
  [0xc8, 0xc9, 5],
] as const;

export function decode(code: Buffer): Bytecode {
  const instructions: Bytecode = new Map();
  for (let index = 0; index < code.length;) {
    const instruction = instructionAt(code, index);
    if (instruction.end <= index) throw new RangeError('The code is malformed.');
    instructions.set(index, instruction);
    index = instruction.end;
  }
  return instructions;
}

export function isBetween({ opcode }: Instruction, first: keyof typeof OP, last: keyof typeof OP): boolean {
  return OP[first] <= opcode && opcode <= OP[last];
}

/** The instruction before this place in the code. */
export function preceding(code: Bytecode, index: number): Instruction | undefined {
  return [...code.values()].find(({ end }) => end === index);
}

/** Where `catch` and `finally` blocks start. The JVM does not tell, but nothing else leads there. */
export function handlersIn(code: Bytecode): number[] {
  const reached = new Set([...code.values()].flatMap(({ successors }) => successors));
  return [...code.keys()].filter((index) => index !== 0 && !reached.has(index));
}

/** All that `next` leads to from `starts`, and those too. */
export function reachable(starts: number[], next: (index: number) => number[]): Set<number> {
  const found = new Set(starts);
  for (const index of found) for (const each of next(index)) found.add(each);
  return found;
}

function instructionAt(code: Buffer, index: number): Instruction {
  const first = code.readUInt8(index);
  if (first === OP.tableswitch || first === OP.lookupswitch) return switchAt(code, index);
  let [opcode, operand] = [first, 0];
  let end = index + (LENGTHS.find(([from, to]) => from <= first && first <= to)?.[2] ?? 1);
  const plain = [OP.iload, OP.istore].find((each) => each + 5 <= first && first < each + 25);
  if (plain) [opcode, operand] = [plain + ((first - plain - 5) >> 2), (first - plain - 5) & 3];
  else if (first === OP.wide) {
    [opcode, operand] = [code.readUInt8(index + 1), code.readUInt16BE(index + 2)];
    end = index + (opcode === OP.iinc ? 6 : 4);
  } else if (first >= OP.iconstM1 && first <= OP.iconst5) operand = first - OP.iconstM1 - 1;
  else if (first === OP.bipush || first === OP.sipush) operand = code.readIntBE(index + 1, end - index - 1);
  else if (first === OP.multianewarray) operand = code.readUInt8(index + 3);
  else if (end > index + 1) operand = code.readUIntBE(index + 1, end === index + 2 || first === OP.iinc ? 1 : 2);

  const isJump = (opcode >= OP.ifeq && opcode <= OP.jsr) || opcode >= OP.ifnull;
  const isLast = opcode === OP.athrow || (opcode >= OP.ret && opcode <= OP.return);
  const onward = isLast || opcode === OP.goto || opcode === OP.gotoW ? [] : [end];
  const target = isJump ? [index + code.readIntBE(index + 1, end - index - 1)] : [];
  return { index, opcode, operand, end, successors: [...onward, ...target] };
}

function switchAt(code: Buffer, index: number): Instruction {
  const opcode = code.readUInt8(index);
  const table = (index + 4) & ~3;
  const word = (place: number): number => code.readInt32BE(table + 4 * place);
  const [step, words] = opcode === OP.tableswitch ? [1, 4 + word(2) - word(1)] : [2, 2 + 2 * word(1)];
  const successors = [index + word(0)];
  for (let place = 3; place < words; place += step) successors.push(index + word(place));
  return { index, opcode, operand: 0, end: table + 4 * words, successors };
}
