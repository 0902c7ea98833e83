import { offsetOf } from '../scripts/lines.ts';
import type { Position } from '../scripts/syntax.ts';

const IDENTIFIER = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;

/** The names in the parameter list that starts at a position, where V8 says that a function is. */
export function parametersAt(source: string, position: Position): Set<string> {
  const start = offsetOf(source, position);
  const text = source
    .slice(start, start + 4000)
    .replace(/\/\*.*?\*\/|\/\/[^\n]*|(["'`])(?:\\.|(?!\1)[^\\])*\1/gs, ' ')
    .replace(/^async\b\s*(?=[^\s=])/, '');
  let [end, depth] = [0, 0];
  while (end < text.length && !(depth === 0 && text.startsWith('=>', end))) {
    const character = text[end++];
    if (character === '(') depth++;
    if (character === ')' && --depth === 0) break;
  }
  // Keys, and the starts of default values, are not parameters.
  const bound = text.slice(0, end).replace(/[\w$]+\s*:|=[^,)}\]]*/g, ' ');
  return new Set(bound.match(IDENTIFIER));
}

export function isCompiledExport(name: string, source: string): boolean {
  const word = name.replaceAll('$', '\\$');
  const copies = `exports\\.${word} = ${word}(?![\\w$])|(?<![\\w$.])${word} = exports\\.${word} =`;
  return source.includes('__esModule') && new RegExp(copies).test(source);
}

/** A compiler's helpers and imports, which stand at the top of a module. */
export function isCompilersName(name: string): boolean {
  return /^(__[a-z]\w*|import_\w+|\w+_exports)$/.test(name);
}

/** What node:test passes to a test, and Mocha's `this` while the test has put nothing on it. */
export function isRunnersObject({ name, type, value }: { name: string; type: string; value: string }): boolean {
  return /^(Test|Suite)Context$/.test(type) ? name !== 'this' : name === 'this' && value === 'Context {}';
}
