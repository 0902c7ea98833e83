import { Elf } from '../../command/elf.ts';

export interface ElfSymbol {
  address: number;
  size: number;
}

const SYMBOL_BYTES = 24;
const TABLES = [
  ['.symtab', '.strtab'],
  ['.dynsym', '.dynstr'],
] as const;

/** An executable or a shared library, with the sections that have been read. Addresses are the file's own. */
export class Image {
  readonly elf: Elf;
  readonly #sections = new Map<string, Buffer>();
  readonly #symbols = new Map<string, Map<number, ElfSymbol>>();

  constructor(path: string) {
    this.elf = new Elf(path);
  }

  section(name: string): Buffer {
    let bytes = this.#sections.get(name);
    if (!bytes) this.#sections.set(name, (bytes = this.elf.content(name)));
    return bytes;
  }

  /** Nothing unless all of it lies in `.text`. */
  code(start: number, end: number): Buffer | undefined {
    const [text, first] = [this.section('.text'), this.elf.addressOf('.text')];
    return start >= first && start < end && end <= first + text.length
      ? text.subarray(start - first, end - first)
      : undefined;
  }

  /** The defined symbols whose mangled names hold a text. A `\0` at an end of it anchors it there. */
  symbols(text: string): ElfSymbol[] {
    const found = new Map<number, ElfSymbol>();
    const isAnchored = text.startsWith('\0');
    const wanted = isAnchored ? text.slice(1) : text;
    for (const [table, strings] of TABLES) {
      const names = this.section(strings);
      for (let at = names.indexOf(wanted); at >= 0; at = names.indexOf(wanted, at + 1)) {
        // A name may be stored as the end of a longer one.
        const symbol = this.#byName(table).get(isAnchored ? at : names.lastIndexOf(0, at) + 1);
        if (symbol) found.set(symbol.address, symbol);
      }
    }
    return [...found.values()];
  }

  #byName(table: string): Map<number, ElfSymbol> {
    let symbols = this.#symbols.get(table);
    if (symbols) return symbols;
    this.#symbols.set(table, (symbols = new Map()));
    const bytes = this.section(table);
    for (let at = 0; at + SYMBOL_BYTES <= bytes.length; at += SYMBOL_BYTES) {
      if (bytes.readUInt16LE(at + 6) === 0) continue;
      symbols.set(bytes.readUInt32LE(at), { address: bytes.readUInt32LE(at + 8), size: bytes.readUInt32LE(at + 16) });
    }
    return symbols;
  }
}
