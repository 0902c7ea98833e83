import type { Caller } from '../mirrors/calls.ts';
import { simpleName, STRING } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { isPrimitive, isPrimitiveType, type JavaObject } from '../wire/value.ts';
import { unboxedType, type Conversions, type Operand, type Text } from './conversions.ts';
import { evaluationFailed } from './errors.ts';
import { binary, cast } from './operators.ts';

interface Parts {
  vm: Vm;
  conversions: Conversions;
  call: Caller;
  warn: (message: string) => void;
}

/** Operators and casts, on values that may be boxes, strings or other objects. */
export class Operations {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async binary(operator: string, left: Operand, right: Operand): Promise<Operand> {
    const { conversions } = this.#parts;
    if (operator === '+' && (isString(left) || isString(right))) {
      const value = (await conversions.toText(left)) + (await conversions.toText(right));
      return { type: 'text', value, isConstant: isConstant(left) && isConstant(right) };
    }
    if ((operator === '==' || operator === '!=') && !isPrimitive(left) && !isPrimitive(right)) {
      return { type: 'boolean', value: (await this.#areSame(left, right)) === (operator === '==') };
    }
    return binary(
      operator,
      await conversions.toPrimitive(left, operator),
      await conversions.toPrimitive(right, operator),
    );
  }

  async cast(operand: Operand, typeName: string): Promise<Operand> {
    const { conversions } = this.#parts;
    if (isPrimitiveType(typeName))
      return cast(await conversions.toPrimitive(operand, `A cast to ${typeName}`), typeName);
    const value = isPrimitive(operand) ? await conversions.toReference(operand) : operand;
    if (value.type === 'null' || (await conversions.isInstance(value, typeName)))
      return { ...value, declared: { name: typeName } };
    throw evaluationFailed(`${simpleName(await conversions.typeOf(value))} cannot be cast to ${simpleName(typeName)}`);
  }

  /** `a += b` casts its result to the type of `a`. */
  async compound(operator: string, left: Operand, right: Operand, typeName: string): Promise<Operand> {
    const result = await this.binary(operator, left, right);
    const primitiveType = isPrimitiveType(typeName) ? typeName : unboxedType(typeName);
    return primitiveType && isPrimitive(result) ? cast(result, primitiveType) : result;
  }

  async #areSame(left: Operand, right: Operand): Promise<boolean> {
    if (left.type === 'text') return this.#isText(right, left);
    if (right.type === 'text') return this.#isText(left, right);
    return left.type === 'object' && right.type === 'object' ? left.id === right.id : left.type === right.type;
  }

  async #isText(other: Operand, text: Text): Promise<boolean> {
    const { vm, call, warn } = this.#parts;
    if (other.type === 'text') return other.isConstant && text.isConstant && other.value === text.value;
    if (other.type !== 'object' || other.tag !== 's') return false;
    const start = await vm.heap.textStart(other, text.value.length);
    if (start.length !== text.value.length || start.text !== text.value) return false;
    const method = await (await vm.classes.core(STRING)).method('intern');
    const literal =
      text.isConstant && ((await call({ method, target: await vm.heap.newString(text.value) })) as JavaObject);
    if (literal && literal.id === other.id) return true;
    warn('An expression compared equal strings with ==, which is false for two objects, as in Java. Use equals.');
    return false;
  }
}

function isString(operand: Operand): boolean {
  return (
    operand.type === 'text' || (operand.type === 'object' && operand.tag === 's') || operand.declared?.name === STRING
  );
}

function isConstant(operand: Operand): boolean {
  return operand.type === 'text' ? operand.isConstant : isPrimitive(operand) && !operand.declared;
}
