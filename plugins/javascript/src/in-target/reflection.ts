import type * as Util from 'node:util';

export interface Reflection {
  types: typeof Util.types;
  /** Stand-ins for a value: one that only code can give, a hole, and one that V8 does not have. */
  GETTER: symbol;
  EMPTY: symbol;
  UNAVAILABLE: symbol;
  isStandIn: (value: unknown) => value is symbol;
  isObject: (value: unknown) => value is object;
  isList: (value: object) => boolean;
  own: (holder: object, key: PropertyKey) => unknown;
  inherited: (value: object, key: PropertyKey) => unknown;
  /** The object and its prototypes, up to any proxy. */
  chainOf: (value: object) => object[];
  classesOf: (value: object) => object[];
  sourceOf: (fn: object) => string;
  typeOf: (value: unknown) => string;
  /** The number of items in a list, a map or a set. */
  sizeOf: (value: object) => number;
  itemsOf: (value: object, start: number) => Iterable<[key: unknown, value: unknown]>;
}

/** Reads the program's objects with no getter, proxy trap or method of theirs. */
export function createReflection(types: typeof Util.types): Reflection {
  const [GETTER, EMPTY, UNAVAILABLE] = [Symbol('[Getter]'), Symbol('<empty>'), Symbol('<unavailable>')];
  const isStandIn = (value: unknown): value is symbol => value === GETTER || value === EMPTY || value === UNAVAILABLE;
  const isObject = (value: unknown): value is object =>
    (typeof value === 'object' && value !== null) || typeof value === 'function';
  const isList = (value: object): boolean =>
    !types.isProxy(value) && (Array.isArray(value) || types.isTypedArray(value) || types.isArgumentsObject(value));

  function own(holder: object, key: PropertyKey): unknown {
    try {
      // The first read of a stack fixes its text and calls Error.prepareStackTrace, even on Node 20, where it looks like data.
      if (key === 'stack' && Object.hasOwn(holder, key) && !Object.prototype.propertyIsEnumerable.call(holder, key))
        return GETTER;
      const descriptor = Object.getOwnPropertyDescriptor(holder, key);
      if (!descriptor) return EMPTY;
      return descriptor.get ? GETTER : descriptor.value;
    } catch {
      return UNAVAILABLE;
    }
  }

  function chainOf(value: object): object[] {
    const chain: object[] = [];
    for (let link: object | null = value; link && !types.isProxy(link); link = Reflect.getPrototypeOf(link))
      chain.push(link);
    return chain;
  }

  function inherited(value: object, key: PropertyKey): unknown {
    const holder = chainOf(value).find((each) => own(each, key) !== EMPTY);
    return holder && own(holder, key);
  }

  const classesOf = (value: object): object[] =>
    chainOf(value)
      .slice(1)
      .map((holder) => own(holder, 'constructor'))
      .filter((found) => typeof found === 'function' && !types.isProxy(found)) as object[];

  function typeOf(value: unknown): string {
    if (isStandIn(value)) return '';
    if (!isObject(value) || typeof value === 'function') return value === null ? 'null' : typeof value;
    if (types.isProxy(value)) return 'Proxy';
    if (types.isGeneratorObject(value)) return String(inherited(value, Symbol.toStringTag));
    const name = classesOf(value).map((each) => own(each, 'name'))[0];
    return typeof name === 'string' && name ? name : 'Object';
  }

  function sizeOf(value: object): number {
    if (types.isMap(value)) return Reflect.get(Map.prototype, 'size', value);
    if (types.isSet(value)) return Reflect.get(Set.prototype, 'size', value);
    if (types.isTypedArray(value)) return Reflect.get(Uint8Array.prototype, 'length', value);
    const length = isList(value) ? own(value, 'length') : 0;
    return typeof length === 'number' ? length : 0;
  }

  function* itemsOf(value: object, start: number): Generator<[key: unknown, value: unknown]> {
    if (isList(value)) for (let index = start; index < sizeOf(value); index++) yield [index, own(value, index)];
    let index = 0;
    if (types.isSet(value))
      for (const item of Set.prototype.values.call(value)) if (index++ >= start) yield [index - 1, item];
    if (types.isMap(value)) for (const pair of Map.prototype.entries.call(value)) if (index++ >= start) yield pair;
  }

  const sourceOf = (fn: object): string => Function.prototype.toString.call(fn);
  const values = { types, GETTER, EMPTY, UNAVAILABLE };
  return {
    ...values,
    isStandIn,
    isObject,
    isList,
    own,
    inherited,
    chainOf,
    classesOf,
    sourceOf,
    typeOf,
    sizeOf,
    itemsOf,
  };
}
