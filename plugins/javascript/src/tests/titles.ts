import { parseExpressionAt, type AnyNode } from 'acorn';
import { escapeRegExp } from '../scripts/paths.ts';

const MODIFIERS = String.raw`(?:\.\w+)*(?:\((?:[^()]|\([^()]*\))*\)(?=\()|\`[^\`]*\`)?\(\s*`;
const SUITE = new RegExp(String.raw`\b(?:describe|suite)${MODIFIERS}`, 'g');
const TEST = new RegExp(String.raw`\b(?:test|it)${MODIFIERS}`, 'g');

/** The titles that stand in the file as plain strings. */
export function testTitlesIn(source: string): string[] {
  return titlesAfter(TEST, source).flatMap((parts) => (parts.length === 1 ? parts : []));
}

/**
 * A runner matches a pattern against a test's title with those of its suites before it. To keep `adds` from matching
 * `also adds`, only the file's own suites may stand there.
 */
export function patternFor(name: string, source: string): string {
  const suites = titlesAfter(SUITE, source).map((parts) =>
    parts
      .flatMap((part) => part.split(/%[a-z#$]|\$[\w.#]+/i))
      .map(escapeRegExp)
      .join('.*'),
  );
  const prefix = suites.length > 0 ? `(?:(?:${[...new Set(suites)].join('|')}) (?:> )?)*` : '';
  const tests = namesSuite(name, source) ? '(?: [^]*)?' : '';
  return `^${prefix}${escapeRegExp(name).replaceAll(' > ', ' (?:> )?').replaceAll('\n', '\\n')}${tests}$`;
}

/** Whether the name is a suite's title, perhaps after those of its outer suites. A test of that title comes first. */
function namesSuite(name: string, source: string): boolean {
  const titles = titlesAfter(SUITE, source).flatMap((parts) => (parts.length === 1 ? parts : []));
  const any = `(?:${titles.map(escapeRegExp).join('|')})`;
  const isPath = titles.length > 0 && new RegExp(`^(?:${any} (?:> )?)*${any}$`).test(name);
  return isPath && !testTitlesIn(source).includes(name);
}

/** Each title as its fixed parts, between which anything may stand. The file may be TypeScript, so only titles are parsed. */
function titlesAfter(call: RegExp, source: string): string[][] {
  return [...source.matchAll(call)].map(({ 0: opening, index }) => {
    const rest = source.slice(index + opening.length, index + opening.length + 2000);
    const literal = /^(["'`])(?:\\.|(?!\1)[^\\])*\1(?=\s*[,)])/s.exec(rest)?.[0];
    const node = literal ? parse(literal) : undefined;
    if (node?.type === 'TemplateLiteral') return node.quasis.map(({ value }) => value.cooked ?? '');
    return node?.type === 'Literal' ? [String(node.value)] : ['', ''];
  });
}

function parse(literal: string): AnyNode | undefined {
  try {
    return parseExpressionAt(literal, 0, { ecmaVersion: 'latest' });
  } catch {
    return undefined;
  }
}
