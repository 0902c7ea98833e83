// How to preview a value of each type, as a table for runtime/preview.c.
import { AT, TAG } from '../binary/constants.ts';
import type { Die } from '../binary/dwarf.ts';
import type { Heap } from './heap.ts';
import { libraryShape } from './library-shapes.ts';
import { KIND, type Field, type Shape } from './shape.ts';
import { bare, isPointer, isRecord, lengthsOf, membersOf, sizeOf, variantsOf, withoutArguments } from './types.ts';

const MAX_FIELDS = 40;
const MAX_ENUMERATORS = 2000;
/** No preview goes so deep, and a program's types may lead on through thousands. */
const MAX_DEPTH = 12;
const ENCODINGS: Record<number, number> = {
  2: KIND.bool,
  4: KIND.float,
  5: KIND.signed,
  6: KIND.signed,
  7: KIND.unsigned,
  8: KIND.unsigned,
  16: KIND.char,
};
const shapes = new WeakMap<Die, Shape>();

export function shapeOf(given: Die | Shape | undefined): Shape {
  if (given && 'kind' in given) return given;
  const type = bare(given);
  if (!type) return { kind: KIND.label, size: 0, name: 'void' };
  let shape = shapes.get(type);
  if (!shape) shapes.set(type, (shape = { size: sizeOf(type), ...describe(type) }));
  return shape;
}

function describe(type: Die): Shape {
  const { name, unit } = type;
  if (type.tag === TAG.base) {
    const kind = ENCODINGS[type.number(AT.encoding) ?? 0];
    if (!kind || sizeOf(type) === 0) return { kind: KIND.label, name: unit.isRust ? name : `<${name}>` };
    // Rust's is no number, so it shows only in quotes.
    if (unit.isRust && kind === KIND.char) return { kind, numbers: [1] };
    return { kind: !unit.isRust && /^(char|wchar_t)$/.test(name) ? KIND.char : kind };
  }
  if (type.tag === TAG.enumeration) {
    const enumerators = type.children.filter(({ tag }) => tag === TAG.enumerator).slice(0, MAX_ENUMERATORS);
    return {
      kind: KIND.enum,
      fields: enumerators.map((each) => ({ name: each.name, value: each.exact(AT.constant) })),
    };
  }
  if (type.tag === TAG.array) {
    const wrap = (item: Die | Shape | undefined, length: number): Shape => ({
      kind: KIND.array,
      size: length * (shapeOf(item).size ?? 0),
      item,
      numbers: [length],
    });
    return shapeOf(lengthsOf(type).reduceRight<Die | Shape | undefined>(wrap, type.type));
  }
  if (isPointer(type)) return describePointer(type);
  if (!isRecord(type)) return { kind: KIND.label, name: `<${name || 'value'}>` };
  const label = name.startsWith('(') ? '' : withoutArguments(name).replace(/^\{(\w+)_env#\d+\}/, '<$1>');
  if (type.number(AT.declaration)) return { kind: KIND.label, name: `${label} {…}` };
  const variants = variantsOf(type);
  if (variants) {
    const fields = variants.cases.map(({ value, member }) => ({ ...member, value }));
    return { kind: KIND.variant, numbers: [variants.tag?.offset ?? 0, sizeOf(variants.tag?.type)], fields };
  }
  const known = libraryShape(type);
  if (known) return known;
  const members = membersOf(type).filter(
    (each) => !each.name.startsWith('_vptr') && !each.type.name.startsWith('PhantomData<'),
  );
  const isTuple = unit.isRust && members.length > 0 && members.every((each) => /^__\d+$/.test(each.name));
  const fields = members.slice(0, MAX_FIELDS).map((each) => (isTuple ? { ...each, name: each.name.slice(2) } : each));
  return { kind: isTuple ? KIND.tuple : KIND.record, name: label, fields };
}

function describePointer(type: Die): Shape {
  const target = bare(type.type);
  if (!target || target.tag === TAG.subroutineType)
    return { kind: KIND.address, name: target ? '<function>' : '<pointer>' };
  const { isRust } = type.unit;
  const isRaw = isRust ? type.name.startsWith('*') : type.tag === TAG.pointer;
  if (isRaw && !isRust && target.tag === TAG.base && target.name.endsWith('char'))
    return { kind: KIND.string, numbers: [Number(type.type?.tag !== TAG.const)] };
  return { kind: KIND.pointer, name: isRaw && !isRecord(target) ? '&' : '', item: target };
}

/** Puts shapes in the heap, each once. */
export class ShapeTable {
  readonly #heap: Heap;
  readonly #written = new Map<Shape, { reference: number; depth: number }>();

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  add(type: Die | Shape | undefined, depth = 0): number {
    const [heap, shape] = [this.#heap, shapeOf(type)];
    const known = this.#written.get(shape);
    if (known && known.depth <= depth) return known.reference;
    if (depth > MAX_DEPTH) return 0;
    const reference = known?.reference ?? heap.add(new Int32Array(14));
    // One that is written twice, as it is now needed nearer the top, need not be written a third time.
    this.#written.set(shape, { reference, depth: known ? 0 : depth });
    const field = ({ name, offset = 0, type: of, value, bits }: Field): number => {
      const halves =
        value === undefined
          ? [bits?.count ?? 0, bits?.shift ?? 0]
          : [0n, 32n].map((by) => Number(BigInt.asIntN(32, value >> by)));
      return heap.add([
        heap.text(name),
        offset,
        of ? this.add(of, depth + 1) : 0,
        Number(value !== undefined),
        ...halves,
      ]);
    };
    const { kind, size = 0, name = '', item, fields = [], numbers = [] } = shape;
    const references = [item ? this.add(item, depth + 1) : 0, heap.list(fields.map(field))];
    heap.set(reference, [kind, size, heap.text(name), ...references, rankOf(shape), ...numbers]);
    return reference;
  }
}

/** An object and its first member have one address. This tells them apart. */
function rankOf({ kind, fields = [] }: Shape): number {
  const first = kind === KIND.record || kind === KIND.tuple ? fields.find(({ offset }) => offset === 0) : undefined;
  const inner = first && shapeOf(first.type);
  return inner && inner.kind >= KIND.record ? Math.min(rankOf(inner) + 1, 3) : 0;
}
