import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { decodedMappings, FlattenMap, type SourceMapSegment, type TraceMap } from '@jridgewell/trace-mapping';
import type { AnyNode, Identifier } from 'acorn';
import { lastAtMost, lineStartsOf } from '../script.ts';

export interface Origin {
  path: string;
  line: number;
  endLine: number;
}

type Range = Pick<AnyNode, 'start' | 'end'>;

/** Finds where code stands in the user's own files, through a source map if it has one. */
export class Origins {
  readonly lineStarts: number[];
  readonly #path: string;
  #map?: TraceMap;
  #paths: string[] = [];
  readonly #offsets: number[] = [];
  readonly #segments: SourceMapSegment[] = [];
  readonly #lines: string[][] = [];

  constructor(path: string, source: string) {
    this.#path = path;
    this.lineStarts = lineStartsOf(source);
  }

  get hasMap(): boolean {
    return this.#map !== undefined;
  }

  /** `shift` is the length of a wrapper on the first line, which the map does not know of. */
  readMap(url: string, shift: number): void {
    const isInline = url.startsWith('data:');
    const file = isInline ? this.#path : resolve(dirname(this.#path), toPath(decodeURIComponent(url)));
    const map = new FlattenMap(isInline ? decodeDataUrl(url) : readFileSync(file, 'utf8'));
    const paths = map.sources.map((source) => findSource(source ?? '', map.sourceRoot, dirname(file)));
    // A runner's map may name its one source from some other folder.
    this.#paths = isInline && paths.length === 1 && !paths[0] ? [this.#path] : paths;
    decodedMappings(map).forEach((segments, line) => {
      const start = this.lineStarts[line];
      if (start === undefined) return;
      for (const segment of segments) {
        if (segment.length === 1) continue;
        this.#offsets.push(start + segment[0] + (line === 0 ? shift : 0));
        this.#segments.push(segment);
      }
    });
    if (!this.#paths.some(Boolean)) throw new Error('none of its sources is here');
    this.#map = map;
  }

  /** Nothing, for code that a compiler added. */
  of({ start, end }: Range): Origin | undefined {
    if (!this.#map) return { path: this.#path, line: this.#lineAt(start), endLine: this.#lineAt(end - 1) };
    const [from, to] = [lastAtMost(this.#offsets, start - 1) + 1, lastAtMost(this.#offsets, end - 1)];
    const [, source, line] = this.#segments[from] ?? [];
    const path = source === undefined ? undefined : this.#paths[source];
    if (from > to || !path || line === undefined) return undefined;
    const [, lastSource, lastLine = line] = this.#segments[to]!;
    return { path, line: line + 1, endLine: (lastSource === source ? Math.max(line, lastLine) : line) + 1 };
  }

  /** The name that a minifier took away. */
  nameOf({ start, name }: Identifier): string {
    const index = this.#segmentAt(start)?.[4];
    const original = index === undefined ? undefined : this.#map?.names[index];
    return original && original !== name && this.wordAt(start) === original ? original : name;
  }

  /** The word that the user wrote where this code starts. */
  wordAt(offset: number): string | undefined {
    const segment = this.#segmentAt(offset);
    if (!segment || segment.length === 1) return undefined;
    const [, source, line, column] = segment;
    const path = this.#paths[source];
    this.#lines[source] ??= (this.#map?.sourcesContent?.[source] ?? (path ? readFileSync(path, 'utf8') : '')).split(
      '\n',
    );
    return /^[\p{ID_Continue}$]+/u.exec(this.#lines[source][line]?.slice(column, column + 100) ?? '')?.[0];
  }

  #segmentAt(offset: number): SourceMapSegment | undefined {
    const index = this.#map ? lastAtMost(this.#offsets, offset) : -1;
    return this.#offsets[index] === offset ? this.#segments[index] : undefined;
  }

  #lineAt(offset: number): number {
    return lastAtMost(this.lineStarts, offset) + 1;
  }
}

function decodeDataUrl(url: string): string {
  const comma = url.indexOf(',');
  const data = url.slice(comma + 1);
  return url.slice(0, comma).endsWith(';base64') ? Buffer.from(data, 'base64').toString() : decodeURIComponent(data);
}

function toPath(name: string): string {
  return name.startsWith('file:') ? fileURLToPath(name) : name;
}

/** Empty, if there is no such file. */
function findSource(source: string, root: string | undefined, folder: string): string {
  // A bundler's own scheme, as in webpack://app/./src/a.ts, counts from a folder above the bundle.
  const inProject = /^(?!file:)[\w-]{2,}:\/\/[^/]*\/(.*)/.exec(source)?.[1];
  const candidates = inProject
    ? ['..', '.', '../..', '../../..'].map((up) => resolve(folder, up, inProject))
    : [resolve(folder, toPath(root ?? ''), toPath(source))];
  return (source && candidates.find((path) => existsSync(path))) || '';
}
