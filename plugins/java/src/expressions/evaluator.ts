import { isDebugError } from 'debugmcp-plugin-api';
import { closest } from 'fastest-levenshtein';
import type { Debuggee } from '../debuggee.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { Frame } from '../mirrors/frame.ts';
import { simpleName } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { int, isPrimitive, isPrimitiveType, NULL, type JavaObject } from '../wire/value.ts';
import { CompiledExpressions } from './compiled.ts';
import { Conversions, unboxedType, type Operand } from './conversions.ts';
import { evaluationFailed, NeedsCompiler, UnknownName } from './errors.ts';
import { Invocations } from './invocations.ts';
import { memberField } from './members.ts';
import { Names, type Place, type Receiver } from './names.ts';
import { Operations } from './operations.ts';
import { cast, unary, widens } from './operators.ts';
import type { Argument } from './overloads.ts';
import type { StaticType } from './static-type.ts';
import { dottedName, type Expression, type Of } from './syntax.ts';
import { choiceType, TypeChecker } from './type-checker.ts';
import { TypeFinder } from './type-finder.ts';

export interface Setting {
  call: Caller;
  deadline: AbortSignal;
  /** The one that the frame's thread has stopped at. */
  exception: JavaObject | undefined;
}

/** Evaluates one expression in one frame. It interprets the common forms, and leaves the rest to javac. */
export class Evaluator {
  readonly #vm: Vm;
  readonly #frame: Frame;
  readonly #checker: TypeChecker;
  readonly #types: TypeFinder;
  readonly #names: Names;
  readonly #conversions: Conversions;
  readonly #operations: Operations;
  readonly #invocations: Invocations;
  readonly #compiled: CompiledExpressions;
  /** The variables that `instanceof` patterns have brought in. */
  readonly #bound = new Map<string, Operand>();
  readonly #patterns = new Map<string, StaticType>();

