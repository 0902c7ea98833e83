import type { Program } from 'acorn';
import type { Protocol } from 'devtools-protocol';
import { parseSource } from '../recorder/rewrite/parse.ts';
import { nodesAround, Place } from '../recorder/rewrite/places.ts';
import { lastAtMost, lineStartsOf } from '../recorder/script.ts';
import { positionOf } from '../scripts/lines.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { Position } from '../scripts/syntax.ts';
import { SourceNames } from './source-names.ts';

interface ParsedScript {
  source: string;
  program: Program;
  lines: number[];
  originals: Map<string, Promise<string | undefined>>;
}

/** A larger script takes seconds to parse. */
const MAX_LENGTH = 3_000_000;
const KEPT = 4;
const EMPTY: ParsedScript = {
  source: '',
  program: parseSource('', 'module').program,
  lines: [0],
  originals: new Map(),
};
const recent = new WeakMap<Scripts, Map<Script, Promise<ParsedScript>>>();

/** What is in scope at one of V8's locations. In a script that cannot be parsed, nothing is known to be. */
export async function namesAt(scripts: Scripts, location: Protocol.Debugger.Location): Promise<SourceNames> {
  const script = scripts.get(location.scriptId);
  const { source, program, lines, originals } = script ? await parsedOf(scripts, script) : EMPTY;
  const firstLine = script?.start.line ?? 0;
  const { line, column } = script?.rewritten?.toSource(positionOf(location)) ?? positionOf(location);
  const offset = (lines[line - firstLine] ?? 0) + column;
  const positionAt = (at: number): Position => {
    const index = lastAtMost(lines, at);
    return { line: index + firstLine, column: at - (lines[index] ?? 0) };
  };
  const { path } = scripts.placeOf(location);
  const map = script?.showsGenerated ? undefined : script?.map;
  const isCompiled = script && path && (map ?? !/\.[cm]?js$/.test(path));
  if (isCompiled && !originals.has(path)) originals.set(path, scripts.originalOf(script, path));
  const original = isCompiled ? await originals.get(path) : '';
  return new SourceNames(new Place(nodesAround(program, offset), offset), { source, map, positionAt, path, original });
}

/** The same for a frame, whose place may be the very end of an arrow function. */
export async function namesIn(scripts: Scripts, frame: Protocol.Debugger.CallFrame): Promise<SourceNames> {
  const { location, returnValue } = frame;
  const { columnNumber = 0 } = location;
  return namesAt(scripts, returnValue && columnNumber > 0 ? { ...location, columnNumber: columnNumber - 1 } : location);
}

function parsedOf(scripts: Scripts, script: Script): Promise<ParsedScript> {
  const known = recent.get(scripts) ?? new Map<Script, Promise<ParsedScript>>();
  const parsed = known.get(script) ?? parse(scripts, script);
  known.delete(script);
  recent.set(scripts, known.set(script, parsed));
  for (const oldest of [...known.keys()].slice(0, -KEPT)) known.delete(oldest);
  return parsed;
}

async function parse(scripts: Scripts, { id, rewritten, start }: Script): Promise<ParsedScript> {
  const source = rewritten?.text.source ?? (await scripts.sourceOf(id)) ?? '';
  if (source.length > MAX_LENGTH) return EMPTY;
  try {
    const { program } = rewritten?.parsed ?? parseSource(source, 'module');
    return { source, program, lines: lineStartsOf(source).with(0, -start.column), originals: new Map() };
  } catch {
    return EMPTY;
  }
}
