import { DebugError, decodeText, messageOf } from 'debugmcp-plugin-api';
import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { describeViolation, type Violation } from '../common/schema.ts';
import { brief, lineAt } from '../common/text.ts';

export interface Parsed {
  value: unknown;
  /** The offset in the text of the value that these keys lead to. */
  offsetOf: (path: (string | number)[]) => number | undefined;
}

export const FIX_THE_FILE = 'Fix the file and try again; the server needs no restart.';
const NOT_UTF8 = 'is not valid UTF-8. Save the file as UTF-8';

export class SyntaxProblem extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** A settings file's text. A lone CR becomes LF, since not every parser takes it for a line end. */
export function settingsText(bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (text.includes('\0')) throw new Error(`the text ${NOT_UTF8}`);
  return text.replace(/\r(?!\n)/g, '\n');
}

/** JSON as editors save it, with comments and trailing commas. */
export function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw new SyntaxProblem(`not valid JSON (${words.toLowerCase()})`, first.offset);
  }
  return {
    value: tree && getNodeValue(tree),
    offsetOf: (path) => tree && findNodeAtLocation(tree, path)?.offset,
  };
}

export async function parseYaml(text: string): Promise<Parsed> {
  const { isMap, isNode, isScalar, parseDocument } = await import('yaml');
  const document = parseDocument(text, { prettyErrors: false });
  const [first] = document.errors;
  if (first) throw new SyntaxProblem(`not valid YAML (${first.message})`, first.pos[0]);
  return {
    value: document.toJS(),
    offsetOf: (path) => {
      // A block value starts on the line after its key, and the key is the better place to point at.
      const parent = document.getIn(path.slice(0, -1), true);
      const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
      const node = pair ? pair.key : document.getIn(path, true);
      return isNode(node) ? node.range?.[0] : undefined;
    },
  };
}

/** The first key or text of which decoding lost bytes. In a comment, such a loss does no harm. */
function findMisread(value: unknown, path: string[] = []): Violation | undefined {
  if ([value, path.at(-1)].some((text) => typeof text === 'string' && text.includes('\uFFFD'))) {
    return { path, problem: NOT_UTF8 };
  }
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return entries.map(([key, item]) => findMisread(item, [...path, key])).find(Boolean);
}

export function requireUnicode<Value>(value: Value): Value {
  const violation = findMisread(value);
  if (violation) throw new Error(describeViolation(violation));
  return value;
}

export function placeIn(file: string, text: string, offset: number | undefined): string {
  return `${brief(file, 200)}${offset === undefined ? '' : `:${lineAt(text, offset)}`}`;
}

/** The error for a settings file that could not be read or parsed. */
export function unreadable(file: string, text: string, error: unknown): DebugError {
  const place = placeIn(file, text, error instanceof SyntaxProblem ? error.offset : undefined);
  return new DebugError('invalid_config', `${place}: ${brief(messageOf(error), 200)}`, FIX_THE_FILE);
}
