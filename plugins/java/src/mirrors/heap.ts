import { remember } from '../lazy.ts';
import type { Connection } from '../wire/connection.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import type { ClassType, Field } from './class-type.ts';
import type { Classes } from './classes.ts';
import { Fields } from './fields.ts';

export interface TextPart {
  text: string;
  /** Of the whole string. */
  length: number;
}

/** Reads and writes objects. Nothing here runs any of the program's code. */
export class Heap {
  readonly #wire: Connection;
  readonly #classes: Classes;
  readonly #types = new Map<bigint, Promise<ClassType>>();
  readonly #kept = new Set<bigint>();

  constructor(wire: Connection, classes: Classes) {
    this.#wire = wire;
    this.#classes = classes;
  }

  typeOf({ id }: JavaObject): Promise<ClassType> {
    return remember(this.#types, id, async () =>
      this.#classes.get((await this.#wire.send('Object.Type', (out) => out.id('object', id))).type()),
    );
  }

  async fields(object: JavaObject): Promise<Fields> {
    const fields = await (await this.typeOf(object)).instanceFields();
    const values = fields.length > 0 ? await this.values(object, fields) : [];
    return new Fields(values.map((value, index) => ({ field: fields[index] as Field, value })));
  }

  /** `object` is left out for a static field. */
  async read(field: Field, object: JavaObject | undefined): Promise<Value> {
    const [value] = await (object && !field.isStatic
      ? this.values(object, [field])
      : field.owner.staticValues([field]));
    return value as Value;
  }

  async write(field: Field, object: JavaObject | undefined, value: Value): Promise<void> {
    const holder = field.isStatic ? undefined : object;
    await this.#wire.send(holder ? 'Object.SetValues' : 'Class.SetValues', (out) =>
      (holder ? out.id('object', holder.id) : out.id('type', field.owner.id))
        .int(1)
        .id('field', field.id)
        .untagged(value),
    );
  }

  async length({ id }: JavaObject): Promise<number> {
    return (await this.#wire.send('Array.Length', (out) => out.id('object', id))).int();
  }

  async items({ id }: JavaObject, start: number, count: number): Promise<Value[]> {
    if (count <= 0) return [];
    return (await this.#wire.send('Array.GetValues', (out) => out.id('object', id).int(start).int(count))).region();
  }

  /** The items of an array of primitives, each with its highest byte first. */
  async raw({ id }: JavaObject, start: number, count: number): Promise<Buffer> {
    if (count <= 0) return Buffer.alloc(0);
    const data = await this.#wire.send('Array.GetValues', (out) => out.id('object', id).int(start).int(count));
    data.byte();
    data.int();
    return data.rest();
  }

  async writeItems({ id }: JavaObject, start: number, values: Value[]): Promise<void> {
    if (values.length === 0) return;
    await this.#wire.send('Array.SetValues', (out) =>
      out
        .id('object', id)
        .int(start)
        .list(values, (value) => out.untagged(value)),
    );
  }

  /** The numbers in an array of primitives. */
  async numbers(array: JavaObject, count: number): Promise<number[]> {
    return (await this.items(array, 0, count)).map((item) => ('value' in item ? Number(item.value) : 0));
  }

  /** The start of a `String` or a `StringBuilder`, read from its array so that a huge one costs no more. */
  async textStart(object: JavaObject, limit: number): Promise<TextPart> {
    const fields = await this.fields(object);
    const array = fields.object('value');
    const isPacked = fields.has('coder');
    const width = isPacked ? 1 + fields.number('coder') : 1;
    const length = fields.has('count') ? fields.number('count') : (await this.length(array)) / width;
    const units = await this.numbers(array, Math.min(length, limit) * width);
    const bytes = isPacked ? Buffer.from(units) : Buffer.from(Uint16Array.from(units).buffer);
    return { text: bytes.toString(isPacked && width === 1 ? 'latin1' : 'utf16le'), length };
  }

  async text({ id }: JavaObject): Promise<string> {
    return (await this.#wire.send('String.Value', (out) => out.id('object', id))).string();
  }

  async newString(text: string): Promise<JavaObject> {
    const data = await this.#wire.send('Vm.CreateString', (out) => out.string(text));
    return this.keep({ type: 'object', tag: 's', id: data.id('object') });
  }

  async newArray(type: ClassType, values: Value[], length = values.length): Promise<JavaObject> {
    const data = await this.#wire.send('ArrayType.NewInstance', (out) => out.id('type', type.id).int(length));
    const array = await this.keep(data.object() as JavaObject);
    await this.writeItems(array, 0, values);
    return array;
  }

  /** Saves an object that the program does not refer to from the garbage collector, until the program moves. */
  async keep<V extends Value>(value: V): Promise<V> {
    if (value.type !== 'object' || this.#kept.has(value.id)) return value;
    await this.#wire.send('Object.DisableCollection', (out) => out.id('object', value.id));
    this.#kept.add(value.id);
    return value;
  }

  release(): void {
    for (const id of this.#kept) this.#wire.post('Object.EnableCollection', (out) => out.id('object', id));
    this.#kept.clear();
    this.#types.clear();
  }

  async values({ id }: JavaObject, fields: Field[]): Promise<Value[]> {
    const data = await this.#wire.send('Object.GetValues', (out) =>
      out.id('object', id).list(fields, (field) => out.id('field', field.id)),
    );
    return data.list(() => data.value());
  }
}
