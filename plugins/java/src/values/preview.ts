import type { ClassType } from '../mirrors/class-type.ts';
import { UnknownLayout, type FieldValue } from '../mirrors/fields.ts';
import { simpleName } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import { JdwpError } from '../wire/protocol.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import { itemsOf } from './collections.ts';
import { showPrimitive } from './format.ts';
import { arrayItems, sliced, type Entry, type Items } from './items.ts';
import { causeOf, knownMessage } from './messages.ts';
import { JDK_FORMATS } from './jdk-values.ts';
import { previewSpan, previewText, type Preview, type Span } from './texts.ts';

/** The characters that a variable's preview aims at. */
export const VALUE_ROOM = 140;
const TEXT_ROOM = 230;
/** Even the last part of a full preview gets this much. */
const MIN_ROOM = 12;
const MIN_TEXT_ROOM = 30;
const MAX_DEPTH = 3;
/** Within it, the stack of this process cannot run out. */
const MAX_WHOLE_DEPTH = 500;

/** A value as Java would print it, in about `room` characters. It is read from fields, so no code runs. */
export async function preview(vm: Vm, value: Value, room: number): Promise<Preview> {
  const isText = value.type === 'object' && value.tag === 's';
  return new Previewer(vm, false).preview(value, isText && room === VALUE_ROOM ? TEXT_ROOM : room);
}

/** Nothing is cut, at any depth, from a value that fits. */
export async function wholePreview(vm: Vm, value: Value, room: number): Promise<Preview> {
  const whole = await new Previewer(vm, true).preview(value, room);
  if (!whole.truncated && whole.text.length <= room) return whole;
  return { ...(await new Previewer(vm, false).preview(value, room)), truncated: true };
}

/** Reads one part after the other, and only while there is room, so the cost follows the text and not the value. */
class Previewer {
  readonly #vm: Vm;
  /** Each part may take all the room that is left, and the first cut ends the reading. */
  readonly #isWhole: boolean;
  /** The objects that the current part lies inside. */
  readonly #path: bigint[] = [];
  #isCut = false;

  constructor(vm: Vm, isWhole: boolean) {
    this.#vm = vm;
    this.#isWhole = isWhole;
  }

  async preview(value: Value, room: number): Promise<Preview> {
    return { text: await this.#show(value, room), truncated: this.#isCut || undefined };
  }

  async #show(value: Value, room: number): Promise<string> {
    if (value.type === 'null' || value.type === 'void') return value.type;
    if (value.type !== 'object') return showPrimitive(value);
    if (this.#path.includes(value.id)) return '[Circular]';
    this.#path.push(value.id);
    try {
      return await this.#showObject(value, this.#isWhole ? room : Math.max(room, MIN_ROOM));
    } catch (error) {
      if (error instanceof JdwpError) return `<${error.message}>`;
      if (error instanceof UnknownLayout) return await this.#showFields(value, await this.#vm.heap.typeOf(value), room);
      throw error;
    } finally {
      this.#path.pop();
    }
  }

  async #showObject(object: JavaObject, room: number): Promise<string> {
    const vm = this.#vm;
    if (object.tag === 's') return this.#showText(object, room);
    const type = await vm.heap.typeOf(object);
    const lineage = (await type.lineage()).map(({ name }) => name);
    if (lineage.includes('java.lang.AbstractStringBuilder')) return this.#showText(object, room);
    if (lineage.includes('java.lang.Throwable')) return this.#showThrowable(object, type, room);
    if (/^(byte|char)\[]$/.test(type.name)) {
      return this.#showSpan({ array: object, start: 0, count: await vm.heap.length(object) }, room);
    }

    const format = lineage.map((name) => JDK_FORMATS.get(name)).find(Boolean);
    if (format) {
      return format({
        vm,
        object,
        fields: await vm.heap.fields(object),
        show: (part) =>
          this.#hasRoom(room) || part.type !== 'object' ? this.#show(part, room - 1) : this.#showLeaf(part, room),
        span: (span, used = 0) => this.#showSpan(span, room - used),
        text: (string) => this.#showBare(string, room),
      });
    }
    const items = await itemsOf(vm, object);
    return items ? this.#showItems(items, room) : this.#showFields(object, type, room);
  }

  /** Holders such as `Optional` can lie in each other without end. The parts of a date have to be shown at any depth. */
  async #showLeaf(object: JavaObject, room: number): Promise<string> {
    if (this.#path.length <= 2 * MAX_DEPTH + 2) return this.#show(object, room);
    this.#isCut = true;
    return '…';
  }

