import { codeOnly } from '../sources/source-text.ts';

const LONGEST_STATEMENT = 30;
const LOOP = /^(} ?)?(\w+: ?)?(for|while) ?\(/;

/** What a class file's line numbers leave out: where a statement ends, and where a method begins. */
export class SourceLines {
  readonly #lines: string[];

  constructor(text: string) {
    this.#lines = codeOnly(text)
      .split(/\r\n|\r|\n/)
      .map((line) => line.replace(/\s+/g, ' ').trim());
  }

  /** Without comments, and with its literals emptied. */
  at(line: number): string {
    return this.#lines[line - 1] ?? '';
  }

  isLoop(line: number): boolean {
    return LOOP.test(this.at(line));
  }

  /** The head of the loop whose body begins on this line. */
  loopBefore(line: number): number | undefined {
    return this.#search(line - 1, (text) => LOOP.test(text) || /\bdo\b/.test(text));
  }

  /** For a compound statement, the end of its head. */
  endOf(line: number): number {
    let depth = 0;
    for (let at = line; at < Math.min(line + LONGEST_STATEMENT, this.#lines.length + 1); at++) {
      const text = this.at(at);
      depth += text.split('(').length - text.split(')').length;
      const isOver = depth <= 0 && (/[;}]$/.test(text) || /^(} ?)?(else )?(if|for|while)\b/.test(this.at(line)));
      if (depth < 0 || isOver || /([^=\]] ?|^)\{$/.test(text.replace(/ \{$/, '{'))) return at;
    }
    return line;
  }

  /** The line that declares a method whose code begins on `line`. */
  declarationOf(name: string, line: number): number {
    const pattern = new RegExp(`(^|[\\w>\\]] )(?<!(return|new|throw) )${name.replace(/\W/g, '\\$&')} ?\\(`);
    return this.#search(line, (text) => pattern.test(text) && (text.includes('{') || !text.endsWith(';'))) ?? line;
  }

  #search(from: number, isIt: (text: string) => boolean): number | undefined {
    for (let at = from; at > Math.max(from - LONGEST_STATEMENT, 0); at--) if (isIt(this.at(at))) return at;
    return undefined;
  }
}
