import { lazy } from '../lazy.ts';
import type { Reader } from '../wire/codec.ts';
import type { Connection } from '../wire/connection.ts';
import { onJdwpError, TYPE_TAGS, type Command } from '../wire/protocol.ts';
import type { JavaObject, TypeRef, Value } from '../wire/value.ts';
import { ConstantPool } from './constant-pool.ts';
import { Method, MODIFIERS } from './method.ts';
import { nameOf } from './type-names.ts';

export interface Field {
  owner: ClassType;
  id: bigint;
  name: string;
  typeName: string;
  /** Its signature with type arguments. Empty if it has none. */
  generic: string;
  modifiers: number;
  isStatic: boolean;
  isFinal: boolean;
  isSynthetic: boolean;
}

const INITIALIZED = 4;
/** The minor version of a class that uses preview features. */
const PREVIEW = 0xffff;

/** A class, an interface or an array type. Each fact is asked of the JVM once. */
export class ClassType implements TypeRef {
  readonly #wire: Connection;
  readonly #resolve: (ref: TypeRef) => Promise<ClassType>;
  readonly tag: number;
  readonly id: bigint;
  readonly name: string;
  /** Its loading is being handled, so none of its code has run. */
  isLoading = false;

  constructor(
    { tag, id, name }: TypeRef & { name: string },
    wire: Connection,
    resolve: (ref: TypeRef) => Promise<ClassType>,
  ) {
    this.#wire = wire;
    this.#resolve = resolve;
    this.tag = tag;
    this.id = id;
    this.name = name;
  }

  get isInterface(): boolean {
    return this.tag === TYPE_TAGS.interface;
  }

  /** The name of the file, without its folder. */
  readonly sourceFile = lazy(() => this.#ask('Type.SourceFile').then((data) => data.string(), onJdwpError(undefined)));

  /** 0 stands for the boot loader. */
  readonly loader = lazy(async () => (await this.#ask('Type.ClassLoader')).id('object'));

  readonly superclass = lazy(async (): Promise<ClassType | undefined> => {
    if (this.tag !== TYPE_TAGS.class) return undefined;
    const id = (await this.#ask('Class.Superclass')).id('type');
    return id === 0n ? undefined : this.#resolve({ tag: TYPE_TAGS.class, id });
  });

  /** This class and its superclasses, nearest first. */
  readonly lineage = lazy(async (): Promise<ClassType[]> => {
    const parent = await this.superclass();
    return [this, ...(parent ? await parent.lineage() : [])];
  });

  /** The lineage, and then every interface. */
  readonly supertypes = lazy(async (): Promise<ClassType[]> => {
    const [lineage, data] = await Promise.all([this.lineage(), this.#ask('Type.Interfaces')]);
    const interfaces = await Promise.all(
      data.list(() => data.id('type')).map((id) => this.#resolve({ tag: TYPE_TAGS.interface, id })),
    );
    const inherited = await Promise.all([...interfaces, ...lineage.slice(1, 2)].map((type) => type.supertypes()));
    return [...new Set([...lineage, ...inherited.flat()])];
  });

  /** Those that it declares itself. */
  readonly fields = lazy(async (): Promise<Field[]> => {
    const data = await this.#ask('Type.FieldsWithGeneric');
    return data.list(() => {
      const [id, name, signature] = [data.id('field'), data.string(), data.string()];
      const [generic, modifiers] = [data.string(), data.int()];
      return {
        owner: this,
        id,
        name,
        typeName: nameOf(signature),
        generic,
        modifiers,
        isStatic: (modifiers & MODIFIERS.static) !== 0,
        isFinal: (modifiers & MODIFIERS.final) !== 0,
        isSynthetic: (modifiers & MODIFIERS.synthetic) !== 0,
      };
    });
  });

  /** All that an instance has, the nearest class's first. */
  readonly instanceFields = lazy(async (): Promise<Field[]> => {
    const declared = await Promise.all((await this.lineage()).map((type) => type.fields()));
    return declared.flat().filter(({ isStatic }) => !isStatic);
  });

  /** As written in the source, also for a nested class. */
  readonly modifiers = lazy(async () => (await this.#ask('Type.Modifiers')).int());

  /** Its type parameters and its supertypes' type arguments. Empty if there are none. */
  readonly genericSignature = lazy(async () => {
    const data = await this.#ask('Type.SignatureWithGeneric');
    return [data.string(), data.string()][1] as string;
  });

  #methods: Promise<Method[]> | undefined;
  #pool: Promise<ConstantPool> | undefined;

  constantPool(): Promise<ConstantPool> {
    return (this.#pool ??= this.#ask('Type.ConstantPool').then((data) => new ConstantPool(data.int(), data.bytes())));
  }

  /** The classes that its code names, and all that are declared directly inside it. */
  readonly referencedClasses = lazy(
    async () => new Set(this.tag === TYPE_TAGS.array ? [] : (await this.constantPool()).classNames),
  );

  /** Those that it declares itself. */
  methods(): Promise<Method[]> {
    return (this.#methods ??= this.#ask('Type.MethodsWithGeneric').then((data) =>
      data.list(
        () =>
          new Method(this, this.#wire, {
            id: data.id('method'),
            name: data.string(),
            signature: data.string(),
            generic: data.string(),
            modifiers: data.int(),
          }),
      ),
    ));
  }

  /** After a hot swap. Nothing else about a class can change. */
  forgetCode(): void {
    this.#methods = this.#pool = undefined;
  }

  /** Declared or inherited, by its name and the start of its signature. */
  async method(name: string, signature = '()'): Promise<Method> {
    for (const type of await this.supertypes()) {
      const found = (await type.methods()).find((each) => each.name === name && each.signature.startsWith(signature));
      if (found) return found;
    }
    throw new Error(`${this.name} has no method ${name}${signature}`);
  }

  /** Declared or inherited. */
  async field(name: string): Promise<Field | undefined> {
    const declared = await Promise.all((await this.supertypes()).map((type) => type.fields()));
    return declared.flat().find((field) => field.name === name);
  }

  async isSubtypeOf(name: string): Promise<boolean> {
    return this.name === name || (await this.supertypes()).some((type) => type.name === name);
  }

  async isInitialized(): Promise<boolean> {
    return ((await this.#ask('Type.Status')).int() & INITIALIZED) !== 0;
  }

  async usesPreview(): Promise<boolean> {
    const data = await this.#ask('Type.ClassFileVersion');
    return [data.int(), data.int()][1] === PREVIEW;
  }

  async classObject(): Promise<JavaObject> {
    return { type: 'object', tag: 'c', id: (await this.#ask('Type.ClassObject')).id('object') };
  }

  async staticValues(fields: Field[]): Promise<Value[]> {
    const data = await this.#wire.send('Type.GetValues', (out) =>
      out.id('type', this.id).list(fields, ({ id }) => out.id('field', id)),
    );
    return data.list(() => data.value());
  }

  #ask(command: Command): Promise<Reader> {
    return this.#wire.send(command, (out) => out.id('type', this.id));
  }
}
