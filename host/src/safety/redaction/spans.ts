/** A part of a text. */
export interface Range {
  start: number;
  end: number;
}

/** A part of a text that is a secret. */
export interface Span extends Range {
  kind: string;
}

const MARKER = /<redacted:[\w-]+>/g;

export function marker(kind: string): string {
  return `<redacted:${kind}>`;
}

/** In order and apart from each other, and without those that begin inside a marker that the text already has. */
export function mergeSpans(text: string, spans: Span[]): Span[] {
  if (spans.length === 0) return spans;
  const markers = [...text.matchAll(MARKER)].map(({ index, 0: { length } }) => ({ start: index, end: index + length }));
  const merged: Span[] = [];
  let next = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    while ((markers[next]?.end ?? Infinity) <= span.start) next++;
    if ((markers[next]?.start ?? Infinity) <= span.start) continue;
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}

/** Masks merged spans in the consecutive pieces of one text. The marker goes in the piece where its span begins. */
export function maskPieces(pieces: string[], spans: Span[]): string[] {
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

export function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at;
  return sticky.exec(text);
}
