import { isUtf8 } from 'node:buffer';
import { hex, Kind, type LoadConfig, type Value } from '../delve/api.ts';
import { formatAddress, formatDuration } from './formats.ts';
import { bytesOf, entriesOf, isBytes, isNil, splitLabel, withoutImportPaths } from './loaded.ts';
import { quote } from './quote.ts';
import { standardForm, type Reader } from './standard.ts';

/** Enough to fill a preview, at a cost that does not depend on the value's size. */
export const PREVIEW: LoadConfig = {
  FollowPointers: true,
  MaxVariableRecurse: 2,
  MaxStringLen: 256,
  MaxArrayValues: 10,
  MaxStructFields: 16,
};

export interface Limits {
  depth: number;
  items: number;
  fields: number;
  /** In bytes, for each text. */
  text: number;
  /** In characters. No item or field begins after it. */
  room: number;
  /** For the outermost list, map or text, where that may be longer than those inside it. */
  outermost?: { items: number; text: number };
}

export interface Printed {
  text: string;
  isCut: boolean;
  /** What would show more if it were loaded: so many items or bytes, or so many levels of fields. */
  wanted: Map<Value, number>;
}

export const BRIEF: Limits = { depth: 2, items: 10, fields: 16, text: 256, room: 200 };
/** What a cut leaves of a character. */
const BROKEN_END = /(\\x[c-f].(\\x[89ab].){0,2})?"$/;
const UNPRINTABLE = /[^\P{C}\t\n\r\p{Cf}]/u;
const MOST_WORDS = 256;
const DEEPEST = 500;

/** A value on one line, much as Go source would have it, from what is loaded. */
export function preview(value: Value): string {
  return print(value, BRIEF).text;
}

export function print(value: Value, limits: Limits): Printed {
  const printer = new Printer(limits);
  printer.show(value, 0);
  return printer;
}

/** All of a value, and what to show instead if that is longer than `room`. */
export function limitsFor(room: number): { whole: Limits; cut: Limits } {
  const outermost = { items: Infinity, text: 4 * room };
  return {
    whole: { depth: DEEPEST, items: Infinity, fields: Infinity, text: 4 * room, room },
    cut: { ...BRIEF, room: room - Math.min(room / 4, 60), outermost },
  };
}

export function previewWithin(value: Value, room: number): string {
  const { whole, cut } = limitsFor(room);
  const { text, isCut } = print(value, whole);
  return isCut || text.length > room ? print(value, cut).text : text;
}

/** An interface's type comes with that of the value in it. */
export function typeOf(value: Value): string {
  const held = value.kind === Kind.interface && !isNil(value) && value.children[0]?.type;
  return withoutImportPaths(held ? `${value.type}(${held})` : value.type);
}

