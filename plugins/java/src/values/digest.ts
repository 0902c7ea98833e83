import { createHash } from 'node:crypto';
import { remember } from '../lazy.ts';
import type { ClassType, Field } from '../mirrors/class-type.ts';
import type { Heap } from '../mirrors/heap.ts';
import { isInternal } from '../mirrors/type-names.ts';
import { isPrimitiveType, type JavaObject, type Value } from '../wire/value.ts';

const MAX_OBJECTS = 100;
const MAX_REFERENCES = 1024;
const MAX_NUMBERS = 16_384;
const MAX_KNOWN = 50_000;
/** The JDK's classes that only hold values. Its others keep caches and locks, which change when they are only read. */
const HOLDERS =
  /^java\.(util\.(?!logging|regex|Locale|UUID|concurrent\.(locks|\w*(Pool|Executor)))|lang\.String(Builder|Buffer)$|nio\.Heap|io\.(ByteArrayOutputStream|\w+Writer)$)/;
/** A map makes these views on first use. */
const VIEWS = /^(keySet|entrySet|values|navigableKeySet|descendingMap|keySetView|toStringCache)$/;

/**
 * Tells whether anything inside a value has changed, as far as a fixed amount of reading reaches. An object keeps its
 * id from stop to stop, so one that cannot change need not be read.
 */
export class Digests {
  readonly #heap: Heap;
  readonly #types = new Map<bigint, ClassType>();
  readonly #fields = new Map<ClassType, Promise<Field[]>>();

  constructor(heap: Heap) {
    this.#heap = heap;
  }

  async of(root: JavaObject): Promise<string> {
    if (root.tag === 's') return String(root.id);
    if (this.#types.size > MAX_KNOWN) this.#types.clear();
    const hash = createHash('sha256');
    const seen = new Set([root.id]);
    for (let level = [root]; level.length > 0;) {
      const contents = await Promise.all(level.map((object) => this.#read(object)));
      level = [];
      for (const content of contents) {
        hash.update(Buffer.isBuffer(content) ? content : `${content.map(textOf).join()};`);
        for (const part of Buffer.isBuffer(content) ? [] : content) {
          if (seen.size >= MAX_OBJECTS) break;
          if (part.type !== 'object' || !'L['.includes(part.tag) || seen.has(part.id)) continue;
          seen.add(part.id);
          level.push(part);
        }
      }
    }
    return hash.digest('base64');
  }

  async #read(object: JavaObject): Promise<Value[] | Buffer> {
    const heap = this.#heap;
    const type = this.#types.get(object.id) ?? (await heap.typeOf(object));
    this.#types.set(object.id, type);
    if (object.tag === '[') {
      const length = await heap.length(object);
      return isPrimitiveType(type.name.slice(0, -2))
        ? heap.raw(object, 0, Math.min(length, MAX_NUMBERS))
        : heap.items(object, 0, Math.min(length, MAX_REFERENCES));
    }
    const fields = await remember(this.#fields, type, () => stateOf(type));
    return fields.length > 0 ? heap.values(object, fields) : [];
  }
}

async function stateOf(type: ClassType): Promise<Field[]> {
  const isHeld = ({ owner, name }: Field): boolean =>
    HOLDERS.test(isInternal(type.name) ? type.name : owner.name) && !VIEWS.test(name);
  return (await type.instanceFields()).filter((field) => !isInternal(field.owner.name) || isHeld(field));
}

function textOf(value: Value): string {
  return String(value.type === 'object' ? value.id : 'value' in value && value.value);
}