  constructor(debuggee: Debuggee, frame: Frame, { call, deadline, exception }: Setting) {
    const { vm, warn } = debuggee;
    const types = (this.#types = new TypeFinder(debuggee, frame, call));
    const names = (this.#names = new Names(debuggee, frame, types));
    const conversions = (this.#conversions = new Conversions(vm, types, call));
    const invocations = new Invocations({ vm, home: frame.type, names, types, conversions, call });
    this.#vm = vm;
    this.#frame = frame;
    this.#operations = new Operations({ vm, conversions, call, warn });
    this.#invocations = invocations;
    this.#checker = new TypeChecker({ names, types, invocations, patterns: this.#patterns });
    this.#compiled = new CompiledExpressions({
      debuggee,
      frame,
      names,
      conversions,
      call,
      deadline,
      bound: this.#bound,
    });
    if (exception) this.#bound.set('$exception', exception);
  }

  async evaluate(node: Expression): Promise<Operand> {
    switch (node.kind) {
      case 'compiled':
        return this.#compiled.evaluate(node);
      case 'primitive':
        return node.value;
      case 'text':
        return { type: 'text', value: node.value, isConstant: true };
      case 'null':
        return NULL;
      case 'this':
      case 'super':
        return this.#self(node);
      case 'name':
      case 'member':
      case 'item':
        return (node.kind === 'name' && this.#bound.get(node.name)) || read(await this.place(node));
      case 'call':
        return this.#call(node);
      case 'new':
        return this.#construct(node);
      case 'class':
        return (await this.#types.require(node.typeName)).classObject();
      case 'cast':
        return this.#operations.cast(await this.evaluate(node.operand), await this.#types.nameFor(node.typeName));
      case 'instanceof':
        return this.#instanceOf(node);
      case 'unary':
        return unary(
          node.operator,
          await this.#conversions.toPrimitive(await this.evaluate(node.operand), node.operator),
        );
      case 'binary':
        return this.#binary(node);
      case 'choice':
        return this.#choose(node);
      case 'assign':
        return this.#assign(node);
    }
  }

  async place(node: Expression): Promise<Place> {
    if (node.kind === 'member') return this.#member(node);
    if (node.kind === 'item') return this.#item(node);
    if (node.kind !== 'name') throw evaluationFailed('This is not a variable, a field or an item of an array');
    const place = await this.#names.find(node.name);
    if (place) return place;
    const hint = (await this.#frame.lacksNames())
      ? 'Without javac -g, the arguments are arg0, arg1 and so on.'
      : undefined;
    throw new UnknownName(`There is no variable, field or class ${node.name} here`, hint);
  }

  async #self(node: Of<'this' | 'super'>): Promise<Operand> {
    const qualifier = node.kind === 'this' ? node.qualifier?.split('.').at(-1) : undefined;
    for await (const { type, object } of this.#names.enclosing()) {
      if (qualifier && simpleName(type.name) !== qualifier) continue;
      const seenAs = node.kind === 'super' ? await type.superclass() : type;
      if (object && seenAs) return { ...object, declared: { name: seenAs.name } };
      break;
    }
    throw evaluationFailed(`There is no ${qualifier ?? ''}${qualifier ? '.' : ''}${node.kind} here`);
  }

  /** What stands before a dot: an object, or else a class. */
  async #owner(node: Expression, member: string): Promise<Receiver> {
    const written = dottedName(node);
    let operand: Operand;
    try {
      operand = await this.evaluate(node);
    } catch (error) {
      const type = written && error instanceof UnknownName && (await this.#types.find(written));
      if (type) return { type, declared: { name: type.name } };
      throw error;
    }
    if (operand.type === 'null') throw evaluationFailed(`${written ?? 'The value'} is null, so it has no ${member}`);
    if (operand.type === 'void' || isPrimitive(operand))
      throw evaluationFailed(`A value of type ${operand.type} has no ${member}`);
    const object = (await this.#conversions.toReference(operand)) as JavaObject;
    const type = await this.#vm.heap.typeOf(object);
    return { object, type, declared: operand.declared ?? { name: type.name } };
  }

  async #member({ object: prefix, name }: Of<'member'>): Promise<Place> {
    const { type, object, declared } = await this.#owner(prefix, name);
    if (object?.tag === '[' && name === 'length') {
      const write = (): Promise<never> => Promise.reject(evaluationFailed("An array's length cannot change"));
      return { declared: { name: 'int' }, read: async () => int(await this.#vm.heap.length(object)), write };
    }
    // A subclass's field of the same name does not override.
    const seenAs =
      (!declared?.isBound && (await type.supertypes()).find((each) => each.name === declared?.name)) || type;
    for (const owner of [seenAs, type]) {
      const field = (await memberField(owner, name)) ?? (await owner.field(name));
      const through = declared?.name === owner.name ? declared : { name: owner.name };
      if (field) return this.#names.fieldPlace(field, { type: owner, object, declared: through });
    }
    const known = (await (object ? type.instanceFields() : type.fields())).map((each) => each.name);
    const cause = `${simpleName(type.name)} has no field ${name}`;
    const nearest = known.length > 0 ? `The nearest is ${closest(name, known)}.` : undefined;
    throw object ? evaluationFailed(cause, nearest) : new UnknownName(cause, nearest);
  }

  async #item(node: Of<'item'>): Promise<Place> {
    const array = await this.evaluate(node.array);
    if (array.type !== 'object' || array.tag !== '[') {
      throw evaluationFailed(
        `Only an array can be indexed, not ${simpleName(await this.#conversions.typeOf(array))}`,
        'A list or a map has get().',
      );
    }
    const index = await this.#conversions.toPrimitive(await this.evaluate(node.index), 'Indexing');
    if (!widens(index.type, 'int')) throw evaluationFailed(`An index must be an int, not a ${index.type}`);
    return this.#names.itemPlace(array, array.declared, Number(index.value));
  }

  async #call(node: Of<'call'>): Promise<Operand> {
    const { object: prefix, name, args } = node;
    const owner = prefix && (await this.#owner(prefix, name));
    const parent = prefix?.kind === 'super' ? await this.#frame.type.superclass() : undefined;
    const operands = await this.#all(args);
    const invocations = this.#invocations;
    const receiver = owner && { ...owner, type: parent ?? owner.type };
    const resolved = await this.#overload(node, operands, (typed) => invocations.resolve(receiver, name, typed));
    return { ...(await invocations.invoke(resolved, operands, parent !== undefined)), declared: resolved.declared };
  }

  async #construct(node: Of<'new'>): Promise<Operand> {
    const type = await this.#types.require(node.typeName);
    if ((await type.fields()).some(({ name }) => name.startsWith('val$'))) {
      return this.#compiled.evaluate({ source: node.source ?? '', what: 'Creating a local class that uses variables' });
    }
    const operands = await this.#all(node.args);
    const choice = await this.#overload(node, operands, (typed) => this.#invocations.constructorFor(type, typed));
    return this.#invocations.invoke(choice, [...choice.outer, ...operands]);
  }

  /** The arguments have had their effects by now, so javac is only asked for its choice. */
  async #overload<T>(node: Expression, operands: Operand[], choose: (typed: Argument[]) => Promise<T>): Promise<T> {
    const typed = await this.#invocations.argumentsOf(operands);
    return choose(typed).catch(async (error: unknown) => {
      const { argumentTypes } = await this.#askCompiler(node, error);
      return choose(argumentTypes.map((name) => ({ actual: name, declared: { name } })));
    });
  }

  /** Throws `error` again, unless the compiler can settle it. */
  async #askCompiler({ source }: Expression, error: unknown): Promise<{ type: string; argumentTypes: string[] }> {
    if (!(error instanceof NeedsCompiler) || !source) throw error;
    return this.#compiled.compile({ source, what: 'This expression' }).catch((failure: unknown) => {
      throw isDebugError(failure, 'evaluation_failed') ? error : failure;
    });
  }

  async #instanceOf({ operand: node, typeName, binding }: Of<'instanceof'>): Promise<Operand> {
    const operand = await this.evaluate(node);
    if (isPrimitive(operand)) throw evaluationFailed(`instanceof does not apply to ${operand.type}`);
    const declared = { name: await this.#types.nameFor(typeName) };
    const value = await this.#conversions.isInstance(operand, declared.name);
    if (binding) this.#patterns.set(binding, declared);
    if (value && binding) this.#bound.set(binding, { ...operand, declared });
    return { type: 'boolean', value };
  }

  async #binary({ operator, left, right }: Of<'binary'>): Promise<Operand> {
    if (operator === '&&')
      return { type: 'boolean', value: (await this.#test(left, operator)) && (await this.#test(right, operator)) };
    if (operator === '||')
      return { type: 'boolean', value: (await this.#test(left, operator)) || (await this.#test(right, operator)) };
    return this.#operations.binary(operator, await this.evaluate(left), await this.evaluate(right));
  }

  async #choose(node: Of<'choice'>): Promise<Operand> {
    const isYes = await this.#test(node.test, '?:');
    const value = await this.evaluate(isYes ? node.yes : node.no);
    const own = value.declared ?? { name: await this.#conversions.typeOf(value) };
    const other = await this.#checker.typeOf(isYes ? node.no : node.yes);
    const declared = isYes ? choiceType(node, own, other) : choiceType(node, other, own);
    if (isPrimitiveType(declared.name)) {
      return { ...cast(await this.#conversions.toPrimitive(value, '?:'), declared.name), declared };
    }
    const number = await this.#conversions.unbox(value);
    const isOtherNumber = other.isBound || unboxedType(other.name) || isPrimitiveType(other.name);
    const isSameType = [other.name, unboxedType(other.name)].includes(number?.type);
    if (number && number.type !== 'boolean' && declared.isBound && isOtherNumber && !isSameType) {
      const cause = 'The type of a branch of ?: is not known here, and may change the number';
      const { type: name } = await this.#askCompiler(node, new NeedsCompiler(cause, 'Cast both branches.'));
      return { ...(isPrimitiveType(name) ? cast(number, name) : value), declared: { name } };
    }
    return { ...value, declared };
  }

  async #assign({ operator, target, value: node, yieldsOld }: Of<'assign'>): Promise<Operand> {
    const place = await this.place(target);
    const old = operator ? await read(place) : undefined;
    const given = await this.evaluate(node);
    const typeName = place.actual ?? place.declared.name;
    const result = old ? await this.#operations.compound(operator, old, given, typeName) : given;
    const value = await this.#conversions.assignable(result, typeName);
    await place.write(value);
    return (yieldsOld && old) || { ...value, declared: place.declared };
  }

  async #test(node: Expression, operator: string): Promise<boolean> {
    const { type, value } = await this.#conversions.toPrimitive(await this.evaluate(node), operator);
    if (type === 'boolean') return value;
    throw evaluationFailed(`${operator} needs a boolean, not ${type}`);
  }

  async #all(nodes: Expression[]): Promise<Operand[]> {
    const operands: Operand[] = [];
    for (const node of nodes) operands.push(await this.evaluate(node));
    return operands;
  }
}

async function read(place: Place): Promise<Operand> {
  return { ...(await place.read()), declared: place.declared };
}
