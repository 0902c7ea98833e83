import type { AtomFormatter } from './atoms.ts';
import type { Reflection } from './reflection.ts';

export interface Described {
  name: string;
  value: string;
  type: string;
  truncated: boolean;
  /** Stands for the object until the program resumes. The same object has the same handle. */
  handle?: number;
  /** It has private fields or internal slots, which only the inspector protocol can read. */
  hasHidden?: boolean;
  /** The handles of objects in its text that have such members, if it was given a room. */
  hiddenInside?: number[];
  digest?: string;
  /** The expression that reads it, if there is one. */
  path?: string;
}

export interface Page {
  variables: Described[];
  total: number;
}

/** A list of names comes as one text, joined by line breaks: an array would be made with the program's own builtins. */
export interface Viewer {
  describe(name: string, value: unknown, room: number | null, path?: string): Described;
  describeLocal(name: string, value: unknown): Described;
  object(handle: number): object | undefined;
  /** Takes the hidden members of an object. Names past the last value are those of getters. */
  setHidden(handle: number, names: string, ...values: unknown[]): void;
  describeHandle(name: string, handle: number, room: number | null, path?: string): Described;
  children(handle: number, start: number, count: number, path?: string): Page;
  /** The names of the last scope that none of the others hides. */
  visibleNames(...scopes: object[]): string[];
  /** `readers` has newer values for some names. Without it, the scope is an object of the program's, as for `with`. */
  scope(
    scope: object,
    readers: Record<string, () => unknown> | null,
    start: number,
    count: number,
    isLocal?: boolean,
  ): Page;
}

