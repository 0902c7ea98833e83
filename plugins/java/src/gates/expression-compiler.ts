// Compiles the common kinds of expression to bytecode, with the evaluator's own search for names and overloads.
import type { Debuggee } from '../debuggee.ts';
import { BOXES, Conversions, unboxedType } from '../expressions/conversions.ts';
import { Invocations } from '../expressions/invocations.ts';
import { memberField } from '../expressions/members.ts';
import { Names, type Place, type Receiver } from '../expressions/names.ts';
import { promoted, widens } from '../expressions/operators.ts';
import { itemType, type StaticType } from '../expressions/static-type.ts';
import { dottedName, type Expression, type Of } from '../expressions/syntax.ts';
import { choiceType } from '../expressions/type-checker.ts';
import { TypeFinder } from '../expressions/type-finder.ts';
import { OP } from '../mirrors/bytecode.ts';
import type { Caller } from '../mirrors/calls.ts';
import type { ClassType, Field } from '../mirrors/class-type.ts';
import { loadClass, loaderValue, trustedLookup } from '../mirrors/define-class.ts';
import type { Frame } from '../mirrors/frame.ts';
import { isInternal, OBJECT, resultOf, signatureOf, STRING } from '../mirrors/type-names.ts';
import { kindOf, load } from '../rewriter/assembler.ts';
import { isPrimitiveType, type JavaObject, type Numeric, type Primitive } from '../wire/value.ts';
import { COMPARISONS, NEW, type Code } from './code.ts';
import type { Gate } from './gated-method.ts';
import type { Runtime } from './runtime.ts';
import {
  append,
  BUILDER,
  choice,
  constant,
  HANDLE,
  invocation,
  newBuilder,
  pushPrimitive,
  type Write,
} from './writes.ts';

export interface Scope {
  debuggee: Debuggee;
  runtime: Runtime;
  frame: Frame;
  gate: Gate;
  call: Caller;
}

/** To the JVM, every reference here is an Object. Members are reached through method handles, which know no privacy. */
export interface Compiled {
  type: StaticType;
  write: Write;
}

const BOOLEAN = { name: 'boolean' };
/** Each has its opcodes for the four kinds of number, or for the two kinds of integer. */
const ARITHMETIC = ['+', '-', '*', '/', '%'];
const [BITWISE, SHL] = [['<<', '>>', '>>>', '&', '|', '^'], 0x78];
const NARROWINGS: Record<string, number> = { byte: 0x91, char: 0x92, short: 0x93 };
const ARRAY_ITEMS = ['int', 'long', 'float', 'double', OBJECT, 'byte', 'char', 'short'];
/** With it, the operand stack cannot pass its limit. */
const MAX_DEPTH = 20;

export class ExpressionCompiler {
  hasCalls = false;
  /** It calls a method that is not the JDK's. */
  callsProgram = false;
  readonly #scope: Scope;
  readonly #types: TypeFinder;
  readonly #names: Names;
  readonly #conversions: Conversions;
  readonly #invocations: Invocations;

