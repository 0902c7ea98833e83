import { findNodeAtLocation, getNodeValue, parseTree, printParseErrorCode, type ParseError } from 'jsonc-parser';

export interface Parsed {
  value: unknown;
  /** The offset in the text of the value that these keys lead to. */
  offsetOf(path: (string | number)[]): number | undefined;
}

export class SyntaxProblem extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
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

export const NOT_UNICODE = 'the text is not valid UTF-8. Save the file as UTF-8';

/** Whether decoding lost bytes of this text. */
export function isMisread(text: string): boolean {
  return text.includes('\uFFFD');
}
