import { readFileSync } from 'node:fs';
import { decodeText } from 'debugmcp-plugin-api';

/** A file's lines as Go counts them. Nothing if it is on another machine. */
export function linesOf(path: string): string[] | undefined {
  try {
    return decodeText(readFileSync(path)).split('\n');
  } catch {
    return undefined;
  }
}
