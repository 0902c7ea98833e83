import { decodedMappings, FlattenMap, traceSegment, type TraceMap } from '@jridgewell/trace-mapping';
import type { Files } from './files.ts';
import { isSamePath, pathOf, styleOf } from './paths.ts';
import type { MapText } from './read-map.ts';
import type { Position } from './syntax.ts';

/** Translates between a script and the files that it was made from. All is counted from 0. */
export class SourceMap {
  /** By the map's own index. One that names no file is absent. */
  readonly paths: (string | undefined)[];
  readonly #map: TraceMap;
  readonly #missing = new Set<string>();
  readonly #starts = new Map<string, Position[][]>();

  constructor({ text, base }: MapText, files: Files) {
    const json = JSON.parse(text.replace(/^(\uFEFF|\)\]\}'.*)/, '')) as Record<string, unknown> | null;
    const isPlain = typeof json?.mappings === 'string' && Array.isArray(json.sources);
    if (!json || !(isPlain || Array.isArray(json.sections))) throw new Error('it has no `mappings` or no `sources`');
    this.#map = new FlattenMap(json as never);
    const { sources, sourceRoot } = this.#map;
    this.paths = sources.map((source) => {
      const candidates = candidatesFor(source ?? '', sourceRoot, base);
      const found = candidates.map((each) => files.find(each)).find(Boolean);
      if (!found && candidates[0]) this.#missing.add(candidates[0]);
      return found ?? candidates[0];
    });
  }

  covers(path: string): boolean {
    return this.paths.some((each) => isSamePath(each, path));
  }

  isMissing(path: string): boolean {
    return this.#missing.has(path);
  }

  contentOf(path: string): string | undefined {
    return this.#map.sourcesContent?.[this.paths.findIndex((each) => isSamePath(each, path))] ?? undefined;
  }

  /** Nothing, for code that the compiler added. */
  toOriginal({ line, column }: Position): (Position & { path: string }) | undefined {
    const segment = traceSegment(this.#map, line, column);
    if (!segment || segment.length === 1) return undefined;
    // esbuild maps its whole prologue to the very start of the file.
    const isPrologue =
      segment[2] + segment[3] === 0 && column > segment[0] && decodedMappings(this.#map)[line]?.length !== 1;
    const path = isPrologue ? undefined : this.paths[segment[1]];
    return path ? { path, line: segment[2], column: segment[3] } : undefined;
  }

  get hasNames(): boolean {
    return this.#map.names.length > 0;
  }

  /** The source's name for the identifier that begins here, if the map gives one. */
  nameAt({ line, column }: Position): string | undefined {
    const segment = this.hasNames && column >= 0 ? traceSegment(this.#map, line, column) : undefined;
    const name = segment?.length === 5 && segment[0] === column ? this.#map.names[segment[4]] : undefined;
    return name && /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) ? name : undefined;
  }

  /** Where the code of a line begins, or that of the next line with any. */
  toGenerated(path: string, line: number): Position[] {
    const starts = this.#starts.get(path) ?? this.#findStarts(path);
    this.#starts.set(path, starts);
    return starts.find((places, index) => index >= line && places) ?? [];
  }

  /** A compiler may hoist a part of a line, or emit a file twice, so the line's leftmost token decides. */
  #findStarts(path: string): Position[][] {
    const isWanted = this.paths.map((each) => isSamePath(each, path));
    const starts: Position[][] = [];
    const leftmost: number[] = [];
    let previous: number | undefined;
    decodedMappings(this.#map).forEach((segments, line) => {
      for (const segment of segments) {
        const isOurs = segment.length !== 1 && isWanted[segment[1]];
        if (isOurs) {
          const [column, , from, fromColumn] = segment;
          const best = leftmost[from] ?? Infinity;
          if (fromColumn < best) [leftmost[from], starts[from]] = [fromColumn, [{ line, column }]];
          else if (fromColumn === best && previous !== from) starts[from]?.push({ line, column });
        }
        previous = isOurs ? segment[2] : undefined;
      }
    });
    return starts;
  }
}

function candidatesFor(source: string, root: string | undefined, base: string | undefined): string[] {
  const name = root && !pathOf(source) ? `${root.replace(/\/$/, '')}/${source}` : source;
  const absolute = pathOf(name);
  // tsx can compile a `.cts` or `.mts` file under the name of a `.ts` file.
  if (absolute) return [absolute === base?.replace(/\.[cm]ts$/, '.ts') ? base : absolute];
  if (!base || !source) return [];
  const style = styleOf(base);
  // A bundler's own scheme, as in webpack://app/./src/a.ts, counts from a folder above the bundle.
  const inProject = /^[\w-]{2,}:\/\/[^/]*\/(.*)/.exec(name)?.[1];
  if (!inProject) return [style.join(base, '..', name)];
  return ['../..', '..', '../../..', '../../../..'].map((up) => style.join(base, up, inProject));
}
