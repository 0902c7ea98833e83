import type { Code, Perform, Procedure, Statement } from '../program.ts';
import { fromBytes } from '../source/tokens.ts';

const LINE_COMMENT = /^\/\* Line: (\d+) *: (.*?) *: ?(.*) \*\/$/;
const HEADER = /^(Entry|Section|Paragraph) +(.*)/;
/** GnuCOBOL 3.2 also marks these parts of a statement. */
const PHRASE = /^(VARYING|UNTIL|SEARCH VARYING|AT END|last source line)$/;
const TOP_LEVEL = 2;

/** Reads the control flow of one program's C function. `lines[0]` is line `start` of the file. */
export function readCode(lines: string[], start: number, cFile: string): Code {
  const reader = new CodeReader(cFile, start);
  lines.forEach((text, index) => reader.read(text, start + index));
  return reader.code;
}

class CodeReader {
  readonly code: Code;
  /** The statements whose C has begun and not ended, outermost first. */
  #open: { statement: Statement; indent: number }[] = [];
  /** A statement whose comment has been read, and none of its code. */
  #announced: Statement | undefined;
  /** Headers that no statement has followed yet. */
  #empty: Procedure[] = [];
  #section: Procedure | undefined;
  #procedure: Procedure | undefined;
  #perform: Perform | undefined;

  constructor(cFile: string, start: number) {
    const later = Infinity;
    const lines = { start, procedure: later, exit: later, errorHandler: later, initialization: later, end: later };
    this.code = {
      cFile,
      lines,
      statements: [],
      procedures: [],
      performs: [],
      marks: [],
      labels: new Map(),
      owners: [],
    };
  }

  read(raw: string, line: number): void {
    const text = raw.trim();
    const indent = raw.length - raw.trimStart().length;
    const { lines } = this.code;
    if (text === '/* PROCEDURE DIVISION */') lines.procedure = line;
    else if (text === 'P_initialize:') lines.initialization = line;
    else if (text === 'P_dump:' || text === 'P_cancel:') lines.end = Math.min(lines.end, line);
    else if (text === 'l_1:;') lines.errorHandler = line;
    else if (line > lines.procedure && line < lines.exit) {
      if (text.startsWith('/*')) this.#readComment(text, indent, line);
      else if (text) this.#readCode(text, indent, line);
    }
    this.code.owners.push(this.#open.at(-1)?.statement);
  }

  #readComment(text: string, indent: number, line: number): void {
    const { marks, lines } = this.code;
    const [, sourceLine, verb = '', file = ''] = LINE_COMMENT.exec(text) ?? [];
    const header = HEADER.exec(verb);
    const isExit = text === '/* Program exit */';
    const isStatement = Number(sourceLine) > 0 && !header && !PHRASE.test(verb);
    const isRangeEnd = /^\/\* Implicit .* return/.test(text);
    // The end of a range stays with the statement before it, where a step from there should start.
    if (isRangeEnd) marks.push({ kind: 'boundary' });
    else if (sourceLine || isExit) {
      this.#close(indent);
      if (indent <= TOP_LEVEL) marks.push({ kind: 'boundary' });
    }
    const place = { file: fromBytes(file), line: Number(sourceLine) };
    if (header) this.#enter(header[1] as Procedure['kind'], fromBytes(header[2] ?? ''), { ...place, cLine: line });
    else if (isStatement) this.#announce({ verb, ...place }, indent);
    else if (isExit) {
      marks.push({ kind: 'exit' });
      lines.exit = line;
    }
  }

  #enter(kind: Procedure['kind'], name: string, place: Pick<Procedure, 'file' | 'line' | 'cLine'>): void {
    if (kind === 'Section') this.#section = undefined;
    const procedure: Procedure = { kind, name, ...place, section: this.#section, statements: [] };
    if (kind === 'Section') this.#section = procedure;
    // An ENTRY statement stands inside a paragraph, and does not end it.
    if (kind !== 'Entry' || !this.#procedure) this.#procedure = procedure;
    const ends = { Entry: [], Section: ['Section', 'Paragraph'], Paragraph: ['Paragraph'] }[kind] as string[];
    this.#empty = [...this.#empty.filter((each) => !ends.includes(each.kind)), procedure];
    this.code.procedures.push(procedure);
  }

  #announce({ verb, file, line }: Pick<Statement, 'verb' | 'file' | 'line'>, indent: number): void {
    const { cFile, marks } = this.code;
    const procedure = this.#procedure;
    if (!procedure) return;
    const block = this.#open[0]?.statement.block ?? marks.length;
    const statement = {
      verb,
      file,
      line,
      procedure,
      parent: this.#open.at(-1)?.statement,
      cFile,
      anchor: 0,
      block,
      tokens: [],
      lastLine: line,
      leadsLine: true,
    };
    this.#open.push({ statement, indent });
    this.#announced = statement;
  }

  #readCode(text: string, indent: number, line: number): void {
    const { marks, labels } = this.code;
    const label = /^(l_\d+|exit_program):/.exec(text)?.[1];
    if (label) return void labels.set(label, marks.length);
    if (text === '}') return this.#close(indent + 1);
    if (this.#announced) this.#begin(this.#announced, line);

    const statement = this.#open.at(-1)?.statement;
    const target = /\bgoto (l_\d+|exit_program);/.exec(text)?.[1];
    const [, frame, test, through] = /(frame_ptr|temp_index)->perform_through (==?) (\d+)/.exec(text) ?? [];
    if (text === 'frame_ptr++;' && statement) {
      this.#perform = { kind: 'perform', statement, label: '', through: 0, push: line, pop: line };
    } else if (test === '==')
      marks.push({ kind: 'return', through: Number(through), atAnyDepth: frame !== 'frame_ptr' });
    else if (this.#perform) {
      if (through) this.#perform.through = Number(through);
      else if (target) this.#perform.label = target;
      else if (text === 'frame_ptr--;') {
        this.#perform.pop = line;
        marks.push(this.#perform);
        this.code.performs.push(this.#perform);
        this.#perform = undefined;
      }
    } else if (target) marks.push({ kind: 'jump', label: target });
  }

  #begin(statement: Statement, anchor: number): void {
    statement.anchor = anchor;
    statement.procedure.statements.push(statement);
    this.code.statements.push(statement);
    this.code.marks.push({ kind: 'statement', statement });
    for (const procedure of this.#empty.splice(0)) procedure.first = statement;
    this.#announced = undefined;
  }

  /** Ends the statements that are indented this far or further. */
  #close(indent: number): void {
    this.#open = this.#open.filter((each) => each.indent < indent);
    this.#announced = undefined;
  }
}
