import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { isRecord } from '../../common/json.ts';
import { SyntaxProblem } from '../../config/parse.ts';
import { lineEndingOf, splice, type Format } from './format.ts';

type Path = (string | number)[];

interface Table {
  node: AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;
  path: Path;
  pairs: { node: AST.TOMLKeyValue; path: Path }[];
}

/** The keys that it adds are ours, and need no quotes. */
export const toml: Format = {
  parse: (text) => getStaticTOMLValue(treeOf(text)),
  set(text, path, value) {
    const tables = tablesIn(treeOf(text).body[0], []);
    const pair = tables.flatMap(({ pairs }) => pairs).find((each) => isSame(each.path, path));
    if (pair) return splice(text, ...pair.node.value.range, literal(value));

    const eol = lineEndingOf(text);
    const parent = path.slice(0, -1);
    const table = tables.findLast((each) => mustHold(each, parent));
    if (!table) {
      const gap = text && (text.endsWith(eol) ? eol : eol + eol);
      return toml.set(`${text}${gap}[${parent.join('.')}]${eol}`, path, value);
    }

    const line = `${path.slice(table.path.length).join('.')} = ${literal(value)}`;
    const last = table.pairs.at(-1)?.node;
    if (table.node.type === 'TOMLInlineTable') {
      const at = last?.range[1] ?? table.node.range[0] + 1;
      return splice(text, at, at, last ? `, ${line}` : line);
    }
    const end = (last ?? table.node).range[1];
    const lineEnd = end + text.slice(end).search(/\r?\n|$/);
    return splice(text, lineEnd, lineEnd, eol + line);
  },
};

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text);
  } catch (error) {
    throw error instanceof ParseError ? new SyntaxProblem(`not valid TOML (${error.message})`, error.index) : error;
  }
}

function tablesIn(node: Table['node'], path: Path): Table[] {
  const body: (AST.TOMLKeyValue | AST.TOMLTable)[] = node.body;
  const pairs = body
    .filter((each) => each.type === 'TOMLKeyValue')
    .map((each) => ({ node: each, path: [...path, ...getStaticTOMLValue(each.key)] }));
  return [
    { node, path, pairs },
    ...pairs.flatMap((pair) =>
      pair.node.value.type === 'TOMLInlineTable' ? tablesIn(pair.node.value, pair.path) : [],
    ),
    ...body.flatMap((each) => (each.type === 'TOMLTable' ? tablesIn(each, each.resolvedKey) : [])),
  ];
}

/** TOML lets a table be defined in one place only: under its header, inline, or by dotted keys. */
function mustHold({ node, path, pairs }: Table, parent: Path): boolean {
  if (!startsWith(parent, path)) return false;
  return isSame(path, parent) || node.type === 'TOMLInlineTable' || pairs.some((pair) => startsWith(pair.path, parent));
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((key, index) => key === path[index]);
}

function isSame(one: Path, other: Path): boolean {
  return one.length === other.length && startsWith(one, other);
}

/** JSON's strings and numbers are TOML's too, but for the one control character that JSON leaves bare. */
function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (isRecord(value))
    return `{ ${Object.entries(value)
      .map((pair) => pair.map(literal).join(' = '))
      .join(', ')} }`;
  return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}
