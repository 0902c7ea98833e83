import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { inflateSync } from 'node:zlib';

const MAGIC = '7f454c460201';
const HEADER_BYTES = 64;
const COMPRESSED = 0x800n;
const COMPRESSION_HEADER_BYTES = 24;

interface Section {
  address: number;
  offset: number;
  size: number;
  isCompressed: boolean;
}

/** The sections of a 64-bit little-endian ELF file. Any other file, or a damaged one, has none. */
export class Elf {
  readonly path: string;
  /** Whether it is loaded at its own addresses, and not at ones of the loader's choice. */
  readonly isFixed: boolean = false;
  readonly #sections = new Map<string, Section>();

  constructor(path: string) {
    this.path = path;
    const header = this.#read(0, HEADER_BYTES);
    if (header.length < HEADER_BYTES || header.toString('hex', 0, 6) !== MAGIC) return;
    this.isFixed = header.readUInt16LE(16) === 2;
    const table = this.#read(Number(header.readBigUInt64LE(40)), header.readUInt16LE(60) * HEADER_BYTES);
    const entries = Array.from({ length: Math.floor(table.length / HEADER_BYTES) }, (_, index) => {
      const entry = table.subarray(index * HEADER_BYTES);
      return {
        name: entry.readUInt32LE(0),
        isCompressed: (entry.readBigUInt64LE(8) & COMPRESSED) !== 0n,
        address: Number(entry.readBigUInt64LE(16)),
        offset: Number(entry.readBigUInt64LE(24)),
        size: Number(entry.readBigUInt64LE(32)),
      };
    });
    const { offset = 0, size = 0 } = entries[header.readUInt16LE(62)] ?? {};
    const names = this.#read(offset, size);
    for (const entry of entries)
      this.#sections.set(names.toString('latin1', entry.name, names.indexOf(0, entry.name)), entry);
  }

  has(section: string): boolean {
    return this.#sections.has(section);
  }

  /** Whether one of the sections holds one of the texts. */
  holds(sections: string[], texts: string[]): boolean {
    return sections.some((name) => {
      const content = this.content(name);
      return texts.some((text) => content.includes(text));
    });
  }

  /** Where a section is loaded, in the file's own addresses. */
  addressOf(section: string): number {
    return this.#sections.get(section)?.address ?? 0;
  }

  /** The address after all that is loaded. */
  get extent(): number {
    return Math.max(0, ...[...this.#sections.values()].map(({ address, size }) => (address ? address + size : 0)));
  }

  content(name: string): Buffer {
    const { offset = 0, size = 0, isCompressed } = this.#sections.get(name) ?? {};
    const bytes = this.#read(offset, size);
    try {
      return isCompressed ? inflateSync(bytes.subarray(COMPRESSION_HEADER_BYTES)) : bytes;
    } catch {
      return bytes;
    }
  }

  #read(offset: number, size: number): Buffer {
    let file: number | undefined;
    try {
      file = openSync(this.path, constants.O_RDONLY | constants.O_NONBLOCK);
      const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(size, fstatSync(file).size - offset)));
      return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset));
    } catch {
      return Buffer.alloc(0);
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}
