import { diffArrays } from 'diff';
import { tryReadLines } from '../sources/source-file.ts';
import type { Breakpoint, LinePlace } from './breakpoint.ts';
import { findStatement, nearestLine } from './statement.ts';

export interface AnchorResolution {
  moved: { breakpointId: string; file: string; from: number; to: number; statement?: string }[];
  /** Their text is gone, so they stay on their old line. */
  stale: { breakpointId: string; file: string; line: number; statement?: string }[];
}

/** Beyond this the file was rewritten, not edited, and only a search for the text makes sense. */
const MAX_EDITED_LINES = 2000;

/** Moves each breakpoint to where its line has gone since the file was last read. */
export function followEdits(breakpoints: readonly Breakpoint[]): AnchorResolution {
  const resolution: AnchorResolution = { moved: [], stale: [] };
  const lineMaps = new Map<readonly string[], Map<number, number>>();
  for (const breakpoint of breakpoints) {
    const place = breakpoint.linePlace;
    if (!place?.lines) continue;
    const { syntax = {} } = place;
    const now = tryReadLines(place.file, syntax) ?? [];
    if (now === place.lines) continue;
    const lineMap = lineMaps.get(place.lines) ?? mapLines(place.lines, now);
    lineMaps.set(place.lines, lineMap);

    const { file, line: from, statement } = place;
    const to = lineMap.get(from) ?? findAgain(place, now, syntax.lineComments ?? []);
    if (to === undefined) {
      resolution.stale.push({ breakpointId: breakpoint.id, file, line: from, statement });
      breakpoint.status.note(`its text is gone; it stays on line ${from}`);
    } else if (to !== from) {
      resolution.moved.push({ breakpointId: breakpoint.id, file, from, to, statement });
      breakpoint.status.move(from, to);
    }
    Object.assign(place, { line: to ?? from, lines: now });
  }
  return resolution;
}

/** The new number of each line that an edit kept, indentation aside. */
export function mapLines(before: readonly string[], after: readonly string[]): Map<number, number> {
  const trim = (line: string): string => line.trim();
  const lineMap = new Map<number, number>();
  let [from, to] = [1, 1];
  const changes = diffArrays(before.map(trim), after.map(trim), { maxEditLength: MAX_EDITED_LINES }) ?? [];
  for (const { added, removed, count } of changes) {
    if (!added && !removed) for (let offset = 0; offset < count; offset++) lineMap.set(from + offset, to + offset);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return lineMap;
}

/** For a line that moved too far for a diff. Its text must have been its own, or an edit would pick a twin. */
function findAgain(
  { statement, lines = [], line }: LinePlace,
  now: readonly string[],
  comments: string[],
): number | undefined {
  const text = statement ?? lines[line - 1]?.trim();
  if (!text) return undefined;
  const [before, after] = [lines, now].map((version) => findStatement(version, text, comments));
  if (!before || !after || after.lines.length < before.lines.length || (!statement && !after.whole)) return undefined;
  return nearestLine(after.lines, line);
}