  constructor(scope: Scope) {
    const { debuggee, frame, call } = (this.#scope = scope);
    const types = (this.#types = new TypeFinder(debuggee, frame, call));
    const names = (this.#names = new Names(debuggee, frame, types));
    const conversions = (this.#conversions = new Conversions(debuggee.vm, types, call));
    this.#invocations = new Invocations({ vm: debuggee.vm, home: frame.type, names, types, conversions, call });
  }

  isSubtype(from: string, to: string): Promise<boolean> {
    return this.#conversions.isSubtype(from, to);
  }

  async compile(node: Expression, depth = 0): Promise<Compiled> {
    const inner = (each: Expression, below = 1): Promise<Compiled> => this.compile(each, depth + below);
    if (depth > MAX_DEPTH) throw unsupported('so deep an expression');
    switch (node.kind) {
      case 'primitive':
        return { type: { name: node.value.type }, write: (code) => pushPrimitive(code, node.value) };
      case 'text':
        return { type: { name: STRING }, write: (code) => code.put(code.pool.string(node.value)) };
      case 'null':
        return { type: { name: 'null' }, write: (code) => code.put(OP.aconstNull) };
      case 'this':
        if (node.qualifier) break;
        return this.#variable('this', { name: this.#scope.frame.type.name });
      case 'name':
        return this.#name(node.name);
      case 'member':
        return this.#member(node, depth);
      case 'item':
        return this.#item(await inner(node.array, 0), await inner(node.index));
      case 'call':
        return this.#call(node, depth);
      case 'cast':
      case 'instanceof':
        return this.#test(node, await inner(node.operand));
      case 'unary':
        return this.#unary(node.operator, await inner(node.operand, 0));
      case 'binary':
        if (/^[=!]=$/.test(node.operator) && [node.left.kind, node.right.kind].includes('text')) break;
        return this.#binary(node.operator, await inner(node.left, 0), await inner(node.right));
      case 'choice': {
        const [test, yes, no] = [await inner(node.test, 0), await inner(node.yes, 0), await inner(node.no, 0)];
        const type = choiceType(node, yes.type, no.type);
        if (type.isBound) break;
        return {
          type,
          write: choice(this.convert(test, 'boolean'), this.convert(yes, type.name), this.convert(no, type.name)),
        };
      }
      case 'compiled':
        return this.#snippet(node);
      default:
    }
    throw unsupported(`this ${node.kind}`);
  }

  /** Unboxes, boxes or widens. With `isCast`, it narrows too. */
  convert({ type: { name: from }, write }: Compiled, to: string, isCast = false): Write {
    if (!isPrimitiveType(to)) {
      if (!isPrimitiveType(from)) return write;
      const box = BOXES[from];
      return (code) => (
        write(code),
        code.use(OP.invokestatic, `${box}.valueOf(${signatureOf(from)})${signatureOf(box)}`)
      );
    }
    const own = primitiveOf(from);
    if (!widens(own, to) && (!isCast || own === 'boolean' || to === 'boolean')) throw unsupported(`${from} as ${to}`);
    return (code) => {
      write(code);
      if (own !== from) code.cast(from).call(`${from}.${own}Value()${signatureOf(own)}`);
      const [source, target] = [kindOf(own), kindOf(to)];
      if (source !== target) code.put(NEW.i2l + 3 * source + target - Number(target > source));
      if (own !== to) code.put(NARROWINGS[to] ?? []);
    };
  }

  /** What javac has compiled is a static method, which takes the variables that it uses. */
  async #snippet(node: Of<'compiled'>): Promise<Compiled> {
    const { debuggee, frame, call } = this.#scope;
    const { type, parameters, variables, assigned, load: define } = await debuggee.compiler.compile(frame, node);
    if (assigned.length > 0 || type === 'void' || parameters.length > MAX_DEPTH) throw unsupported(node.source);
    for (const name of variables) await this.#name(name);
    const operands: [string, Write][] = [];
    for (const { name, type: typeName } of parameters.slice(0, -1)) {
      const value = name === 'this' ? this.#variable(name, { name: typeName }) : await this.#name(name);
      operands.push([typeName, this.convert(value, typeName)]);
    }
    const { owner, name, signature } = await define(call);
    const handle = await this.#handle('findStatic', await debuggee.vm.classes.get(owner), name, signature);
    this.hasCalls = this.callsProgram = true;
    const write = invocation(handle, [...operands, [OBJECT, (code) => code.put(OP.aconstNull)]], OBJECT);
    return {
      type: { name: type },
      write: isPrimitiveType(type) ? this.convert({ type: { name: BOXES[type] }, write }, type) : write,
    };
  }

  #variable(name: string, type: StaticType): Compiled {
    const parameter = this.#scope.gate.parameters.find((each) => each.name === name);
    if (!parameter) throw unsupported(name);
    return { type, write: (code) => code.put(load(parameter.type, parameter.at)) };
  }

  async #name(name: string): Promise<Compiled> {
    const place = await this.#names.find(name);
    if (!place) throw unsupported(name);
    const { field, object } = place.field ?? {};
    return field
      ? this.#field(place, field.isStatic ? undefined : await this.#pathTo(object))
      : this.#variable(name, place.declared);
  }

  /** From `this` to itself, or to an instance around it. */
  async #pathTo(wanted: JavaObject | undefined): Promise<Compiled> {
    let path = this.#variable('this', { name: OBJECT });
    for await (const receiver of this.#names.enclosing()) {
      if (wanted && receiver.object?.id === wanted.id) return path;
      const outer = (await receiver.type.fields()).find(({ name }) => name.startsWith('this$'));
      if (!outer) break;
      path = await this.#field(await this.#names.fieldPlace(outer, receiver), path);
    }
    throw unsupported('a member with no instance');
  }