  async #showText(object: JavaObject, room: number): Promise<string> {
    const limit = this.#textRoom(room);
    const { text, length } = await this.#vm.heap.textStart(object, limit);
    return this.#take(previewText(text, limit, length));
  }

  /** Without quotes, as for a path or an enum's name. */
  async #showBare(object: JavaObject, room: number): Promise<string> {
    const limit = Math.max(room, TEXT_ROOM);
    const { text, length } = await this.#vm.heap.textStart(object, limit);
    return this.#take({ text: length > limit ? `${text.slice(0, -1)}…` : text, truncated: length > limit });
  }

  /** Bytes have a `b` before their text, which tells them from a string. */
  async #showSpan(span: Span, room: number): Promise<string> {
    const { heap } = this.#vm;
    const prefix = (await heap.typeOf(span.array)).name === 'byte[]' ? 'b' : '';
    const text = await previewSpan(heap, span, this.#textRoom(room) - prefix.length);
    if (text) return prefix + this.#take(text);
    return this.#showItems(sliced(await arrayItems(heap, span.array), span.start, span.count), room);
  }

  async #showThrowable(object: JavaObject, type: ClassType, room: number): Promise<string> {
    const limit = this.#textRoom(room);
    const [message, cause] = await Promise.all([knownMessage(this.#vm, object, limit), causeOf(this.#vm, object)]);
    // A wrapper's message is often no more than its cause's text.
    const isEcho = cause && message?.startsWith((await this.#vm.heap.typeOf(cause)).name);
    const share = this.#textRoom(cause ? this.#shareOf(room, 2) : room);
    const own =
      message === undefined
        ? await this.#showFields(object, type, room)
        : simpleName(type.name) + (message && !isEcho ? `: ${this.#take(previewText(message, share))}` : '');
    if (!cause) return own;
    const left = room - own.length - MIN_ROOM;
    this.#isCut ||= left <= 0;
    return `${own}, caused by ${left > 0 ? await this.#show(cause, left) : '…'}`;
  }

  async #showItems(items: Items, room: number): Promise<string> {
    const [open, close] = items.isMap ? '{}' : '[]';
    const rest = `… ${items.size} item${items.size > 1 ? 's' : ''}`;
    const parts: string[] = [];
    // Each item takes a character, a comma and a space.
    let left = this.#isWhole && 3 * items.size > room ? 0 : room;
    const queue: Entry[] = [];
    while (parts.length < items.size && this.#hasRoom(left)) {
      const chunk = Math.min(items.size - parts.length, Math.ceil(left / MIN_ROOM));
      if (queue.length === 0) queue.push(...(await items.read(parts.length, chunk)));
      const entry = queue.shift();
      if (!entry) break;
      const key = entry.key ? `${await this.#show(entry.key, this.#isWhole ? left : left >> 1)}=` : '';
      const part = key + (await this.#show(entry.value, this.#shareOf(left - key.length, items.size - parts.length)));
      parts.push(part);
      left -= part.length + 2;
    }
    if (parts.length < items.size || (left < 0 && parts.length > 1 && this.#path.length === 1)) {
      // The count must not be what the host cuts off.
      while (parts.length > 1 && left < rest.length + 2) left += (parts.pop() ?? '').length + 2;
      parts.push(this.#take({ text: rest, truncated: true }));
    }
    return open + parts.join(', ') + close;
  }

  async #showFields(object: JavaObject, type: ClassType, room: number): Promise<string> {
    const name = simpleName(type.name);
    const [open, close] = (await type.superclass())?.name === 'java.lang.Record' ? '[]' : '{}';
    const fields = (await this.#vm.heap.fields(object)).all.filter(isWorthShowing);
    const parts: string[] = [];
    let left = room - name.length;
    for (const { field, value } of fields) {
      if (!this.#hasRoom(left)) break;
      const share = this.#shareOf(left - field.name.length, fields.length - parts.length);
      const part = `${field.name}=${await this.#show(value, share)}`;
      parts.push(part);
      left -= part.length + 2;
    }
    if (parts.length < fields.length) parts.push(this.#take({ text: '…', truncated: true }));
    return name + open + parts.join(', ') + close;
  }

  #take({ text, truncated = false }: Preview): string {
    this.#isCut ||= truncated;
    return text;
  }

  #hasRoom(left: number): boolean {
    const depth = this.#path.length;
    return left > 0 && (this.#isWhole ? !this.#isCut && depth <= MAX_WHOLE_DEPTH : depth <= MAX_DEPTH);
  }

  #textRoom(room: number): number {
    return this.#path.length > 1 ? Math.max(room, MIN_TEXT_ROOM) : Math.max(room, MIN_ROOM);
  }

  /** One long part must not crowd out all that follow it. */
  #shareOf(room: number, partsLeft: number): number {
    return Math.floor(partsLeft > 1 && !this.#isWhole ? room * 0.7 : room);
  }
}

export function isWorthShowing({ field, value }: FieldValue): boolean {
  if (field.owner.name === 'java.lang.Throwable') return field.name === 'detailMessage' && value.type !== 'null';
  return !field.isSynthetic;
}
