// Functions that have no code in the binary, and only test and compute.
import type { Signature } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import type { FunctionSyntax, Node, Statement } from '../source/syntax.ts';
import { assign, isAssignable } from './conversions.ts';
import { nameOf, zero, type Operand } from './operand.ts';
import { asValue, inOrder, makeSlice, valueOf, type Meaning, type Scope, type Target } from './scope.ts';

/** One for each parameter, with its type. */
export async function bindArguments(
  target: Target,
  { name, signature }: { name: string; signature: Signature },
  args: Operand[],
  isSpread: boolean,
): Promise<Operand[]> {
  const { params } = signature;
  const [last, lastArg] = [params.at(-1), args.at(-1)];
  // The binary does not say which functions are variadic.
  const looksVariadic = (): boolean =>
    last?.kind === Kind.slice && !(args.length === params.length && lastArg && isAssignable(lastArg, last));
  const packs = last && !isSpread && (signature.isVariadic ?? looksVariadic());
  const fixed = packs ? params.slice(0, -1) : params;
  if (packs ? args.length < fixed.length : args.length !== fixed.length) {
    const count = `${packs ? 'at least ' : ''}${fixed.length} argument${fixed.length === 1 ? '' : 's'}`;
    throw new Error(`${nameOf({ name })} takes ${count}, and was given ${args.length}`);
  }
  const values = await inOrder(args, (arg, index) => assign(target, arg, fixed[index] ?? last?.elem ?? arg.type));
  if (!packs) return values;
  const rest = values.splice(fixed.length);
  return [...values, rest.length > 0 ? await makeSlice(target, last, rest) : zero(last)];
}

/** Whether it has nothing but `if`, `:=` and `return`. */
export function isSimple(statements: Statement[] | undefined): statements is Statement[] {
  const isSimpleOne = (each: Statement): boolean =>
    each.is === 'if'
      ? isSimple([...(each.first ? [each.first] : []), ...each.block, ...each.otherwise])
      : each.is === 'define' || (each.is === 'return' && each.values.length > 0);
  return statements?.every(isSimpleOne) ?? false;
}

/** `names` are those of the arguments, a receiver's first. */
export async function runSimple(
  { body = [], names }: FunctionSyntax & { names: (string | undefined)[] },
  { results }: Signature,
  args: Operand[],
  scope: Scope,
): Promise<Operand[]> {
  const { target } = scope;
  const bound = new Map(scope.bound);
  for (const [index, arg] of args.entries()) bound.set(names[index] ?? '_', await asVariable(target, arg));
  const returned = await run(body, { ...scope, bound });
  return inOrder(returned ?? [], (value, index) => assign(target, value, results[index] ?? value.type));
}

/** The values of a list, or the results of its only call. */
export async function valuesOf(nodes: Node[], scope: Scope): Promise<Operand[]> {
  const [only] = nodes;
  if (!only || nodes.length > 1) return inOrder(nodes, (node) => valueOf(node, scope));
  const value = asValue(await scope.target.resolve(only, scope), only, scope.target);
  return value.results ?? [value];
}

async function run(statements: Statement[], outer: Scope): Promise<Operand[] | undefined> {
  const { target } = outer;
  const bound = new Map<string, Meaning>(outer.bound);
  const scope = { ...outer, bound };
  for (const each of statements) {
    target.checkTime();
    if (each.is === 'return') return valuesOf(each.values, scope);
    if (each.is === 'define') {
      const values = await valuesOf(each.values, scope);
      if (values.length !== each.names.length) throw new Error('A second result that says "ok" cannot be had here');
      for (const [index, value] of values.entries())
        bound.set(each.names[index] ?? '_', await asVariable(target, value));
    } else if (each.is === 'if') {
      const holds = async (): Promise<unknown> => target.memory.scalar(await valueOf(each.condition, scope));
      const rest = each.first
        ? [each.first, { ...each, first: undefined }]
        : (await holds())
          ? each.block
          : each.otherwise;
      const returned = await run(rest, scope);
      if (returned) return returned;
    }
  }
  return undefined;
}

async function asVariable({ memory }: Target, value: Operand): Promise<Operand> {
  return { type: value.type, address: await memory.addressOf(await memory.copyOf(value)) };
}
