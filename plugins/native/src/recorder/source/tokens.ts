import { lastAtMost } from '../binary/reader.ts';

export interface Token {
  text: string;
  line: number;
  column: number;
  /** For a bracket, the index of its partner. */
  partner?: number;
}

const COMMON = String.raw`\s+|\/\/.*|\/\*[^]*?(?:\*\/|$)|[A-Za-z_\x80-\uffff][\w\x80-\uffff]*|::|->|=>|\+\+|--|\.\.=?|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=|[^]`;
const C = new RegExp(
  String.raw`#(?:\\\r?\n|\/\*[^]*?\*\/|.)*|(?:u8|[uUL])?R"([^(\s]*)\([^]*?\)\1"|"(?:\\\r?[^]|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\d(?:'\w|[\w.])*|${COMMON}`,
  'y',
);
const RUST = new RegExp(
  String.raw`[bc]?r(#*)"[^]*?"\1|[bc]?"(?:\\[^]|[^"\\])*"|b?'(?:\\.[^'\n]*|[^'\\][\udc00-\udfff]?)'|'\w+|\d\w*|r#\w+|${COMMON}`,
  'y',
);
const CLOSERS: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

/** A file of C, C++ or Rust, without its comments and directives. */
export class Source {
  readonly path: string;
  readonly isRust: boolean;
  readonly lines: string[];
  readonly tokens: Token[] = [];

  constructor(path: string, text: string, isRust: boolean) {
    this.path = path;
    this.isRust = isRust;
    const plain = text.replace(/^(\ufeff|\xef\xbb\xbf)/, '').replace(isRust ? /\r\n/g : /\r\n?/g, '\n');
    this.lines = plain.split('\n');
    const pattern = isRust ? RUST : C;
    let open: number[] = [];
    /** The brackets that were open at each `#if`. Every arm begins with those, since only one is compiled. */
    const conditions: number[][] = [];
    let [line, lineStart] = [1, 0];
    for (let at = 0; at < plain.length;) {
      pattern.lastIndex = at;
      const isNested = isRust && plain.startsWith('/*', at);
      const text = isNested ? nestedComment(plain, at) : (pattern.exec(plain)?.[0] ?? ' ');
      if (!isRust && text.startsWith('#')) {
        if (/^#\s*if/.test(text)) conditions.push([...open]);
        else if (/^#\s*el/.test(text)) open = [...(conditions.at(-1) ?? open)];
        else if (/^#\s*endif/.test(text)) conditions.pop();
      } else if (!/^(\s|\/[/*])/.test(text)) {
        const token: Token = { text, line, column: at - lineStart + 1 };
        const index = this.tokens.push(token) - 1;
        if (text === '(' || text === '[' || text === '{') open.push(index);
        else if (text.length === 1 && CLOSERS[text] === this.text(open.at(-1) ?? -1)) {
          token.partner = open.pop() as number;
          (this.tokens[token.partner] as Token).partner = index;
        }
      }
      for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1))
        [line, lineStart] = [line + 1, at + end + 1];
      at += text.length;
    }
  }

  text(index: number): string {
    return this.tokens[index]?.text ?? '';
  }

  line(index: number): number {
    return this.tokens[index]?.line ?? this.lines.length;
  }

  /** The index after a token, or after the whole group that it opens. */
  after(index: number): number {
    return Math.max(this.tokens[index]?.partner ?? 0, index) + 1;
  }

  /** The first of some texts outside any group, or else `end`. */
  find(texts: string[], from: number, end: number): number {
    let at = from;
    while (at < end && !texts.includes(this.text(at))) at = this.after(at);
    return Math.min(at, end);
  }

  /** The token at a column, or the line's first. -1 if the line has none. */
  at(line: number, column: number): number {
    const keyOf = (index: number): number => this.line(index) * 1e6 + (this.tokens[index] as Token).column;
    const index = lastAtMost(this.tokens.length, keyOf, line * 1e6 + column);
    return [index, index + 1].find((each) => this.tokens[each]?.line === line) ?? -1;
  }
}

export function isName(text: string): boolean {
  return /^(r#)?[A-Za-z_\x80-\uffff][\w\x80-\uffff]*$/.test(text);
}

function nestedComment(text: string, start: number): string {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 0, mark; (mark = marks.exec(text));) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return text.slice(start, marks.lastIndex);
  }
  return text.slice(start);
}
