import type { Failure } from '../events/model.ts';

/** Texts to know the wrong value by. */
export interface Clues {
  /** Parts of what the run gave that the test did not expect. */
  wrong: string[];
  /** Parts of what the test expected that the run did not give. */
  missing: string[];
  /** The two sides of the comparison, without their quotes. */
  sides?: { actual: string; expected: string };
  /** The run gave what was expected, less a part. */
  isShort?: boolean;
}

const CONTEXT = 4;
const LONGEST = 24;
const SHORTEST = 3;

export function cluesOf({ actual, expected, text }: Partial<Failure>): Clues {
  if (actual !== undefined && expected !== undefined && actual !== expected) {
    const [start, end] = differenceOf(actual, expected);
    const sides = { actual: plain(actual), expected: plain(expected) };
    return { wrong: onlyIn(actual, expected), missing: onlyIn(expected, actual), sides, isShort: start === end };
  }
  // An error's message often quotes the value that it objects to.
  const quoted = [...(text ?? '').slice(0, 300).matchAll(/(?<!\w)(["'`])(.{3,40}?)\1/g)].map(
    ([, , inner = '']) => inner,
  );
  return { wrong: quoted.slice(0, 2), missing: [] };
}

/** Whether a value has the wrong text in it, or has a string that went into the wrong part of the result. */
export function isWrong(text: string | undefined, { wrong, sides }: Clues): boolean {
  if (text === undefined) return false;
  return hasAny(text, wrong) || (sides !== undefined && hasPiece(text, sides.actual, sides.expected));
}

/** The same for what was expected, and did not come. */
export function isMissing(text: string | undefined, { missing, sides }: Clues): boolean {
  if (text === undefined) return false;
  return hasAny(text, missing) || (sides !== undefined && hasPiece(text, sides.expected, sides.actual));
}

export function isPartOfActual(text: string, { sides }: Clues): boolean {
  return sides !== undefined && hasPiece(text, sides.actual, '');
}

function hasPiece(text: string, whole: string, other: string): boolean {
  const pieces = text.slice(0, 1100).match(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g) ?? [];
  return pieces.some((quoted) => {
    const piece = plain(quoted);
    return piece.length >= 2 && whole.includes(piece) && !other.includes(piece);
  });
}

/** A string's quotes, and how it escapes them, depend on what it holds. */
function plain(text: string): string {
  return text.replace(/^\w?(["'])(.*)\1$/s, '$2').replace(/\\(["'])/g, '$1');
}

function differenceOf(text: string, other: string): [start: number, end: number] {
  let start = 0;
  while (start < text.length && text[start] === other[start]) start++;
  let [end, otherEnd] = [text.length, other.length];
  while (end > start && otherEnd > start && text[end - 1] === other[otherEnd - 1])
    [end, otherEnd] = [end - 1, otherEnd - 1];
  return [start, end];
}

export function hasAny(text: string | undefined, clues: readonly string[]): boolean {
  return text !== undefined && clues.some((clue) => text.includes(clue));
}

/** A text as a preview would hold it, if that differs. */
export function spellingsOf(text: string): string[] {
  const escaped = JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"');
  return [...new Set([text, escaped])];
}

/** Where the two first differ, with as little around it as makes it foreign to the other. */
function onlyIn(text: string, other: string): string[] {
  let [start, end] = differenceOf(text, other);
  const isWord = (at: number): boolean => /\w/.test(text[at] ?? '');
  while (isWord(start - 1) && isWord(start) && end - start < LONGEST) start--;
  while (isWord(end) && isWord(end - 1) && end - start < LONGEST) end++;
  end = Math.min(end, start + LONGEST);
  // A quote at either end belongs to the preview, not to the value.
  const [first, last] = /^["']/.test(text) ? [1, text.length - 1] : [0, text.length];
  const around = (before: number, after: number): string =>
    text.slice(Math.max(start - before, first), Math.min(end + after, last));
  const candidates = [
    around(0, 0),
    around(CONTEXT, 0),
    around(0, CONTEXT),
    around(CONTEXT, CONTEXT),
    around(3 * CONTEXT, CONTEXT),
  ];
  const foreign = candidates.filter((each) => each.length >= SHORTEST && !other.includes(each));
  return foreign.filter((each, index) => !foreign.slice(0, index).some((shorter) => each.includes(shorter)));
}
