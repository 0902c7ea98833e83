import { isDebugError } from 'debugmcp-plugin-api';
import { STRING } from '../mirrors/type-names.ts';
import { isPrimitiveType, type Numeric } from '../wire/value.ts';
import { fitsInto, unboxedType } from './conversions.ts';
import type { Invocations } from './invocations.ts';
import type { Names, Receiver } from './names.ts';
import { promoted } from './operators.ts';
import { itemType, UNKNOWN, type StaticType } from './static-type.ts';
import { dottedName, type Expression, type Of } from './syntax.ts';
import type { TypeFinder } from './type-finder.ts';

interface Parts {
  names: Names;
  types: TypeFinder;
  invocations: Invocations;
  /** The variables of `instanceof` patterns, whether they matched or not. */
  patterns: Map<string, StaticType>;
}

const BOOLEAN = { name: 'boolean' };

/** Finds an expression's type without evaluating it, as the branch of a `?:` that is not taken needs. */
export class TypeChecker {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async typeOf(node: Expression): Promise<StaticType> {
    try {
      return (await this.#infer(node)) ?? UNKNOWN;
    } catch (error) {
      if (isDebugError(error, 'evaluation_failed')) return UNKNOWN;
      throw error;
    }
  }

  async #infer(node: Expression): Promise<StaticType | undefined> {
    const { names, types, patterns } = this.#parts;
    switch (node.kind) {
      case 'primitive':
        return { name: node.value.type };
      case 'text':
        return { name: STRING };
      case 'null':
        return { name: 'null' };
      case 'this':
      case 'super':
        return node.kind === 'this' && !node.qualifier ? { name: types.enclosingNames[0] ?? '' } : undefined;
      case 'name':
        return patterns.get(node.name) ?? (await names.find(node.name))?.declared;
      case 'member':
        return this.#member(node);
      case 'item':
        return itemType(await this.typeOf(node.array));
      case 'call':
        return this.#call(node);
      case 'new':
      case 'cast':
        return { name: await types.nameFor(node.typeName) };
      case 'class':
        return { name: 'java.lang.Class' };
      case 'instanceof':
        return BOOLEAN;
      case 'unary':
        return node.operator === '!' ? BOOLEAN : promote(await this.typeOf(node.operand));
      case 'binary':
        return this.#binary(node);
      case 'choice':
        return choiceType(node, await this.typeOf(node.yes), await this.typeOf(node.no));
      case 'assign':
        return this.typeOf(node.target);
      case 'compiled':
        return undefined;
    }
  }

  async #member({ object, name }: Of<'member'>): Promise<StaticType | undefined> {
    const declared = await this.typeOf(object);
    if (declared.name.endsWith('[]') && name === 'length') return { name: 'int' };
    const receiver = await this.#receiver(object, declared);
    const field = await receiver?.type.field(name);
    return receiver && field && (await this.#parts.names.fieldPlace(field, receiver)).declared;
  }

  async #call({ object, name, args }: Of<'call'>): Promise<StaticType | undefined> {
    const receiver = object && (await this.#receiver(object, await this.typeOf(object)));
    if (object && !receiver) return undefined;
    const given = [];
    for (const arg of args) given.push(await this.typeOf(arg));
    const typed = given.map((declared) => ({ declared, actual: declared.name }));
    return (await this.#parts.invocations.resolve(receiver, name, typed)).declared;
  }

  async #receiver(node: Expression, declared: StaticType): Promise<Receiver | undefined> {
    const { types } = this.#parts;
    const written = declared === UNKNOWN && dottedName(node);
    const type = await (written ? types.find(written) : types.exactly(declared.name));
    return type && { type, declared };
  }

  async #binary({ operator, left, right }: Of<'binary'>): Promise<StaticType | undefined> {
    if (/^([<>]=?|[=!]=|&&|\|\|)$/.test(operator)) return BOOLEAN;
    const sides = [await this.typeOf(left), await this.typeOf(right)];
    if (sides.some(({ name }) => name === STRING)) return { name: STRING };
    if (sides.every((side) => primitiveOf(side) === 'boolean')) return BOOLEAN;
    return promote(...(/^(<<|>>)/.test(operator) ? sides.slice(0, 1) : sides));
  }
}

/** The type of `test ? yes : no`. Two numbers share one, so `true ? 1 : 2.0` is 1.0. */
export function choiceType(node: Of<'choice'>, yes: StaticType, no: StaticType): StaticType {
  if (yes.isBound || no.isBound) return UNKNOWN;
  if (yes.name === no.name) return yes;
  if (yes.name === 'null' || no.name === 'null') {
    const other = yes.name === 'null' ? no : yes;
    return isPrimitiveType(other.name) ? UNKNOWN : other;
  }
  const [a, b] = [primitiveOf(yes), primitiveOf(no)];
  if (!a || !b || (a === 'boolean') !== (b === 'boolean')) return UNKNOWN;
  if (a === b || (node.no.kind === 'primitive' && fitsInto(node.no.value, a))) return { name: a };
  if (node.yes.kind === 'primitive' && fitsInto(node.yes.value, b)) return { name: b };
  return [a, b].sort().join() === 'byte,short' ? { name: 'short' } : (promote(yes, no) ?? UNKNOWN);
}

function primitiveOf({ name }: StaticType): ReturnType<typeof unboxedType> {
  return isPrimitiveType(name) ? name : unboxedType(name);
}

function promote(...types: StaticType[]): StaticType | undefined {
  const numbers = types.map(primitiveOf).filter((type): type is Numeric['type'] => !!type && type !== 'boolean');
  return numbers.length === types.length ? { name: promoted(...numbers) } : undefined;
}
