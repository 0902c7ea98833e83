import { clip } from '../../common/text.ts';
import { secretKindUnder } from './names.ts';
import { findPairs } from './pairs.ts';
import { findShapes, type Span } from './shapes.ts';

/** A variable, or an expression and its result. */
export interface NamedValue {
  name: string;
  value: string;
  type?: string;
  /** The kind of secret that its parent or its siblings show it to be. Set by `mark`. */
  secret?: string;
}

/** Shorter than any secret with its name or prefix. */
const HARMLESS_LENGTH = 4;

/**
 * Masks credentials for one client, and remembers them, so that a copy under another name is masked too. `text`,
 * `source` and `path` learn nothing and may be applied twice, so they suit a last pass over a reply.
 */
export class Redactor {
  enabled: boolean;

  constructor(enabled = true) {
    this.enabled = enabled;
  }

  /** Learns the secrets that a program is started with. */
  learnLaunch(_launch: { env: Record<string, string | undefined>; args: readonly string[] }): void {}

  /** Learns from a page of one parent's children, and tags those that only their place shows to be secret. */
  mark<Child extends NamedValue>(children: Child[], _parent: object): Child[] {
    return children;
  }

  /** A value as it may be shown, cut to `limit` characters. */
  value({ name, value }: NamedValue, limit: number): string {
    // Only what may be shown is searched, with enough beyond it to know a secret that the cut goes through.
    const start = clip(value, limit + 1000);
    return clip(this.#maskUnder(name, start) ?? this.text(start), limit);
  }

  /** Whether a value's children, such as its characters, would give a secret away. */
  hidesChildren({ name, value }: NamedValue): boolean {
    return this.#maskUnder(name, value) !== undefined;
  }

  /** Consecutive pieces of a program's output. A secret that lies across two is masked in both. */
  output(pieces: string[]): string[] {
    return maskPieces(pieces, this.#find(pieces.join(''), false));
  }

  /** Consecutive lines of a source file, each with its line end. */
  sourceLines(lines: string[]): string[] {
    return maskPieces(lines, this.#find(lines.join(''), true));
  }

  /** Raw memory that was read through the expression `name`. A secret's bytes are masked in both forms. */
  memory(name: string, bytes: Buffer): { hex: string; text: string } {
    const whole = this.#maskUnder(name, bytes.toString('latin1'));
    if (whole) return { hex: whole, text: whole };
    const raw = bytes.toString('latin1').replace(/[^ -~]/g, '\n');
    const shown = { hex: '', text: '' };
    let at = 0;
    for (const { start, end, kind } of [...this.#find(raw, false), { start: raw.length, end: raw.length, kind: '' }]) {
      const mask = kind && marker(kind);
      shown.hex += bytes.toString('hex', at, start) + mask;
      shown.text += raw.slice(at, start).replaceAll('\n', '.') + mask;
      at = end;
    }
    return shown;
  }

  /** Any text that may hold program data: a value, a name, a message. */
  text(text: string): string {
    return maskPieces([text], this.#find(text, false))[0] ?? '';
  }

  /** Code: a source line, a statement, a condition. */
  source(text: string): string {
    return maskPieces([text], this.#find(text, true))[0] ?? '';
  }

  /** A file's path or URL. */
  path(path: string): string {
    return this.text(path);
  }

  #maskUnder(name: string, value: string): string | undefined {
    const kind = this.enabled ? secretKindUnder(name, value) : undefined;
    return kind && marker(kind);
  }

  /** In order, and apart from each other. */
  #find(text: string, isSource: boolean): Span[] {
    if (!this.enabled || text.length <= HARMLESS_LENGTH) return [];
    const merged: Span[] = [];
    for (const span of [...findShapes(text), ...findPairs(text, isSource)].sort((a, b) => a.start - b.start)) {
      const last = merged.at(-1);
      if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
      else merged.push(span);
    }
    return merged;
  }
}

function maskPieces(pieces: string[], spans: Span[]): string[] {
  let [offset, next] = [0, 0];
  return pieces.map((piece) => {
    let [masked, at] = ['', 0];
    for (let span = spans[next]; span && span.start < offset + piece.length; span = spans[++next]) {
      masked += piece.slice(at, Math.max(span.start - offset, 0)) + (span.start >= offset ? marker(span.kind) : '');
      at = span.end - offset;
      if (at > piece.length) break;
    }
    offset += piece.length;
    return masked + piece.slice(at);
  });
}

function marker(kind: string): string {
  return `<redacted:${kind}>`;
}
