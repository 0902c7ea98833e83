// What the plugin knows of a COBOL program, read from the files that cobc leaves beside it.
import type { Dialect, Encoding } from './data/encoding.ts';
import type { Constant } from './source/declarations.ts';
import type { FileItems } from './source/files.ts';
import type { SpecialNames } from './source/special-names.ts';
import type { Token } from './source/tokens.ts';

/** A PROGRAM-ID or a FUNCTION-ID, which is one C function. */
export interface Program {
  name: string;
  /** The program that it is nested in. */
  parent?: Program;
  code: Code;
  data: Data;
  /** The PROCEDURE DIVISION's first sentence. */
  header: SourcePlace & { tokens: Token[] };
  /** The C variables that its probes can reach, each with its index in its list. */
  variables: Record<'statics' | 'locals', Map<string, number>>;
  /** Its PROGRAM COLLATING SEQUENCE, unless that is the native one. */
  collation?: Collation;
  dialect: Dialect;
  specialNames?: SpecialNames;
}

export interface SourcePlace {
  file: string;
  line: number;
}

export interface Collation {
  /** The rank of each byte. Absent if the C does not tell. */
  weights?: number[];
  /** An alphabet of the program's own also changes what LOW-VALUE and HIGH-VALUE are. */
  isCustom: boolean;
}

export interface Code {
  /** The base name of the C file. */
  cFile: string;
  /** Lines of the C file: the function's first, and the first of each later part. */
  lines: Record<'start' | 'procedure' | 'exit' | 'errorHandler' | 'initialization' | 'end', number>;
  statements: Statement[];
  procedures: Procedure[];
  performs: Perform[];
  /** All that matters to the flow of control, in the order of the C. */
  marks: Mark[];
  /** Where each label is in `marks`. */
  labels: Map<string, number>;
  /** The statement that each C line belongs to, from `lines.start` on. */
  owners: (Statement | undefined)[];
}

/** A paragraph, a section or an entry point. */
export interface Procedure extends SourcePlace {
  kind: 'Entry' | 'Section' | 'Paragraph';
  name: string;
  section?: Procedure;
  /** The line of C that announces it. */
  cLine: number;
  /** For a section or an entry point, only the statements before the next header. */
  statements: Statement[];
  /** What runs first in it. */
  first?: Statement;
}

export interface Statement extends SourcePlace {
  verb: string;
  procedure: Procedure;
  /** The statement that it is written inside. */
  parent?: Statement;
  cFile: string;
  /** Its first line of C. */
  anchor: number;
  /** The index in `marks` of the outermost statement around it, or of itself. */
  block: number;
  /** Its own words, without those of the statements inside it. */
  tokens: Token[];
  /** The last line that has some of `tokens`. */
  lastLine: number;
  /** No other statement starts before it on its line. */
  leadsLine: boolean;
}

export type Mark =
  | { kind: 'statement'; statement: Statement }
  | { kind: 'jump'; label: string }
  | Perform
  /** The end of a range. Under IBM's rules it ends a PERFORM at any depth, and otherwise only the innermost. */
  | { kind: 'return'; through: number; atAnyDepth: boolean }
  /** What follows is outside any statement before it. */
  | { kind: 'boundary' }
  | { kind: 'exit' };

/** A jump that comes back: a PERFORM, or the call of a USE or SORT procedure. */
export interface Perform {
  kind: 'perform';
  statement: Statement;
  label: string;
  /** Identifies the end of its range. */
  through: number;
  /** The C lines that push and pop its frame. */
  push: number;
  pop: number;
}

export const SECTIONS = ['WORKING-STORAGE', 'LOCAL-STORAGE', 'LINKAGE', 'FILE'] as const;
export type Section = (typeof SECTIONS)[number];

export interface Data {
  /** Levels 01, 66 and 77, and index names. */
  records: Item[];
  /** Everything that has a name, by that name in capitals. */
  named: Map<string, Item[]>;
  /** The special registers that have storage. */
  registers: Item[];
  constants: Map<string, Constant>;
  /** By the file's name in capitals. */
  files: Map<string, FileItems>;
  /** The C variables whose places are fixed in the program's binary. */
  statics: Set<string>;
}

export interface Item {
  name: string;
  level: number;
  /** A special register has none. */
  section?: Section;
  /** The FD that a record belongs to. */
  file?: string;
  parent?: Item;
  /** A group's members, after its 88-levels. */
  children: Item[];
  /** Its picture and usage. */
  type: string;
  encoding: Encoding;
  /** The C variable that holds its record, or points to it. */
  base: string;
  offset: Amount;
  /** Of one occurrence. */
  size: Amount;
  /** For ANY LENGTH, a C expression that gives the size. */
  actualSize?: string;
  occurs?: Occurs;
  /** Set for an 88-level, which shares its parent's storage. */
  values?: Token[];
  isGlobal: boolean;
  /** Its VALUE clause. */
  valueAt?: SourcePlace;
}

/** A number of bytes. It is absent when the C does not tell, or varies it in a way that we cannot follow. */
export type Amount = { fixed: number; varying: { table: Occurs; factor: number }[] } | undefined;

export interface Occurs {
  max: number;
  /** The bytes from one occurrence to the next. */
  stride: number;
  /** The clause that names the counter. */
  dependingOn?: Token[];
}