/** Previews and children for one pause. The cost is bounded by the room given, not by the size of a value. */
export function createViewer(
  reflection: Reflection,
  formatAtom: AtomFormatter,
  digestOf: (value: unknown) => string,
): Viewer {
  type Entry = [key: PropertyKey, value: unknown];
  const { types, GETTER, UNAVAILABLE, isObject, isList, own, chainOf, classesOf, sourceOf, typeOf } = reflection;
  const { sizeOf, itemsOf } = reflection;
  const [TEXT_ROOM, STRUCTURE_ROOM, MAX_DEPTH, SMALL, KEY_ROOM] = [256, 110, 3, 1000, 80];
  const handles = new Map<object, number>();
  const objects: object[] = [];
  const hiddenMembers = new Map<object, Entry[]>();
  const open: object[] = [];
  const WHOLE_DEPTH = 200;
  const MOCHA_KEYS: PropertyKey[] = ['_runnable', 'test', 'currentTest'];
  let truncated = false;
  /** An attempt to show all of a value, which gives each item the whole room that is left, and ends at the first cut. */
  let isWhole = false;
  let hiddenInside: object[] = [];

  const hasHidden = (value: object): boolean =>
    !hiddenMembers.has(value) &&
    (types.isProxy(value) ||
      types.isPromise(value) ||
      types.isGeneratorObject(value) ||
      typeOf(value) === 'WeakRef' ||
      classesOf(value).some(hasPrivateNames));

  const privateClasses = new Map<object, boolean>();
  function hasPrivateNames(type: object): boolean {
    if (!privateClasses.has(type)) privateClasses.set(type, /^class\b[^]*[\s.;{}]#[\w$]/.test(sourceOf(type)));
    return privateClasses.get(type) ?? false;
  }

  function handleOf(value: object): number {
    if (!handles.has(value)) handles.set(value, objects.push(value) - 1);
    return handles.get(value) ?? 0;
  }

  /** The getters of its classes, except the language's own. */
  function classGetters(value: object): PropertyKey[] {
    if (isList(value) || typeof value === 'function') return [];
    const isGetter = (holder: object, key: string): boolean => {
      const { get } = own(holder, key) === GETTER && key !== 'stack' ? descriptorOf(holder, key) : {};
      return get !== undefined && !sourceOf(get).endsWith('{ [native code] }') && !Object.hasOwn(value, key);
    };
    const holders = chainOf(value).slice(1);
    return [
      ...new Set(holders.flatMap((each) => Object.getOwnPropertyNames(each).filter((key) => isGetter(each, key)))),
    ];
  }

  const descriptorOf = (holder: object, key: string): { get?: object } =>
    Object.getOwnPropertyDescriptor(holder, key) ?? {};

  /** Each value is read only when asked for, since there may be a million. */
  function membersOf(
    value: object,
    getters: PropertyKey[] = [],
  ): { count: number; slice(start: number, end: number): Entry[] } {
    const hidden = hiddenMembers.get(value) ?? [];
    const isOpaque = types.isProxy(value) || (isList(value) && sizeOf(value) > SMALL);
    const isIndex = (key: PropertyKey): boolean => typeof key === 'string' && (key === 'length' || /^\d+$/.test(key));
    let keys = isOpaque ? [] : typeof value === 'function' ? Object.keys(value) : Reflect.ownKeys(value);
    // Node's async hooks put these on promises and timers.
    keys = keys.filter((key) => typeof key !== 'symbol' || !key.description?.endsWith('async_id_symbol'));
    if (keys.includes('_runnable') && typeOf(value) === 'Context')
      keys = keys.filter((key) => !MOCHA_KEYS.includes(key));
    if (isList(value)) keys = keys.filter((key) => !isIndex(key));
    const entryAt = (index: number): Entry => {
      const key = keys[index - hidden.length];
      if (key !== undefined) return [key, own(value, key)];
      return hidden[index] ?? [getters[index - hidden.length - keys.length] ?? '', GETTER];
    };
    const count = hidden.length + keys.length + getters.length;
    const slice = (start: number, end: number): Entry[] =>
      Array.from({ length: Math.max(Math.min(end, count) - start, 0) }, (_, offset) => entryAt(start + offset));
    return { count, slice };
  }

  function clip(text: string, room: number): string {
    if (text.length <= room) return text;
    truncated = true;
    const end = /^(\w+ )?['"`]/.test(text) ? `…${text.slice(-1)}` : '…';
    // A cut leaves no half of an escape or of a surrogate pair.
    return (
      text.slice(0, Math.max(room - end.length, 1)).replace(/(?<!\\)((?:\\\\)*)\\(?:x.?|u.{0,3})?$|\p{Cs}$/u, '$1') +
      end
    );
  }

  function show(value: unknown, room: number): string {
    if (open.includes(value as object)) return '[Circular]';
    try {
      const atom = formatAtom(value, room);
      if (atom !== undefined) return isError(value) ? showError(value, atom, room) : clip(atom, room);
    } catch {
      // It only looks like one, as does Object.create(URL.prototype).
    }
    try {
      open.push(value as object);
      return showObject(value as object, room);
    } catch {
      return `${typeOf(value)} {…}`;
    } finally {
      open.pop();
    }
  }

  const isError = (value: unknown): value is Error => types.isNativeError(value);

  function showError(error: Error, headline: string, room: number): string {
    const inner = ['cause', 'errors'].filter((key) => Object.hasOwn(error, key));
    const text = clip(headline.replace(/\r?\n/g, '\\n'), room);
    if (inner.length === 0) return text;
    open.push(error);
    const write = ([key, item]: [unknown, unknown], all: number): string => `${key as string}: ${show(item, all)}`;
    const entries = inner.map((key): Entry => [key, own(error, key)]);
    const whole = join(`${text} {`, entries, inner.length, write, '}', room, '…');
    open.pop();
    return whole;
  }

  /** A promise, a generator or a weak reference, once its slots are known. */
  function showState(value: object, type: string, room: number): string | undefined {
    const slots = new Map(hiddenMembers.get(value));
    const state = slots.get('[[PromiseState]]') ?? slots.get('[[GeneratorState]]');
    if (slots.has('[[WeakRefTarget]]')) return `WeakRef {${show(slots.get('[[WeakRefTarget]]'), room - 10)}}`;
    if (typeof state !== 'string') return undefined;
    if (state !== 'fulfilled' && state !== 'rejected') return `${type} {<${state}>}`;
    const opening = state === 'rejected' ? `${type} {<rejected> ` : `${type} {`;
    return `${opening}${show(slots.get('[[PromiseResult]]'), Math.max(room - opening.length - 1, 20))}}`;
  }

  function showObject(value: object, room: number): string {
    const type = typeOf(value);
    const state = showState(value, type, room);
    if (state) return state;
    if (hasHidden(value)) hiddenInside.push(value);
    const prefix = type === 'Object' || type === 'Array' ? '' : `${type} `;
    const left = (used: string, all: number): number => Math.max(all - used.length, isWhole ? 1 : 20);
    const count = sizeOf(value);
    if (count === 0 && !isList(value)) {
      const members = membersOf(value);
      const write = ([key, item]: [unknown, unknown], all: number): string => {
        const isPlain = typeof key === 'symbol' || /^[#[]*[\w$]+\]*$/.test(key as string);
        const label = isPlain ? clip(String(key), isWhole ? all : 60) : show(key, isWhole ? all : 60);
        return `${label}: ${show(item, left(label, all))}`;
      };
      return join(
        `${prefix}{`,
        members.slice(0, room),
        members.count + Number(hasHidden(value)),
        write,
        '}',
        room,
        '…',
      );
    }
    const write = ([key, item]: [unknown, unknown], all: number): string => {
      const label = types.isMap(value) ? `${show(key, isWhole ? all : 40)} => ` : '';
      return label + show(item, left(label, all));
    };
    const [opening, closing] = isList(value) ? ['[', ']'] : ['{', '}'];
    return join(prefix + opening, itemsOf(value, 0), count, write, closing, room, `… ${count} items`);
  }

  function join(
    opening: string,
    entries: Iterable<[unknown, unknown]>,
    count: number,
    write: (entry: [unknown, unknown], room: number) => string,
    closing: string,
    room: number,
    rest: string,
  ): string {
    const parts: string[] = [];
    let left = room - opening.length - closing.length;
    for (const entry of open.length > (isWhole ? WHOLE_DEPTH : MAX_DEPTH) ? [] : entries) {
      if (isWhole ? left <= 0 : parts.length > 0 && left < 12) break;
      // One long item leaves some room for the next.
      const part = write(
        entry,
        isWhole ? left : Math.max(parts.length === count - 1 ? left : Math.floor((left * 2) / 3), 20),
      );
      parts.push(part);
      left -= part.length + 2;
    }
    truncated ||= parts.length < count;
    return opening + [...parts, ...(parts.length < count ? [rest] : [])].join(', ') + closing;
  }

  function describe(name: string, value: unknown, room: number | null, path?: string): Described {
    if (value === GETTER && path) return { name, value: `[Getter: evaluate ${path}]`, type: '', truncated: false };
    const attempt = (wantsAll: boolean): string => {
      [isWhole, truncated, hiddenInside] = [wantsAll, false, []];
      return show(value, room ?? (typeof value === 'string' ? TEXT_ROOM : STRUCTURE_ROOM));
    };
    let text = attempt(room !== null);
    if (room !== null && text.length > room && isObject(value)) text = attempt(false);
    isWhole = false;
    const described = { name, value: text, type: typeOf(value), truncated };
    if (!isObject(value)) return described;
    const hasChildren =
      sizeOf(value) > 0 || hasHidden(value) || membersOf(value).count > 0 || classGetters(value).length > 0;
    if (!hasChildren) return described;
    const inside = room !== null && hiddenInside.length > 0 ? [...new Set(hiddenInside)].map(handleOf) : undefined;
    return { ...described, handle: handleOf(value), hasHidden: hasHidden(value), hiddenInside: inside, path };
  }

  function describeLocal(name: string, value: unknown): Described {
    const described = describe(name, value, null, name);
    return typeof value === 'function' ? described : { ...described, digest: digestOf(value) };
  }

  function memberPath(path: string, key: PropertyKey): string | undefined {
    if (typeof key === 'symbol') {
      if (key.description?.startsWith('Symbol.')) return `${path}[${key.description}]`;
      const find = `(key) => key.description === ${JSON.stringify(key.description)}`;
      return `${path}[Object.getOwnPropertySymbols(${path}).find(${find})]`;
    }
    if (key === '[[Target]]') return path;
    if (String(key).startsWith('[[')) return undefined;
    return /^#?[a-z_$][\w$]*$/i.test(String(key)) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`;
  }

  function itemPath(path: string, holder: object, key: unknown, index: number): string {
    if (isList(holder)) return `${path}[${index}]`;
    const isShortKey = typeof key === 'number' || (typeof key === 'string' && key.length < KEY_ROOM / 2);
    return types.isMap(holder) && isShortKey ? `${path}.get(${show(key, SMALL)})` : `[...${path}.values()][${index}]`;
  }

  return {
    describe,
    describeLocal,
    object: (handle) => objects[handle],
    setHidden(handle, names, ...values) {
      const entry = (name: string, index: number): Entry => [name, index < values.length ? values[index] : GETTER];
      hiddenMembers.set(objects[handle] ?? {}, names ? names.split('\n').map(entry) : []);
    },
    describeHandle: (name, handle, room, path) => describe(name, objects[handle], room, path),
    children(handle, start, count, path) {
      const value = objects[handle] ?? {};
      const [size, members] = [sizeOf(value), membersOf(value, classGetters(value))];
      const variables: Described[] = [];
      for (const [key, item] of start < size ? itemsOf(value, start) : []) {
        const name = types.isMap(value) ? show(key, KEY_ROOM) : String(key);
        const child = describe(name, item, null, path && itemPath(path, value, key, start + variables.length));
        if (variables.push(child) === count) break;
      }
      for (const [key, item] of members.slice(Math.max(start - size, 0), start + count - size)) {
        variables.push(describe(String(key), item, null, path && memberPath(path, key)));
      }
      return { variables, total: size + members.count };
    },
    visibleNames(...scopes) {
      const names = scopes.map((each) => Object.getOwnPropertyNames(each));
      const last = names.pop() ?? [];
      const inner = new Set(names.flat());
      return last.filter((name) => !inner.has(name));
    },
    scope(scope, readers, start, count, isLocal) {
      const read = (name: string): unknown => {
        if (!readers) return own(scope, name);
        try {
          // These getters are V8's own, and throw for a variable that is not set yet or was optimized away.
          return Object.hasOwn(readers, name) ? readers[name]?.() : Reflect.get(scope, name);
        } catch {
          return UNAVAILABLE;
        }
      };
      const names = types.isProxy(scope)
        ? []
        : Object.getOwnPropertyNames(scope).filter((name) => !name.startsWith('__debugmcp$'));
      const variables = names
        .slice(start, start + count)
        .map((name) => (isLocal ? describeLocal(name, read(name)) : describe(name, read(name), null, name)));
      return { variables, total: names.length };
    },
  };
}
