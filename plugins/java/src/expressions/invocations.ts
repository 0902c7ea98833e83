import { closest } from 'fastest-levenshtein';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { MODIFIERS, type Method } from '../mirrors/method.ts';
import { OBJECT, resultOf, simpleName } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import type { Conversions, Operand } from './conversions.ts';
import { evaluationFailed } from './errors.ts';
import { isAccessibleFrom, isMemberOf, methodsNamed } from './members.ts';
import type { Names, Receiver } from './names.ts';
import { chooseOverload, parametersFor, type Argument, type Choice } from './overloads.ts';
import { memberType, ownType, type StaticType } from './static-type.ts';
import type { TypeFinder } from './type-finder.ts';

interface Parts {
  vm: Vm;
  /** The class whose code the expression stands in. */
  home: ClassType;
  names: Names;
  types: TypeFinder;
  conversions: Conversions;
  call: Caller;
}

/** A call's method, what it is called on, and the type of its result. */
export interface Resolved extends Choice {
  object?: JavaObject;
  declared: StaticType;
}

/** Calls methods and constructors as Java source would. */
export class Invocations {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Without a receiver, the call goes to the innermost class that has a method of that name, or to an import. */
  async resolve(receiver: Receiver | undefined, name: string, args: Argument[]): Promise<Resolved> {
    if (receiver) return this.#resolveOn(receiver, name, args);
    const { names, types } = this.#parts;
    const passed: Receiver[] = [];
    for await (const each of names.enclosing()) {
      const methods = await this.#methodsOf(each.type, name);
      if (methods.some((method) => isMemberOf(each.type, method))) return this.#resolveOn(each, name, args);
      if (methods.length > 0) passed.push(each);
    }
    for await (const imported of types.importing(name)) {
      const all = await Promise.all(imported.map((type) => this.#methodsOf(type, name)));
      const methods = all.flat().filter((method) => method.is('static'));
      if (methods.length > 0) return this.#withResult(await this.#choose([methods], args), { type: this.#parts.home });
    }
    return this.#resolveOn(passed[0] ?? { type: this.#parts.home }, name, args);
  }

  /** `isExact` is for `super.method()`. */
  async invoke(
    { method, isSpread, object }: Omit<Resolved, 'declared'>,
    args: Operand[],
    isExact = false,
  ): Promise<Value> {
    const { conversions, call } = this.#parts;
    const needsTarget = !method.is('static') && method.name !== '<init>';
    if (needsTarget && !object) {
      const owner = simpleName(method.owner.name);
      throw evaluationFailed(`${method.name} needs an instance of ${owner}, and there is none here`);
    }
    const values: Value[] = [];
    for (const [index, typeName] of (parametersFor(method, args.length, isSpread) ?? []).entries()) {
      values.push(await conversions.assignable(args[index] as Operand, typeName));
    }
    if (isSpread) values.push(await this.#gather(method, values.splice(method.parameters.length - 1)));
    return call({ method, target: needsTarget ? object : undefined, args: values, isExact });
  }

  /** `typed` has what the compiler sees of the arguments. */
  async constructorFor(type: ClassType, typed: Argument[]): Promise<Choice & { outer: Operand[] }> {
    const constructors = await methodsNamed([type], '<init>');
    if (constructors.length === 0) throw evaluationFailed(`${simpleName(type.name)} has no constructor`);
    const outer = await this.#outerInstance(type, constructors);
    return { ...(await this.#choose([constructors], [...(await this.argumentsOf(outer)), ...typed])), outer };
  }

  argumentsOf(operands: Operand[]): Promise<Argument[]> {
    return Promise.all(
      operands.map(async (operand) => {
        const actual = await this.#parts.conversions.typeOf(operand);
        return { actual, declared: operand.declared ?? { name: actual } };
      }),
    );
  }

  /** The declared type's methods come first. Those that only the object's own class has need no cast. */
  async #resolveOn(receiver: Receiver, name: string, args: Argument[]): Promise<Resolved> {
    const { type, declared } = receiver;
    const supertypes = await type.supertypes();
    const seenAs = (!declared?.isBound && supertypes.find((each) => each.name === declared?.name)) || type;
    const groups = await Promise.all([...new Set([seenAs, type])].map((each) => this.#methodsOf(each, name)));
    if (groups.flat().length === 0) {
      const known = (await Promise.all(supertypes.map((each) => each.methods()))).flat().map((each) => each.name);
      const nearest = known.length > 0 ? `The nearest is ${closest(name, known)}.` : undefined;
      throw evaluationFailed(`${simpleName(type.name)} has no method ${name}`, nearest);
    }
    const choice = await this.#choose(groups, args);
    const through = groups[0]?.includes(choice.method) ? seenAs : type;
    const typeArguments = through.name === declared?.name ? declared.args : undefined;
    return this.#withResult(choice, {
      ...receiver,
      type: through,
      declared: declared && { name: through.name, args: typeArguments },
    });
  }

  async #withResult(choice: Choice, { type, object, declared }: Receiver): Promise<Resolved> {
    const { owner, signature, generic, name } = choice.method;
    const result = { typeName: resultOf(signature), generic };
    // An array's `clone` returns the array's own type.
    if (type.name.endsWith('[]') && name === 'clone') return { ...choice, object, declared: { name: type.name } };
    const isOwn = !declared && owner === type && !generic.startsWith('<');
    return {
      ...choice,
      object,
      declared: isOwn ? ownType(result) : await memberType(result, owner, type, declared?.args),
    };
  }

  /** A method that the compiler may not use here is chosen only if no other fits. */
  async #choose(groups: Method[][], args: Argument[]): Promise<Choice> {
    const { home, conversions } = this.#parts;
    const usable = await Promise.all(
      groups.map(async (methods) => {
        const verdicts = await Promise.all(methods.map((method) => isAccessibleFrom(home, method)));
        return methods.filter((_, index) => verdicts[index]);
      }),
    );
    return chooseOverload([...usable, ...groups], args, conversions);
  }

  async #methodsOf(type: ClassType, name: string): Promise<Method[]> {
    return methodsNamed([...new Set([...(await type.supertypes()), await this.#parts.vm.classes.core(OBJECT)])], name);
  }

  /** An inner class's constructors take the instance around it first. */
  async #outerInstance(type: ClassType, constructors: Method[]): Promise<Operand[]> {
    const outerName = type.name.replace(/\$[^$]+$/, '');
    const mayBeInner = outerName !== type.name && constructors.every(({ parameters }) => parameters[0] === outerName);
    if (!mayBeInner || (await type.modifiers()) & MODIFIERS.static) return [];
    for await (const { type: around, object } of this.#parts.names.enclosing()) {
      if (object && (await around.isSubtypeOf(outerName))) return [object];
    }
    return [];
  }

  async #gather({ parameters }: Method, values: Value[]): Promise<JavaObject> {
    const typeName = parameters.at(-1) ?? '';
    const type = await this.#parts.types.exactly(typeName);
    if (!type) throw evaluationFailed(`The class ${typeName} cannot be loaded`);
    return this.#parts.vm.heap.newArray(type, values);
  }
}
