import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { inflateSync } from 'node:zlib';

/** What an evaluation needs of a 64-bit ELF, PE or Mach-O file. */
export interface ObjectFile {
  /** DWARF's, by what follows `debug_`. */
  sections: Map<string, Buffer>;
  /** Where the dictionary of each instance of a generic is. Only the symbol table says. */
  dictionaries: Map<string, bigint>;
  modified: number;
}

type Read = (offset: number | bigint, length: number | bigint) => Buffer;

const WANTED = /^(?:\.|__)z?debug_(info|abbrev|addr|str)$/;
const DICTIONARY = '..dict.';
const ELF_COMPRESSED = 0x800;
const MACH_SEGMENT = 0x19;

export function readObjectFile(path: string): ObjectFile {
  const descriptor = openSync(path, 'r');
  try {
    const { size, mtimeMs } = fstatSync(descriptor);
    const read: Read = (offset, length) => {
      if (Number(offset) + Number(length) > size) throw new Error('the file is cut short');
      const bytes = Buffer.alloc(Number(length));
      readSync(descriptor, bytes, 0, bytes.length, Number(offset));
      return bytes;
    };
    const file: ObjectFile = { sections: new Map(), dictionaries: new Map(), modified: mtimeMs };
    const magic = read(0, 6).toString('latin1');
    if (magic === '\x7fELF\x02\x01') readElf(read, file);
    else if (magic.startsWith('MZ')) readPe(read, file);
    else if (magic.startsWith('\xcf\xfa\xed\xfe')) readMachO(read, file);
    return file;
  } finally {
    closeSync(descriptor);
  }
}

function readElf(read: Read, file: ObjectFile): void {
  const header = read(0, 64);
  const headers = rows(read(header.readBigUInt64LE(40), 64 * header.readUInt16LE(60)), 64);
  const content = (row: Buffer | undefined): Buffer =>
    row ? read(row.readBigUInt64LE(24), row.readBigUInt64LE(32)) : Buffer.alloc(0);
  const names = content(headers[header.readUInt16LE(62)]);
  for (const row of headers) {
    const name = textAt(names, row.readUInt32LE(0));
    const isCompressed = row.readUInt32LE(8) & ELF_COMPRESSED;
    addSection(file, name, () => (isCompressed ? inflateSync(content(row).subarray(24)) : content(row)));
    if (name !== '.symtab') continue;
    const strings = content(headers[row.readUInt32LE(40)]);
    for (const symbol of rows(content(row), 24)) {
      const symbolName = textAt(strings, symbol.readUInt32LE(0));
      if (symbolName.includes(DICTIONARY)) file.dictionaries.set(symbolName, symbol.readBigUInt64LE(8));
    }
  }
}

function readPe(read: Read, file: ObjectFile): void {
  const start = read(60, 4).readUInt32LE() + 4;
  const header = read(start, 52);
  const symbols = read(header.readUInt32LE(8), 18 * header.readUInt32LE(12));
  const stringsAt = header.readUInt32LE(8) + symbols.length;
  const strings = read(stringsAt, read(stringsAt, 4).readUInt32LE());
  const headers = rows(read(start + 20 + header.readUInt16LE(16), 40 * header.readUInt16LE(2)), 40);
  for (const row of headers) {
    // A long name is a slash and its place among the strings.
    const name = textAt(row.subarray(0, 8), 0).replace(/^\/(\d+)/, (_, at) => textAt(strings, Number(at)));
    addSection(file, name, () => read(row.readUInt32LE(20), Math.min(row.readUInt32LE(8), row.readUInt32LE(16))));
  }
  for (const symbol of rows(symbols, 18)) {
    const name = symbol.readUInt32LE(0) === 0 ? textAt(strings, symbol.readUInt32LE(4)) : '';
    const section = headers[symbol.readInt16LE(12) - 1];
    if (!section || !name.includes(DICTIONARY)) continue;
    file.dictionaries.set(name, header.readBigUInt64LE(44) + BigInt(section.readUInt32LE(12) + symbol.readUInt32LE(8)));
  }
}

function readMachO(read: Read, file: ObjectFile): void {
  const commands = read(32, read(20, 4).readUInt32LE());
  for (let at = 0; at < commands.length; at += commands.readUInt32LE(at + 4) || commands.length) {
    if (commands.readUInt32LE(at) !== MACH_SEGMENT) continue;
    for (const row of rows(commands.subarray(at + 72, at + commands.readUInt32LE(at + 4)), 80))
      addSection(file, textAt(row.subarray(0, 16), 0), () => read(row.readUInt32LE(48), row.readBigUInt64LE(40)));
  }
}

function addSection({ sections }: ObjectFile, name: string, read: () => Buffer): void {
  const key = WANTED.exec(name)?.[1];
  if (!key) return;
  const bytes = read();
  sections.set(key, bytes.toString('latin1', 0, 4) === 'ZLIB' ? inflateSync(bytes.subarray(12)) : bytes);
}

function rows(table: Buffer, size: number): Buffer[] {
  return Array.from({ length: table.length / size }, (_, index) => table.subarray(index * size, (index + 1) * size));
}

export function textAt(bytes: Buffer, start: number): string {
  const end = bytes.indexOf(0, start);
  return bytes.toString('utf8', start, end < 0 ? undefined : end);
}
