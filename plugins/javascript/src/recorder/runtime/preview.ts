import { types } from 'node:util';
import { describe, fieldOf, isObject, isProxy, sizeOf, textField, UNKNOWN } from './reflect.ts';

type Kind = 'object' | 'list' | 'map' | 'set' | 'error' | 'date' | 'regexp' | 'opaque';

interface Shape {
  kind: Kind;
  /** The class's name. Empty for a plain object or array. */
  name: string;
}

const [OBJECT_ROOM, STRING_ROOM] = [200, 1000];
const MANY_KEYS = 500;
const PLAIN: Shape = { kind: 'object', name: '' };
const shapes = new WeakMap<object, Shape>();
const firstKeys = new WeakMap<object, string[]>();
const identities = new WeakMap<object, number>();
const constants = new WeakMap<object, string>();
/** The objects whose previews are being written. */
const open: object[] = [];
const RECENT_STRINGS = 8;
const [recentStrings, recentTexts] = [Array<string>(RECENT_STRINGS).fill(''), Array<string>(RECENT_STRINGS).fill('')];
let nextRecent = 0;
let lastIdentity = 0;

export function identityOf(value: object): number {
  let identity = identities.get(value);
  if (!identity) identities.set(value, (identity = ++lastIdentity));
  return identity;
}

/** A `RecordedValue`, as JSON. */
export function encode(value: unknown): string {
  if (value === UNKNOWN) return 'null';
  if (typeof value === 'number' && value !== 0) return `"${value}"`;
  if (typeof value === 'string' && value.length > 24) return encodeLong(value);
  if (!isObject(value)) return JSON.stringify(preview(value));
  let text = constants.get(value);
  if (text) return text;
  text = `[${JSON.stringify(preview(value))},${identityOf(value)}]`;
  if (types.isRegExp(value)) constants.set(value, text);
  return text;
}

/** A parser hands the same text to call after call. */
function encodeLong(value: string): string {
  const index = recentStrings.indexOf(value);
  if (index >= 0) return recentTexts[index]!;
  nextRecent = (nextRecent + 1) % RECENT_STRINGS;
  const text = JSON.stringify(preview(value));
  recentStrings[nextRecent] = value;
  return (recentTexts[nextRecent] = text);
}

/** One line, made without any getter, proxy trap or method of the program's. */
export function preview(
  value: unknown,
  room = typeof value === 'string' ? STRING_ROOM : OBJECT_ROOM,
  depth = 2,
): string {
  switch (typeof value) {
    case 'string':
      return value.length > room ? `${quote(value.slice(0, room)).slice(0, -1)}…'` : quote(value);
    case 'number':
      return Object.is(value, -0) ? '-0' : `${value}`;
    case 'bigint':
      return cut(`${value}n`, room);
    case 'function':
      return isProxy(value) ? 'Proxy' : `[Function ${cut(textField(value, 'name'), 60) || '(anonymous)'}]`;
    case 'object':
      if (value === null) return 'null';
      if (open.includes(value)) return '[Circular]';
      open.push(value);
      try {
        return isProxy(value) ? 'Proxy' : previewObject(value, room, depth);
      } catch {
        return '{…}';
      } finally {
        open.pop();
      }
    default:
      return value === UNKNOWN ? '[Getter]' : cut(String(value), room);
  }
}

