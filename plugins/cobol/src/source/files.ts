import { after, sentencesOf } from './declarations.ts';
import { isWord, type Token } from './tokens.ts';

/** The items that a file's statements write without naming them, each as the tokens from its name on. */
export interface FileItems {
  status?: Token[];
  /** Its RELATIVE KEY, and what its record's size depends on. */
  others: Token[][];
}

/** Reads the SELECT and FD entries among the tokens of an ENVIRONMENT and a DATA DIVISION. */
export function readFiles(tokens: Token[]): Map<string, FileItems> {
  const files = new Map<string, FileItems>();
  for (const [first, ...rest] of sentencesOf(tokens)) {
    if (!isWord(first, 'SELECT', 'FD', 'SD')) continue;
    const name = rest.find((token) => !isWord(token, 'NOT', 'OPTIONAL'))?.text ?? '';
    const file = files.get(name) ?? { others: [] };
    files.set(name, file);
    file.status ??= after(rest, 'STATUS');
    const key = rest.some((token) => isWord(token, 'RELATIVE')) ? after(rest, 'KEY') : undefined;
    for (const item of [key, after(rest, 'DEPENDING')]) if (item) file.others.push(item);
  }
  return files;
}
