import { HIDDEN_LINE, lastAtMost, type Script } from '../script.ts';

export interface Insertion {
  offset: number;
  text: string;
}

/** Rewriting only inserts, and never a line break, so every line keeps its number. */
export class Insertions {
  readonly #all: Insertion[] = [];

  /** Those at one offset keep the order in which they were added. */
  add(offset: number, text: string): Insertion {
    const insertion = { offset, text };
    this.#all.push(insertion);
    return insertion;
  }

  applyTo(source: string, lineStarts: number[]): Pick<Script, 'code' | 'starts' | 'ends' | 'offsets'> {
    const all = this.#all.sort((a, b) => a.offset - b.offset);
    const [starts, ends, offsets]: [number[], number[], number[]] = [[], [], []];
    let code = '';
    let copied = 0;
    all.forEach(({ offset, text }, index) => {
      const nextLine = lineStarts[lastAtMost(lineStarts, offset) + 1] ?? Infinity;
      const isLastOfLine = (all[index + 1]?.offset ?? Infinity) >= nextLine;
      code += source.slice(copied, offset);
      starts.push(code.length);
      code += isLastOfLine ? text + HIDDEN_LINE : text;
      ends.push(code.length);
      offsets.push((copied = offset));
    });
    return { code: code + source.slice(copied), starts, ends, offsets };
  }
}
