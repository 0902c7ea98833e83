// Questions about a type in the debug information.
import { AT, TAG } from '../binary/constants.ts';
import type { Die, Unit } from '../binary/dwarf.ts';
import { Reader } from '../binary/reader.ts';

export interface Member {
  name: string;
  offset: number;
  type: Die;
  /** For a bit field: how many bits, and how far above the offset's lowest. */
  bits?: { count: number; shift: number };
}

const ALIASES: number[] = [TAG.typedef, TAG.const, TAG.volatile, TAG.restrict, TAG.atomic];
const RECORDS: number[] = [TAG.structure, TAG.class, TAG.union];
const POINTERS: number[] = [TAG.pointer, TAG.reference, TAG.rvalueReference];

export const isRecord = (type: Die): boolean => RECORDS.includes(type.tag);
export const isPointer = (type: Die): boolean => POINTERS.includes(type.tag);

/** Without typedefs and qualifiers. Nothing for `void`. */
export function bare(type: Die | undefined): Die | undefined {
  while (type && ALIASES.includes(type.tag)) type = type.type;
  return type && isRecord(type) && type.number(AT.declaration) ? (definitionOf(type) ?? type) : type;
}

const definitions = new WeakMap<Unit, Map<string, Die[]>>();
const searched = new WeakMap<Unit[], Set<Unit>>();

/** Makes a unit's types known to the others, which may only declare them. */
export function offerTypes(unit: Unit): void {
  searched.set(unit.all, (searched.get(unit.all) ?? new Set<Unit>()).add(unit));
}

function definitionOf(declared: Die): Die | undefined {
  const { name } = declared;
  for (const unit of searched.get(declared.unit.all) ?? []) {
    if (!definitions.has(unit)) {
      const byName = new Map<string, Die[]>();
      for (const each of unit.withTag(...RECORDS)) {
        if (!each.number(AT.declaration)) byName.set(each.name, [...(byName.get(each.name) ?? []), each]);
      }
      definitions.set(unit, byName);
    }
    const found = definitions
      .get(unit)
      ?.get(name)
      ?.find((each) => scopesOf(each).join() === scopesOf(declared).join());
    if (found) return found;
  }
  return undefined;
}

/** The names of what it is declared in, the outermost first. */
export function scopesOf(die: Die): string[] {
  const { parent } = die.declaration;
  return parent?.parent ? [...scopesOf(parent), parent.name] : [];
}

export function withoutArguments(name: string): string {
  return name.startsWith('operator') ? name : name.replace(/<.*/, '');
}

export function sizeOf(given: Die | undefined): number {
  const type = bare(given);
  if (type?.tag === TAG.array) return lengthsOf(type).reduce((size, length) => size * length, sizeOf(type.type));
  return type?.number(AT.byteSize) ?? (type && isPointer(type) ? 8 : 0);
}

export function lengthsOf(array: Die): number[] {
  const lengthOf = (range: Die): number => {
    const isComputed = range.reference(AT.count) ?? range.reference(AT.upperBound);
    const length = isComputed ? 0 : (range.number(AT.count) ?? (range.number(AT.upperBound) ?? -1) + 1);
    return length < 2 ** 31 ? length : 0;
  };
  return array.children.filter(({ tag }) => tag === TAG.subrange).map(lengthOf);
}

export function argumentsOf(type: Die): (Die | undefined)[] {
  return type.children.filter(({ tag }) => tag === TAG.typeParameter).map((each) => each.type);
}

const memberLists = new WeakMap<Die, Member[]>();

/** With those of its bases, and of members that have no name. */
export function membersOf(record: Die): Member[] {
  let members = memberLists.get(record);
  if (!members) memberLists.set(record, (members = record.children.flatMap(membersFrom)));
  return members;
}

export function membersFrom(die: Die): Member[] {
  const isOwn = die.tag === TAG.member && !die.number(AT.declaration);
  const type = isOwn || (die.tag === TAG.inheritance && !die.number(AT.virtuality)) ? bare(die.type) : undefined;
  if (!type) return [];
  const block = die.block(AT.memberLocation);
  const offset = block ? new Reader(block, 1).uleb() : (die.number(AT.memberLocation) ?? 0);
  if (!die.name && isRecord(type)) return membersOf(type).map((each) => ({ ...each, offset: each.offset + offset }));
  const count = die.number(AT.bitSize);
  if (!count) return [{ name: die.name, offset, type }];
  const first = die.number(AT.dataBitOffset) ?? (offset + sizeOf(type)) * 8 - (die.number(AT.bitOffset) ?? 0) - count;
  return [{ name: die.name, offset: first >> 3, type, bits: { count, shift: first & 7 } }];
}

/** The first member with a name, at any depth. Libraries nest their wrappers differently in each release. */
export function findMember(record: Die, isIt: string | ((member: Member) => boolean), depth = 8): Member | undefined {
  const members = isRecord(record) && depth > 0 ? membersOf(record) : [];
  const own = members.find((each) => (typeof isIt === 'string' ? each.name === isIt : isIt(each)));
  if (own) return own;
  for (const { type, offset } of members) {
    const inner = findMember(type, isIt, depth - 1);
    if (inner) return { ...inner, offset: inner.offset + offset };
  }
  return undefined;
}

export interface Variants {
  tag?: Member;
  cases: { value?: bigint; member: Member }[];
}

/** Of one of Rust's enums. */
export function variantsOf(type: Die): Variants | undefined {
  const part = type.unit.isRust ? type.children.find(({ tag }) => tag === TAG.variantPart) : undefined;
  if (!part) return undefined;
  const discriminant = part.reference(AT.discriminant);
  const cases = part.children
    .filter(({ tag }) => tag === TAG.variant)
    .flatMap((each) =>
      each.children.flatMap(membersFrom).map((member) => ({ value: each.exact(AT.discriminantValue), member })),
    );
  return { tag: discriminant && membersFrom(discriminant)[0], cases };
}
