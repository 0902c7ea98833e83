// What interfaces hold, and what the runtime knows of types. See the package internal/abi.
import { WORD, type Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { fieldOf } from './memory.ts';
import { nameOf, ofWords, zero, type Operand } from './operand.ts';
import type { Target } from './scope.ts';

const HEADER = 48;
const [FLAGS, KIND] = [20, 23];
const HAS_METHODS = 1;
/** In the kind, and since Go 1.26 in the flags. */
const IS_DIRECT = 32;
/** What each kind of type has between the header and its methods. */
const EXTRA: Record<number, number> = {
  [Kind.array]: 24,
  [Kind.chan]: 16,
  [Kind.func]: 8,
  [Kind.pointer]: 8,
  [Kind.slice]: 8,
  [Kind.struct]: 32,
};

/** The value in an interface, with its own type. Nothing for nil. */
export async function heldBy(target: Target, operand: Operand): Promise<Operand | undefined> {
  const { memory, types } = target;
  const [first, data] = [await memory.word(operand), await memory.word(operand, 1)];
  if (!first) return undefined;
  const own = memory.blockAt(first);
  if (own) return memory.copyOf({ type: own.type, address: data });
  const description = operand.type.isEmptyInterface ? first : await memory.wordAt(first + BigInt(WORD));
  const type = types.withRuntimeType(Number(description - (await startOfTypes(target))));
  if (!type) throw new Error('The binary does not describe the type of the value in that interface');
  return (await isDirect(target, description)) ? ofWords(type, data) : memory.copyOf({ type, address: data });
}

export async function box(target: Target, value: Operand | undefined, type: Type): Promise<Operand> {
  if (!value) return zero(type);
  const { memory } = target;
  const description = memory.allocate({ type: value.type, bytes: Buffer.alloc(0) });
  return ofWords(type, description, await memory.addressOf(await memory.copyOf(value)));
}

/** Whether an interface holds the value itself, and not a pointer to it. */
export async function isDirect({ memory }: Target, description: bigint): Promise<boolean> {
  const header = await memory.read(description, HEADER);
  return ((header.readUInt8(FLAGS) | header.readUInt8(KIND)) & IS_DIRECT) !== 0;
}

export async function descriptionOf(target: Target, type: Type): Promise<bigint> {
  if (type.runtimeType) return (await startOfTypes(target)) + BigInt(type.runtimeType);
  throw new Error(
    `The linker dropped what the runtime needs to know of ${nameOf(type)}, so the program cannot be given one here`,
  );
}

/** The type of each method by its name, or 0 where that is unknown. Nothing if the linker dropped the list. */
export async function methodsOf(target: Target, type: Type): Promise<Map<string, number> | undefined> {
  if (type.parts.methods || !type.runtimeType) return type.parts.methods;
  const { memory, types } = target;
  const description = await descriptionOf(target, type);
  const at = (offset: number): bigint => description + BigInt(offset);
  let [first, count, size] = [0n, 0, 16];
  if (type.kind === Kind.interface) {
    [first, count, size] = [await memory.wordAt(at(HEADER + 8)), Number(await memory.wordAt(at(HEADER + 16))), 8];
  } else if ((await memory.read(at(FLAGS), 1)).readUInt8() & HAS_METHODS) {
    const map = types.find('internal/abi.MapType') ?? types.find('internal/abi.SwissMapType');
    const start = type.kind === Kind.map && map ? map.size : HEADER + (EXTRA[type.kind] ?? 0);
    const list = await memory.read(at(start), 12);
    [first, count] = [at(start + list.readUInt32LE(8)), list.readUInt16LE(4)];
  }
  const methods = new Map<string, number>();
  const table = await memory.read(first, count * size);
  for (let row = 0; row < table.length; row += size) {
    const name = (await startOfTypes(target)) + BigInt(table.readInt32LE(row));
    const length = (await memory.read(name + 1n, 1)).readUInt8();
    methods.set((await memory.read(name + 2n, length)).toString(), Math.max(table.readInt32LE(row + 4), 0));
  }
  return methods;
}

/** A method of the interface that the type lacks, if the binary can tell. */
export async function missingMethod(target: Target, type: Type, wanted: Type): Promise<string | undefined> {
  if (wanted.isEmptyInterface) return undefined;
  const [needed, own] = [await methodsOf(target, wanted), await methodsOf(target, type)];
  if (!needed || !own) return undefined;
  return [...needed].find(([name, signature]) => {
    const found = own.get(name);
    return found === undefined || (found && signature && found !== signature);
  })?.[0];
}

async function startOfTypes({ binary, memory }: Target): Promise<bigint> {
  const module = binary.variable('runtime.firstmoduledata');
  return module ? memory.word(fieldOf(module, 'types')) : 0n;
}
