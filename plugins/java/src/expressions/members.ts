import type { ClassType, Field } from '../mirrors/class-type.ts';
import { MODIFIERS, type Method } from '../mirrors/method.ts';
import { packageOf, withoutAddress } from '../mirrors/type-names.ts';

interface Member {
  owner: { name: string };
  modifiers: number;
}

/** Whether a member of one of its supertypes is a member of `type` too. */
export function isMemberOf(type: { name: string }, { owner, modifiers }: Member): boolean {
  if (owner.name === type.name || modifiers & (MODIFIERS.public | MODIFIERS.protected)) return true;
  return !(modifiers & MODIFIERS.private) && packageOf(owner.name) === packageOf(type.name);
}

/** Whether the code of `home` may use it. */
export async function isAccessibleFrom(home: ClassType, { owner, modifiers }: Member): Promise<boolean> {
  if (modifiers & MODIFIERS.public) return true;
  if (modifiers & MODIFIERS.private) return outermost(owner.name) === outermost(home.name);
  if (packageOf(owner.name) === packageOf(home.name)) return true;
  return (modifiers & MODIFIERS.protected) !== 0 && home.isSubtypeOf(owner.name);
}

/** The field that the compiler finds in a class. A superclass's private field is not one, and hides those above it. */
export async function memberField(type: ClassType, name: string): Promise<Field | undefined> {
  const declared = (await Promise.all((await type.supertypes()).map((each) => each.fields()))).flat();
  const named = declared.filter((field) => field.name === name);
  const [nearest] = named;
  return nearest && isMemberOf(type, nearest) ? nearest : named.find(({ owner }) => owner.isInterface);
}

/** The methods of a name that a class declares or inherits, without those that are overridden. */
export async function methodsNamed(types: ClassType[], name: string): Promise<Method[]> {
  const named = (await Promise.all(types.map((type) => type.methods()))).flat().filter((each) => each.name === name);
  const written = named.filter(({ isGenerated }) => !isGenerated);
  // `compareTo(String)` overrides `compareTo(T)` through a bridge that takes an Object.
  const isBridged = (method: Method): boolean =>
    /[(;[]T[^;/]+;.*\)/.test(method.generic) &&
    named.some(
      (bridge) =>
        bridge.isGenerated &&
        bridge.signature === method.signature &&
        written.some(
          ({ owner, parameters }) =>
            owner === bridge.owner && owner !== method.owner && parameters.length === method.parameters.length,
        ),
    );
  const byParameters = new Map<string, Method>();
  for (const method of written) {
    const key = method.parameters.join();
    const isInheritable = method.owner === types[0] || !(method.owner.isInterface && method.is('static'));
    if (isInheritable && !byParameters.has(key) && !isBridged(method)) byParameters.set(key, method);
  }
  return [...byParameters.values()];
}

function outermost(name: string): string {
  return withoutAddress(name).replace(/\$[^.]*$/, '');
}
