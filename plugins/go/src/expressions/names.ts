// What a name means at a place in the source.
import type { Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { prefixOf, type Declared } from '../source/sources.ts';
import { NotGo, type Declaration, type Local, type Node } from '../source/syntax.ts';
import { isBuiltin } from './builtins.ts';
import { convert } from './conversions.ts';
import { packageFunction } from './functions.ts';
import { isLibrary } from './library.ts';
import { encode, nameOf, zero, type Operand } from './operand.ts';
import { isEdited, makeBool, NIL, requireUnedited, scopeOf, typeOf, valueOf } from './scope.ts';
import type { Meaning, Scope, Target } from './scope.ts';
import { declaredType, infer, typeParamsOf } from './type-syntax.ts';

export async function lookUp(name: string, scope: Scope): Promise<Meaning> {
  const { target, file, line, prefix } = scope;
  const locals = line ? (file?.syntax.locals.filter(({ declaration }) => declaration.name === name) ?? []) : [];
  const visible = locals.findLast(({ after, until }) => after < line && line <= until);
  const meaning =
    scope.bound.get(name) ??
    (await inFunction(name, visible, scope)) ??
    (await imported(name, scope)) ??
    (await findMember(target, prefix, name)) ??
    (await dotImported(name, scope)) ??
    predeclared(name, target);
  if (meaning) return meaning;
  const around = file?.syntax.functions.findLast(({ from, to }) => from <= line && line <= to);
  const near = locals.filter(({ after }) => around && around.from <= after && after <= around.to);
  const later = near.find(({ after }) => after >= line);
  if (later) throw new Error(`${name} has no value yet: its declaration on line ${later.declaration.line} has not run`);
  if (near[0]) throw new Error(`${name} is out of scope here: its block ended on line ${near.at(-1)?.until}`);
  return unimported(name, target);
}

export async function selectInPackage(target: Target, prefix: string, name: string): Promise<Meaning> {
  if (prefix === 'unsafe') return name === 'Pointer' ? target.types.named('unsafe.Pointer') : { builtin: name };
  const meaning = await findMember(target, prefix, name);
  if (meaning) return meaning;
  const hasSource = (await target.sources.filesOf(prefix)).length > 0;
  const why = hasSource ? 'is not declared' : 'is not in the binary. The linker drops what the program does not use';
  throw new NotGo(`${nameOf({ name: prefix })}.${name} ${why}`);
}

async function inFunction(name: string, local: Local | undefined, scope: Scope): Promise<Meaning | undefined> {
  const { target, file, frame, prefix } = scope;
  const declaration = local?.declaration;
  const isFresh = file && !isEdited(target, file);
  if (!isFresh || declaration?.is === 'var' || (!declaration && scope.line === frame?.frame.location.line)) {
    const variable = await frame?.find(name);
    if (variable) return variable;
  }
  if (!file || !local || !declaration) return typeParameter(name, scope);
  // Lines that have moved could lead to another variable of the name.
  if (declaration.is === 'var') return isFresh ? frame?.findOutside(local, file.syntax) : undefined;
  requireUnedited(target, { declaration, file, prefix });
  const own = { ...scope, line: local.after };
  if (declaration.is === 'const') return constantValue(declaration, own);
  return declaration.is === 'type' ? declaredType(declaration, own) : undefined;
}

/** From the types that the function's parameters have in this call. */
function typeParameter(name: string, { target, file, frame, line }: Scope): Type | undefined {
  const declaration = file?.syntax.functions.findLast(({ from, to }) => from <= line && line <= to)?.declaration;
  const typeParams = declaration?.is === 'func' ? typeParamsOf(declaration) : [];
  if (declaration?.is !== 'func' || !typeParams.some((each) => each.name === name)) return undefined;
  const { receiver, params, results } = declaration;
  const members = [
    receiver,
    ...params,
    ...results.map((each, index) => ({ ...each, name: each.name ?? `~r${index}` })),
  ];
  const pairs = members.flatMap((member): [Node, Type][] => {
    const typeName = member?.name && frame?.typeNameOf(member.name);
    return member && typeName ? [[member.type, target.types.named(typeName)]] : [];
  });
  const bound = new Map<string, Type>();
  infer(target, typeParams, pairs, bound);
  if (!bound.has(name)) throw new Error(`No parameter here shows which type ${name} is in this call`);
  return bound.get(name);
}

async function imported(name: string, { file, target }: Scope): Promise<Meaning | undefined> {
  const imports = file?.syntax.imports ?? [];
  const named = imports.find(({ alias, path }) => (alias ?? usualName(path)) === name);
  if (named) return { package: linkedAs(named.path, target) };
  // A package need not have the name of its folder.
  for (const { alias, path } of imports) {
    if (alias || target.sources.isStandard(path) || !path.toLowerCase().includes(name.toLowerCase())) continue;
    if ((await target.sources.filesOf(prefixOf(path)))[0]?.packageName === name) return { package: prefixOf(path) };
  }
  return undefined;
}

async function dotImported(name: string, { file, target }: Scope): Promise<Meaning | undefined> {
  for (const { alias, path } of /^\p{Lu}/u.test(name) ? (file?.syntax.imports ?? []) : []) {
    const meaning = alias === '.' && (await findMember(target, linkedAs(path, target), name));
    if (meaning) return meaning;
  }
  return undefined;
}

/** A package that the file does not import is of use too, if its name is clear. */
function unimported(name: string, { binary, sources }: Target): Meaning {
  const standard = [name, `unicode/${name}`, `math/${name}`].find(
    (path) => isLibrary(path) || sources.isStandard(path),
  );
  const linked = [...binary.packages].filter((path) => usualName(path) === name);
  const open = linked.filter((path) => !/^(internal|vendor)\//.test(path));
  const prefix = standard ?? (open.length === 1 ? open[0] : undefined);
  if (prefix) return { package: prefix };
  throw new NotGo(open.length > 1 ? `${name} could be ${open.join(' or ')}` : `${name} is not declared here`);
}

function predeclared(name: string, target: Target): Meaning | undefined {
  if (name === 'true' || name === 'false') return makeBool(target, name === 'true');
  if (name === 'nil') return zero(NIL);
  return isBuiltin(name) ? { builtin: name } : target.types.predeclared(name);
}

async function findMember(target: Target, prefix: string, name: string): Promise<Meaning | undefined> {
  const { binary, types, sources } = target;
  const whole = `${prefix}.${name}`;
  const [constant, type] = [binary.constant(whole), types.find(whole)];
  const compiled = binary.variable(whole) ?? (type && (type.kind !== Kind.interface || type.runtimeType) && type);
  if (compiled) return compiled;
  if (constant && constant.type.name !== 'int') return encode(constant.type, constant.value);

  const [declared, another] = await sources.find(prefix, name);
  if (constant && (!declared || another || isEdited(target, declared.file)))
    return { type: constant.type, exact: [constant.value, 1n], isUntyped: true };
  const declaration = declared?.declaration;
  if (!declared || !declaration) return type ?? packageFunction(target, whole, undefined);
  if (declaration.is === 'func') return packageFunction(target, whole, declared as Declared<'func'>);
  if (declaration.is === 'var')
    throw new Error(`${nameOf({ name: whole })} is not in the binary: no code there uses it, so the linker dropped it`);
  if (another) throw new Error(`${name} depends on the build's tags: ${declared.file.path} and others declare it`);
  if (declaration.is === 'type') return declaredType(declaration, scopeOf(target, declared));
  requireUnedited(target, declared);
  return constantValue(declaration, scopeOf(target, declared));
}

async function constantValue(
  { name, type, value, iota }: Declaration & { is: 'const' },
  outer: Scope,
): Promise<Operand> {
  const { target } = outer;
  if (!value) throw new NotGo(`${name} has no value`);
  target.checkTime();
  const counter: Operand = { type: target.types.named('int'), exact: [BigInt(iota), 1n], isUntyped: true };
  const scope = { ...outer, bound: new Map([['iota', counter]]) };
  const result = await valueOf(value, scope);
  return type ? convert(target, result, await typeOf(type, scope)) : result;
}

function usualName(path: string): string {
  return path.replace(/(\/|\.|%2e)v\d+$/, '').replace(/.*\//, '');
}

/** The standard library has its own copies of some packages. */
function linkedAs(path: string, { binary }: Target): string {
  const prefix = prefixOf(path);
  return !binary.packages.has(prefix) && binary.packages.has(`vendor/${prefix}`) ? `vendor/${prefix}` : prefix;
}
