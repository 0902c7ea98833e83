import { Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { NotGo, type NodeOf } from '../source/syntax.ts';
import { valuesOf } from './bodies.ts';
import { assign } from './conversions.ts';
import { descriptionOf } from './interfaces.ts';
import { lengthOf } from './maps.ts';
import { itemAt, requireSmall } from './memory.ts';
import { encode, nameOf, ofWords, panic, zero, type Complex, type Operand } from './operand.ts';
import { extreme, findInMap, integerOf, matched } from './operators.ts';
import { asValue, inOrder, makeInt, makeSlice, pointerTo, typeOf, valueOf, type Scope, type Target } from './scope.ts';
import { callRuntime, transfer, transferAddress } from './transfer.ts';

/** Nothing for one that has no result. */
type Builtin = (target: Target, first: Operand, ...rest: Operand[]) => Promise<Operand | void>;

const BUILTINS: Record<string, [arguments: number, Builtin]> = {
  len: [1, (target, value) => measure(target, value, 'length')],
  cap: [1, (target, value) => measure(target, value, 'capacity')],
  min: [1, (target, ...values) => extreme(target, '<', values)],
  max: [1, (target, ...values) => extreme(target, '>', values)],
  real: [1, (target, value) => partOf(target, value, 0)],
  imag: [1, (target, value) => partOf(target, value, 1)],
  complex: [
    2,
    async (target, real, imaginary = real) => {
      const float = target.types.named('float64');
      const parts = await matched(
        target,
        real.exact && imaginary.exact ? await assign(target, real, float) : real,
        imaginary,
      );
      const numbers = await inOrder(parts, async (part) => Number(await target.memory.scalar(part)));
      const type = target.types.named(`complex${16 * parts[0].type.size}`);
      return { ...encode(type, numbers as Complex), isUntyped: real.isUntyped && imaginary.isUntyped };
    },
  ],
  copy: [
    2,
    async (target, to, from = to) => {
      const [{ base, length }, source] = [await target.memory.spanOf(to), await target.memory.spanOf(from)];
      const { elem } = to.type;
      if (elem !== (from.type.parts.elem ?? target.types.named('uint8'))) throw new NotGo('The items differ in type');
      const type = target.types.arrayOf(Math.min(length, source.length), elem);
      await store(target, base, { type, address: source.base });
      return makeInt(target, type.length);
    },
  ],
  clear: [
    1,
    async (target, value) => {
      if (value.type.kind === Kind.map) return onMap(target, 'mapclear', value);
      const { base, length } = await target.memory.spanOf(value);
      return target.memory.write(base, Buffer.alloc(requireSmall(length * value.type.elem.size)));
    },
  ],
  delete: [
    2,
    async (target, map, key = map) => {
      if (await findInMap(target, map, key))
        await onMap(target, 'mapdelete', map, await assign(target, key, map.type.key));
    },
  ],
  close: [
    1,
    async (target, channel) => {
      await callRuntime(target, 'closechan', [await channelOf(target, channel)]);
    },
  ],
  Sizeof: [1, async ({ types }, { type }) => ofWords(types.named('uintptr'), type.size)],
  Alignof: [1, async ({ types }, { type }) => ofWords(types.named('uintptr'), type.alignment)],
  Add: [
    2,
    async (target, pointer, offset = pointer) =>
      ofWords(pointer.type, (await target.memory.word(pointer)) + (await integerOf(target, offset))),
  ],
  String: [2, (target, pointer, length = pointer) => listAt(target, target.types.named('string'), pointer, length)],
  Slice: [
    2,
    (target, pointer, length = pointer) => listAt(target, target.types.sliceOf(pointer.type.elem), pointer, length),
  ],
  StringData: [1, dataOf],
  SliceData: [1, dataOf],
};

export function isBuiltin(name: string): boolean {
  return (
    /^(append|make|new|panic|recover|print|println)$/.test(name) ||
    (/^[a-z]/.test(name) && Object.hasOwn(BUILTINS, name))
  );
}

export async function callBuiltin(name: string, node: NodeOf<'call'>, scope: Scope): Promise<Operand[]> {
  const { target } = scope;
  const [first, ...rest] = node.args;
  if (/^(panic|recover|print|println)$/.test(name)) throw new Error(`Only the program's own code can call ${name}`);
  if (!first) throw new NotGo(`${name} needs an argument`);
  if (name === 'make') return [await make(target, await typeOf(first, scope), await valuesOf(rest, scope))];
  if (name === 'new') {
    const meaning = await target.resolve(first, scope);
    const value = meaning instanceof Type ? zero(meaning) : await target.memory.copyOf(asValue(meaning, first, target));
    return [await pointerTo(target, value)];
  }
  if (name === 'Offsetof' && first.is === 'select') {
    const { type } = await valueOf(first.of, scope);
    return [ofWords(target.types.named('uintptr'), (type.parts.elem ?? type).field(first.name).offset)];
  }
  const [value, ...others] = await valuesOf(node.args, scope);
  if (value && name === 'append') return [await append(target, value, others, node.isSpread)];
  const [count = 0, builtin] = Object.hasOwn(BUILTINS, name) ? (BUILTINS[name] ?? []) : [];
  if (!builtin) throw new NotGo(`unsafe.${name} is not declared`);
  if (!value || (others.length + 1 !== count && !/^m(in|ax)$/.test(name)))
    throw new NotGo(`${name} takes ${count === 1 ? 'one argument' : 'two arguments'}`);
  const result = await builtin(target, value, ...others);
  return result ? [result] : [];
}

/** Takes a value out of the channel, as the program would. */
export async function receive(target: Target, channel: Operand): Promise<Operand> {
  const [address, { elem: type }] = [await channelOf(target, channel), channel.type];
  const place = await transferAddress(target, await target.memory.addressOf(zero(type)));
  const [isSelected = 0n] = await callRuntime(target, 'chanrecv', [address, place, 0]);
  if ((isSelected & 0xffn) === 0n) throw new Error('It would block: the channel has nothing to receive');
  return target.memory.copyOf({ type, address: place });
}

export async function store(target: Target, address: bigint, value: Operand): Promise<void> {
  const { memory } = target;
  await memory.write(
    address,
    await memory.bytesOf(memory.blockAt(memory.current(address)) ? value : await transfer(target, value)),
  );
}

async function measure(target: Target, value: Operand, what: 'length' | 'capacity'): Promise<Operand> {
  const { memory } = target;
  const type = value.type.kind === Kind.pointer ? value.type.elem : value.type;
  if (type.kind === Kind.array) return makeInt(target, type.length);
  if (value.type.kind === Kind.map) return makeInt(target, await lengthOf(memory, value));
  if (value.type.kind !== Kind.chan) return makeInt(target, (await memory.spanOf(value))[what]);
  const address = await memory.word(value);
  return makeInt(target, address && (await memory.wordAt(address + (what === 'length' ? 0n : 8n))));
}

async function make(target: Target, type: Type, sizes: Operand[]): Promise<Operand> {
  const { memory } = target;
  const [length = 0, capacity = length] = await inOrder(sizes, async (size) => Number(await integerOf(target, size)));
  if (length < 0 || capacity < length) panic('make: size out of range');
  if (type.kind === Kind.map) return ofWords(type, memory.allocate({ type, bytes: Buffer.alloc(0), entries: [] }));
  if (type.kind === Kind.chan)
    return ofWords(type, ...(await callRuntime(target, 'makechan', [await descriptionOf(target, type), length])));
  if (type.kind !== Kind.slice) throw new NotGo(`${nameOf(type)} cannot be made`);
  return memory.makeList(type, type.elem, Buffer.alloc(requireSmall(capacity * type.elem.size)), length, capacity);
}

/** Always into a new array, so that the program's spare capacity stays as it is. */
async function append(target: Target, list: Operand, given: Operand[], isSpread: boolean): Promise<Operand> {
  const { memory, types } = target;
  const { type } = list;
  if (type.kind !== Kind.slice) throw new NotGo(`${nameOf(type)} is not a slice`);
  const pack = async (): Promise<Operand> =>
    makeSlice(target, type, await inOrder(given, (item) => assign(target, item, type.elem)));
  const more = (isSpread && given[0]) || (await pack());
  if (type.elem !== (more.type.parts.elem ?? types.named('uint8'))) throw new NotGo('The items differ in type');
  const [own, added] = [await memory.spanOf(list), await memory.spanOf(more)];
  if (added.length === 0) return list;
  const length = own.length + added.length;
  const bytes = Buffer.concat([await memory.contentOf(list), await memory.contentOf(more)]);
  return memory.makeList(type, type.elem, bytes, length);
}

async function partOf({ memory, types }: Target, value: Operand, index: 0 | 1): Promise<Operand> {
  if (value.exact) return { ...value, type: types.named('float64'), exact: index ? [0n, 1n] : value.exact };
  if (!value.type.isComplex) throw new NotGo(`${nameOf(value.type)} is not a complex number`);
  return encode(types.named(`float${4 * value.type.size}`), ((await memory.scalar(value)) as Complex)[index]);
}

async function onMap(target: Target, name: string, map: Operand, ...keys: Operand[]): Promise<void> {
  const { memory } = target;
  const places = await inOrder(keys, async (key) => transferAddress(target, await memory.addressOf(key)));
  const address = await memory.word(await transfer(target, map));
  await callRuntime(target, name, [await descriptionOf(target, map.type), address, ...places]);
}

async function channelOf({ memory }: Target, channel: Operand): Promise<bigint> {
  if (channel.type.kind !== Kind.chan) throw new NotGo(`${nameOf(channel.type)} is not a channel`);
  return memory.word(channel);
}

async function listAt(target: Target, type: Type, pointer: Operand, length: Operand): Promise<Operand> {
  const count = await integerOf(target, length);
  return ofWords(type, await target.memory.word(pointer), count, count);
}

async function dataOf(target: Target, list: Operand): Promise<Operand> {
  const { base } = await target.memory.spanOf(list);
  return pointerTo(target, itemAt(base, list.type.parts.elem ?? target.types.named('uint8'), 0));
}