function quote(text: string): string {
  if (!/[^ -&(-[\]-~]/.test(text)) return `'${text}'`;
  return `'${JSON.stringify(text).slice(1, -1).replace(/\\.|'/g, requote)}'`;
}

function requote(found: string): string {
  return found === '\\"' ? '"' : found === "'" ? "\\'" : found;
}

function cut(text: string, room: number): string {
  return (text.length > room ? `${text.slice(0, room)}…` : text).replace(/\r?\n|\r/g, '\\n');
}

function shapeOf(value: object): Shape {
  const prototype = Reflect.getPrototypeOf(value);
  if (!prototype || isProxy(prototype)) return PLAIN;
  let shape = shapes.get(prototype);
  if (shape) return shape;
  const name = textField(describe(prototype, 'constructor')?.value, 'name');
  shape = { kind: kindOf(value), name: name === 'Object' || name === 'Array' ? '' : name };
  if (name !== 'Object') shapes.set(prototype, shape);
  else shapes.set(prototype, (shape = PLAIN));
  return shape;
}

function kindOf(value: object): Kind {
  if (Array.isArray(value) || types.isTypedArray(value)) return 'list';
  if (types.isMap(value)) return 'map';
  if (types.isSet(value)) return 'set';
  if (types.isNativeError(value)) return 'error';
  if (types.isDate(value)) return 'date';
  if (types.isRegExp(value)) return 'regexp';
  return types.isPromise(value) || types.isWeakMap(value) || types.isWeakSet(value) ? 'opaque' : 'object';
}

function previewObject(value: object, room: number, depth: number): string {
  const { kind, name } = shapeOf(value);
  switch (kind) {
    case 'error':
      return cut(`${textField(value, 'name') || name}: ${textField(value, 'message')}`, room);
    case 'date':
      return Number.isNaN(Date.prototype.getTime.call(value)) ? 'Invalid Date' : Date.prototype.toISOString.call(value);
    case 'regexp':
      return cut(`/${Reflect.get(RegExp.prototype, 'source', value)}/${flagsOf(value)}`, Math.min(room, 100));
    case 'opaque':
      return `${name} {…}`;
    case 'object':
      return `${name && `${name} `}{${previewFields(value, room, depth)}}`;
    default:
      return previewItems(value, kind, name, room, depth);
  }
}

function flagsOf(value: object): string {
  const flags = { g: 'global', i: 'ignoreCase', m: 'multiline', s: 'dotAll', u: 'unicode', y: 'sticky' };
  return Object.entries(flags).reduce(
    (all, [flag, key]) => (Reflect.get(RegExp.prototype, key, value) ? all + flag : all),
    '',
  );
}

function ownValue(owner: object, key: PropertyKey): unknown {
  const descriptor = describe(owner, key);
  return descriptor?.get ? UNKNOWN : descriptor?.value;
}

function previewItems(value: object, kind: Kind, name: string, room: number, depth: number): string {
  const size = Array.isArray(value) ? value.length : (sizeOf(value) ?? 0);
  const entries: Iterator<[unknown, unknown], undefined> | undefined =
    kind === 'list'
      ? undefined
      : kind === 'map'
        ? Map.prototype.entries.call(value)
        : Set.prototype.entries.call(value);
  let text = '';
  let index = 0;
  for (; depth > 0 && index < size && text.length < room; index++) {
    const entry = entries?.next().value;
    const inner = Math.max((room - text.length) >> (size - index > 1 ? 1 : 0), 24) - 8;
    const item = preview(entry ? entry[1] : ownValue(value, index), inner, depth - 1);
    text += `${index > 0 ? ', ' : ''}${kind === 'map' ? `${preview(entry?.[0], 40, 0)} => ` : ''}${item}`;
  }
  if (index < size) text += `${index > 0 ? ', ' : ''}… ${size} items`;
  const label = name && `${name} `;
  return kind === 'list' ? `${label}[${text}]` : `${label}{${text}}`;
}

/** Scalars come first, since they tell one object from another. */
function previewFields(value: object, room: number, depth: number): string {
  if (depth === 0) return '…';
  // Listing a huge dictionary at each step would take far longer than the program does.
  const known = firstKeys.get(value)?.filter((key) => Object.hasOwn(value, key));
  const keys = known ?? Object.keys(value);
  if (keys.length > MANY_KEYS) firstKeys.set(value, keys.slice(0, 60));
  let text = '';
  let shown = 0;
  const add = (key: string, field: unknown, space: number): void => {
    const label = /^[\w$]+$/.test(key) ? key : preview(key, 40);
    text += `${shown++ > 0 ? ', ' : ''}${label}: ${preview(field, space, depth - 1)}`;
  };
  const later: [string, unknown][] = [];
  const last: [string, unknown][] = [];
  for (let index = 0; index < keys.length && index < 60 && text.length < room; index++) {
    const field = ownValue(value, keys[index]!);
    if (typeof field === 'function' || field === undefined || field === UNKNOWN) last.push([keys[index]!, field]);
    else if (isObject(field)) later.push([keys[index]!, field]);
    else add(keys[index]!, field, Math.max(room >> 2, 30));
  }
  later.push(...last);
  for (let index = 0; index < later.length && text.length < room; index++) {
    add(later[index]![0], later[index]![1], (room - text.length) >> (later.length - index > 1 ? 1 : 0));
  }
  return shown < keys.length || known ? `${text}${shown > 0 ? ', ' : ''}…` : text;
}

export function valueAt(root: unknown, fields: string[]): unknown {
  let value = root;
  for (let index = 0; index < fields.length && value !== UNKNOWN; index++) value = fieldOf(value, fields[index]!);
  return value;
}
