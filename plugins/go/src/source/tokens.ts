export interface Token {
  /** A keyword is a symbol. */
  kind: 'name' | 'number' | 'string' | 'rune' | 'symbol';
  text: string;
  start: number;
  line: number;
}

const KINDS = ['name', 'number', 'string', 'rune', 'symbol'] as const;
const TOKEN = new RegExp(
  [
    /[^\S\n]+|\/\/[^\n]*|\/\*[^]*?\*\/|\n/,
    /([\p{L}_][\p{L}\p{N}_]*)/u,
    /(0[xX][\da-fA-F_.]+(?:[pP][+-]?\d+)?i?|0[bBoO][\d_]+i?|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?i?)/,
    /("[^"\\\n]*(?:\\.[^"\\\n]*)*"|`[^`]*`)/,
    /('(?:\\.[^'\n]*|[^'\\\n])')/,
    /(\.\.\.|<-|&&|\|\||\+\+|--|(?:<<|>>|&\^|[-+*/%&|^<>=!:])=?|[^])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);
const KEYWORD =
  /^(break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)$/;
const ENDS_STATEMENT = /^(break|continue|fallthrough|return|\+\+|--|[)\]}])$/;
const ESCAPES = '\x07\b\f\n\r\t\v\\\'"';

/** With the semicolons that Go reads at the ends of lines. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let line = 1;
  for (const match of source.matchAll(TOKEN)) {
    const { 0: text, index: start } = match;
    const kind = KINDS[match.indexOf(text, 1) - 1];
    const last = tokens.at(-1);
    const breaks = text.includes('\n') ? text.split('\n').length - 1 : 0;
    if (kind) tokens.push({ kind: KEYWORD.test(text) ? 'symbol' : kind, text, start, line });
    else if (breaks && last && (last.kind !== 'symbol' || ENDS_STATEMENT.test(last.text)))
      tokens.push({ kind: 'symbol', text: ';', start, line });
    line += breaks;
  }
  return tokens;
}

/** The bytes of a string or rune literal, one to a character. */
export function unquote(literal: string): string {
  const bytes = toBytes(literal.slice(1, -1));
  if (literal.startsWith('`')) return bytes.replaceAll('\r', '');
  return bytes.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{3}|.)/g, (whole, escape: string) => {
    if (/^[uU]./.test(escape)) return toBytes(String.fromCodePoint(Number.parseInt(escape.slice(1), 16)));
    if (escape.length === 3) return String.fromCharCode(Number(escape[0] === 'x' ? `0${escape}` : `0o${escape}`));
    const plain = ESCAPES['abfnrtv\\\'"'.indexOf(escape)];
    if (!plain) throw new Error(`${whole} is not an escape in Go`);
    return plain;
  });
}

/** A Go string holds any bytes, so here it is a string with one character for each. */
export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function fromBytes(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}
