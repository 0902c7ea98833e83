import { DataError } from '../data/place.ts';
import { fromBytes, type Token } from '../source/tokens.ts';

/** A position in a list of tokens. */
export class Cursor {
  readonly #tokens: Token[];
  at: number;

  constructor(tokens: Token[], at = 0) {
    this.#tokens = tokens;
    this.at = at;
  }

  get next(): Token | undefined {
    return this.#tokens[this.at];
  }

  /** The token that comes so many after the next. */
  ahead(count: number): Token | undefined {
    return this.#tokens[this.at + count];
  }

  /** Whether a parenthesis opens here that has one of these directly inside it. */
  opensOn(...texts: string[]): boolean {
    for (let count = 0, depth = 0; this.sees('(') && (count === 0 || depth > 0); count++) {
      const token = this.ahead(count);
      if (!token) break;
      depth += Number(token.text === '(') - Number(token.text === ')');
      if (depth === 1 && texts.includes(token.text)) return true;
    }
    return false;
  }

  sees(...texts: string[]): boolean {
    return texts.includes(this.next?.text ?? '');
  }

  /** Moves past the next token if it is one of these. */
  accept<Text extends string>(...texts: readonly Text[]): Text | undefined {
    const found = texts.find((text) => text === this.next?.text);
    if (found) this.at++;
    return found;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(text);
  }

  take(kind: Token['kind']): string | undefined {
    return this.next?.kind === kind ? this.#tokens[this.at++]?.text : undefined;
  }

  unexpected(wanted: string): DataError {
    const { next } = this;
    const found = next?.kind === 'word' ? next.text : fromBytes(next?.text ?? 'the end');
    return new DataError(`Expected ${wanted}, but found ${found}`);
  }
}
