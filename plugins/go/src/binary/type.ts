import { Kind } from '../delve/api.ts';

export interface Field {
  name: string;
  type: Type;
  offset: number;
  isEmbedded: boolean;
}

export interface Signature {
  params: Type[];
  results: Type[];
  /** Absent where nothing says. */
  isVariadic?: boolean;
}

export interface Parts {
  elem?: Type;
  key?: Type;
  length?: number;
  fields?: Field[];
  signature?: Signature;
  /** The runtime's struct behind a map, a channel or an interface. */
  layout?: Type;
  /** Of an interface that was read from source: each method's type, as a `runtimeType`. */
  methods?: Map<string, number>;
}

export const WORD = 8;

/** One of Go's types. Its parts are read on first use, since types refer to each other in circles. */
export class Type {
  /** As the linker spells it, with import paths. */
  readonly name: string;
  readonly kind: number;
  readonly size: number;
  /** Where the runtime's description of it is, among the others. 0 if the linker dropped that. */
  readonly runtimeType: number;
  readonly #read: () => Parts;
  #parts: Parts | undefined;

  constructor(name: string, kind: number, size: number, read: () => Parts = () => ({}), runtimeType = 0) {
    this.name = name;
    this.kind = kind;
    this.size = size;
    this.runtimeType = runtimeType;
    this.#read = read;
  }

  get parts(): Parts {
    return (this.#parts ??= this.#read());
  }

  get elem(): Type {
    return this.#part('elem');
  }

  get key(): Type {
    return this.#part('key');
  }

  get layout(): Type {
    return this.#part('layout');
  }

  get length(): number {
    return this.parts.length ?? 0;
  }

  get fields(): Field[] {
    return this.parts.fields ?? [];
  }

  get isNamed(): boolean {
    return !/^([*[<]|(map|chan|func|struct|interface)[ ([<]|go\.shape\.)/.test(this.name);
  }

  get isInteger(): boolean {
    return this.kind >= Kind.int && this.kind <= Kind.uintptr;
  }

  get isSigned(): boolean {
    return this.kind >= Kind.int && this.kind <= Kind.int64;
  }

  get isFloat(): boolean {
    return this.kind === Kind.float32 || this.kind === Kind.float64;
  }

  get isComplex(): boolean {
    return this.kind === Kind.complex64 || this.kind === Kind.complex128;
  }

  get isNumber(): boolean {
    return this.kind >= Kind.int && this.kind <= Kind.complex128;
  }

  get canBeNil(): boolean {
    return this.kind > Kind.array && this.kind !== Kind.string && this.kind !== Kind.struct;
  }

  get isEmptyInterface(): boolean {
    return this.parts.layout ? this.layout.name === 'runtime.eface' : this.parts.methods?.size === 0;
  }

  get alignment(): number {
    if (this.kind === Kind.array) return this.elem.alignment;
    if (this.kind === Kind.struct) return Math.max(1, ...this.fields.map(({ type }) => type.alignment));
    return Math.min(this.isComplex ? this.size / 2 : this.size, WORD);
  }

  get hasPointers(): boolean {
    if (this.kind === Kind.array) return this.size > 0 && this.elem.hasPointers;
    return this.kind === Kind.struct ? this.fields.some(({ type }) => type.hasPointers) : this.kind > Kind.array;
  }

  field(name: string): Field {
    const field = this.fields.find((each) => each.name === name);
    if (!field) throw new Error(`${this.name} has no field ${name}`);
    return field;
  }

  /** Whether the two have one underlying type, but for tags and the direction of a channel. */
  isLike(other: Type): boolean {
    if (this.name === other.name) return true;
    if (this.kind !== other.kind || this.size !== other.size) return false;
    if (this.kind === Kind.interface) return this.isEmptyInterface === other.isEmptyInterface;
    const [own, others] = [this.#inner, other.#inner];
    const isSame = (a: Type, b?: Type): boolean =>
      a.name === b?.name || (b !== undefined && !a.isNamed && !b.isNamed && a.isLike(b));
    return (
      own.length === others.length &&
      own.every((type, index) => isSame(type, others[index])) &&
      this.fields.every(({ name }, index) => name === other.fields[index]?.name)
    );
  }

  get #inner(): Type[] {
    const { key, elem, signature } = this.parts;
    const all = [key, elem, ...this.fields.map(({ type }) => type), signature?.params, signature?.results];
    return all.flatMap((each) => each ?? []);
  }

  #part(name: 'elem' | 'key' | 'layout'): Type {
    const part = this.parts[name];
    if (!part) throw new Error(`The binary does not describe ${this.name}`);
    return part;
  }
}

export function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

/** `a/b.List[int,string]` is the prefix `a/b`, the name `List` and two arguments. */
export function splitName(whole: string): { prefix: string; name: string; args: string[] } {
  const [, prefix = '', name = whole, list = ''] = /^([^[]*)\.([^.[]+)(?:\[(.*)\])?$/s.exec(whole) ?? [];
  const args = list ? [''] : [];
  let depth = 0;
  for (const [piece] of list.matchAll(/"(?:\\.|[^"])*"|./gs)) {
    depth += Number('([{'.includes(piece)) - Number(')]}'.includes(piece));
    if (piece === ',' && depth === 0) args.push('');
    else args[args.length - 1] += piece;
  }
  return { prefix, name, args };
}
