import { readDeclarations, type Declarations } from './declarations.ts';
import { readFiles, type FileItems } from './files.ts';
import { readSpecialNames, type SpecialNames } from './special-names.ts';
import { fromBytes, isWord, Tokenizer, type Token } from './tokens.ts';

export interface SourceToken extends Token {
  /** As cobc wrote it. */
  file: string;
  line: number;
  /** The line of the preprocessed text, which tells two copies of a copybook's line apart. */
  row: number;
}

/** One program of a source file. */
export interface SourceProgram {
  name: string;
  parent?: SourceProgram;
  declarations: Declarations;
  files: Map<string, FileItems>;
  specialNames?: SpecialNames;
  procedure: SourceToken[];
}

export interface Preprocessed {
  programs: SourceProgram[];
  /** The source and its copybooks. */
  files: string[];
}

interface Draft {
  program: SourceProgram;
  environment: Token[];
  data: Token[];
  /** Where the tokens of the current division go. */
  division?: Token[];
}

/** Reads cobc's `.i` file: the source with copybooks expanded, and margins and comments removed. */
export function readPreprocessed(text: string): Preprocessed {
  const { tokens, files } = tokenize(text);
  const drafts: Draft[] = [];
  const open: Draft[] = [];
  tokens.forEach((token, at) => {
    const current = open.at(-1);
    const next = tokens[at + 1];
    if (isWord(token, 'PROGRAM-ID', 'FUNCTION-ID')) {
      const name = (next?.text === '.' ? tokens[at + 2] : next)?.text.replace(/^["']|["']$/g, '').toUpperCase() ?? '';
      const declarations = { records: [], constants: new Map() };
      const program = { name, parent: current?.program, declarations, files: new Map(), procedure: [] };
      const draft = { program, environment: [], data: [] };
      drafts.push(draft);
      open.push(draft);
    } else if (isWord(token, 'END') && isWord(next, 'PROGRAM', 'FUNCTION')) open.pop();
    else if (current && isWord(next, 'DIVISION')) {
      current.division = { ENVIRONMENT: current.environment, DATA: current.data, PROCEDURE: current.program.procedure }[
        token.text
      ];
    } else current?.division?.push(token);
  });
  for (const { program, environment, data } of drafts) {
    program.declarations = readDeclarations(data);
    program.files = readFiles([...environment, ...data]);
    program.specialNames = program.parent?.specialNames ?? readSpecialNames(environment);
  }
  return { programs: drafts.map(({ program }) => program), files };
}

function tokenize(text: string): { tokens: SourceToken[]; files: string[] } {
  const tokenizer = new Tokenizer();
  const tokens: SourceToken[] = [];
  const files = new Set<string>();
  let [file, line] = ['', 1];
  text.split('\n').forEach((content, row) => {
    const directive = /^#line (\d+) "(.*)"/.exec(content);
    if (directive) {
      [file, line] = [fromBytes(directive[2] ?? ''), Number(directive[1])];
      files.add(file);
      return;
    }
    if (!content.startsWith('#')) {
      for (const token of tokenizer.split(content)) {
        if (isWord(token, 'DECIMAL-POINT')) tokenizer.useDecimalComma();
        tokens.push({ kind: token.kind, text: token.text, isJoined: token.isJoined, file, line, row });
      }
    }
    line++;
  });
  return { tokens, files: [...files] };
}
