// The verifier's StackMapTable. Inserted code has no branches, so the frames only move, and may gain one local.
import type { Reader } from '../class-file.ts';
import { parametersOf } from '../mirrors/type-names.ts';
import { counted, kindOf, u2, type Bytes, type PoolBuilder } from './assembler.ts';
import type { MethodBody } from './method-body.ts';

/** A tag, and for an object its class, or for an unfinished one the place of its `new`. */
type Item = [tag: number, operand?: number];

export interface StackFrame {
  index: number;
  locals: Item[];
  stack: Item[];
}

const [TOP, DOUBLE, LONG, UNFINISHED_THIS, OBJECT, UNFINISHED] = [0, 3, 4, 6, 7, 8];
const TAG_OF_KIND = [1, LONG, 2, DOUBLE];
const [SAME_EXTENDED, FULL] = [251, 255];

export function objectItem(type: string, pool: PoolBuilder): Item {
  return [OBJECT, pool.type(type)];
}

export function readFrames(body: MethodBody, pool: PoolBuilder): StackFrame[] {
  const { method, owner } = body;
  const self: Item = method.name === '<init>' ? [UNFINISHED_THIS] : objectItem(owner.name, pool);
  let locals = parametersOf(method.signature).map((type): Item => {
    const tag = TAG_OF_KIND[kindOf(type)];
    return tag ? [tag] : objectItem(type, pool);
  });
  if (!method.isStatic) locals.unshift(self);
  let index = -1;
  return body.table('StackMapTable', (input: Reader) => {
    const item = (): Item => {
      const tag = input.byte();
      return tag >= OBJECT ? [tag, input.short()] : [tag];
    };
    const form = input.byte();
    index += 1 + (form < 128 ? form % 64 : input.short());
    if (form === FULL) locals = input.list(item);
    else if (form > SAME_EXTENDED) locals = [...locals, ...Array.from({ length: form - SAME_EXTENDED }, item)];
    else if (form > 247 && form < SAME_EXTENDED) locals = locals.slice(0, form - SAME_EXTENDED);
    return { index, locals, stack: form === FULL ? input.list(item) : form >= 64 && form <= 247 ? [item()] : [] };
  });
}

export function storesUnfinished(body: MethodBody, pool: PoolBuilder): boolean {
  return readFrames(body, pool).some(({ locals }) =>
    locals.some(([tag], place) => tag === UNFINISHED || (tag === UNFINISHED_THIS && place > 0)),
  );
}

export function withLocal(frame: StackFrame, slot: number, item: Item): StackFrame {
  const used = frame.locals.reduce((sum, [tag]) => sum + (tag === LONG || tag === DOUBLE ? 2 : 1), 0);
  return { ...frame, locals: [...frame.locals, ...Array.from({ length: slot - used }, (): Item => [TOP]), item] };
}

/** `moved` gives an instruction's new place. */
export function writeFrames(frames: StackFrame[], moved: (index: number) => number): Bytes {
  const write = ([tag, operand]: Item): Bytes =>
    operand === undefined ? [tag] : [tag, ...u2(tag === UNFINISHED ? moved(operand) : operand)];
  return counted(
    frames.map(({ index, locals, stack }, place) => [
      FULL,
      ...u2(index - (frames[place - 1]?.index ?? -1) - 1),
      ...counted(locals.map(write)),
      ...counted(stack.map(write)),
    ]),
  );
}
