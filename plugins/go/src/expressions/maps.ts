// Reads the runtime's hash tables, by the layouts that the linker describes for each map type.
import { WORD, type Type } from '../binary/type.ts';
import { fieldOf, itemAt, type Memory } from './memory.ts';
import type { Operand } from './operand.ts';

type Entry = [key: Operand, item: Operand];

const SLOTS = 8;
/** A larger key or item is behind a pointer. */
const LARGEST_INLINE = 128;
const [IS_FREE, LOWEST_HASH, IS_SAME_SIZE] = [0x80, 5, 8];

export async function lengthOf(memory: Memory, map: Operand): Promise<number> {
  const address = await memory.word(map);
  return memory.blockAt(address)?.entries?.length ?? (address ? Number(await memory.wordAt(address)) : 0);
}

export async function* entriesIn(memory: Memory, map: Operand): AsyncGenerator<Entry> {
  const address = await memory.word(map);
  const own = memory.blockAt(address)?.entries;
  if (own || (await lengthOf(memory, map)) === 0) return yield* own ?? [];
  const header = { type: map.type.layout, address };
  const isSwiss = header.type.fields.some(({ name }) => name === 'dirPtr');
  const direct = async (slot: Operand, type: Type): Promise<Operand> =>
    type.size > LARGEST_INLINE ? { type, address: await memory.word(slot) } : { ...slot, type };
  for await (const group of isSwiss ? groupsIn(memory, header) : bucketsIn(memory, header)) {
    const [hashes, keys, items] = group.type.fields.map((field) => fieldOf(group, field));
    if (!hashes || !keys) continue;
    const marks = await memory.bytesOf(hashes);
    for (let index = 0; index < SLOTS; index++) {
      if (isSwiss ? marks.readUInt8(index) & IS_FREE : marks.readUInt8(index) < LOWEST_HASH) continue;
      const at = (array: Operand): Operand => itemAt(array.address ?? 0n, array.type.elem, index);
      // Keys and items are in two arrays, or in one of pairs.
      const [key, item] = items ? [at(keys), at(items)] : [fieldOf(at(keys), 'key'), fieldOf(at(keys), 'elem')];
      yield [await direct(key, map.type.key), await direct(item, map.type.elem)];
    }
  }
}

/** Since Go 1.24. */
async function* groupsIn(memory: Memory, header: Operand): AsyncGenerator<Operand> {
  const directory = fieldOf(header, 'dirPtr');
  const tableType = directory.type.elem.elem;
  const groupType = tableType.field('groups').type.field('data').type.elem;
  const [start, length] = [await memory.word(directory), Number(await memory.word(fieldOf(header, 'dirLen')))];
  if (length === 0) yield { type: groupType, address: start };
  for (let index = 0, last = 0n; index < length; index++) {
    const address = await memory.wordAt(start + BigInt(index * WORD));
    if (address === last) continue;
    const groups = fieldOf({ type: tableType, address: (last = address) }, 'groups');
    const [first, count] = [await memory.word(groups), Number(await memory.word(groups, 1)) + 1];
    // One round trip for them all.
    await memory.read(first, count * groupType.size);
    for (let group = 0; group < count; group++) yield itemAt(first, groupType, group);
  }
}

/** An entry that has moved to the new buckets is marked in the old ones. */
async function* bucketsIn(memory: Memory, header: Operand): AsyncGenerator<Operand> {
  const number = async (name: string): Promise<number> => Number(await memory.scalar(fieldOf(header, name)));
  const count = 2 ** (await number('B'));
  const oldCount = (await number('flags')) & IS_SAME_SIZE ? count : count / 2;
  for (const [name, length] of Object.entries({ oldbuckets: oldCount, buckets: count })) {
    const array = fieldOf(header, name);
    const first = await memory.word(array);
    for (let index = 0; first && index < length; index++) {
      for (let bucket = itemAt(first, array.type.elem, index); bucket.address;) {
        yield bucket;
        bucket = { ...bucket, address: await memory.word(fieldOf(bucket, 'overflow')) };
      }
    }
  }
}
