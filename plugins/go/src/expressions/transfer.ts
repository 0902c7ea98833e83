// Puts what an expression has made into the program's heap.
import { WORD, type Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { descriptionOf, isDirect } from './interfaces.ts';
import { offsetOf, type Block } from './memory.ts';
import { nameOf, ofWords, type Operand } from './operand.ts';
import { inOrder, type Target } from './scope.ts';

/** The same value, with no pointer into the expression's own memory. */
export async function transfer(target: Target, operand: Operand): Promise<Operand> {
  const bytes = Buffer.from(await target.memory.bytesOf(operand));
  await relocate(target, operand.type, bytes, 0);
  return { type: operand.type, bytes };
}

export async function transferAddress(target: Target, address: bigint): Promise<bigint> {
  const block = target.memory.blockAt(address);
  if (!block) return address;
  return (block.placed ?? (await place(target, block))) + BigInt(offsetOf(address));
}

/** Calls a function of the runtime whose arguments and results are each one word. */
export async function callRuntime(target: Target, name: string, args: (bigint | number)[]): Promise<bigint[]> {
  const entry = target.binary.function(`runtime.${name}`)?.entry;
  if (!entry)
    throw new Error(`That needs runtime.${name}, which the linker dropped, as nothing in the program uses it`);
  const word = target.types.named('uintptr');
  const call = { entry, args: args.map((arg) => ofWords(word, arg)), results: [word, word] };
  return inOrder(await target.caller.call(call), (result) => target.memory.word(result));
}

async function relocate(target: Target, type: Type, bytes: Buffer, at: number): Promise<void> {
  if (!type.hasPointers) return;
  if (type.kind === Kind.struct) {
    for (const field of type.fields) await relocate(target, field.type, bytes, at + field.offset);
  } else if (type.kind === Kind.array) {
    for (let index = 0; index < type.length; index++)
      await relocate(target, type.elem, bytes, at + index * type.elem.size);
  } else if (type.kind === Kind.interface) await relocateInterface(target, type, bytes.subarray(at));
  else bytes.writeBigUInt64LE(await transferAddress(target, bytes.readBigUInt64LE(at)), at);
}

async function relocateInterface(target: Target, type: Type, bytes: Buffer): Promise<void> {
  const { memory } = target;
  const held = memory.blockAt(bytes.readBigUInt64LE())?.type;
  if (!held) return;
  const description = await descriptionOf(target, held);
  const [first] = type.isEmptyInterface
    ? [description]
    : await callRuntime(target, 'getitab', [await descriptionOf(target, type), description, 1]);
  if (!first) throw new Error(`In this binary ${nameOf(held)} does not have the methods of ${nameOf(type)}`);
  const address = bytes.readBigUInt64LE(WORD);
  const data = (await isDirect(target, description))
    ? await memory.word(await transfer(target, { type: held, address }))
    : await transferAddress(target, address);
  bytes.writeBigUInt64LE(first);
  bytes.writeBigUInt64LE(data, WORD);
}

async function place(target: Target, block: Block): Promise<bigint> {
  const { memory } = target;
  const { type, bytes, entries, callable } = block;
  if (callable && !callable.entry) {
    throw new Error(
      `The program cannot be given ${nameOf(callable)}, as the binary has no code for just that function`,
    );
  }
  if (entries) return placeMap(target, block, entries);
  const description = type.hasPointers && type.runtimeType ? await descriptionOf(target, type) : 0;
  const [address = 0n] = await callRuntime(target, 'mallocgc', [bytes.length, description, 1]);
  block.placed = address;
  for (let at = 0; type.hasPointers && at < bytes.length; at += type.size) await relocate(target, type, bytes, at);
  await memory.write(address, bytes);
  return address;
}

async function placeMap(target: Target, block: Block, entries: [Operand, Operand][]): Promise<bigint> {
  const { memory } = target;
  const description = await descriptionOf(target, block.type);
  const [map = 0n] = await callRuntime(target, 'makemap', [description, entries.length, 0]);
  block.placed = map;
  for (const [key, item] of entries) {
    const keyAddress = await transferAddress(target, await memory.addressOf(key));
    const bytes = await memory.bytesOf(await transfer(target, item));
    const [slot = 0n] = await callRuntime(target, 'mapassign', [description, map, keyAddress]);
    await memory.write(slot, bytes);
  }
  return map;
}
