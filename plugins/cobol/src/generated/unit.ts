import { existsSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Dialect } from '../data/encoding.ts';
import { withoutRoot } from '../process.ts';
import type { Collation, Data, Program } from '../program.ts';
import { readPreprocessed, type SourceProgram } from '../source/preprocessed.ts';
import { readCode } from './code.ts';
import { readData } from './data.ts';
import { readDump } from './dump.ts';
import { Headers } from './headers.ts';
import { CALL_PARAMETERS } from './registers.ts';
import { addTokens } from './statement-tokens.ts';

/** What cobc made of one source file. */
export interface Unit {
  /** Of its C file. */
  name: string;
  folder: string;
  lineCount: number;
  /** Whether it was built here, with probes. */
  isProbed: boolean;
  programs: Program[];
  /** The program that the executable starts with, if it is one of these. */
  main?: Program;
  /** It was built without the variable that adds REDEFINES and RENAMES items to the dump, and has some. */
  lacksRedefinitions: boolean;
  /** When its C was written, in milliseconds. */
  builtAt: number;
  /** The source and its copybooks. */
  files: string[];
  /** See `Dump`. */
  recordAreas: Map<string, string>;
}

/**
 * Reads a generated C file, with the headers and the preprocessed source beside it. A source that is no longer
 * where it was compiled is looked for in `sourcePaths`.
 */
export async function readUnit(cPath: string, sourcePaths: string[] = []): Promise<Unit> {
  const folder = withoutRoot(dirname(cPath));
  const read = (path: string): Promise<string> => readFile(path, 'latin1');
  const [probed, shared, preprocessed] = await Promise.all([
    read(cPath),
    read(`${cPath}.h`),
    read(cPath.replace(/c$/, 'i')),
  ]);
  const c = withoutProbes(probed);
  const all = c.split(/\r?\n/);
  const source = readPreprocessed(preprocessed);
  const paths = new Map(source.files.map((file) => [file, locate(file, folder, sourcePaths)]));
  const pathOf = (file: string): string => paths.get(file) ?? file;

  const lacksRedefinitions = /\s(REDEFINES|RENAMES)\s/i.test(preprocessed) && !c.includes('/* cob_dump_field_ext');
  const unit: Unit = {
    name: basename(cPath),
    folder,
    lineCount: all.length,
    isProbed: c !== probed,
    lacksRedefinitions,
    builtAt: statSync(cPath).mtimeMs,
    programs: [],
    files: [...paths.values()],
    recordAreas: new Map(),
  };
  const main = /^  cob_stop_run \((\w+) \(/m.exec(c)?.[1];
  const matched = new Map<SourceProgram, Program>();
  for (const { lines, start } of functionsOf(all)) {
    const text = lines.join('\n');
    const ending = /#include ".*(\.l\d*\.h)"/.exec(text)?.[1];
    const headerText = shared + (await read(`${cPath}${ending}`));
    const headers = new Headers(headerText);
    const name = /"END OF DUMP - (.*)"/.exec(text)?.[1] ?? '';
    const written = source.programs.find((each) => each.name === name.toUpperCase() && !matched.has(each));
    const declarations = written?.declarations ?? { records: [], constants: new Map() };

    const code = readCode(lines, start, basename(cPath));
    addTokens(code.statements, written?.procedure ?? []);
    for (const each of [...code.statements, ...code.procedures]) each.file = pathOf(each.file);
    const { entries, recordAreas } = readDump(text, headers);
    const returnCode = /\/\* Program return \*\/\s*return (b_\d+);/.exec(text)?.[1];
    const localSize = Number(/cob_local_ptr = cob_malloc \((\d+)/.exec(text)?.[1] ?? 0);
    const [files, dialect] = [written?.files ?? new Map(), dialectOf(c, text)];
    const data = readData({ entries, headers, declarations, files, locate: pathOf, dialect, returnCode, localSize });

    const parent = written?.parent && matched.get(written.parent);
    const tokens = written?.procedure ?? [];
    const { file = '', line = 1 } = tokens[0] ?? code.procedures[0] ?? {};
    const program: Program = {
      name,
      parent,
      code,
      data,
      header: { file: pathOf(file), line, tokens: tokens.slice(0, tokens.findIndex((each) => each.text === '.') + 1) },
      variables: variablesOf(data, parent, headerText + text.slice(0, text.indexOf('{'))),
      collation: collationOf(text, headerText),
      dialect,
      specialNames: written?.specialNames,
    };
    if (written) matched.set(written, program);
    unit.programs.push(program);
    if (main && text.startsWith(`${main}_ (`)) unit.main = program;
    for (const [named, real] of recordAreas) unit.recordAreas.set(named, real);
  }
  return unit;
}

export function withoutProbes(c: string): string {
  return c.replace(/ DEBUGMCP_(PROBE;|SCOPE \(.*)$/gm, '');
}

/** Those that hold the items which a program can name. `declarations` is the C that is in its scope. */
function variablesOf(data: Data, parent: Program | undefined, declarations: string): Program['variables'] {
  const declared = new Set(declarations.match(/\b([bf]_\d+|cob_local_ptr)\b/g));
  // That one is a C variable on the stack, which a probe would take for a pointer.
  const items = [...data.records, ...data.registers.filter(({ name }) => name !== CALL_PARAMETERS)];
  for (let outer = parent; outer; outer = outer.parent)
    items.push(...outer.data.records.filter(({ isGlobal, section }) => isGlobal && section !== 'LOCAL-STORAGE'));
  const variables: Program['variables'] = { statics: new Map(), locals: new Map() };
  for (const name of items.flatMap(({ base, actualSize }) => [base, actualSize ?? base])) {
    const list = data.statics.has(name) ? variables.statics : variables.locals;
    if (declared.has(name.replace('.size', '')) && !list.has(name)) list.set(name, list.size);
  }
  return variables;
}

/** Each program's function, with what follows it up to the next. */
function functionsOf(lines: string[]): { lines: string[]; start: number }[] {
  const starts = lines.flatMap((line, index) => (/^\w+ \(const int entry\b/.test(line) ? [index] : []));
  return starts.map((start, index) => ({ lines: lines.slice(start, starts[index + 1]), start: start + 1 }));
}

function dialectOf(c: string, program: string): Dialect {
  const isOld = /^\/\* Generated by +cobc 3\.[01]\./.test(c);
  return {
    ebcdicSigns: program.includes('module->ebcdic_sign = 1;'),
    hostSigns: program.includes('module->flag_host_sign = 1;'),
    point: program.includes("module->decimal_point = ',';") ? ',' : '.',
    wideNationals: !isOld,
    missesLastSign: isOld,
    measuresWholeItem: /^\/\* Generated by +cobc 3\.2\./.test(c),
  };
}

function collationOf(program: string, headers: string): Collation | undefined {
  const [, name = 'NULL'] = /module->collating_sequence = (.*);/.exec(program) ?? [];
  if (name === 'NULL') return undefined;
  const tables = [...headers.matchAll(/\s(\w+)\[256\] = \{([^}]*)\}/g)];
  const weights = tables
    .find(([, each]) => each === name)?.[2]
    ?.match(/\w+/g)
    ?.map(Number);
  return { weights: weights?.length === 256 ? weights : undefined, isCustom: name.startsWith('s_') };
}

function locate(file: string, folder: string, sourcePaths: string[]): string {
  const original = resolve(folder, file);
  const elsewhere = sourcePaths.flatMap((root) => [resolve(root, file), join(root, basename(file))]);
  const found = [original, ...elsewhere].find((path) => existsSync(path));
  return found ? realpathSync(found) : original;
}