  /** What stands before a dot: a value, or else a class. */
  async #owner(node: Expression, depth: number): Promise<{ value?: Compiled; receiver?: Receiver }> {
    const written = dottedName(node);
    const isValue = !written || (await this.#names.find(written.replace(/\..*/, '')));
    const named = !isValue && (await this.#types.find(written));
    if (named) return { receiver: { type: named, declared: { name: named.name } } };
    const value = await this.compile(node, depth + 1);
    const type = value.type.name.endsWith('[]') ? undefined : await this.#types.exactly(value.type.name);
    return { value, receiver: type && { type, declared: value.type } };
  }

  async #member({ object, name }: Of<'member'>, depth: number): Promise<Compiled> {
    const { value, receiver } = await this.#owner(object, depth);
    if (value?.type.name.endsWith('[]') && name === 'length') {
      return {
        type: { name: 'int' },
        write: (code) => (value.write(code), code.cast(erased(value.type.name)).put(OP.arraylength)),
      };
    }
    const field =
      receiver &&
      !value?.type.isBound &&
      ((await memberField(receiver.type, name)) ?? (await receiver.type.field(name)));
    if (!field || field.isStatic === Boolean(value)) throw unsupported(name);
    return this.#field(await this.#names.fieldPlace(field, receiver), value);
  }

  async #field(place: Place, target: Compiled | undefined): Promise<Compiled> {
    const { owner, name, typeName, isStatic } = (place.field as { field: Field }).field;
    if (isStatic && !(await this.#types.makeReady(owner))) throw unsupported('a class that is not initialized');
    const handle = await this.#handle(
      isStatic ? 'findStaticGetter' : 'findGetter',
      owner,
      name,
      `()${signatureOf(typeName)}`,
    );
    return { type: place.declared, write: invocation(handle, target ? [[OBJECT, target.write]] : [], typeName) };
  }

  async #call({ object, name, args }: Of<'call'>, depth: number): Promise<Compiled> {
    const { value, receiver } = object ? await this.#owner(object, depth) : {};
    const given: Compiled[] = [];
    for (const arg of args) given.push(await this.compile(arg, depth + 2 + given.length));
    if (object && !receiver) throw unsupported(name);
    const typed = given.map(({ type }) => ({ declared: type, actual: type.name }));
    const { method, isSpread, declared, object: instance } = await this.#invocations.resolve(receiver, name, typed);
    const isStatic = method.is('static');
    const result = resultOf(method.signature);
    if (isSpread || result === 'void' || (object && isStatic === Boolean(value))) throw unsupported(name);
    const target = isStatic ? [] : [value ?? (await this.#pathTo(instance))];
    const owner = await this.#scope.debuggee.vm.classes.get(method.owner);
    const handle = await this.#handle(isStatic ? 'findStatic' : 'findVirtual', owner, name, method.signature);
    const types = [...target.map(() => OBJECT), ...method.parameters];
    const operands = [...target, ...given].map((each, place): [string, Write] => {
      const type = types[place] ?? OBJECT;
      return [type, this.convert(each, type)];
    });
    this.hasCalls = true;
    this.callsProgram ||= !isInternal(owner.name);
    return { type: declared, write: invocation(handle, operands, result) };
  }

  /** `signature` is a method's. For a field, its result is the field's type. */
  async #handle(finder: string, owner: ClassType, name: string, signature: string): Promise<Write> {
    const { runtime, call, debuggee } = this.#scope;
    const { heap } = debuggee.vm;
    const lookup = await trustedLookup(debuggee.vm, call);
    const loader = loaderValue(await owner.loader());
    const methodType = await loadClass(debuggee.vm, call, 'java.lang.invoke.MethodType');
    const method = await methodType.method('fromMethodDescriptorString', '(');
    let type = (await call({ method, args: [await heap.newString(signature), loader] })) as JavaObject;
    if (finder.endsWith('Getter')) type = await runtime.invoke(call, type, 'returnType', '()Ljava/lang/Class;');
    const found = await runtime.invoke(
      call,
      lookup,
      finder,
      '(',
      await owner.classObject(),
      await heap.newString(name),
      type,
    );
    return runtime.constant(await runtime.invoke(call, found, 'asFixedArity', '()'), HANDLE);
  }

