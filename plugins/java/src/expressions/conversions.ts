import { remember } from '../lazy.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { OBJECT, signatureOf, simpleName, STRING } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { primitiveText } from '../values/format.ts';
import { isPrimitive, isPrimitiveType, type JavaObject, type Primitive, type Value } from '../wire/value.ts';
import { evaluationFailed } from './errors.ts';
import { cast, widens } from './operators.ts';
import type { StaticType } from './static-type.ts';
import type { TypeFinder } from './type-finder.ts';

/** A string that the JVM does not have, until something there needs it. */
export interface Text {
  type: 'text';
  value: string;
  /** Java makes equal constants one object. */
  isConstant: boolean;
}

/** Without `declared`, the compiler would see the type that the value has. */
export type Operand = (Value | Text) & { declared?: StaticType };

export const BOXES: Record<Primitive['type'], string> = {
  boolean: 'java.lang.Boolean',
  byte: 'java.lang.Byte',
  short: 'java.lang.Short',
  char: 'java.lang.Character',
  int: 'java.lang.Integer',
  long: 'java.lang.Long',
  float: 'java.lang.Float',
  double: 'java.lang.Double',
};

export function unboxedType(name: string): Primitive['type'] | undefined {
  return (Object.keys(BOXES) as Primitive['type'][]).find((type) => BOXES[type] === name);
}

const MAX_TEXT = 10_000_000;

/** Java's rules for turning a value of one type into another. The JVM checks none of this, and would crash. */
export class Conversions {
  readonly #vm: Vm;
  readonly #call: Caller;
  readonly #finder: TypeFinder;
  readonly #types = new Map<string, Promise<ClassType | undefined>>();

  constructor(vm: Vm, finder: TypeFinder, call: Caller) {
    this.#finder = finder;
    this.#vm = vm;
    this.#call = call;
  }

  /** What it is now, whatever it was declared as. */
  async typeOf(operand: Operand): Promise<string> {
    if (operand.type === 'object') return (await this.#vm.heap.typeOf(operand)).name;
    return operand.type === 'text' ? STRING : operand.type;
  }

  /** Among primitives, Java counts a narrower type as a subtype. */
  async isSubtype(from: string, to: string): Promise<boolean> {
    if (from === to) return from !== 'void';
    if (isPrimitiveType(from) || isPrimitiveType(to))
      return isPrimitiveType(from) && isPrimitiveType(to) && widens(from, to);
    if (from === 'null' || to === OBJECT) return from !== 'void';
    if (from.endsWith('[]')) {
      if (!to.endsWith('[]')) return to === 'java.lang.Cloneable' || to === 'java.io.Serializable';
      return !isPrimitiveType(from.slice(0, -2)) && this.isSubtype(from.slice(0, -2), to.slice(0, -2));
    }
    const type = await remember(this.#types, from, () => this.#finder.exactly(from));
    return type !== undefined && type.isSubtypeOf(to);
  }

  async isInstance(operand: Operand, typeName: string): Promise<boolean> {
    if (operand.type === 'object' && operand.tag !== '[')
      return (await this.#vm.heap.typeOf(operand)).isSubtypeOf(typeName);
    return operand.type !== 'null' && this.isSubtype(await this.typeOf(operand), typeName);
  }

  /** Nothing if it is neither a primitive nor a box. */
  async unbox(operand: Operand): Promise<Primitive | undefined> {
    if (isPrimitive(operand)) return operand;
    if (operand.type !== 'object' || !unboxedType(await this.typeOf(operand))) return undefined;
    return (await this.#vm.heap.fields(operand)).get('value') as Primitive;
  }

  async toPrimitive(operand: Operand, purpose: string): Promise<Primitive> {
    const primitive = await this.unbox(operand);
    if (primitive) return primitive;
    throw evaluationFailed(`${purpose} does not apply to ${simpleName(await this.typeOf(operand))}`);
  }

  /** Boxes a primitive, and creates a string. */
  async toReference(operand: Operand): Promise<Value> {
    if (operand.type === 'text') return this.#vm.heap.newString(operand.value);
    if (!isPrimitive(operand)) return operand;
    const box = (await this.#finder.exactly(BOXES[operand.type])) as ClassType;
    return this.#call({ method: await box.method('valueOf', `(${signatureOf(operand.type)})`), args: [operand] });
  }

  /** As for an assignment, except that any int that fits may be narrowed, and a number widened into a box. */
  async assignable(operand: Operand, typeName: string): Promise<Value> {
    const primitiveType = isPrimitiveType(typeName) ? typeName : isPrimitive(operand) && unboxedType(typeName);
    const primitive = primitiveType && (await this.unbox(operand));
    if (primitive && (widens(primitive.type, primitiveType) || fitsInto(primitive, primitiveType))) {
      const value = cast(primitive, primitiveType);
      return primitiveType === typeName ? value : this.toReference(value);
    }
    if (!primitiveType && operand.type !== 'void') {
      const fits = isPrimitive(operand)
        ? this.isSubtype(BOXES[operand.type], typeName)
        : this.isInstance(operand, typeName);
      if ((await fits) || operand.type === 'null') return this.toReference(operand);
    }
    const from = simpleName(await this.typeOf(operand));
    throw evaluationFailed(
      `${from} cannot be converted to ${simpleName(typeName)}${primitive ? ' without a cast' : ''}`,
    );
  }

  /** As `+` makes it. */
  async toText(operand: Operand): Promise<string> {
    const { heap } = this.#vm;
    if (operand.type === 'void') throw evaluationFailed('A void method has no value');
    if (operand.type === 'text') return operand.value;
    if (operand.type === 'null') return 'null';
    const primitive = await this.unbox(operand);
    if (primitive) return primitiveText(primitive);
    const object = operand as JavaObject;
    if (object.tag !== 's') {
      const method = await (await this.#vm.classes.core(OBJECT)).method('toString');
      return this.toText(await this.#call({ method, target: object }));
    }
    const { length } = await heap.textStart(object, 0);
    if (length > MAX_TEXT)
      throw evaluationFailed(`A string of ${length} characters is too long to join`, 'Take a substring.');
    return heap.text(object);
  }
}

export function fitsInto(value: Primitive, type: Primitive['type']): boolean {
  return value.type === 'int' && ['byte', 'short', 'char'].includes(type) && cast(value, type).value === value.value;
}
