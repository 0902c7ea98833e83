import { resolve } from 'node:path';
import { AT } from './constants.ts';
import { readNumber, skipForm, type Unit } from './dwarf.ts';
import { lastAtMost, Reader } from './reader.ts';

export interface Row {
  address: number;
  file: number;
  line: number;
  /** From 1, or 0 if unknown. */
  column: number;
  isStatement: boolean;
  endsPrologue: boolean;
}

/** Which place in the source each instruction of a unit comes from. */
export class LineTable {
  /** By the numbers that rows and entries use. */
  readonly files: string[] = [];
  #run: (() => Row[]) | undefined;
  #rows: Row[] | undefined;

  constructor(unit: Unit) {
    const offset = unit.root.number(AT.lines);
    if (offset === undefined) return;
    const reader = new Reader(unit.image.section('.debug_line'), offset);
    const end = offset + 4 + reader.unsigned(4);
    const version = reader.unsigned(2);
    if (version >= 5) reader.at += 2;
    const program = reader.unsigned(4) + reader.at;
    reader.at += version >= 4 ? 2 : 1;
    const [isStatement, lineBase, lineRange] = [reader.unsigned(1) !== 0, reader.signed(1), reader.unsigned(1)];
    const operands = reader.block(reader.unsigned(1) - 1);
    const home = resolve('/', unit.root.text(AT.directory) ?? '');
    const [folders, files] =
      version >= 5 ? [readEntries(reader, unit), readEntries(reader, unit)] : readOldEntries(reader);
    this.files = files.map(({ name, folder }) => resolve(home, folders[folder]?.name ?? '', name));
    this.#run = () =>
      run(new Reader(reader.bytes.subarray(0, end), program), { isStatement, lineBase, lineRange, operands });
  }

  between(start: number, end: number): Row[] {
    const rows = (this.#rows ??= this.#run?.().sort((a, b) => a.address - b.address) ?? []);
    const after = (address: number): number =>
      lastAtMost(rows.length, (index) => (rows[index] as Row).address, address - 1) + 1;
    return rows.slice(after(start), after(end));
  }
}

interface Entry {
  name: string;
  folder: number;
}

function readEntries(reader: Reader, unit: Unit): Entry[] {
  const format = Array.from({ length: reader.unsigned(1) }, () => [reader.uleb(), reader.uleb()] as const);
  const entries: Entry[] = [];
  for (let count = Math.min(reader.uleb(), reader.bytes.length); count > 0; count--) {
    const entry = { name: '', folder: 0 };
    for (const [content, form] of format) {
      if (content === 1) entry.name = unit.readText(reader, form) ?? '';
      else if (content === 2) entry.folder = readNumber(reader, form);
      else skipForm(reader, form);
    }
    entries.push(entry);
  }
  return entries;
}

/** Before version 5, both lists count from 1. */
function readOldEntries(reader: Reader): [Entry[], Entry[]] {
  const [folders, files] = [[{ name: '', folder: 0 }], [{ name: '', folder: 0 }]];
  for (let name; (name = reader.text());) folders.push({ name, folder: 0 });
  for (let name; (name = reader.text()); reader.uleb(), reader.uleb()) files.push({ name, folder: reader.uleb() });
  return [folders, files];
}

function run(
  reader: Reader,
  header: { isStatement: boolean; lineBase: number; lineRange: number; operands: Buffer },
): Row[] {
  const { isStatement, lineBase, lineRange, operands } = header;
  const initial = { address: 0, file: 1, line: 1, column: 0, isStatement, endsPrologue: false };
  const rows: Row[] = [];
  let [row, isDiscarded] = [{ ...initial }, false];
  const add = (): void => {
    if (!isDiscarded) rows.push({ ...row });
    row.endsPrologue = false;
  };
  while (reader.at < reader.bytes.length) {
    const code = reader.unsigned(1);
    const special = code - operands.length - 1;
    if (special >= 0) {
      row.address += Math.floor(special / lineRange);
      row.line += lineBase + (special % lineRange);
      add();
    } else if (code === 0) {
      const extended = reader.block(reader.uleb());
      if (extended[0] === 1) row = { ...initial };
      if (extended[0] !== 2) continue;
      row.address = new Reader(extended, 1).unsigned(8);
      // The linker leaves the lines of a function that it has removed at the first addresses.
      isDiscarded = row.address < 0x400;
    } else if (code === 1) add();
    else if (code === 2) row.address += reader.uleb();
    else if (code === 3) row.line += reader.sleb();
    else if (code === 4) row.file = reader.uleb();
    else if (code === 5) row.column = reader.uleb();
    else if (code === 6) row.isStatement = !row.isStatement;
    else if (code === 8) row.address += Math.floor((254 - operands.length) / lineRange);
    else if (code === 9) row.address += reader.unsigned(2);
    else if (code === 10) row.endsPrologue = true;
    else for (let count = operands[code - 1] ?? 0; count > 0; count--) reader.uleb();
  }
  return rows;
}
