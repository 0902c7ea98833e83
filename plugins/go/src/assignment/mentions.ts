import { escapeRegExp } from '../values/values.ts';

/** How the source can speak of the value that is to be set. */
export interface Naming {
  /** The variable that holds it, or leads to it. */
  root: string;
  /** The whole expression, such as `point.X`. */
  expression: string;
  /** Fields of the root that lie elsewhere. */
  otherFields: string[];
  /** A named result, which a bare `return` reads. */
  isResult: boolean;
  /** Another package reaches it through a dot. */
  isGlobal: boolean;
}

const NOT_CODE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|\/\*.*?\*\/|\/\/.*/gs;
const ASSIGNMENT = /^\s*(?:(?:for|if|switch|var)\s+)?([\p{L}\p{N}_., ]+?)\s*:?=(?!=)(.*)$/su;
const WORD = '[\\p{L}\\p{N}_]';

/** How often a line of source reads the value. It errs on the high side. */
export function readsIn(line: string, naming: Naming, aliases: string[] = []): number {
  const { root, expression, otherFields, isGlobal } = naming;
  const code = line.replace(NOT_CODE, ' ');
  if (returnsResult(line, naming)) return 1;
  const [, left = '', right = code] = ASSIGNMENT.exec(code) ?? [];
  if (left === '_' && right.trim() === root) return 0;
  const stillRead = left.split(/\s*,\s*/).filter((each) => each !== root && each !== expression);
  const names = [root, ...aliases].map(escapeRegExp).join('|');
  const mention = new RegExp(
    `(?<!${WORD}${isGlobal ? '' : '|[^.]\\.'})(?:${names})(?!${WORD})(?:\\.(${WORD}+))?`,
    'gu',
  );
  return [...[...stillRead, right].join(' ').matchAll(mention)].filter(([, field = '']) => !otherFields.includes(field))
    .length;
}

/** The names that a line makes point into the root, as `p := &k` and `all := items[:]` do. */
export function aliasesIn(line: string, { root }: Naming): string[] {
  const [, left = '', right = ''] = ASSIGNMENT.exec(line.replace(NOT_CODE, ' ')) ?? [];
  const name = escapeRegExp(root);
  const points = new RegExp(`&${name}(?!${WORD})|(?<!${WORD})${name}\\[[^\\]]*:`, 'u').test(right);
  return points ? left.split(/\s*,\s*/).map((each) => each.replace(/\..*/, '')) : [];
}

/** Whether a line passes the value, as it is, first to some call. */
export function isFirstArgument(line: string, { expression }: Naming): boolean {
  return new RegExp(`${WORD}\\(${escapeRegExp(expression)}[,)]`, 'u').test(line);
}

export function returnsResult(line: string, { isResult }: Naming): boolean {
  return isResult && /\breturn\s*(\}|$)/.test(line.replace(NOT_CODE, ' '));
}

/** The code from a line up to the next that has instructions. Where there is none, up to where its statement ends. */
export function statementAt(source: string[], line: number, nextWithCode: number): string {
  const parts: string[] = [];
  for (const text of source.slice(line - 1, nextWithCode - 1)) {
    const code = text.replace(NOT_CODE, (found) => (found.startsWith('/') ? '' : '0'));
    parts.push(code);
    if (nextWithCode === Infinity && !/(^|[-+*/%&|^<>=.,:([{])\s*$/.test(code)) break;
  }
  return parts.join('\n');
}
