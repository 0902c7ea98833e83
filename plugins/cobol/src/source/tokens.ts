export interface Token {
  kind: 'word' | 'number' | 'literal' | 'picture' | 'symbol';
  /** A word is in capitals. A literal keeps its prefix and quotes, with a character for each byte. */
  text: string;
  /** No space comes before it. */
  isJoined?: boolean;
  /** Of a token from a source. */
  file?: string;
  line?: number;
}

const LITERAL = /(?:NX|BX|[BHXNZ])?(?:"(?:[^"]|"")*"|'(?:[^']|'')*')/;
const WORD = /(?:\d[\d-]*)?[a-z_\x80-\xff][\w\x80-\xff]*(?:-+[\w\x80-\xff]+)*/;
const SYMBOL = /[<>=!]=|<>|\*\*|\S/;
const PICTURE = /\s*(?:IS(?:\s+|$))?(\S*?)(?=[.,;]?(?:\s|$))/iy;

/** Splits COBOL text into tokens, a line at a time. The text has a character for each byte. */
export class Tokenizer {
  #pattern = patternFor('.');
  #awaitsPicture = false;

  useDecimalComma(): void {
    this.#pattern = patternFor(',');
  }

  split(line: string): Token[] {
    const tokens: Token[] = [];
    for (let at = 0; ;) {
      const pattern = this.#awaitsPicture ? PICTURE : this.#pattern;
      pattern.lastIndex = at;
      const match = pattern.exec(line);
      const token = match && (this.#awaitsPicture ? pictureOf(match) : tokenOf(match));
      if (!match || !token) return tokens;
      token.isJoined = at > 0 && !/^\s/.test(match[0]);
      at = pattern.lastIndex;
      this.#awaitsPicture = isWord(token, 'PIC', 'PICTURE');
      tokens.push(token);
    }
  }
}

export function isWord(token: Token | undefined, ...words: string[]): boolean {
  return token?.kind === 'word' && words.includes(token.text);
}

/** Sources come in any encoding, so they are read as bytes. Names and paths are taken to be UTF-8. */
export function fromBytes(text: string): string {
  return /[\x80-\xff]/.test(text) ? Buffer.from(text, 'latin1').toString() : text;
}

export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function patternFor(point: '.' | ','): RegExp {
  const fraction = `\\d*[${point}]\\d+(?:E[+-]?\\d{1,4})?`;
  return new RegExp(`\\s*(?:(${LITERAL.source})|(${fraction})|(${WORD.source})|(\\d+)|(${SYMBOL.source}))`, 'iy');
}

function tokenOf([, literal, fraction, word, integer, symbol = '']: RegExpExecArray): Token {
  if (literal) return { kind: 'literal', text: literal };
  if (word) return { kind: 'word', text: fromBytes(word).toUpperCase() };
  const number = fraction?.replace(',', '.') ?? integer;
  return number ? { kind: 'number', text: number } : { kind: 'symbol', text: symbol };
}

function pictureOf([, picture]: RegExpExecArray): Token | undefined {
  return picture ? { kind: 'picture', text: picture.toUpperCase() } : undefined;
}
