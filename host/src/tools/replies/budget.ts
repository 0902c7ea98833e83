import { sizeOf } from '../../common/json.ts';
import { wholeCharacterAt } from '../../common/text.ts';

const REPLY_LIMIT = 8000;
const RAISED_REPLY_LIMIT = 60_000;
/** Room for a reply's small fields, and for the note that says what was cut. */
const RESERVE = 400;

/** The characters left for a reply's main content, beside its other fields. */
export function roomBeside(otherFields: object, askedForMore = false): number {
  return (askedForMore ? RAISED_REPLY_LIMIT : REPLY_LIMIT) - RESERVE - sizeOf(otherFields);
}

/** As many of the first items as fit. One always does, so that paging gets on. */
export function fit<T>(items: readonly T[], room: number): T[] {
  let used = 0;
  const over = items.findIndex((item) => (used += sizeOf(item) + 1) > room);
  return items.slice(0, over < 0 ? items.length : Math.max(over, 1));
}

/** The most of a text, from its start or its end, that fits once it is escaped as JSON. */
export function fitText(text: string, room: number, keep: 'start' | 'end'): string {
  const part = (length: number): string =>
    keep === 'start'
      ? text.slice(0, wholeCharacterAt(text, length))
      : text.slice(text.length - length).replace(/^[\udc00-\udfff]/, '');
  let [fits, tooLong] = [0, Math.min(text.length, room) + 1];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >>> 1;
    if (sizeOf(part(middle)) <= room) fits = middle;
    else tooLong = middle;
  }
  return part(fits);
}

/** `nextStart`, when a page does not reach the end. */
export function nextStart(start: number, shown: number, total: number): number | undefined {
  return start + shown < total ? start + shown : undefined;
}
