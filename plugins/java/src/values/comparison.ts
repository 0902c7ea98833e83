/** The characters that JUnit 4 shows on either side of a difference. */
const CONTEXT = 20;

/** As JUnit 4 words it: `expected:<...the [old] text> but was:<...the [new] text>`. */
export function compareTexts(expected: string | undefined, actual: string | undefined): string {
  const line = (first = 'null', second = 'null'): string => `expected:<${first}> but was:<${second}>`;
  if (expected === undefined || actual === undefined || expected === actual) return line(expected, actual);
  const shorter = Math.min(expected.length, actual.length);
  let [start, end] = [0, 0];
  while (start < shorter && expected[start] === actual[start]) start++;
  while (start + end < shorter && expected.at(-1 - end) === actual.at(-1 - end)) end++;
  const before = (start > CONTEXT ? '...' : '') + expected.slice(Math.max(0, start - CONTEXT), start);
  const after = expected.slice(expected.length - end).slice(0, CONTEXT) + (end > CONTEXT ? '...' : '');
  const marked = (text: string): string => `${before}[${text.slice(start, text.length - end)}]${after}`;
  return line(marked(expected), marked(actual));
}
