// What a function's name stands for, and how it is called.
import { isDebugError } from 'debugmcp-plugin-api';
import type { Code } from '../binary/binary.ts';
import { splitName, type Signature, type Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import type { Declared } from '../source/sources.ts';
import { NotGo, type Node, type NodeOf } from '../source/syntax.ts';
import { bindArguments, isSimple, runSimple } from './bodies.ts';
import { CannotCall } from './caller.ts';
import { libraryFunction } from './library.ts';
import { nameOf, ofWords, Panic, panicOnNil, type Operand } from './operand.ts';
import {
  functionValue,
  inOrder,
  isEdited,
  NIL,
  pointerTo,
  scopeOf,
  type Callable,
  type Meaning,
  type Scope,
  type Target,
} from './scope.ts';
import { transfer } from './transfer.ts';
import { bindAll, infer, signatureOf, typeParamsOf } from './type-syntax.ts';

/** A function or a method, as far as the binary and the source each know it. */
interface Known {
  /** As the linker would spell it, without type arguments. */
  name: string;
  code?: Code;
  declared?: Declared<'func'>;
  /** With the type that `code` takes. */
  receiver?: () => Promise<Operand>;
  typeArgs?: Type[];
  dictionary?: bigint;
}

export async function packageFunction(
  target: Target,
  name: string,
  declared: Declared<'func'> | undefined,
): Promise<Meaning | undefined> {
  if (declared?.declaration.typeParams.length) return generic(target, name, declared, []);
  const code = target.binary.function(name);
  if (!code && !declared && !libraryFunction(name) && !target.binary.inlined.has(name)) return undefined;
  return functionValue(target, await callableOf(target, { name, code, declared }));
}

/** A method that `type` declares itself. `value` gives the receiver, or a pointer to it. */
export async function ownMethod(
  target: Target,
  type: Type,
  method: string,
  value: () => Promise<Operand>,
): Promise<Callable | undefined> {
  const { binary, sources, memory, types } = target;
  const { prefix, name: base, args } = splitName(type.name);
  const own = type.name.slice(prefix.length + 1);
  const [found] = await sources.find(prefix, `${base}.${method}`);
  const declared = found?.declaration.is === 'func' ? (found as Declared<'func'>) : undefined;
  const typeArgs = args.map((arg) => types.named(arg));
  const dictionary = binary.dictionary(`${prefix}..dict.${own}`);
  const codeFor = (byPointer: boolean): Code | undefined => {
    const [open, close] = byPointer ? ['(*', ')'] : ['', ''];
    if (args.length === 0) return binary.function(`${prefix}.${open}${own}${close}.${method}`);
    return dictionary ? shapedFor(target, `${prefix}.${open}${base}[`, `]${close}.${method}`, typeArgs) : undefined;
  };
  const [byValue, byPointer] = [codeFor(false), codeFor(true)];
  // A wrapper that the source does not explain leads to the method of an embedded field.
  const code = [byValue, byPointer].find((each) => each && (declared || !each.isWrapper));
  const name = `${prefix}.${base}.${method}`;
  if (!code && !declared) return undefined;
  const wantsPointer = code ? code === byPointer : declared?.declaration.receiver?.type.is === 'unary';
  const receiver = async (): Promise<Operand> => {
    const given = await value();
    if ((given.type !== type) === wantsPointer) return given;
    return wantsPointer ? pointerTo(target, given) : memory.follow(given);
  };
  return callableOf(target, { name, code, declared, receiver, typeArgs, dictionary });
}

export async function functionLiteral(node: NodeOf<'func'>, scope: Scope): Promise<Operand> {
  const [name, signature] = ['a function literal', await signatureOf(node, scope)];
  const call: Callable['call'] = async (given, isSpread) => {
    if (!isSimple(node.body))
      throw new Error('A function literal has no code in the binary, so it can have only `if`, `:=` and `return`');
    const args = await bindArguments(scope.target, { name, signature }, given, isSpread);
    return runSimple({ ...node, names: node.params.map((each) => each.name) }, signature, args, scope);
  };
  return functionValue(scope.target, { name, signature, call });
}

export async function callValue(
  target: Target,
  value: Operand,
  given: Operand[],
  isSpread = false,
): Promise<Operand[]> {
  const { memory, binary } = target;
  if (value.type.kind !== Kind.func) throw new NotGo(`A value of type ${nameOf(value.type)} cannot be called`);
  const closure = (await memory.word(value)) || panicOnNil();
  const own = memory.blockAt(closure)?.callable;
  if (own) return own.call(given, isSpread);
  const entry = await memory.wordAt(closure);
  const code = value.type.parts.signature ? undefined : binary.functionAt(entry);
  const signature = value.type.parts.signature ?? (code && !code.isOptimized && binary.signatureOf(code));
  if (!signature) throw new Error('The binary does not describe the parameters of that function');
  const args = await bindArguments(target, { name: 'The function', signature }, given, isSpread);
  return callCode(target, entry, args, signature.results, closure);
}

async function callCode(
  target: Target,
  entry: bigint,
  given: Operand[],
  results: Type[],
  closure?: bigint,
): Promise<Operand[]> {
  const args = await inOrder(given, (arg) => transfer(target, arg));
  return target.caller.call({ entry, closure, args, results });
}

async function callableOf(target: Target, known: Known): Promise<Callable> {
  const { name, code, declared, receiver, typeArgs = [], dictionary } = known;
  const scope = declared && scopeOf(target, declared, bindAll(typeParamsOf(declared.declaration), typeArgs));
  const described = await describe(target, known, scope).catch((error: unknown) => error as Error);
  const signature = described instanceof Error ? undefined : described;
  const library = libraryFunction(name);

  const call: Callable['call'] = async (given, isSpread) => {
    const first = receiver ? [await receiver()] : [];
    // What is worked out here needs no goroutine to run.
    const computed =
      isSpread || (code && library?.isLastResort)
        ? undefined
        : await library?.run(target, [...first, ...given], callValue);
    if (computed) return computed;
    if (!signature) throw code ? described : dropped(target, name);
    const args = await bindArguments(target, { name, signature }, given, isSpread);
    const fromSource = async (failure: unknown): Promise<Operand[]> => {
      if (!declared || !scope || isEdited(target, declared.file) || !isSimple(declared.declaration.body)) throw failure;
      const { declaration } = declared;
      const names = [declaration.receiver ?? [], declaration.params].flat().map((each) => each.name);
      return runSimple({ ...declaration, names }, signature, [...first, ...args], scope).catch((error: unknown) => {
        throw isDebugError(error) || error instanceof Panic ? error : failure;
      });
    };
    if (!code && !(scope && target.sources.isStandard(scope.prefix))) throw dropped(target, name);
    if (!code) return fromSource(dropped(target, name));
    const hidden = dictionary ? [ofWords(target.types.named('uintptr'), dictionary)] : [];
    return callCode(target, code.entry, [...first, ...hidden, ...args], signature.results).catch((error: unknown) =>
      error instanceof CannotCall ? fromSource(error) : Promise.reject(error),
    );
  };
  return { name, signature, entry: receiver || dictionary ? undefined : code?.entry, call };
}

/** Without a receiver or a dictionary. The debug information is whole only for plain code that is not optimised. */
async function describe(target: Target, known: Known, scope: Scope | undefined): Promise<Signature> {
  const { name, code, declared, receiver, typeArgs = [] } = known;
  const listed = code && typeArgs.length === 0 ? target.binary.signatureOf(code) : undefined;
  const isAssembly = listed && listed.params.length + listed.results.length === 0 && !code?.wasInlined;
  const compiled = listed && { ...listed, params: listed.params.slice(receiver ? 1 : 0) };
  if (!declared || !scope || isEdited(target, declared.file)) {
    if (compiled && !code?.wasInlined) return compiled;
    throw new Error(
      `The binary does not describe all of ${nameOf({ name })}, and its source as it was built is not here`,
    );
  }
  const { params, results, isVariadic, body } = declared.declaration;
  if (compiled?.params.length === params.length && compiled.results.length === results.length)
    return { ...compiled, isVariadic };
  if (isAssembly && !body) throw new Error(`${nameOf({ name })} is written in assembly, which a debugger cannot call`);
  return signatureOf(declared.declaration, scope);
}

/** `given` are the type arguments that are written out. */
async function generic(target: Target, name: string, declared: Declared<'func'>, given: Type[]): Promise<Meaning> {
  const { typeParams, params, isVariadic } = declared.declaration;
  const instance = (typeArgs: Type[]): Promise<Callable> => {
    const list = typeArgs.map((arg) => arg.name).join(',');
    const dictionary = target.binary.dictionary(`${declared.prefix}..dict.${declared.declaration.name}[${list}]`);
    const code = dictionary ? shapedFor(target, `${name}[`, ']', typeArgs) : undefined;
    return callableOf(target, { name: code ? name : `${name}[${list}]`, code, declared, typeArgs, dictionary });
  };
  if (given.length === typeParams.length) return functionValue(target, await instance(given));
  const call: Callable['call'] = async (args, isSpread) => {
    const pairs = args.flatMap((arg, index): [Node, Operand][] => {
      const syntax = params[Math.min(index, params.length - 1)]?.type;
      const isPacked = isVariadic && !isSpread && index >= params.length - 1;
      return syntax && arg.type !== NIL ? [[isPacked && syntax.is === 'array' ? syntax.elem : syntax, arg]] : [];
    });
    const bound = bindAll(typeParams, given);
    // Constants count only where nothing else does, and then the widest.
    for (const isUntyped of [false, true]) {
      const some = pairs.filter(([, arg]) => Boolean(arg.isUntyped) === isUntyped);
      if (isUntyped) some.sort(([, a], [, b]) => b.type.kind - a.type.kind);
      infer(
        target,
        typeParams,
        some.map(([syntax, { type }]) => [syntax, type]),
        bound,
      );
    }
    const typeArgs = typeParams.map(({ name: each = '' }) => {
      const type = bound.get(each);
      if (!type) throw new Error(`${each} of ${nameOf({ name })} cannot be inferred. Give its type arguments`);
      return type;
    });
    return (await instance(typeArgs)).call(args, isSpread);
  };
  return { instantiate: (args) => generic(target, name, declared, args), callable: { name, call } };
}

/** Instances share their code where their type arguments have the same underlying types, or are all pointers. */
function shapedFor({ binary, types }: Target, start: string, end: string, typeArgs: Type[]): Code | undefined {
  const hasShapes =
    (isEnough: (shape: string, arg: Type) => boolean) =>
    (code: Code): boolean => {
      const shapes = splitName(`p.T[${code.name.slice(start.length, -end.length)}]`).args;
      return shapes.length === typeArgs.length && typeArgs.every((arg, index) => isEnough(shapes[index] ?? '', arg));
    };
  const isOwn = (shape: string, arg: Type): boolean =>
    (types.find(shape) ?? types.find(shape.slice('go.shape.'.length)))?.isLike(arg) ?? shape === `go.shape.${arg.name}`;
  const isShared = (shape: string, arg: Type): boolean =>
    isOwn(shape, arg) || (shape === 'go.shape.*uint8' && arg.kind === Kind.pointer);
  const all = binary.functionsLike(`${start}go.shape.`, end);
  // The dictionary shows that one of them is right.
  return all.length === 1 ? all[0] : (all.find(hasShapes(isOwn)) ?? all.find(hasShapes(isShared)));
}

function dropped({ binary }: Target, name: string): Error {
  const byPointer = name.replace(/\.(\w+)\.(\w+)$/, '.(*$1).$2');
  const why = name.endsWith(']')
    ? 'the compiler makes a generic function only for the types that the program calls it with'
    : binary.inlined.has(name) || binary.inlined.has(byPointer)
      ? 'each call of it was inlined, and the linker dropped it'
      : 'no code there calls it, so the linker dropped it';
  return new Error(`${nameOf({ name })} is not in the binary: ${why}`);
}
