import { types } from 'node:util';

export const { isProxy } = types;

/** Stands for a value that only the program's code could give. */
export const UNKNOWN = Symbol('unknown');

/** A compiler's getter for an export, which only returns a variable. */
const EXPORT_GETTER =
  /^(\(\) ?=>|function( get)? ?\(\))\s*(\{\s*)?(try\s*\{\s*)?(return )?[\w$]+;?[\s}]*(catch\s*\{\s*\}\s*\})?$/;
const exportGetters = new WeakMap<object, boolean>();

export function isObject(value: unknown): value is object {
  return typeof value === 'object' ? value !== null : typeof value === 'function';
}

/** The field as the program would read it, if that runs none of its code. */
export function fieldOf(owner: unknown, key: string): unknown {
  if (!isObject(owner)) return typeof owner === 'string' && key === 'length' ? owner.length : UNKNOWN;
  // The first read of a stack calls Error.prepareStackTrace.
  if (key === 'stack' && !isProxy(owner) && !Object.prototype.propertyIsEnumerable.call(owner, key)) return UNKNOWN;
  for (let link: object | null = owner; link; link = Reflect.getPrototypeOf(link)) {
    if (isProxy(link)) return UNKNOWN;
    const descriptor = describe(link, key);
    if (!descriptor) continue;
    const getter = (descriptor as { get?: () => unknown }).get;
    if (!getter) return descriptor.value;
    if (link === owner) return isExportGetter(getter) ? attempt(getter) : UNKNOWN;
    const isSize = key === 'size' || key === 'length';
    return isSize && sourceOf(getter).startsWith(`function ${key}() { [native`) ? (sizeOf(owner) ?? UNKNOWN) : UNKNOWN;
  }
  return undefined;
}

/** An ES module's namespace throws for an export that has no value yet. */
export function describe(owner: object, key: PropertyKey): PropertyDescriptor | undefined {
  try {
    return Reflect.getOwnPropertyDescriptor(owner, key);
  } catch {
    return { value: UNKNOWN };
  }
}

export function sizeOf(value: object): number | undefined {
  if (types.isMap(value)) return Reflect.get(Map.prototype, 'size', value);
  if (types.isSet(value)) return Reflect.get(Set.prototype, 'size', value);
  return types.isTypedArray(value) ? Reflect.get(Uint8Array.prototype, 'length', value) : undefined;
}

export function sourceOf(fn: object): string {
  return Function.prototype.toString.call(fn);
}

export function textField(owner: unknown, key: string): string {
  const value = fieldOf(owner, key);
  return typeof value === 'string' ? value : '';
}

function isExportGetter(getter: object): boolean {
  if (!exportGetters.has(getter)) exportGetters.set(getter, EXPORT_GETTER.test(sourceOf(getter)));
  return exportGetters.get(getter)!;
}

function attempt(getter: () => unknown): unknown {
  try {
    return getter();
  } catch {
    return UNKNOWN;
  }
}
