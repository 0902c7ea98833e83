// Selectors on values and on types.
import type { Field, Type } from '../binary/type.ts';
import { Kind } from '../delve/api.ts';
import { NotGo } from '../source/syntax.ts';
import { assign } from './conversions.ts';
import { callValue, ownMethod } from './functions.ts';
import { heldBy, methodsOf } from './interfaces.ts';
import { fieldOf } from './memory.ts';
import { nameOf, panicOnNil, zero, type Operand } from './operand.ts';
import { functionValue, type Callable, type Target } from './scope.ts';

/** The field or method that is the fewest embedded fields away. */
export async function selectMember(target: Target, operand: Operand, name: string): Promise<Operand> {
  const { memory } = target;
  if (operand.type.kind === Kind.interface)
    return selectMember(target, (await heldBy(target, operand)) ?? panicOnNil(), name);
  const walk = async (path: Field[]): Promise<Operand> => {
    let value = operand;
    for (const field of path)
      value = fieldOf(value.type.kind === Kind.pointer ? await memory.follow(value) : value, field);
    return value;
  };
  const seen = new Set<Type>();
  for (let level = [{ type: operand.type, path: [] as Field[] }]; level.length > 0;) {
    const next: typeof level = [];
    for (const { type: given, path } of level) {
      const type = given.kind === Kind.pointer ? given.elem : given;
      if (seen.has(type)) continue;
      seen.add(type);
      const field = type.fields.find((each) => each.name === name);
      if (field) return walk([...path, field]);
      if (type.kind === Kind.interface) {
        if (path.length > 0 && ((await methodsOf(target, type))?.has(name) ?? true))
          return selectMember(target, await walk(path), name);
      } else if (type.isNamed) {
        const method = await ownMethod(target, type, name, () => walk(path));
        if (method) return functionValue(target, method);
      }
      for (const each of type.fields) if (each.isEmbedded) next.push({ type: each.type, path: [...path, each] });
    }
    level = next;
  }
  const isDropped = (await methodsOf(target, operand.type))?.has(name);
  if (isDropped) throw new Error(`The linker dropped the method ${name} of ${nameOf(operand.type)}`);
  throw new NotGo(`${nameOf(operand.type)} has no field or method ${name}`);
}

/** `Type.Method`, which takes its receiver as the first argument. */
export async function methodExpression(target: Target, type: Type, name: string): Promise<Operand> {
  const call: Callable['call'] = async ([receiver = zero(type), ...args], isSpread) =>
    callValue(target, await selectMember(target, await assign(target, receiver, type), name), args, isSpread);
  const bound = type.kind === Kind.interface ? undefined : await selectMember(target, zero(type), name);
  const own = bound?.type.parts.signature;
  const whole = `${type.name.replace(/^\*(.*)\.(\w+)$/, '$1.(*$2)')}.${name}`;
  const signature = own && { ...own, params: [type, ...own.params] };
  return functionValue(target, { name: whole, signature, entry: target.binary.function(whole)?.entry, call });
}
