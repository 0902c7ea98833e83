import type { ClassType } from '../mirrors/class-type.ts';
import { UnknownLayout, type FieldValue } from '../mirrors/fields.ts';
import { simpleName } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { JdwpError } from '../wire/protocol.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import { itemsOf } from './collections.ts';
import { quote, showPrimitive } from './format.ts';
import type { Entry, Items } from './items.ts';
import { JDK_FORMATS } from './jdk-values.ts';

export interface Preview {
  text: string;
  /** A string is shown only in part. */
  truncated?: boolean;
}

/** The characters that a variable's preview aims at. */
export const VALUE_ROOM = 140;
const TEXT_ROOM = 230;
/** Even the last part of a full preview gets this much. */
const MIN_ROOM = 12;
/** Less would leave more room to the note of the length than to the text. */
const MIN_TEXT_ROOM = 40;
const MAX_DEPTH = 3;

/** A value as Java would print it, in about `room` characters. It is read from fields, so no code runs. */
export async function preview(vm: Vm, value: Value, room: number): Promise<Preview> {
  if (value.type === 'object' && value.tag === 's') return showText(vm, value, room === VALUE_ROOM ? TEXT_ROOM : room);
  return { text: await new Previewer(vm).show(value, room) };
}

async function showText(vm: Vm, object: JavaObject, room: number): Promise<Preview> {
  const { text, length } = await vm.heap.textStart(object, room);
  return previewText(text, room, length);
}

export function previewText(start: string, room: number, length = start.length): Preview {
  if (length <= room) return { text: quote(start, '"') };
  const rest = `… (${length} chars)`;
  const text = start.slice(0, Math.max(MIN_ROOM, room - rest.length - 2)).replace(/\p{Cs}$/u, '');
  return { text: quote(text, '"') + rest, truncated: true };
}

/** Reads one part after the other, and only while there is room, so the cost follows the text and not the value. */
class Previewer {
  readonly #vm: Vm;
  /** The objects that the current part lies inside. */
  readonly #path: bigint[] = [];

  constructor(vm: Vm) {
    this.#vm = vm;
  }

  async show(value: Value, room: number): Promise<string> {
    if (value.type === 'null' || value.type === 'void') return value.type;
    if (value.type !== 'object') return showPrimitive(value);
    if (this.#path.includes(value.id)) return '[Circular]';
    this.#path.push(value.id);
    try {
      return await this.#showObject(value, Math.max(room, MIN_ROOM));
    } catch (error) {
      if (error instanceof JdwpError) return `<${error.message}>`;
      if (error instanceof UnknownLayout) return this.#showFields(value, await this.#vm.heap.typeOf(value), room);
      throw error;
    } finally {
      this.#path.pop();
    }
  }

  async #showObject(object: JavaObject, room: number): Promise<string> {
    const vm = this.#vm;
    if (object.tag === 's') return (await showText(vm, object, Math.max(room, MIN_TEXT_ROOM))).text;
    const type = await vm.heap.typeOf(object);
    const lineage = (await type.lineage()).map(({ name }) => name);
    if (lineage.includes('java.lang.AbstractStringBuilder')) return (await showText(vm, object, room)).text;
    if (lineage.includes('java.lang.Throwable')) return this.#showThrowable(object, type, room);

    const format = lineage.map((name) => JDK_FORMATS.get(name)).find(Boolean);
    if (format) {
      return format({ vm, object, fields: await vm.heap.fields(object), show: (part) => this.show(part, room) });
    }
    const items = await itemsOf(vm, object);
    return items ? this.#showItems(items, room) : this.#showFields(object, type, room);
  }

  async #showThrowable(object: JavaObject, type: ClassType, room: number): Promise<string> {
    // Where a class works its message out, the stored one may be no part of that.
    const { owner } = await type.method('getMessage');
    if (!/^java\.lang\.(Throwable|NullPointerException)$/.test(owner.name)) return this.#showFields(object, type, room);
    const message = (await this.#vm.heap.fields(object)).link('detailMessage');
    return simpleName(type.name) + (message ? `: ${await this.show(message, room)}` : '');
  }

  async #showItems(items: Items, room: number): Promise<string> {
    const [open, close] = items.isMap ? '{}' : '[]';
    const parts: string[] = [];
    let left = this.#path.length > MAX_DEPTH ? 0 : room - MIN_ROOM / 2;
    const queue: Entry[] = [];
    while (parts.length < items.size && left > 0) {
      const chunk = Math.min(items.size - parts.length, Math.ceil(left / MIN_ROOM));
      if (queue.length === 0) queue.push(...(await items.read(parts.length, chunk)));
      const entry = queue.shift();
      if (!entry) break;
      const key = entry.key ? `${await this.show(entry.key, left / 2)}=` : '';
      const part = key + (await this.show(entry.value, shareOf(left - key.length, items.size - parts.length)));
      parts.push(part);
      left -= part.length + 2;
    }
    const more = items.size - parts.length;
    if (more > 0) parts.push(`… ${more} ${parts.length > 0 ? 'more' : 'in all'}`);
    return open + parts.join(', ') + close;
  }

  async #showFields(object: JavaObject, type: ClassType, room: number): Promise<string> {
    const name = simpleName(type.name);
    const [open, close] = (await type.superclass())?.name === 'java.lang.Record' ? '[]' : '{}';
    const fields = (await this.#vm.heap.fields(object)).all.filter(isWorthShowing);
    const parts: string[] = [];
    let left = this.#path.length > MAX_DEPTH ? 0 : room - name.length;
    for (const { field, value } of fields) {
      if (left <= 0) break;
      const part = `${field.name}=${await this.show(value, shareOf(left - field.name.length, fields.length - parts.length))}`;
      parts.push(part);
      left -= part.length + 2;
    }
    if (parts.length < fields.length) parts.push('…');
    return name + open + parts.join(', ') + close;
  }
}

export function isWorthShowing({ field, value }: FieldValue): boolean {
  if (field.owner.name === 'java.lang.Throwable') return field.name === 'detailMessage' && value.type !== 'null';
  return !field.isSynthetic;
}

/** One long part must not crowd out all that follow it. */
function shareOf(room: number, partsLeft: number): number {
  return Math.floor(partsLeft > 1 ? room * 0.7 : room);
}
