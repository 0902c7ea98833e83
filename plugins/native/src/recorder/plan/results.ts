// Which registers hold a function's result. The debug information does not say, so it follows from the calling convention.
import { AT, TAG } from '../binary/constants.ts';
import type { Die } from '../binary/dwarf.ts';
import { bare, isRecord, lengthsOf, membersOf, sizeOf, variantsOf, withoutArguments } from './types.ts';

/** A register, and the offset and size of the part that it holds. */
export type Piece = [register: number, offset: number, size: number];

interface Scalar {
  offset: number;
  size: number;
  isFloat: boolean;
  /** It keeps Rust from giving each scalar a register of its own. */
  isPacked?: boolean;
}

/** rax and rdx, then xmm0 and xmm1, as runtime/trace.c numbers them. */
const REGISTERS = { whole: [0, 1], float: [2, 3] };
const BY_REFERENCE = 4;

/** `memory` is where rax points. Nothing if it cannot be told. */
export function resultPlaceOf(type: Die, hasRustAbi: boolean): Piece[] | 'memory' | undefined {
  const size = sizeOf(type);
  if (type.number(AT.declaration)) return undefined;
  if (size > 16 || (!type.unit.isRust && isNonTrivial(type))) return 'memory';
  const scalars = scalarsOf(type, 0);
  if (scalars.some((each) => each.isFloat && each.size > 8)) return undefined;
  if (!hasRustAbi || scalars.some((each) => each.size > 8)) {
    const words = [0, 8].filter((offset) => offset < size);
    const isFloat = (word: number): boolean =>
      scalars.every((each) => each.isFloat || each.offset >= word + 8 || each.offset + each.size <= word);
    return assign(words.map((offset) => ({ offset, size: Math.min(size - offset, 8), isFloat: isFloat(offset) })));
  }
  const distinct = [...new Map(scalars.map((each) => [JSON.stringify(each), each])).values()].sort(
    (a, b) => a.offset - b.offset,
  );
  const [first, second] = distinct;
  const areApart = !first || !second || (distinct.length === 2 && first.offset + first.size <= second.offset);
  if (areApart && !distinct.some(({ isPacked }) => isPacked)) return assign(distinct);
  return size <= 8 ? [[0, 0, size]] : 'memory';
}

function assign(parts: Scalar[]): Piece[] {
  const free = { whole: [...REGISTERS.whole], float: [...REGISTERS.float] };
  return parts.map(({ offset, size, isFloat }) => [free[isFloat ? 'float' : 'whole'].shift() ?? 0, offset, size]);
}

function scalarsOf(given: Die | undefined, offset: number): Scalar[] {
  const [type, size] = [bare(given), sizeOf(given)];
  if (!type || size === 0) return [];
  if (type.tag === TAG.array) {
    const count = lengthsOf(type).reduce((a, b) => a * b, 1);
    const items = Array.from({ length: count }, (_, index) => scalarsOf(type.type, offset + (index * size) / count));
    return items.flat().map((each) => ({ ...each, isPacked: true }));
  }
  if (!isRecord(type))
    return [{ offset, size, isFloat: type.tag === TAG.base && [3, 4].includes(type.number(AT.encoding) ?? 0) }];
  const { tag, cases } = variantsOf(type) ?? {};
  if (!cases) return membersOf(type).flatMap((each) => scalarsOf(each.type, offset + each.offset));
  const filled = cases.map(({ member }) => scalarsOf(member.type, offset)).filter(({ length }) => length > 0);
  const [own] = tag ? scalarsOf(tag.type, offset + tag.offset) : [];
  const isNiche =
    !own || filled.flat().some((each) => each.offset <= own.offset && own.offset < each.offset + each.size);
  if (!isNiche) return [own, ...filled.flat()];
  return filled.flat().map((each) => (filled.length > 1 ? { ...each, isPacked: true } : each));
}

/** Whether a class is copied or destroyed by code. Clang says so, and for GCC its members do. */
function isNonTrivial(type: Die): boolean {
  if (type.tag === TAG.array) return isNonTrivial(bare(type.type) ?? type.unit.root);
  if (!isRecord(type)) return false;
  const convention = type.number(AT.convention);
  if (convention) return convention === BY_REFERENCE;
  const name = withoutArguments(type.name);
  return type.children.some((each) => {
    if (each.number(AT.virtuality)) return true;
    if (each.tag === TAG.inheritance || (each.tag === TAG.member && !each.number(AT.declaration)))
      return isNonTrivial(bare(each.type) ?? each);
    if (
      each.tag !== TAG.subprogram ||
      each.number(AT.artificial) ||
      each.number(AT.defaulted) === 1 ||
      each.number(AT.deleted)
    )
      return false;
    const parameters = each.children.filter(({ tag }) => tag === TAG.parameter);
    const other = bare(parameters[1]?.type);
    const copies = parameters.length === 2 && other?.tag !== TAG.pointer && bare(other?.type) === type;
    return each.name === `~${name}` || (each.name === name && copies);
  });
}
