import { isUtf8 } from 'node:buffer';
import type { Heap } from '../mirrors/heap.ts';
import type { JavaObject } from '../wire/value.ts';
import { quote } from './format.ts';

export interface Preview {
  text: string;
  /** Only a part of the value is shown. */
  truncated?: boolean;
}

/** A part of a `char[]` or a `byte[]`. */
export interface Span {
  array: JavaObject;
  start: number;
  count: number;
}

/** So many are read at least, which finds the end of the text in a buffer of an ordinary size. */
const MIN_READ = 16_384;
const CONTROL = /[^\P{Cc}\t\n\r]/u;

/** `start` is the whole text, or at least `room` characters of one that has `length`. */
export function previewText(start: string, room: number, length = start.length): Preview {
  const whole = quote(start, '"');
  if (length === start.length && whole.length <= room) return { text: whole };
  let text = '';
  let left = room - '"…"'.length;
  for (const char of start) {
    left -= quote(char, '"').length - 2;
    if (left < 0) break;
    text += char;
  }
  return { text: quote(`${text}…`, '"'), truncated: true };
}

/** Nothing unless it reads as text, which for bytes means UTF-8. The zeros that fill the rest of a buffer are only counted. */
export async function previewSpan(
  heap: Heap,
  { array, start, count }: Span,
  room: number,
): Promise<Preview | undefined> {
  const wanted = Math.min(count, Math.max(4 * room, MIN_READ));
  const bytes = await heap.raw(array, start, wanted);
  const isWhole = wanted === count;
  const isChars = bytes.length > wanted;
  // What was read may end within a character.
  const valid = [0, 1, 2, 3]
    .map((less) => bytes.subarray(0, bytes.length - less))
    .slice(0, isWhole ? 1 : 4)
    .find(isUtf8);
  const read = isChars ? Buffer.from(bytes).swap16().toString('utf16le') : (valid?.toString() ?? '');
  let end = read.length;
  while (end > 0 && read[end - 1] === '\0') end--;
  const text = read.slice(0, end);
  // One or two small numbers are text only by chance.
  if (CONTROL.test(text) || !(isChars ? /./s : /\S[^]*\S/).test(text)) return undefined;
  const zeros = isWhole && end < read.length ? ` + ${read.length - end} zeros` : '';
  const shown = previewText(text, room - zeros.length, isWhole ? text.length : Infinity);
  return shown.truncated ? shown : { text: shown.text + zeros };
}