  #item(array: Compiled, index: Compiled): Compiled {
    if (!array.type.name.endsWith('[]')) throw unsupported('this index');
    const [type, place] = [itemType(array.type), this.convert(index, 'int')];
    const opcode =
      OP.iaload + ARRAY_ITEMS.indexOf(erased(type.name).replace('boolean', 'byte').replace(/.*\[]/, OBJECT));
    return { type, write: (code) => (array.write(code), place(code.cast(erased(array.type.name))), code.put(opcode)) };
  }

  async #test(node: Of<'cast' | 'instanceof'>, operand: Compiled): Promise<Compiled> {
    const name = await this.#types.nameFor(node.typeName);
    if (node.kind === 'cast' && isPrimitiveType(name))
      return { type: { name }, write: this.convert(operand, name, true) };
    if (isPrimitiveType(operand.type.name) || (node.kind === 'instanceof' && node.binding))
      throw unsupported(`this ${node.kind}`);
    const type = await this.#scope.runtime.constant(
      await (await this.#types.require(node.typeName)).classObject(),
      'java.lang.Class',
    );
    const member =
      node.kind === 'cast' ? 'cast(Ljava/lang/Object;)Ljava/lang/Object;' : 'isInstance(Ljava/lang/Object;)Z';
    return {
      type: node.kind === 'cast' ? { name } : BOOLEAN,
      write: (code) => (operand.write(type(code)), code.call(`java.lang.Class.${member}`)),
    };
  }

  #unary(operator: string, operand: Compiled): Compiled {
    const literal = (value: Primitive): Compiled => ({
      type: { name: value.type },
      write: (code) => pushPrimitive(code, value),
    });
    if (operator === '!') return this.#binary('^', operand, literal({ type: 'boolean', value: true }));
    if (operator === '~') return this.#binary('^', operand, literal({ type: 'int', value: -1 }));
    const name = promoted(numberOf(operand));
    const write = this.convert(operand, name);
    return { type: { name }, write: (code) => (write(code), code.put(operator === '-' ? NEW.neg + kindOf(name) : [])) };
  }

  #binary(operator: string, left: Compiled, right: Compiled): Compiled {
    const sides = [left, right];
    const both = (type: string, other = type): Write => {
      const [first, second] = [this.convert(left, type), this.convert(right, other)];
      return (code) => (first(code), second(code));
    };
    if (operator === '&&' || operator === '||') {
      const [first, second] = [this.convert(left, 'boolean'), this.convert(right, 'boolean')];
      return {
        type: BOOLEAN,
        write: operator === '&&' ? choice(first, second, constant(0)) : choice(first, constant(1), second),
      };
    }
    if (operator === '+' && sides.some(({ type }) => type.name === STRING)) {
      this.hasCalls ||= sides.some(({ type }) => type.name !== STRING && !isPrimitiveType(type.name));
      const write = (code: Code): unknown => {
        newBuilder(code);
        for (const side of sides) append((side.write(code), code), side.type.name);
        return code.call(`${BUILDER}.toString()Ljava/lang/String;`);
      };
      return { type: { name: STRING }, write };
    }
    const comparison = COMPARISONS.indexOf(operator);
    const compare = (operands: Write, jump: number): Compiled => ({
      type: BOOLEAN,
      write: choice(operands, constant(0), constant(1), jump + comparison),
    });
    const isEquality = comparison === 0 || comparison === 1;
    if (isEquality && !sides.some(({ type }) => isPrimitiveType(type.name))) return compare(both(OBJECT), NEW.acmpeq);
    const isLogic = primitiveOf(left.type.name) === 'boolean' && (isEquality || /^[&|^]$/.test(operator));
    const isShift = /^(<<|>>)/.test(operator);
    const name = isLogic ? 'boolean' : promoted(...(isShift ? [left] : sides).map(numberOf));
    const [kind, operands] = [kindOf(name), both(name, isShift ? 'int' : name)];
    if (comparison >= 0) {
      // Of the two comparisons of fractions, it is the one that makes NaN give false.
      const opcode = NEW.lcmp + (kind === 1 ? 0 : 2 * kind - 3 + Number(operator.startsWith('<')));
      return kind === 0
        ? compare(operands, NEW.icmpeq)
        : compare((code) => (operands(code), code.put(opcode)), OP.ifeq);
    }
    const [arithmetic, bitwise] = [ARITHMETIC.indexOf(operator), BITWISE.indexOf(operator)];
    if (arithmetic < 0 && kind > 1) throw unsupported(operator);
    const opcode = (arithmetic < 0 ? SHL + 2 * bitwise : NEW.add + 4 * arithmetic) + kind;
    return { type: { name }, write: (code) => (operands(code), code.put(opcode)) };
  }
}

function primitiveOf(name: string): Primitive['type'] {
  const type = isPrimitiveType(name) ? name : unboxedType(name);
  if (!type) throw unsupported(`${name} as a primitive`);
  return type;
}

function numberOf({ type: { name } }: Compiled): Numeric['type'] {
  const type = primitiveOf(name);
  if (type === 'boolean') throw unsupported('a boolean as a number');
  return type;
}

function erased(name: string): string {
  const item = name.replace(/\[]$/, '');
  return (isPrimitiveType(item) ? item : OBJECT) + name.slice(item.length);
}

function unsupported(what: string): Error {
  return new Error(`a gate cannot have ${what}`);
}
