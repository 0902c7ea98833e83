// What a reply leaves out of a program's output. get_output still has the text and the lines.
import { stripVTControlCharacters } from 'node:util';

const ESCAPE = '\x1b';
const SHORTEST_FAILURE = 12;
const FOLDED_FROM = 6;
/** A progress bar: all but the last state of a line that is drawn again and again. */
const REDRAWN = /(?<![^\n])(?:[^\r\n]*\r(?=[^\n])){4,}/g;

export function withoutColours(text: string): string {
  return text.includes(ESCAPE) ? stripVTControlCharacters(text) : text;
}

/** Where an escape sequence begins that the next piece of a stream must finish, or else the text's length. */
export function unfinishedEscapeAt(text: string): number {
  const at = text.lastIndexOf(ESCAPE);
  return at >= 0 && /^(\[[\d;?]{0,40})?$/.test(text.slice(at + 1)) ? at : text.length;
}

/**
 * Puts `marker` for the last place where the output repeats a failure's text. A runner may indent the text, put a
 * place before it, or leave out its type. The text may have been cut.
 */
export function withoutRepeatOf(failure: string, output: string, marker: string): string {
  const lines = output.split('\n');
  for (const text of [failure, failure.replace(/^\S+: /, '')]) {
    const wanted = text.split('\n').flatMap((line) => line.trim() || []);
    if (text.endsWith('…')) wanted.pop();
    if (wanted.join('').length < SHORTEST_FAILURE) continue;
    const [first = ''] = wanted;
    const start = lines.findLastIndex((_, index) => endOfRepeat(wanted, lines, index) > index);
    const line = lines[start];
    if (line === undefined) continue;
    const rest = lines.slice(endOfRepeat(wanted, lines, start));
    return [...lines.slice(0, start), line.slice(0, line.lastIndexOf(first)) + marker, ...rest].join('\n');
  }
  return output;
}

/** The index after the lines that end as the wanted ones do, blank lines apart, or -1. */
function endOfRepeat(wanted: string[], lines: string[], start: number): number {
  let at = start;
  for (const text of wanted) {
    // pytest begins each line of a failure with an E.
    while (at > start && /^E?\s*$/.test(lines[at] ?? '.')) at++;
    if (!lines[at++]?.trimEnd().endsWith(text)) return -1;
  }
  return at;
}

/** Takes out the lines that the patterns match, with the blank lines after them, and counts them. */
export function withoutRoutineLines(output: string, patterns: RegExp[]): { text: string; count: number } {
  let count = 0;
  const drop = (lines: string): string => {
    count += lines.match(/\S.*/g)?.length ?? 0;
    return '';
  };
  const text = patterns.reduce(
    (rest, { source }) => rest.replace(new RegExp(`(?<![^\\n])(?:${source})(?:(?:[ \\r]*\\n)+|[ \\r]*$)`, 'g'), drop),
    output.replace(REDRAWN, drop),
  );
  return { text: count > 0 ? text.replace(/^\s*\n/, '') : text, count };
}

export function foldRepeatedLines(output: string): string {
  return output.replace(new RegExp(`^(.+\\n)\\1{${FOLDED_FROM - 1},}`, 'gm'), (run: string, line: string) => {
    const folded = `${line}[that line ${run.length / line.length - 1} more times]\n`;
    return folded.length < run.length ? folded : run;
  });
}
