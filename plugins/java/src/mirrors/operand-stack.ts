import { handlersIn, isBetween, OP, type Bytecode, type Instruction } from './bytecode.ts';
import type { ConstantPool } from './constant-pool.ts';
import { parametersOf, resultOf } from './type-names.ts';

/** For each slot of the operand stack, the instruction that filled it. Nothing where paths disagree. */
export type Stack = (Instruction | undefined)[];

/** How many slots each opcode takes and leaves, sixteen opcodes to a row. Dashes are worked out in code. */
const EFFECTS = `
  00 01 01 01 01 01 01 01 01 02 02 01 01 01 02 02
  01 01 01 01 02 01 02 01 02 01 -- -- -- -- -- --
  -- -- -- -- -- -- -- -- -- -- -- -- -- -- 21 22
  21 22 21 21 21 21 10 20 10 20 10 -- -- -- -- --
  -- -- -- -- -- -- -- -- -- -- -- -- -- -- -- 30
  40 30 40 30 30 30 30 10 20 -- -- -- -- -- -- --
  21 42 21 42 21 42 21 42 21 42 21 42 21 42 21 42
  21 42 21 42 11 22 11 22 21 32 21 32 21 32 21 42
  21 42 21 42 00 12 11 12 21 21 22 11 12 12 21 22
  21 11 11 11 41 21 21 41 41 10 10 10 10 10 10 20
  20 20 20 20 20 20 20 00 00 00 10 10 10 20 10 20
  10 00 -- -- -- -- -- -- -- -- -- 01 11 11 11 10
  00 11 10 10 -- -- 10 10 00 00`
  .trim()
  .split(/\s+/);

/** The stack before each instruction. */
export function stacksOf(code: Bytecode, pool: ConstantPool): Map<number, Stack> {
  const stacks = new Map<number, Stack>([[0, []]]);
  for (const handler of handlersIn(code)) stacks.set(handler, [undefined]);
  const pending = new Set(stacks.keys());
  for (const index of pending) {
    pending.delete(index);
    const instruction = code.get(index);
    const after = instruction ? stackAfter(instruction, stacks.get(index) ?? [], pool) : [];
    for (const next of instruction?.successors ?? []) {
      const known = stacks.get(next);
      const merged = known?.map((source, slot) => (source === after[slot] ? source : undefined)) ?? after;
      if (!known || merged.some((source, slot) => source !== known[slot])) pending.add(next);
      stacks.set(next, merged);
    }
  }
  return stacks;
}

/** What an instruction takes from the stack, first operand first. */
export function operandsOf(instruction: Instruction, stacks: Map<number, Stack>, pool: ConstantPool): Stack {
  const [taken] = effectOf(instruction, pool);
  return taken > 0 ? (stacks.get(instruction.index) ?? []).slice(-taken) : [];
}

/** In a constructor, the calls of `super` or `this`. Before them, the object may not be handed to anything. */
export function superCallsOf(code: Bytecode, stacks: Map<number, Stack>, pool: ConstantPool): Instruction[] {
  return [...code.values()].filter((each) => {
    const isConstructor = each.opcode === OP.invokespecial && pool.member(each.operand).name === '<init>';
    const [receiver] = isConstructor ? operandsOf(each, stacks, pool) : [];
    return receiver?.opcode === OP.aload && receiver.operand === 0;
  });
}

function stackAfter(instruction: Instruction, stack: Stack, pool: ConstantPool): Stack {
  if (instruction.opcode === OP.swap) return [...stack.slice(0, -2), ...stack.slice(-2).reverse()];
  if (isBetween(instruction, 'dup', 'dup2X2')) {
    const form = instruction.opcode - OP.dup;
    const count = form < 3 ? 1 : 2;
    return stack.toSpliced(stack.length - count - (form % 3), 0, ...stack.slice(-count));
  }
  const [taken, left] = effectOf(instruction, pool);
  return [...stack.slice(0, stack.length - taken), ...Array.from({ length: left }, () => instruction)];
}

function effectOf(instruction: Instruction, pool: ConstantPool): [taken: number, left: number] {
  const { opcode, operand } = instruction;
  if (opcode === OP.multianewarray) return [operand, 1];
  if (!isBetween(instruction, 'getstatic', 'invokedynamic')) {
    const effect = EFFECTS[opcode] ?? '';
    return [Number(effect[0]) || 0, Number(effect[1]) || 0];
  }
  const { signature } = pool.member(operand);
  if (opcode <= OP.putfield) {
    const [object, size] = [Number(opcode >= OP.getfield), /^[JD]/.test(signature) ? 2 : 1];
    return opcode === OP.getstatic || opcode === OP.getfield ? [object, size] : [object + size, 0];
  }
  const receiver = Number(opcode !== OP.invokestatic && opcode !== OP.invokedynamic);
  return [parametersOf(signature).reduce((sum, type) => sum + slotsOf(type), receiver), slotsOf(resultOf(signature))];
}

function slotsOf(typeName: string): number {
  return typeName === 'void' ? 0 : typeName === 'long' || typeName === 'double' ? 2 : 1;
}
