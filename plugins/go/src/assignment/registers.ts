import { CURRENT, hex } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { readMemory } from '../engine/machine.ts';

const GENERAL = ['AX', 'CX', 'DX', 'BX', 'SP', 'BP', 'SI', 'DI'];
const WORD = 8;
/** The load, the jump, and then the value in a word of its own. */
const VALUE_AT = 2 * WORD;
const PATCH_SIZE = VALUE_AT + WORD;
const SHORT_JUMP = 0xeb;

/** x86-64 code that loads `value` into a register, and jumps back to its own start. */
function patchFor(register: string, value: Buffer): Buffer {
  const number = GENERAL.includes(register) ? GENERAL.indexOf(register) : Number(register.slice(1));
  const rex = 0x40 | (number >= 8 ? 0x04 : 0);
  const opcode = register.startsWith('X') ? [0xf2, rex, 0x0f, 0x10] : [rex | 0x08, 0x8b];
  const relativeToNext = 0x05 | ((number % 8) << 3);
  // Prefixes that mean nothing fill the first word, so that it can be put back before the jump runs.
  const padding = Array<number>(Math.max(0, WORD - opcode.length - 5)).fill(0x3e);
  const jumpAt = padding.length + opcode.length + 5;
  const patch = Buffer.alloc(PATCH_SIZE);
  patch.set([...padding, ...opcode, relativeToNext, VALUE_AT - jumpAt, 0, 0, 0, SHORT_JUMP, 0x100 - jumpAt - 2]);
  patch.set(value, VALUE_AT);
  return patch;
}

/**
 * Delve cannot write a register. So the goroutine, which must be on a thread at `pc`, takes two steps through code
 * that is put there for the moment. No other thread moves.
 */
export async function writeRegister(
  delve: Delve,
  { goroutine, pc }: { goroutine: number; pc: number },
  register: string,
  value: Buffer,
): Promise<void> {
  const patch = patchFor(register, value);
  const { Breakpoints } = await delve.call('ListBreakpoints', {});
  const within = (from: number, to: number): typeof Breakpoints =>
    Breakpoints.filter(
      ({ disabled, addrs }) => !disabled && addrs?.some((each) => from <= Number(each) && Number(each) < to),
    );
  const enable = async (some: typeof Breakpoints, isOn: boolean): Promise<void> => {
    for (const each of some) await delve.call('AmendBreakpoint', { Breakpoint: { ...each, disabled: !isOn } });
  };
  const write = async (bytes: Buffer, from: number, to: number): Promise<void> => {
    for (let at = from; at < to; at += WORD) {
      const Symbol = `*(*uint64)(${hex(pc + at)})`;
      await delve.call('Set', { Scope: CURRENT, Symbol, Value: String(bytes.readBigUInt64LE(at)) });
    }
  };
  const step = (): Promise<unknown> => delve.call('Command', { name: 'stepInstruction' });

  const [here, later] = [within(pc, pc + 1), within(pc + 1, pc + PATCH_SIZE)];
  await delve.call('Command', { name: 'switchGoroutine', goroutineID: goroutine });
  await enable([...here, ...later], false);
  const original = await readMemory(delve, pc, PATCH_SIZE);
  let dirtyFrom = 0;
  try {
    await write(patch, 0, PATCH_SIZE);
    await step();
    // Delve must see the thread arrive on its breakpoint, or the next move would hit that again.
    await write(original, 0, WORD);
    dirtyFrom = WORD;
    await enable(here, true);
    await step();
  } finally {
    await write(original, dirtyFrom, PATCH_SIZE);
    await enable([...here, ...later], true);
  }
}
