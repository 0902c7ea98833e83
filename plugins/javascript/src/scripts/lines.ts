import type { Position } from './syntax.ts';

/** Where a position of V8's is in the text. The language ends a line at each of these. */
export function offsetOf(source: string, { line, column }: Position): number {
  const lineEnd = /\r\n|[\n\r\u2028\u2029]/g;
  for (let passed = 0; passed < line; passed++) if (!lineEnd.test(source)) return source.length;
  return lineEnd.lastIndex + column;
}

export function positionOf(location: { lineNumber: number; columnNumber?: number }): Position {
  return { line: location.lineNumber, column: location.columnNumber ?? 0 };
}

/** Negative if the first comes first. */
export function comparePositions(one: Position, other: Position): number {
  return one.line - other.line || one.column - other.column;
}
