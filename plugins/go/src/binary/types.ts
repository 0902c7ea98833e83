import { Kind } from '../delve/api.ts';
import { Tag, type Dwarf, type Entry } from './dwarf.ts';
import { alignUp, Type, WORD, type Field, type Parts, type Signature } from './type.ts';

/** In the order of their kinds. */
const BASIC =
  'bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 complex64 complex128'.split(
    ' ',
  );
/** For the types that the linker makes up for maps and channels, and gives no kind. */
const KINDS: Record<number, number> = { [Tag.array]: Kind.array, [Tag.struct]: Kind.struct };
const ALIASES = new Map(Object.entries({ byte: 'uint8', rune: 'int32', any: 'interface {}' }));

/** The binary's types, and those that an expression makes of them. There is one for each name. */
export class Types {
  readonly #dwarf: Dwarf;
  readonly #offsets = new Map<string, number>();
  readonly #byRuntimeType = new Map<number, number>();
  readonly #known = new Map<string, Type>();

  constructor(dwarf: Dwarf) {
    this.#dwarf = dwarf;
  }

  add({ name, offset, tag, kind, runtimeType }: Entry): void {
    if (!name || (kind === undefined && tag !== Tag.pointer)) return;
    this.#offsets.set(name, offset);
    if (runtimeType) this.#byRuntimeType.set(runtimeType, offset);
  }

  find(name: string): Type | undefined {
    const offset = this.#offsets.get(name);
    return this.#known.get(name) ?? (offset === undefined ? undefined : this.at(offset));
  }

  named(name: string): Type {
    const type = this.find(name) ?? this.predeclared(name);
    if (type) return type;
    if (name.startsWith('*')) return this.pointerTo(this.named(name.slice(1)));
    if (name.startsWith('[]')) return this.sliceOf(this.named(name.slice(2)));
    throw new Error(`The binary does not describe the type ${name}`);
  }

  predeclared(given: string): Type | undefined {
    const name = ALIASES.get(given) ?? given;
    if (/^(string|error|interface \{\})$/.test(name)) return this.find(name);
    const kind = BASIC.indexOf(name) + 1;
    const bits = name === 'bool' ? 8 : Number(/\d+/.exec(name)?.[0] ?? 64);
    return kind > 0 ? this.#make(name, kind, bits / 8, {}) : undefined;
  }

