import type { Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { NotGo } from '../source/syntax.ts';
import { toBytes } from '../source/tokens.ts';
import { box, heldBy, missingMethod } from './interfaces.ts';
import { encode, fromRatio, nameOf, ofWords, panic, zero, type Operand } from './operand.ts';
import { makeText, NIL, type Target } from './scope.ts';

/** One character of UTF-8, or else one byte. */
const CHARACTER =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[^]/g;
const REPLACEMENT = 0xfffd;

/** The value that a variable of this type gets from it. */
export async function assign(target: Target, operand: Operand, type: Type): Promise<Operand> {
  const { type: own, exact, isUntyped } = operand;
  if (own === NIL && type.canBeNil) return zero(type);
  if (exact && type.isNumber) return fromRatio(type, exact, operand.wraps);
  if (own.name === type.name) return { ...operand, isUntyped: false };
  if (type.kind === Kind.interface && own !== NIL) {
    const missing = await missingMethod(target, own, type);
    if (missing) throw new Error(`${nameOf(own)} does not implement ${nameOf(type)}: it has no method ${missing}`);
    return box(target, own.kind === Kind.interface ? await heldBy(target, operand) : operand, type);
  }
  if (isUntyped && own.isComplex && type.isComplex) return encode(type, await target.memory.scalar(operand));
  if (isAssignable(operand, type)) return { ...operand, type, isUntyped: false };
  throw new NotGo(`A value of type ${nameOf(own)} cannot be used as ${nameOf(type)}`);
}

/** Without being put into an interface. */
export function isAssignable({ type: own, exact, isUntyped }: Operand, type: Type): boolean {
  if (own === NIL) return type.canBeNil;
  if (exact) return type.isNumber;
  if (own.kind !== type.kind) return false;
  // The type of a function that is not in the binary may be unknown.
  if (own.kind === Kind.func && !(own.parts.signature && type.parts.signature)) return true;
  return own.name === type.name || ((isUntyped || !own.isNamed || !type.isNamed) && own.isLike(type));
}

export async function convert(target: Target, operand: Operand, type: Type): Promise<Operand> {
  const { memory, types } = target;
  const { type: own, exact } = operand;
  const itemKind = (each: Type): number | false => each.kind === Kind.slice && each.elem.kind;
  const isAddress = (each: Type): boolean => each.kind === Kind.pointer || each.kind === Kind.unsafePointer;
  if (own === NIL || type.kind === Kind.interface || (exact && type.isNumber)) return assign(target, operand, type);
  if (own.isNumber && type.isNumber && own.isComplex === type.isComplex) {
    const value = await memory.scalar(operand);
    if (typeof value !== 'number' || !type.isInteger) return encode(type, value);
    if (!(Math.abs(value) < 2 ** 64)) throw new Error(`Go leaves ${value} as ${nameOf(type)} to the processor`);
    return encode(type, BigInt(Math.trunc(value)));
  }
  if (type.kind === Kind.string) {
    if (own.isInteger) return makeText(target, fromRunes([Number(await memory.scalar(operand))]), type);
    if (itemKind(own) === Kind.uint8) return makeText(target, await memory.textOf(operand), type);
    if (itemKind(own) === Kind.int32) {
      const { buffer } = Uint8Array.from(await memory.contentOf(operand));
      return makeText(target, fromRunes([...new Int32Array(buffer)]), type);
    }
  }
  if (own.kind === Kind.string && itemKind(type) === Kind.uint8)
    return makeText(target, await memory.textOf(operand), type);
  if (own.kind === Kind.string && itemKind(type) === Kind.int32) {
    const { buffer } = Int32Array.from(toRunes(await memory.textOf(operand)));
    return memory.makeList(type, types.named('int32'), Buffer.from(buffer));
  }
  const array = type.kind === Kind.pointer ? type.elem : type;
  if (own.kind === Kind.slice && array.kind === Kind.array && own.elem === array.elem) {
    const { base, length } = await memory.spanOf(operand);
    if (length < array.length) panic(`cannot convert slice with length ${length} to an array of ${array.length}`);
    return array === type ? memory.copyOf({ type, address: base }) : ofWords(type, base);
  }
  // An integer may be made a pointer, as in Delve.
  if ((isAddress(own) || own.isInteger) && (isAddress(type) || (isAddress(own) && type.isInteger)))
    return ofWords(type, (await memory.scalar(operand)) as bigint);
  if (own.isLike(type) || isAssignable(operand, type)) return memory.copyOf(operand, type);
  throw new NotGo(`A value of type ${nameOf(own)} cannot be converted to ${nameOf(type)}`);
}

/** The bytes of each character, as `range` parts a string. */
export function charactersOf(bytes: string): string[] {
  return bytes.match(CHARACTER) ?? [];
}

export function toRunes(bytes: string): number[] {
  return charactersOf(bytes).map((each) => Buffer.from(each, 'latin1').toString().codePointAt(0) ?? REPLACEMENT);
}

export function fromRunes(runes: number[]): string {
  return runes
    .map((rune) => toBytes(String.fromCodePoint(rune >= 0 && rune <= 0x10ffff ? rune : REPLACEMENT)))
    .join('');
}
