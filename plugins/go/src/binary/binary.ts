import { Dwarf, Tag, type Entry } from './dwarf.ts';
import { readObjectFile } from './object-file.ts';
import type { Signature, Type } from './type.ts';
import { Types } from './types.ts';

export interface Code {
  name: string;
  entry: bigint;
  size: number;
  offset: number;
  isOptimized: boolean;
  /** The compiler made it, to lead to another. */
  isWrapper: boolean;
  /** Then its results may be missing from the debug information. */
  wasInlined: boolean;
}

/** What a program's file says of its functions, variables, constants and types. */
export class Binary {
  readonly types: Types;
  readonly modified: number;
  /** The functions that have been inlined somewhere. */
  readonly inlined = new Set<string>();
  /** The prefixes of the packages' symbols. */
  readonly packages = new Set<string>();
  /** How far the program is from the addresses in its file. */
  bias = 0n;
  readonly #dwarf: Dwarf;
  readonly #dictionaries: Map<string, bigint>;
  readonly #functions = new Map<string, Code>();
  readonly #data = new Map<string, number>();

  constructor(path: string) {
    const { sections, dictionaries, modified } = readObjectFile(path);
    this.modified = modified;
    this.#dictionaries = dictionaries;
    this.#dwarf = new Dwarf(sections);
    this.types = new Types(this.#dwarf);
    const code: [Entry, isOptimized: boolean][] = [];
    const abstract = new Map<number | undefined, string>();
    this.#dwarf.scan((entry, producer) => {
      const { tag, name = '', offset } = entry;
      if (tag === Tag.variable || tag === Tag.constant) this.#data.set(name, offset);
      else if (tag !== Tag.function) return this.types.add(entry);
      else if (entry.start) code.push([entry, !/ -N\b/.test(producer)]);
      else abstract.set(offset, name);
      this.packages.add(/^(?:[^[(]*\/)?[^.]*/.exec(name)?.[0] ?? '');
    });
    for (const name of abstract.values()) this.inlined.add(name);
    for (const [{ name: own, origin, start = 0, end = 0, offset, isWrapper }, isOptimized] of code) {
      const name = own ?? abstract.get(origin) ?? '';
      // Assembly has a twin of the same name, which takes its arguments as Go code does.
      if (this.#functions.has(name) && this.#dwarf.entryAt(offset).children.length === 0) continue;
      const size = end > start ? end - start : end;
      const facts = { isOptimized, isWrapper: Boolean(isWrapper), wasInlined: Boolean(origin) };
      this.#functions.set(name, { name, entry: BigInt(start), size, offset, ...facts });
    }
  }

  function(name: string): Code | undefined {
    const code = this.#functions.get(name);
    return code && { ...code, entry: code.entry + this.bias };
  }

  functionAt(address: bigint): Code | undefined {
    const wanted = address - this.bias;
    for (const { name, entry, size } of this.#functions.values())
      if (entry <= wanted && wanted - entry < size) return this.function(name);
    return undefined;
  }

  functionsLike(start: string, end: string): Code[] {
    const names = [...this.#functions.keys()].filter((name) => name.startsWith(start) && name.endsWith(end));
    return names.flatMap((name) => this.function(name) ?? []);
  }

  signatureOf({ offset }: Code): Signature {
    return this.types.signatureOf(this.#dwarf.entryAt(offset));
  }

  variable(name: string): { type: Type; address: bigint } | undefined {
    const { location, type } = this.#entryOf(name) ?? {};
    if (!location || !type) return undefined;
    return { type: this.types.at(type), address: location.readBigUInt64LE(1) + this.bias };
  }

  /** Only integers are there. One with no type is given as an `int`. */
  constant(name: string): { type: Type; value: bigint } | undefined {
    const { value, type } = this.#entryOf(name) ?? {};
    return value === undefined || !type ? undefined : { type: this.types.at(type), value };
  }

  dictionary(name: string): bigint | undefined {
    const address = this.#dictionaries.get(name);
    return address && address + this.bias;
  }

  #entryOf(name: string): Entry | undefined {
    const offset = this.#data.get(name);
    return offset === undefined ? undefined : this.#dwarf.entryAt(offset);
  }
}