  /** The linker numbers the types that are declared inside functions. */
  declaredLocally(name: string): Type[] {
    const isNumbered = (each: string): boolean => each.startsWith(name) && /^·\d+$/.test(each.slice(name.length));
    return [...this.#offsets.keys()].filter(isNumbered).map((each) => this.named(each));
  }

  withRuntimeType(runtimeType: number): Type | undefined {
    const offset = this.#byRuntimeType.get(runtimeType);
    return offset === undefined ? undefined : this.at(offset);
  }

  at(offset: number): Type {
    const entry = this.#dwarf.entryAt(offset);
    if (entry.tag === Tag.typedef && !entry.kind) return this.at(entry.type ?? 0);
    const { name = '', tag, type } = entry;
    const kind =
      tag === Tag.pointer ? (type ? Kind.pointer : Kind.unsafePointer) : entry.kind || (KINDS[tag] ?? Kind.invalid);
    const size = entry.size ?? (kind === Kind.interface ? 2 * WORD : WORD);
    const made = this.#known.get(name) ?? new Type(name, kind, size, () => this.#read(entry, kind), entry.runtimeType);
    this.#known.set(name, made);
    return made;
  }

  /** Of a function or a function type. */
  signatureOf({ children }: Entry): Signature {
    const all = children
      .filter(({ tag }) => tag === Tag.parameter)
      .map((each) => (each.origin ? this.#dwarf.entryAt(each.origin) : each));
    const typesOf = (entries: Entry[]): Type[] => entries.map(({ type = 0 }) => this.at(type));
    return {
      params: typesOf(all.filter(({ isResult }) => !isResult)),
      results: typesOf(all.filter(({ isResult }) => isResult)),
    };
  }

  pointerTo(elem: Type): Type {
    return this.#make(`*${elem.name}`, Kind.pointer, WORD, { elem });
  }

  sliceOf(elem: Type): Type {
    return this.#make(`[]${elem.name}`, Kind.slice, 3 * WORD, { elem });
  }

  arrayOf(length: number, elem: Type): Type {
    return this.#make(`[${length}]${elem.name}`, Kind.array, length * elem.size, { elem, length });
  }

  mapOf(key: Type, elem: Type): Type {
    return this.#make(`map[${key.name}]${elem.name}`, Kind.map, WORD, { key, elem });
  }

  chanOf(word: string, elem: Type): Type {
    return this.#make(`${word} ${elem.name}`, Kind.chan, WORD, { elem });
  }

  funcOf(signature: Signature): Type {
    const [params = '', results = ''] = [signature.params, signature.results].map((types, isResults) =>
      types
        .map(({ name }, index) =>
          signature.isVariadic && !isResults && index === types.length - 1 ? name.replace('[]', '...') : name,
        )
        .join(', '),
    );
    const name = `func(${params}) ${signature.results.length > 1 ? `(${results})` : results}`.trim();
    return this.#make(name, Kind.func, WORD, { signature });
  }

  structOf(name: string, members: Omit<Field, 'offset'>[]): Type {
    let end = 0;
    const fields = members.map((member) => {
      const offset = alignUp(end, member.type.alignment);
      end = offset + member.type.size;
      return { ...member, offset };
    });
    // A pointer to an empty last field must not point past the struct.
    if (end > 0 && fields.at(-1)?.type.size === 0) end++;
    const size = alignUp(end, Math.max(1, ...fields.map(({ type }) => type.alignment)));
    return this.#make(name, Kind.struct, size, { fields });
  }

  interfaceOf(name: string, methods: Map<string, number>): Type {
    return this.#make(name, Kind.interface, 2 * WORD, { methods });
  }

  /** A type that the source declares, and the binary lacks. */
  define(name: string, { kind, size, parts }: Type): Type {
    return this.#make(name, kind, size, parts);
  }

  #make(name: string, kind: number, size: number, parts: Parts): Type {
    const type = this.find(name) ?? new Type(name, kind, size, () => parts);
    this.#known.set(name, type);
    return type;
  }

  #read(entry: Entry, kind: number): Parts {
    const at = (offset: number | undefined): Type | undefined => (offset ? this.at(offset) : undefined);
    const { children } = entry;
    switch (kind) {
      case Kind.pointer:
      case Kind.array:
        return { elem: at(entry.type), length: children[0]?.count };
      case Kind.struct:
        return {
          fields: children.map(({ name = '', type = 0, position = 0, isEmbedded }) => ({
            name,
            type: this.at(type),
            offset: position,
            isEmbedded: Boolean(isEmbedded),
          })),
        };
      case Kind.func: {
        // Older linkers do not tell results from parameters.
        const isUnclear = children.every(({ isResult }) => !isResult) && !/^func\([^()]*\)$/.test(entry.name ?? '');
        const isVariadic = children.some(({ tag }) => tag === Tag.moreParameters);
        return { signature: isUnclear && !this.#marksResults ? undefined : { ...this.signatureOf(entry), isVariadic } };
      }
      case Kind.interface:
        return { layout: at(entry.type) };
      default:
        return { key: at(entry.key), elem: at(entry.elem), layout: at(entry.type)?.parts.elem };
    }
  }

  /** The runtime always has this type, for its hash functions. */
  get #marksResults(): boolean {
    const offset = this.#offsets.get('func(unsafe.Pointer, unsafe.Pointer) bool');
    return offset !== undefined && this.#dwarf.entryAt(offset).children.some(({ isResult }) => isResult);
  }
}