class Printer implements Printed, Reader {
  text = '';
  isCut = false;
  readonly wanted = new Map<Value, number>();
  readonly #limits: Limits;
  /** The values that the one being shown is inside. */
  readonly #around = new Set<string>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** `isHeld` is true where only the preview can tell the type. */
  show(value: Value | undefined, depth: number, isHeld = false): void {
    if (!value || value.onlyAddr) return this.#cut('…', value, depth);
    if (value.unreadable) return this.#put(`<unreadable: ${value.unreadable}>`);
    // An interface that holds a nil pointer is not nil.
    if (isNil(value)) return this.#put(isHeld ? `(${withoutImportPaths(value.type)})(nil)` : 'nil');
    const identity = identityOf(value);
    if (this.#around.has(identity)) return this.#put('[Circular]');
    if (identity) this.#around.add(identity);
    this.#showContent(value, depth, isHeld);
    this.#around.delete(identity);
  }

  open(given: Value | undefined): Value | undefined {
    let value = given;
    while (value && !value.onlyAddr && (value.kind === Kind.pointer || value.kind === Kind.interface))
      value = isNil(value) ? undefined : value.children[0];
    if (value?.onlyAddr) this.#want(value, 1);
    return value?.onlyAddr || value?.unreadable ? undefined : value;
  }

  field(owner: Value | undefined, ...[name, ...rest]: string[]): Value | undefined {
    const value = this.open(owner);
    const found = value?.children.find((each) => each.name === name);
    if (value && !found && value.children.length < value.len) this.#want(value, value.children.length > 0 ? 0 : 1);
    if (found?.unreadable) return undefined;
    return rest.length > 0 ? this.field(found, ...rest) : found;
  }

  items(list: Value | undefined): Value[] | undefined {
    if (list && list.children.length < list.len && list.len <= MOST_WORDS) this.#want(list, list.len);
    return list?.children.length === list?.len ? list?.children : undefined;
  }

  #showContent(value: Value, depth: number, isHeld: boolean): void {
    const [inner] = value.children;
    switch (value.kind) {
      case Kind.string:
        return this.#showText(value, depth);
      case Kind.array:
      case Kind.slice:
        return isBytes(value) ? this.#showBytes(value, depth) : this.#showItems(value, depth);
      case Kind.map:
        this.#put('map');
        return this.#showList(value, entriesOf(value), depth, ([key, item]) => {
          this.show(key, depth + 1);
          this.#put(': ');
          this.show(item, depth + 1);
        });
      case Kind.struct:
        return this.#showStruct(value, depth, isHeld);
      case Kind.pointer:
        if (inner && !standardForm(inner) && !this.#around.has(identityOf(inner))) this.#put('&');
        return this.show(inner, depth + Number(inner?.kind === Kind.pointer), isHeld && inner?.kind === Kind.struct);
      case Kind.unsafePointer:
        return this.#put(hex(inner?.addr ?? 0));
      case Kind.interface:
        if (inner?.onlyAddr && /^\*?(errors|fmt|context)\./.test(inner.type)) this.#want(inner, 1);
        return this.show(inner, depth, true);
      case Kind.chan: {
        const [count, size, closed] = ['qcount', 'dataqsiz', 'closed'].map(
          (name) => value.children.find((each) => each.name === name)?.value,
        );
        if (!count) return this.#cut('chan …', value, depth);
        return this.#put(`chan, ${count} of ${size} buffered${closed === '0' ? '' : ', closed'}`);
      }
      default:
        return value.kind <= Kind.uintptr ? this.#showInteger(value) : this.#put(value.value);
    }
  }

  /** A constant of another package says nothing of this value, nor do names that merely add up to it. */
  #showInteger(value: Value): void {
    const { label, number } = splitLabel(value);
    if (value.type === 'time.Duration') return this.#put(formatDuration(BigInt(number)));
    if (label) this.#want(value, 0);
    this.#put(label && !/\.|\w\|/.test(label) ? value.value : number);
  }

  #bytesOf(value: Value, depth: number): Buffer {
    const most = Math.min(value.len, this.#limitOn('text', depth));
    const bytes = bytesOf(value).subarray(0, most);
    if (bytes.length < most) this.#want(value, most);
    return bytes;
  }

  #showText(value: Value, depth: number): void {
    const bytes = this.#bytesOf(value, depth);
    if (bytes.length >= value.len) this.#put(quote(bytes));
    else this.#cut(quote(bytes).replace(BROKEN_END, '…"'));
  }

  #showBytes(value: Value, depth: number): void {
    const bytes = this.#bytesOf(value, depth);
    const address = value.type === 'net.IP' && bytes.length === value.len && formatAddress(bytes);
    if (address) return this.#put(address);
    if (!isText(bytes.subarray(0, BRIEF.text), value.len > BRIEF.text))
      return this.#showList(value, [...bytes], depth, (byte) => this.#put(String(byte)));
    this.#put('[]byte(');
    this.#showText(value, depth);
    this.#put(')');
  }

  /** The binary does not tell runes from other `int32`, so the numbers show too. */
  #showItems(list: Value, depth: number): void {
    const { kind, children, len } = list;
    if (kind === Kind.slice && children[0]?.type === 'int32' && looksLikeRunes(children.slice(0, BRIEF.items))) {
      const most = Math.min(len, this.#limitOn('text', depth) / 4);
      const runes = children.slice(0, most);
      if (runes.length < most) this.#want(list, most);
      const quoted = JSON.stringify(runes.map(characterOf).join(''));
      this.#put(`[]rune(${runes.length < len ? `${quoted.slice(0, -1)}…"` : quoted}) = `);
    }
    this.#showList(list, children, depth, (item) => this.show(item, depth + 1));
  }

  #showList<Item>(list: Value, items: Item[], depth: number, showItem: (item: Item) => void): void {
    const most = depth > this.#limits.depth ? 0 : Math.min(list.len, this.#limitOn('items', depth));
    this.#put('[');
    const start = this.text.length;
    let count = 0;
    for (const item of items.slice(0, most)) {
      if (!this.#hasRoom) break;
      if (count++ > 0) this.#put(', ');
      showItem(item);
    }
    if (count < most && this.#hasRoom && !isBytes(list)) {
      const width = Math.max((this.text.length - start) / count || 0, 3);
      const fitting = count > 0 ? Math.ceil((this.#limits.room - this.text.length) / width) : 0;
      this.#want(list, Math.min(most, count + fitting + BRIEF.items));
    }
    if (count < list.len) this.#cut(`${count > 0 ? ', ' : ''}… ${list.len} item${list.len > 1 ? 's' : ''}`);
    this.#put(']');
  }

  #showStruct(value: Value, depth: number, isHeld: boolean): void {
    const parts = this.#hasRoom && this.#around.size < DEEPEST ? standardForm(value)?.(value, this) : undefined;
    for (const part of parts ?? []) {
      if (typeof part === 'string') this.#put(part);
      else {
        this.open(part);
        this.show(part, depth);
      }
    }
    if (parts) return;
    const name = isHeld && /^[^[ ]*\.([^.[·]+)/.exec(value.type)?.[1];
    this.#put(`${name || ''}{`);
    const most = depth > this.#limits.depth ? 0 : Math.min(value.len, this.#limits.fields);
    let count = 0;
    for (const field of value.children.slice(0, most)) {
      if (!this.#hasRoom) break;
      this.#put(`${count++ > 0 ? ', ' : ''}${field.name}: `);
      this.show(field, depth + 1);
    }
    if (count < value.len) this.#cut(count > 0 ? ', …' : '…', count < most ? value : undefined, depth);
    this.#put('}');
  }

  get #hasRoom(): boolean {
    return this.text.length <= this.#limits.room;
  }

  #limitOn(what: 'items' | 'text', depth: number): number {
    return ((depth === 0 && this.#limits.outermost) || this.#limits)[what];
  }

  #put(text: string): void {
    this.text += text;
  }

  #cut(mark: string, unloaded?: Value, depth = 0): void {
    if (unloaded && depth <= this.#limits.depth) this.#want(unloaded, PREVIEW.MaxVariableRecurse);
    this.isCut = true;
    this.#put(mark);
  }

  #want(value: Value, count: number): void {
    if (this.#hasRoom) this.wanted.set(value, Math.max(count, this.wanted.get(value) ?? 0));
  }
}

/** Only what can be inside itself has one. */
function identityOf({ kind, type, addr, base, len }: Value): string {
  if (kind === Kind.map || kind === Kind.slice) return `${type} ${base} ${len}`;
  return addr && (kind === Kind.struct || kind === Kind.array || kind === Kind.pointer) ? `${type} ${addr}` : '';
}

function isText(bytes: Buffer, isCut: boolean): boolean {
  const whole = [0, ...(isCut ? [1, 2, 3] : [])].map((less) => bytes.subarray(0, bytes.length - less)).find(isUtf8);
  return whole !== undefined && whole.length > 0 && !UNPRINTABLE.test(whole.toString());
}

function looksLikeRunes(items: Value[]): boolean {
  const text = items.map(characterOf).join('');
  // Most numbers in the hundreds are rare Latin letters.
  const likely = text.match(/[ -~]|(?!\p{Script=Latin})\p{L}/gu) ?? [];
  return !UNPRINTABLE.test(text) && 2 * likely.length > items.length && /\p{L}/u.test(text);
}

function characterOf({ value }: Value): string {
  return String.fromCodePoint(Number(value) >= 0 && Number(value) <= 0x10ffff ? Number(value) : 0);
}
