import { distance } from 'fastest-levenshtein';

/** The start of a text, at most `limit` characters with the ellipsis that marks a cut. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, wholeCharacterAt(text, limit - 1))}…`;
}

/** The nearest index at or before `index` that does not split a surrogate pair. */
export function wholeCharacterAt(text: string, index: number): number {
  const unit = text.charCodeAt(index);
  return unit >= 0xdc00 && unit <= 0xdfff && index > 0 ? index - 1 : index;
}

/** The candidate most like `word`. One that contains it, or that it contains, beats mere spelling. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const wanted = word.slice(0, 100).toLowerCase();
  const cost = (candidate: string): number => {
    const known = candidate.toLowerCase();
    const edits = distance(wanted, known);
    return known.includes(wanted) || wanted.includes(known) ? edits / 4 : edits;
  };
  return candidates.toSorted((a, b) => cost(a) - cost(b))[0];
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Input as an error may repeat it: its first line, and at most a line's length of that. */
export function brief(text: string, limit = 120): string {
  const end = text.slice(0, limit).search(/[\r\n]/);
  return end < 0 ? clip(text, limit) : `${text.slice(0, end)}…`;
}

/** The line, counted from 1, that an offset is on. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
