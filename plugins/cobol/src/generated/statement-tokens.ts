import type { Statement } from '../program.ts';
import type { SourceToken } from '../source/preprocessed.ts';
import { isWord } from '../source/tokens.ts';

/** How many tokens cobc may have read past a verb when it noted the line. */
const LOOKAHEAD = 32;
const TERMINATOR = /^(\.|ELSE|WHEN|END-(IF|EVALUATE|PERFORM|SEARCH|READ|RETURN))$/;

/** Gives each statement its words and its true line. The C names only its verb, and a line at or soon after that. */
export function addTokens(statements: Statement[], tokens: SourceToken[]): void {
  const starts = findVerbs(statements, tokens);
  const isStart = new Set(starts);
  const rowsLed = new Set<number>();
  statements.forEach((statement, index) => {
    const start = starts[index] ?? tokens.length;
    const verb = tokens[start];
    if (!verb) {
      const before = statements[index - 1];
      statement.leadsLine = before?.file !== statement.file || before.line !== statement.line;
      return;
    }
    let end = start + 1;
    while (end < tokens.length && !isStart.has(end) && !endsStatement(tokens[end], tokens[end + 1])) end++;
    const own = tokens.slice(start, end);
    const { file, line, row } = verb;
    const lastLine = own.findLast((token) => token.file === file)?.line ?? line;
    Object.assign(statement, { tokens: own, file, line, lastLine, leadsLine: !rowsLed.has(row) });
    rowsLed.add(row);
  });
}

/** Where each statement starts in the tokens. */
function findVerbs(statements: Statement[], tokens: SourceToken[]): (number | undefined)[] {
  // A copybook that is copied twice has its lines twice, in the same order as the C.
  const byLine = new Map<string, number[]>();
  tokens.forEach(({ file, line }, index) => {
    const key = `${file}:${line}`;
    if (!byLine.get(key)?.push(index)) byLine.set(key, [index]);
  });
  const claimed = new Set<number>();
  let previous = -1;
  return statements.map(({ file, line, verb }) => {
    const [word = ''] = verb.split(' ');
    const isFree = (index: number): boolean =>
      !claimed.has(index) && isWord(tokens[index], word, word.replace('IZE', 'ISE'));
    const onLine = byLine.get(`${file}:${line}`) ?? [];
    // GnuCOBOL 3.1 always gives a GOBACK the line of the word after it.
    const candidates = word === 'GOBACK' ? onLine.flatMap((index) => [index - 1, index]) : onLine;
    const lineStart = onLine.find((index) => index > previous) ?? 0;
    const start =
      candidates.find(isFree) ?? Array.from({ length: LOOKAHEAD }, (_, back) => lineStart - back).find(isFree);
    if (start !== undefined) claimed.add((previous = start));
    return start;
  });
}

function endsStatement(token: SourceToken | undefined, next: SourceToken | undefined): boolean {
  if (isWord(token, 'NOT')) return isWord(next, 'ON', 'AT', 'SIZE', 'END', 'INVALID', 'EXCEPTION', 'OVERFLOW');
  return token?.kind !== 'literal' && TERMINATOR.test(token?.text ?? '');
}
