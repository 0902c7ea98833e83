// The types that source text stands for.
import { splitName, type Signature, type Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { baseOf } from '../source/parser.ts';
import { NotGo, type Declaration, type FunctionSyntax, type Member, type Node, type NodeOf } from '../source/syntax.ts';
import { fromBytes, unquote } from '../source/tokens.ts';
import { methodsOf } from './interfaces.ts';
import { integerOf } from './operators.ts';
import { inOrder, typeOf, valueOf, type Meaning, type Scope, type Target } from './scope.ts';

/** In a scope's names while the type of this name is being read. */
const READING = 'reading ';

export async function typeLiteral(
  node: NodeOf<'array' | 'map' | 'chan' | 'struct' | 'interface'>,
  scope: Scope,
): Promise<Type> {
  const { types } = scope.target;
  switch (node.is) {
    case 'array': {
      const elem = await typeOf(node.elem, scope);
      if (!node.length) return types.sliceOf(elem);
      if (node.length === '...') throw new NotGo('Only a literal can have the length ...');
      return types.arrayOf(Number(await integerOf(scope.target, await valueOf(node.length, scope))), elem);
    }
    case 'map':
      return types.mapOf(await typeOf(node.key, scope), await typeOf(node.elem, scope));
    case 'chan':
      return types.chanOf(node.word, await typeOf(node.elem, scope));
    default:
      return node.is === 'struct' ? structType(node.members, scope) : interfaceType(node.members, scope);
  }
}

export async function signatureOf({ params, results, isVariadic }: FunctionSyntax, scope: Scope): Promise<Signature> {
  const typesOf = (members: Member[]): Promise<Type[]> => inOrder(members, ({ type }) => typeOf(type, scope));
  return { params: await typesOf(params), results: await typesOf(results), isVariadic };
}

/** `scope` is that of the declaration. The binary's own description is used where there is one. */
export async function declaredType(declaration: Declaration & { is: 'type' }, scope: Scope): Promise<Meaning> {
  const { types } = scope.target;
  const { typeParams, type: syntax, isAlias } = declaration;
  const whole = `${scope.prefix}.${declaration.name}`;
  const instantiate = async (args: Type[]): Promise<Type> => {
    const name = args.length > 0 ? `${whole}[${args.map((arg) => arg.name).join(',')}]` : whole;
    const names = syntax.is === 'struct' && syntax.members.map((each) => each.name ?? lastName(each.type)).join();
    const locals = types.declaredLocally(scope.line && !isAlias ? name : '');
    const alike = locals.filter(({ fields }) => (names || '') === fields.map((field) => field.name).join());
    const known = scope.line || isAlias ? alike[0] : types.find(name);
    // Without their methods, two interfaces cannot be told apart.
    if (known && (known.kind !== Kind.interface || known.runtimeType)) return known;
    if (scope.bound.has(READING + name)) throw new Error(`The linker dropped the type ${declaration.name}`);
    const bound = new Map([...scope.bound, ...bindAll(typeParams, args), [READING + name, { builtin: '' }]]);
    const underlying = await typeOf(syntax, { ...scope, bound });
    if (known) known.parts.methods = underlying.parts.methods;
    return isAlias
      ? underlying
      : (known ?? types.define(scope.line ? `${name}·${declaration.line}` : name, underlying));
  };
  return typeParams.length > 0 ? { instantiate } : instantiate([]);
}

export function bindAll(typeParams: Member[], args: Type[]): Map<string, Type> {
  return new Map(args.map((arg, index) => [typeParams[index]?.name ?? '', arg]));
}

/** Those of the function, or of its receiver. */
export function typeParamsOf({ receiver, typeParams }: Declaration & { is: 'func' }): Member[] {
  const type = receiver?.type.is === 'unary' ? receiver.type.of : receiver?.type;
  return type?.is === 'index' ? type.items.map((item) => ({ name: item.text, type: item })) : typeParams;
}

/** Finds type parameters from the types of values: those in `pairs`, and then those that constraints tie to them. */
export function infer(target: Target, typeParams: Member[], pairs: [Node, Type][], bound: Map<string, Type>): void {
  const unify = (node: Node | undefined, type: Type | undefined): void => {
    if (!node || !type) return;
    const { elem, key, signature } = type.parts;
    if (node.is === 'name') {
      if (typeParams.some(({ name }) => name === node.name) && !bound.has(node.name)) bound.set(node.name, type);
    } else if (node.is === 'unary') unify(node.of, node.operator === '~' ? type : elem);
    else if (node.is === 'array' || node.is === 'chan' || node.is === 'map') {
      unify(node.elem, elem);
      if (node.is === 'map') unify(node.key, key);
    } else if (node.is === 'func') {
      const all = [...(signature?.params ?? []), ...(signature?.results ?? [])];
      for (const [index, member] of [...node.params, ...node.results].entries()) unify(member.type, all[index]);
    } else if (node.is === 'index') {
      for (const [index, arg] of splitName(type.name).args.entries()) unify(node.items[index], target.types.named(arg));
    }
  };
  for (const [node, type] of pairs) unify(node, type);
  for (const { name = '', type } of [...typeParams, ...typeParams])
    if (type.is !== 'name') unify(type, bound.get(name));
}

async function structType(members: Member[], scope: Scope): Promise<Type> {
  const fields = await inOrder(members, async ({ name, type: syntax, tag }) => {
    const type = await typeOf(syntax, scope);
    const quoted = tag && JSON.stringify(fromBytes(unquote(tag)));
    const spelled = [name && qualified(name, scope), type.name, quoted].filter(Boolean).join(' ');
    return { name: name ?? lastName(syntax), type, isEmbedded: !name, spelled };
  });
  return scope.target.types.structOf(
    braced(
      'struct',
      fields.map(({ spelled }) => spelled),
    ),
    fields,
  );
}

async function interfaceType(members: Member[], scope: Scope): Promise<Type> {
  const methods = new Map<string, number>();
  const spelled = await inOrder(members, async ({ name, type: syntax }) => {
    const type = await typeOf(syntax, scope);
    const own = name ? [[name, type.runtimeType] as const] : await methodsOf(scope.target, type);
    for (const [each, signature] of own ?? []) methods.set(each, signature);
    return name ? type.name.replace('func', qualified(name, scope)) : type.name;
  });
  const type = scope.target.types.interfaceOf(braced('interface', spelled.sort()), methods);
  type.parts.methods ??= methods;
  return type;
}

function braced(word: string, members: string[]): string {
  return members.length > 0 ? `${word} { ${members.join('; ')} }` : `${word} {}`;
}

function qualified(name: string, { prefix }: Scope): string {
  return /^\p{Lu}/u.test(name) ? name : `${prefix}.${name}`;
}

function lastName(type: Node): string {
  return baseOf(type).text.replace(/.*\./, '');
}
