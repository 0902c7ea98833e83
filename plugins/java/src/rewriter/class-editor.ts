import { POOL_START, type ClassFile, type MethodInfo } from '../class-file.ts';
import { OP, type Instruction } from '../mirrors/bytecode.ts';
import { counted, PoolBuilder, u2, u4, type Bytes } from './assembler.ts';
import type { MethodBody } from './method-body.ts';
import { objectItem, readFrames, withLocal, writeFrames } from './stack-frames.ts';

/** Code to put into a method. Each piece has no branch, and leaves the stack as the method needs it. */
export class Insertions {
  /** Runs once, on entry. */
  prologue: Bytes = [];
  /** The type of one more local, in the slot after the method's own. The prologue sets it. */
  local?: string;
  /** Runs with the exception on the stack, when one leaves the code from this instruction on. It must throw. */
  onThrow?: { from: number; code: Bytes };
  extraStack = 0;
  /** By instruction. A jump to the instruction lands here. */
  readonly before = new Map<number, Bytes>();
  /** By instruction. It runs only on the way to the next one. */
  readonly after = new Map<number, Bytes>();

  add(where: 'before' | 'after', index: number, ...pieces: Bytes[]): void {
    this[where].set(index, (this[where].get(index) ?? []).concat(...pieces));
  }
}

/** The first version whose verifier reads stack frames. */
const FRAMES_SINCE = 50;

/** Changes the code of methods. It adds no member, so a JVM can also take the result for a class that it has loaded. */
export class ClassEditor {
  readonly pool: PoolBuilder;
  readonly #file: ClassFile;
  readonly #edited = new Map<MethodInfo, Bytes>();

  constructor(file: ClassFile) {
    this.#file = file;
    this.pool = new PoolBuilder(file.bytes.readUInt16BE(POOL_START - 2));
  }

  /** Throws a RangeError, and leaves the method alone, if it would not fit. */
  insert(body: MethodBody, insertions: Insertions): void {
    const { pool } = this;
    const { local, onThrow } = insertions;
    const { code, starts, places } = layOut(body, insertions);
    const startOf = (index: number): number => {
      const start = starts.get(index);
      if (start === undefined) throw new RangeError('its tables are malformed');
      return start;
    };
    // What holds at the first instruction holds in the prologue too.
    const fromEntry = (index: number): number => index && startOf(index);
    const handlers = body.handlers.map(({ start, end, target, type }) => [...[start, end, target].map(startOf), type]);
    let frames = readFrames(body, pool).map((frame) => ({ ...frame, index: startOf(frame.index) }));
    if (onThrow) {
      handlers.push([startOf(onThrow.from), code.length, code.length, 0]);
      frames.push({ index: code.length, locals: [], stack: [objectItem('java.lang.Throwable', pool)] });
      code.push(...onThrow.code);
    }
    if (local) frames = frames.map((frame) => withLocal(frame, body.maxLocals, objectItem(local, pool)));

    const variables = (name: string): Bytes[] =>
      body.table(name, (row) => {
        const start = row.short();
        return [...u2(fromEntry(start)), ...u2(fromEntry(start + row.short()) - fromEntry(start)), ...row.take(6)];
      });
    const tables = Object.entries({
      LineNumberTable: body.lines.map(({ index, line }) => [fromEntry(index), line].flatMap(u2)),
      LocalVariableTable: variables('LocalVariableTable'),
      LocalVariableTypeTable: variables('LocalVariableTypeTable'),
    }).flatMap(([name, rows]) => (rows.length > 0 ? [pool.attribute(name, counted(rows))] : []));
    if (frames.length > 0 && this.#file.version >= FRAMES_SINCE) {
      const data = writeFrames(frames, (index) => places.get(index) ?? 0);
      tables.push(pool.attribute('StackMapTable', data));
    }
    const sizes = [body.maxStack + insertions.extraStack, body.maxLocals + (local ? 1 : 0), 0, code.length];
    const rows = handlers.map((row) => row.flatMap(u2));
    this.#edited.set(body.method, sizes.flatMap(u2).concat(code, counted(rows), counted(tables)));
  }

  toBuffer(): Buffer {
    const { bytes, pool, methods } = this.#file;
    let copied = POOL_START + pool.length;
    const parts = [
      bytes.subarray(0, POOL_START - 2),
      Buffer.from(u2(this.pool.count)),
      bytes.subarray(POOL_START, copied),
      Buffer.from(this.pool.bytes),
    ];
    for (const method of methods) {
      const [data, old] = [this.#edited.get(method), method.code];
      if (!data || !old) continue;
      parts.push(bytes.subarray(copied, old.start - 4), Buffer.from(u4(data.length)), Buffer.from(data));
      copied = old.start + old.data.length;
    }
    return Buffer.concat([...parts, bytes.subarray(copied)]);
  }
}

/** `starts` has the place of what is put before each instruction, and of the end. */
function layOut(
  body: MethodBody,
  { prologue, before, after }: Insertions,
): { code: Bytes } & Record<'starts' | 'places', Map<number, number>> {
  const code = [...prologue];
  const [starts, places] = [new Map<number, number>(), new Map<number, number>()];
  const jumps: { from: number; at: number; size: number; to: number }[] = [];
  for (const instruction of body.code.values()) {
    const { index, end, opcode, successors } = instruction;
    starts.set(index, code.length);
    code.push(...(before.get(index) ?? []));
    const from = code.length;
    places.set(index, from);
    if (opcode === OP.tableswitch || opcode === OP.lookupswitch) {
      code.push(opcode, ...Array.from({ length: 3 - (from & 3) }, () => 0));
      const step = opcode === OP.tableswitch ? 1 : 2;
      successors.forEach((to, place) => {
        jumps.push({ from, at: code.length + (place && 4 * (3 + (place - 1) * step)), size: 4, to });
      });
      for (let at = (index + 4) & ~3; at < end; at++) code.push(body.bytes[at] ?? 0);
    } else {
      if (isJump(instruction)) jumps.push({ from, at: from + 1, size: end - index - 1, to: successors.at(-1) ?? 0 });
      for (let at = index; at < end; at++) code.push(body.bytes[at] ?? 0);
    }
    code.push(...(after.get(index) ?? []));
  }
  starts.set(body.bytes.length, code.length);
  for (const { from, at, size, to } of jumps) {
    const offset = (starts.get(to) ?? Infinity) - from;
    if (Math.abs(offset) >= 2 ** (8 * size - 1)) throw new RangeError('it is too large');
    (size === 2 ? u2 : u4)(offset).forEach((byte, place) => (code[at + place] = byte));
  }
  return { code, starts, places };
}

function isJump({ opcode }: Instruction): boolean {
  return (opcode >= OP.ifeq && opcode <= OP.jsr) || opcode >= OP.ifnull;
}
