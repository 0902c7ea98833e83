import { readFileSync, statSync } from 'node:fs';
import type { Unit } from './generated/unit.ts';
import type { Procedure, Program, Statement } from './program.ts';

/** Every program of a run, and the ways to find a place in them. */
export class Catalog {
  readonly units: Unit[];
  readonly programs: Program[];
  readonly main: Program | undefined;
  readonly files: string[];
  readonly #builtAt: Map<string, number>;
  readonly #byCFile = new Map<string, Program[]>();
  readonly #bySource = new Map<string, Statement[]>();

  /** The engine knows a C file by its base name, so of two units with one name, the first counts. */
  constructor(all: Unit[]) {
    const units = all.filter((unit) => all.find(({ name }) => name === unit.name) === unit);
    this.units = units;
    this.main = units.find(({ main }) => main)?.main;
    this.programs = units.flatMap(({ programs }) => programs);
    this.files = [...new Set(units.flatMap(({ files }) => files))];
    this.#builtAt = new Map(units.flatMap(({ files, builtAt }) => files.map((file) => [file, builtAt] as const)));
    for (const program of this.programs) {
      append(this.#byCFile, program.code.cFile, program);
      for (const statement of program.code.statements) append(this.#bySource, statement.file, statement);
    }
  }

  /** The program that runs a line of C. */
  programAt(cFile: string, line: number): Program | undefined {
    return this.#byCFile.get(cFile)?.find(({ code: { lines } }) => line >= lines.start && line < lines.end);
  }

  /** The statement that starts at a line of C. */
  statementAt(cFile: string, line: number): Statement | undefined {
    const code = this.programAt(cFile, line)?.code;
    const owner = code?.owners[line - code.lines.start];
    return owner?.anchor === line ? owner : undefined;
  }

  /** Where a breakpoint on a line stops: a statement for each place that the line is copied to. */
  statementsFor(file: string, line: number): Statement[] {
    const inFile = this.#bySource.get(file) ?? [];
    const starts = inFile.some((each) => each.line === line);
    const reaching = inFile.filter((each) => (starts ? each.line : each.lastLine) >= line);
    const nearest = reaching.reduce((least, each) => Math.min(least, each.line), Infinity);
    return reaching.filter((each) => each.line === nearest && (each.leadsLine || nearest < line));
  }

  /** The first line from which a source has been edited since the build, as far as the verbs of its statements tell. */
  firstMovedLine(file: string): number {
    let lines: string[];
    try {
      if (statSync(file).mtimeMs <= (this.#builtAt.get(file) ?? Infinity)) return Infinity;
      lines = readFileSync(file, 'latin1').toUpperCase().split('\n');
    } catch {
      // The source is not on this machine.
      return Infinity;
    }
    const moved = (this.#bySource.get(file) ?? []).filter(
      ({ line, tokens: [verb] }) => verb && !lines[line - 1]?.includes(verb.text),
    );
    return moved.reduce((least, { line }) => Math.min(least, line), Infinity);
  }

  /** Paragraphs, sections and entry points by a name such as `POST`, `POST OF WORKERS` or `LEDGER.POST`. */
  proceduresNamed(qualified: string): Procedure[] {
    const words = qualified
      .trim()
      .toUpperCase()
      .replace(/( +SECTION)?\.?$/, '');
    const [name, ...qualifiers] = /\s/.test(words) ? words.split(/\s+(?:OF|IN)\s+/) : words.split('.').reverse();
    const is = (written: string | undefined, wanted: string | undefined): boolean => written?.toUpperCase() === wanted;
    return this.programs.flatMap((program) =>
      program.code.procedures.filter(
        (each) =>
          (is(each.name, name) || (each === entryOf(program) && is(program.name, name))) &&
          qualifiers.every((qualifier) => is(each.section?.name, qualifier) || is(program.name, qualifier)),
      ),
    );
  }
}

/** Where a CALL of the program's own name enters it. */
export function entryOf({ code }: Program): Procedure | undefined {
  return code.procedures.find(({ kind }) => kind === 'Entry');
}

function append<T>(lists: Map<string, T[]>, key: string, value: T): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
