import { DebugError } from './errors.ts';

const ROOM = 3000;
/**
 * A diagnostic's severity: at the start of a line or after its place, and before a colon or a code. A file, a variable
 * or a quoted source line that only has the word in it does not count.
 */
const ERROR =
  /(?:^|: |^\[)(?:fatal |internal compiler )?error(?: ?:(?!:)|\[\w+\]:| [A-Z]+\d+:|\])|: undefined reference to /i;
/** A warning or a note, or source text that one quotes. */
const NO_ERROR = /^\s*\d*\s*\||(?:^|: )(?:warning|note|help)\b[^:]*:(?=.*error)/i;

/** The error for a build that failed, in the tool's own words. `headline` is such as "javac failed". */
export function buildFailure(headline: string, output: string): DebugError {
  const all = output.trim() || '(it printed nothing)';
  // Warnings can push the first error, which is the one that matters, out of the reply.
  const shown = (all.length > ROOM ? fromFirstError(all) : all).slice(0, ROOM);
  const cut = shown.length < all.length ? '\n(There is more.)' : '';
  return new DebugError('launch_failed', `${headline}:\n${shown}${cut}`, 'Fix that, then start again.');
}

function fromFirstError(output: string): string {
  const lines = output.split('\n');
  const first = lines.findIndex((line) => ERROR.test(line) && !NO_ERROR.test(line));
  return lines.slice(Math.max(0, first)).join('\n');
}
