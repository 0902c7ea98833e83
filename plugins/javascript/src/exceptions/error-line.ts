import type { Location } from '../breakpoints/v8-breakpoints.ts';
import { HIDDEN_LINE } from '../recorder/script.ts';
import { positionOf } from '../scripts/lines.ts';
import type { Scripts } from '../scripts/scripts.ts';

const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

/**
 * Node prints the line of an uncaught error above it, but leaves out one that has compiled-in code. This gives what it
 * would have printed. `followsMaps` says whether the program has source maps on.
 */
export async function errorLineAt(
  location: Location,
  { followsMaps, nodeMajor }: { followsMaps: boolean; nodeMajor: number },
  scripts: Scripts,
  knownColumn?: number,
): Promise<string | undefined> {
  const { rewritten, map, url = '', path = url, isModule } = scripts.get(location.scriptId) ?? {};
  if (!rewritten?.text.code.split(LINE_END)[location.lineNumber]?.includes(HIDDEN_LINE)) return undefined;
  const position = rewritten.toSource(positionOf(location));
  const original = followsMaps ? map?.toOriginal(position) : undefined;
  const { line, column } = original ?? position;
  const source = original ? await scripts.textOf(original.path) : rewritten.text.source;
  const text = source.split(LINE_END)[line] ?? '';
  const indent = text.slice(0, knownColumn ?? column).replace(/[^\t]/g, ' ');
  // Node 20 leaves one more blank line under a mapped one.
  const gap = original && nodeMajor < 22 ? '\n' : '';
  return `${original?.path ?? (isModule ? url : path)}:${line + 1}\n${text}\n${indent}^\n${gap}`;
}
