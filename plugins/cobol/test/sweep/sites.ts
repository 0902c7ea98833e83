// Lists the expressions of each statement from cobc's preprocessed text. It shares no code with the plugin's parser.
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { Site } from '../../../../test/sweep/sweep.ts';

const words = (text: string) => new Set(text.split(/\s+/));
const VERBS = words(`ACCEPT ADD ALLOCATE CALL CANCEL CLOSE COMPUTE CONTINUE DELETE DISPLAY DIVIDE EVALUATE EXIT FREE GO
  GOBACK IF INITIALIZE INSPECT MERGE MOVE MULTIPLY OPEN PERFORM READ RELEASE RETURN REWRITE SEARCH SET SORT START STOP
  STRING SUBTRACT UNSTRING WHEN WRITE`);
const ENDS = words('. THEN ELSE AFTER NEXT ALSO');
const REGISTERS = words('RETURN-CODE TALLY SORT-RETURN NUMBER-OF-CALL-PARAMETERS LINAGE-COUNTER WHEN-COMPILED');
const TOKEN = /\s*(?:\w*"(?:[^"]|"")*"|\w*'(?:[^']|'')*'|\d*[.,]\d+(?:E[+-]?\d+)?|\w+(?:-+\w+)*|\S)/g;

interface Token {
  /** With the spaces before it. */
  written: string;
  word: string;
  file: string;
  line: number;
}

export function sitesOf(source: string, env: object, flags: string[] = []): Site[] {
  const options = { encoding: 'utf8', env: { ...process.env, ...env }, stdio: 'pipe' } as const;
  const tokens = tokenize(execFileSync('cobc', ['-E', '-I', dirname(source), ...flags, source], options));
  const names = new Set(REGISTERS);
  const sites = new Map<string, Site>();
  let [isProcedure, judgesConditions] = [false, false];
  tokens.forEach(({ word, file, line }, at) => {
    const [before, next] = [tokens[at - 1]?.word, tokens[at + 1]?.word];
    if (next === 'DIVISION') isProcedure = word === 'PROCEDURE';
    if (!isProcedure && before === '.' && /^\d+$/.test(word) && !/^(PIC|FILLER)/.test(next)) names.add(next);
    if (!isProcedure && word === 'INDEXED') names.add(next === 'BY' ? tokens[at + 2].word : next);
    if (!isProcedure || !VERBS.has(word) || before === 'EXIT') return;
    if (word === 'EVALUATE' || word === 'SEARCH') judgesConditions = word === 'SEARCH' || next === 'TRUE';
    const rest = tokens.slice(at + 1);
    const end = rest.findIndex((each) => VERBS.has(each.word) || each.word === '.' || each.word.startsWith('END-'));
    const own = rest.slice(0, end < 0 ? undefined : end);
    const isCondition = word === 'IF' || (word === 'WHEN' && judgesConditions && next !== 'OTHER');
    const starts = own.flatMap((each, index) =>
      each.word === 'UNTIL' || (word === 'COMPUTE' && each.word === '=') ? index + 1 : [],
    );
    const wholes = [...(isCondition ? [0] : []), ...starts].map((start) => upToEnd(own.slice(start), word));
    const expressions = [...wholes, ...own.flatMap((_, index) => operandAt(own, index, names))].map(spell);
    const key = `${file}:${line}`;
    if (!sites.has(key)) sites.set(key, { file, line, expressions });
  });
  return [...sites.values()];
}

function upToEnd(tokens: Token[], verb: string): Token[] {
  const end = tokens.findIndex(({ word }) => ENDS.has(word) || (verb === 'COMPUTE' && /^(ON|NOT|SIZE)$/.test(word)));
  return end < 0 ? tokens : tokens.slice(0, end);
}

/** The identifier, function or special register that starts here. */
function operandAt(tokens: Token[], start: number, names: Set<string>): Token[][] {
  const wordAt = (index: number) => tokens[index]?.word;
  const isPhrase = (index: number) => /^(LENGTH|ADDRESS)$/.test(wordAt(index)) && wordAt(index + 1) === 'OF';
  // An operand of LENGTH OF needs no subscripts, so it is no expression by itself.
  if (/^(OF|IN|FUNCTION)$/.test(wordAt(start - 1))) return [];
  if (!isPhrase(start) && wordAt(start) !== 'FUNCTION' && !names.has(wordAt(start))) return [];
  let end = start + (wordAt(start) === 'FUNCTION' ? 2 : 1);
  while (/^(OF|IN)$/.test(wordAt(end))) end += 2;
  for (let depth = 0; end < tokens.length && (depth > 0 || wordAt(end) === '('); end++) {
    depth += Number(wordAt(end) === '(') - Number(wordAt(end) === ')');
  }
  return [tokens.slice(start, end)];
}

function spell(tokens: Token[]): string {
  return tokens
    .map(({ written }) => written)
    .join('')
    .trim();
}

function tokenize(text: string): Token[] {
  let [file, line] = ['', 0];
  return text.split('\n').flatMap((content) => {
    const [, number, name] = /^#line (\d+) "(.*)"/.exec(content) ?? [];
    [file, line] = name ? [name, Number(number) - 1] : [file, line + 1];
    if (content.startsWith('#')) return [];
    return [...` ${content}`.matchAll(TOKEN)].map(([written]) => ({
      written,
      word: written.trim().toUpperCase(),
      file,
      line,
    }));
  });
}
