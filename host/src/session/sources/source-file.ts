import { readFileSync, statSync } from 'node:fs';
import { DebugError, decodeText, messageOf, type Manifest } from 'debugmcp-plugin-api';
import { clip, plural } from '../../common/text.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';

export type Syntax = Partial<Pick<Manifest, 'language' | 'lineComments' | 'lineEnds'>>;

export interface Excerpt {
  lineContent: string;
  surrounding: { line: number; content: string }[];
}

const LINE_LIMIT = 200;
const LONGEST_KEY_LINES = 110;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const CACHED_FILES = 32;

const cache = new Map<string, { version: string; lines: readonly string[] }>();

/** A file's lines as they are now. An unchanged file gives the very same array. */
export function readLines(file: string, syntax: Syntax): readonly string[] {
  try {
    const stats = statSync(file, { bigint: true });
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('it is not a regular file of at most 64 MiB');
    const version = `${stats.ino} ${stats.size} ${stats.ctimeNs} ${syntax.lineEnds?.join()}`;
    const cached = cache.get(file);
    if (cached?.version === version) return cached.lines;
    const lines = splitLines(decodeText(readFileSync(file)), syntax);
    if (cache.size >= CACHED_FILES) cache.clear();
    cache.set(file, { version, lines });
    return lines;
  } catch (error) {
    throw new DebugError(
      'file_not_found',
      `${file} cannot be read: ${messageOf(error)}`,
      'Check the path and its rights.',
    );
  }
}

/** Lines as the language's engine counts them. */
export function splitLines(text: string, { lineEnds = ['\n'] }: Syntax): string[] {
  const others = lineEnds.filter((end) => end !== '\n').toSorted((a, b) => b.length - a.length);
  const lines = others.reduce((whole, end) => whole.replaceAll(end, '\n'), text).split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines.map((line) => (line.endsWith('\r') ? line.slice(0, line.search(/(?<!\r)\r+$/)) : line));
}

export function tryReadLines(file: string, syntax: Syntax): readonly string[] | undefined {
  try {
    return readLines(file, syntax);
  } catch {
    return undefined;
  }
}

export function requireLine(file: string, lines: readonly string[], line: number): string {
  const content = lines[line - 1];
  if (content !== undefined) return content;
  const cause = `Line ${line} is past the end of ${file}, which has ${plural(lines.length, 'line')}`;
  throw new DebugError('invalid_location', cause, 'Pick a line within it.');
}

export function excerpt(lines: readonly string[], line: number, radius: number, redactor: Redactor): Excerpt {
  const first = Math.max(1, line - radius);
  // A key's first line may be far above.
  const from = Math.max(0, first - 1 - LONGEST_KEY_LINES);
  const near = lines.slice(from, line + radius).map((content) => `${clip(content, 2 * LINE_LIMIT)}\n`);
  const shown = redactor.sourceLines(near).slice(first - 1 - from);
  const surrounding = shown.map((content, index) => ({
    line: first + index,
    content: clip(content.replace(/\n$/, ''), LINE_LIMIT),
  }));
  return { lineContent: surrounding[line - first]?.content ?? '', surrounding };
}

/** The lines around a place, when its file is known and long enough. */
export function contextAt(
  lines: readonly string[] | undefined,
  line: number | undefined,
  redactor: Redactor,
): Excerpt | undefined {
  return lines && line && line <= lines.length ? excerpt(lines, line, 2, redactor) : undefined;
}

export function changedSince(file: string, time: number): boolean {
  try {
    const { mtimeMs } = statSync(file);
    // A time in the future is a wrong clock, not an edit.
    return mtimeMs > time && mtimeMs <= Date.now() + 1000;
  } catch {
    return false;
  }
}
