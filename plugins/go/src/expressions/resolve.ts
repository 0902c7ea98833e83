// What each form of expression means.
import { Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { NotGo, type Node, type NodeOf } from '../source/syntax.ts';
import { unquote } from '../source/tokens.ts';
import { valuesOf } from './bodies.ts';
import { callBuiltin, receive } from './builtins.ts';
import { assign, convert, toRunes } from './conversions.ts';
import { callValue, functionLiteral } from './functions.ts';
import { box, heldBy, missingMethod } from './interfaces.ts';
import { methodExpression, selectMember } from './members.ts';
import { itemAt, requireSmall } from './memory.ts';
import { lookUp, selectInPackage } from './names.ts';
import { encode, fromRatio, nameOf, ofWords, panic, parseNumber, zero, type Operand } from './operand.ts';
import { binary, findInMap, integerOf, unary } from './operators.ts';
import { asValue, inOrder, makeText, pointerTo, typeOf, valueOf, type Meaning, type Scope } from './scope.ts';
import { signatureOf, typeLiteral } from './type-syntax.ts';

const TUPLE = new Type('several results', Kind.invalid, 0);

export async function resolve(node: Node, scope: Scope): Promise<Meaning> {
  const { target } = scope;
  switch (node.is) {
    case 'name':
      return lookUp(node.name, scope);
    case 'literal':
      return { ...(await literal(node, scope)), isUntyped: true };
    case 'select': {
      const owner = await resolve(node.of, scope);
      if ('package' in owner) return selectInPackage(target, owner.package, node.name);
      if (owner instanceof Type) return methodExpression(target, owner, node.name);
      return selectMember(target, asValue(owner, node.of, target), node.name);
    }
    case 'index':
      return index(node, scope);
    case 'slice':
      return slice(node, scope);
    case 'assert':
      return assertType(node, scope);
    case 'call':
      return call(node, scope);
    case 'unary':
      return prefixed(node, scope);
    case 'binary':
      return infixed(node, scope);
    case 'composite':
      return composite(node, scope);
    case 'func':
      return node.body ? functionLiteral(node, scope) : target.types.funcOf(await signatureOf(node, scope));
    default:
      return typeLiteral(node, scope);
  }
}

async function literal({ kind, text }: NodeOf<'literal'>, { target }: Scope): Promise<Operand> {
  const { types, memory } = target;
  if (kind === 'string') return makeText(target, unquote(text));
  if (kind === 'rune') {
    const bytes = unquote(text);
    const rune = bytes.length === 1 ? bytes.charCodeAt(0) : (toRunes(bytes)[0] ?? 0);
    return { type: types.named('rune'), exact: [BigInt(rune), 1n] };
  }
  const { ratio, isFloat } = parseNumber(text.replace(/^0+(?=\d+i)|i$/g, ''));
  if (!text.endsWith('i')) return { type: types.named(isFloat ? 'float64' : 'int'), exact: ratio };
  return encode(types.named('complex128'), [0, Number(await memory.scalar(fromRatio(types.named('float64'), ratio)))]);
}

async function prefixed({ operator, of }: NodeOf<'unary'>, scope: Scope): Promise<Meaning> {
  const { target } = scope;
  if (operator === '*') {
    const meaning = await resolve(of, scope);
    return meaning instanceof Type
      ? target.types.pointerTo(meaning)
      : target.memory.follow(asValue(meaning, of, target));
  }
  const value = await valueOf(of, scope);
  if (operator === '&') return pointerTo(target, value);
  return operator === '<-' ? receive(target, value) : unary(target, operator, value);
}

async function infixed({ operator, left, right }: NodeOf<'binary'>, scope: Scope): Promise<Operand> {
  if (operator !== '&&' && operator !== '||')
    return binary(scope.target, operator, await valueOf(left, scope), await valueOf(right, scope));
  const test = async (side: Node): Promise<Operand> => {
    const value = await valueOf(side, scope);
    if (value.type.kind !== Kind.bool) throw new NotGo(`${side.text} is not a bool`);
    return value;
  };
  const first = await test(left);
  return (await scope.target.memory.scalar(first)) === (operator === '||') ? first : test(right);
}

async function call(node: NodeOf<'call'>, scope: Scope): Promise<Operand> {
  const { target } = scope;
  const callee = await resolve(node.of, scope);
  if (callee instanceof Type) {
    const [only, another] = node.args;
    if (!only || another) throw new NotGo(`A conversion to ${node.of.text} takes one value`);
    return convert(target, await valueOf(only, scope), callee);
  }
  const results =
    'builtin' in callee
      ? await callBuiltin(callee.builtin, node, scope)
      : await callValue(target, asValue(callee, node.of, target), await valuesOf(node.args, scope), node.isSpread);
  return (results.length === 1 && results[0]) || { type: TUPLE, results };
}

async function index(node: NodeOf<'index'>, scope: Scope): Promise<Meaning> {
  const { target } = scope;
  const { memory } = target;
  const owner = await resolve(node.of, scope);
  if ('instantiate' in owner) return owner.instantiate(await inOrder(node.items, (item) => typeOf(item, scope)));
  const [item, another] = node.items;
  if (!item || another) throw new NotGo(`${node.of.text} takes one index`);
  const value = asValue(owner, node.of, target);
  const key = await valueOf(item, scope);
  if (value.type.kind === Kind.map) return (await findInMap(target, value, key)) ?? zero(value.type.elem);
  const list = value.type.kind === Kind.pointer ? await memory.follow(value) : value;
  const [{ base, length }, at] = [await memory.spanOf(list), await integerOf(target, key)];
  if (at < 0 || at >= length) panic(`index out of range [${at}] with length ${length}`);
  return itemAt(base, list.type.parts.elem ?? target.types.named('byte'), Number(at));
}

async function slice({ of, bounds }: NodeOf<'slice'>, scope: Scope): Promise<Operand> {
  const { target } = scope;
  const { memory, types } = target;
  const value = await valueOf(of, scope);
  const list = value.type.kind === Kind.pointer ? await memory.follow(value) : value;
  const { base, length, capacity } = await memory.spanOf(list);
  const given = await inOrder(
    bounds,
    async (bound) => bound && Number(await integerOf(target, await valueOf(bound, scope))),
  );
  const [low = 0, high = length, most = capacity] = given;
  if (low < 0 || low > high || high > most || most > capacity)
    panic(`slice bounds out of range [${given.join(':')}] with capacity ${capacity}`);
  const type = list.type.kind === Kind.array ? types.sliceOf(list.type.elem) : list.type;
  // An empty rest must not point at the next object.
  const skipped = most > low ? low * (type.parts.elem?.size ?? 1) : 0;
  return ofWords(type, base + BigInt(skipped), high - low, most - low);
}

async function assertType(node: NodeOf<'assert'>, scope: Scope): Promise<Operand> {
  const { target } = scope;
  const value = await valueOf(node.of, scope);
  if (value.type.kind !== Kind.interface) throw new NotGo(`${node.of.text} is not an interface`);
  const held = await heldBy(target, value);
  // `data` is Delve's word for any type.
  if (!node.type || node.type.text === 'data') return held ?? value;
  const type = await typeOf(node.type, scope);
  const isInterface = type.kind === Kind.interface;
  if (held && (isInterface ? !(await missingMethod(target, held.type, type)) : held.type === type))
    return isInterface ? box(target, held, type) : held;
  return panic(`interface conversion: ${node.of.text} is ${held ? nameOf(held.type) : 'nil'}, not ${nameOf(type)}`);
}

/** `implied` is the type of an inner literal that leaves it out. */
async function composite({ type: syntax, items }: NodeOf<'composite'>, scope: Scope, implied?: Type): Promise<Operand> {
  const { target } = scope;
  const { memory, types } = target;
  const isCounted = syntax?.is === 'array' && syntax.length === '...';
  const type = syntax ? await typeOf(isCounted ? { ...syntax, length: undefined } : syntax, scope) : implied;
  if (!type) throw new NotGo('The literal needs a type');
  const part = async (node: Node, wanted: Type): Promise<Operand> => {
    if (node.is !== 'composite' || node.type)
      return memory.copyOf(await assign(target, await valueOf(node, scope), wanted));
    if (wanted.kind !== Kind.pointer) return composite(node, scope, wanted);
    return pointerTo(target, await composite(node, scope, wanted.elem));
  };
  if (type.kind === Kind.map) {
    const entries = await inOrder(items, async ({ key, value }): Promise<[Operand, Operand]> => {
      if (!key) throw new NotGo(`${value.text} needs a key`);
      return [await part(key, type.key), await part(value, type.elem)];
    });
    return ofWords(type, memory.allocate({ type, bytes: Buffer.alloc(0), entries }));
  }
  if (type.kind !== Kind.struct && type.kind !== Kind.array && type.kind !== Kind.slice)
    throw new NotGo(`${nameOf(type)} has no literals`);

  let [next, length] = [0, 0];
  const placed = await inOrder(items, async ({ key, value }): Promise<[number, Buffer]> => {
    if (type.kind === Kind.struct) {
      const field = key ? type.field(key.text) : type.fields[next++];
      if (!field) throw new NotGo(`${nameOf(type)} has only ${type.fields.length} fields`);
      return [field.offset, await memory.bytesOf(await part(value, field.type))];
    }
    if (key) next = Number(await integerOf(target, await valueOf(key, scope)));
    if (next < 0 || (type.kind === Kind.array && next >= type.length))
      throw new NotGo(`${nameOf(type)} has no item ${next}`);
    length = Math.max(length, next + 1);
    return [next++ * type.elem.size, await memory.bytesOf(await part(value, type.elem))];
  });
  const bytes = Buffer.alloc(requireSmall(type.kind === Kind.slice ? length * type.elem.size : type.size));
  for (const [offset, content] of placed) content.copy(bytes, offset);
  if (isCounted) return { type: types.arrayOf(length, type.elem), bytes };
  return type.kind === Kind.slice ? memory.makeList(type, type.elem, bytes, length) : { type, bytes };
}
