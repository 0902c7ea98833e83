import { remember } from '../lazy.ts';
import type { Connection } from '../wire/connection.ts';
import { TYPE_TAGS } from '../wire/protocol.ts';
import type { JavaObject, Location, TypeRef } from '../wire/value.ts';
import { ClassType } from './class-type.ts';
import type { Method } from './method.ts';
import { nameOf, signatureOf } from './type-names.ts';

const PREPARED = 2;

/** The JVM's classes, with one mirror for each. */
export class Classes {
  readonly #wire: Connection;
  readonly #types = new Map<bigint, Promise<ClassType>>();
  readonly #coreTypes = new Map<string, ClassType>();

  constructor(wire: Connection) {
    this.#wire = wire;
  }

  get(ref: TypeRef, signature?: string): Promise<ClassType> {
    return remember(this.#types, ref.id, async () => {
      signature ??= (await this.#wire.send('Type.Signature', (out) => out.id('type', ref.id))).string();
      return new ClassType({ ...ref, name: nameOf(signature) }, this.#wire, (other) => this.get(other));
    });
  }

  /** One for each class loader that has it ready for use. The JVM goes through all its classes for this. */
  async named(name: string): Promise<ClassType[]> {
    const signature = signatureOf(name);
    const data = await this.#wire.send('Vm.ClassesBySignature', (out) => out.string(signature));
    const found = data.list(() => ({ ...data.type(), status: data.int() }));
    const usable = found.filter(({ tag, status }) => tag === TYPE_TAGS.array || status & PREPARED);
    return Promise.all(usable.map((ref) => this.get(ref, signature)));
  }

  /** For a class that every JVM loads as it starts. */
  async core(name: string): Promise<ClassType> {
    const type = this.#coreTypes.get(name) ?? (await this.named(name))[0];
    if (!type) throw new Error(`the JVM has not loaded ${name} yet`);
    this.#coreTypes.set(name, type);
    return type;
  }

  async loaded(isWanted: (name: string) => boolean): Promise<ClassType[]> {
    const data = await this.#wire.send('Vm.AllClasses');
    const wanted: Promise<ClassType>[] = [];
    data.list(() => {
      const [ref, signature, status] = [data.type(), data.string(), data.int()];
      const isUsable = ref.tag !== TYPE_TAGS.array && status & PREPARED;
      if (isUsable && isWanted(nameOf(signature))) wanted.push(this.get(ref, signature));
    });
    return Promise.all(wanted);
  }

  /** The type that a `Class` object stands for. */
  async reflectedBy({ id }: JavaObject): Promise<ClassType> {
    return this.get((await this.#wire.send('ClassObject.ReflectedType', (out) => out.id('object', id))).type());
  }

  /** Nothing for a method that a hot swap has replaced. */
  async methodAt({ type, method }: Location): Promise<Method | undefined> {
    return (await (await this.get(type)).methods()).find(({ id }) => id === method);
  }
}
