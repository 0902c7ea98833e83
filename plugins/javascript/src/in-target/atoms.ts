import type * as Buffers from 'node:buffer';
import type * as Url from 'node:url';
import type { Reflection } from './reflection.ts';

/** The text of a value that is shown whole and not by its members. Nothing, for any other. */
export type AtomFormatter = (value: unknown, room: number) => string | undefined;

/** Writes what `util.inspect` would, which itself calls the value's methods and resets `RegExp.$1`. */
export function createAtomFormatter(
  reflection: Reflection,
  { URL, URLSearchParams }: typeof Url,
  { Buffer, isUtf8 }: typeof Buffers,
): AtomFormatter {
  const { types, isObject, isStandIn, own, inherited, sourceOf, typeOf } = reflection;
  const BYTES_SHOWN = 20;
  const FLAGS = {
    hasIndices: 'd',
    global: 'g',
    ignoreCase: 'i',
    multiline: 'm',
    dotAll: 's',
    unicode: 'u',
    unicodeSets: 'v',
    sticky: 'y',
  };
  const ESCAPES: Record<string, string> = { '\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '\\': '\\' };
  const hrefOf = (Object.getOwnPropertyDescriptor(URL.prototype, 'href') as { get: () => string }).get;
  const queryOf = own(URLSearchParams.prototype, 'toString') as () => string;

  function quote(text: string): string {
    const mark = ["'", '"', '`'].find((each) => !text.includes(each) && (each !== '`' || !text.includes('${'))) ?? "'";
    const escaped = text.replace(/[\p{Cc}\p{Cs}\\']/gu, (character) => {
      if (character === "'") return mark === "'" ? "\\'" : character;
      const hex = character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0');
      return `\\${ESCAPES[character] ?? (hex.length > 2 ? 'u' : 'x') + hex}`;
    });
    return mark + escaped + mark;
  }

  function primitive(value: unknown, room: number): string {
    if (typeof value === 'string') return quote(value.slice(0, room));
    if (typeof value === 'bigint') return `${value}n`;
    return Object.is(value, -0) ? '-0' : String(value);
  }

  function unbox(value: object): unknown {
    if (types.isStringObject(value)) return String.prototype.valueOf.call(value);
    if (types.isNumberObject(value)) return Number.prototype.valueOf.call(value);
    if (types.isBooleanObject(value)) return Boolean.prototype.valueOf.call(value);
    return types.isSymbolObject(value) ? Symbol.prototype.valueOf.call(value) : BigInt.prototype.valueOf.call(value);
  }

  function bytes(all: Uint8Array, room: number): string {
    const count = room > 256 && all.length * 3 + 40 < room ? all.length : BYTES_SHOWN;
    const shown = Array.from(all.subarray(0, count), (byte) => byte.toString(16).padStart(2, '0'));
    return `{<${shown.join(' ')}${all.length > count ? ' …' : ''}>, byteLength: ${all.length}}`;
  }

  function bytesOf(view: object, prototype: object): Uint8Array {
    const [buffer, offset, length] = ['buffer', 'byteOffset', 'byteLength'].map((key) =>
      Reflect.get(prototype, key, view),
    );
    return new Uint8Array(buffer as ArrayBuffer, offset as number, length as number);
  }

  /** Nothing, unless the bytes that would be shown are printable UTF-8. */
  function textOf(all: Uint8Array, room: number): string | undefined {
    let end = Math.min(all.length, room * 4);
    for (let back = 0; back < 3 && ((all[end] ?? 0) & 0xc0) === 0x80; back++) end--;
    const start = all.subarray(0, end);
    const text = isUtf8(start) ? Buffer.from(start).toString() : '';
    return text && !/[^\P{Cc}\t\r\n]/u.test(text) ? primitive(text, room) : undefined;
  }

  return (value, room) => {
    if (isStandIn(value)) return value.description;
    if (!isObject(value)) return primitive(value, room);
    if (typeof value === 'function') {
      const name = types.isProxy(value) ? '' : own(value, 'name');
      const kind = /^class\b/.test(sourceOf(value)) ? 'class' : 'Function';
      return `[${kind} ${typeof name === 'string' && name ? name : '(anonymous)'}]`;
    }
    if (types.isProxy(value)) return undefined;
    if (types.isNativeError(value)) {
      const message = inherited(value, 'message');
      if (typeof message === 'string') return typeOf(value) + (message && `: ${message.slice(0, room)}`);
      return undefined;
    }
    if (types.isDate(value)) {
      return Number.isNaN(Date.prototype.getTime.call(value)) ? 'Invalid Date' : Date.prototype.toISOString.call(value);
    }
    if (types.isRegExp(value)) {
      const flags = Object.entries(FLAGS).filter(([name]) => Reflect.get(RegExp.prototype, name, value));
      return `/${Reflect.get(RegExp.prototype, 'source', value)}/${flags.map(([, letter]) => letter).join('')}`;
    }
    if (types.isBoxedPrimitive(value)) return `[${typeOf(value)}: ${primitive(unbox(value), room)}]`;
    if (types.isAnyArrayBuffer(value)) return `${typeOf(value)} ${bytes(new Uint8Array(value), room)}`;
    if (types.isDataView(value)) return `DataView ${bytes(bytesOf(value, DataView.prototype), room)}`;
    const text = types.isUint8Array(value) && textOf(bytesOf(value, Uint8Array.prototype), room);
    if (text) return `${typeOf(value)} ${text}`;
    if (types.isWeakMap(value) || types.isWeakSet(value)) return `${typeOf(value)} {<items unknown>}`;
    const prototype = Reflect.getPrototypeOf(value);
    if (prototype === URL.prototype) return `URL {href: ${primitive(hrefOf.call(value), room)}}`;
    if (prototype === URLSearchParams.prototype) return `URLSearchParams {${primitive(queryOf.call(value), room)}}`;
    return undefined;
  };
}
