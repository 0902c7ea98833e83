import { isUtf8 } from 'node:buffer';

/** A run of printable ASCII, or one character of UTF-8 that is not a control. */
const PRINTABLE =
  /[ -~]+|\xc2[\xa0-\xbf]|[\xc3-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;

/** Bytes as a COBOL literal. Those that are not text are in hex: `"AB" & X"00"`. */
export function showText(bytes: Buffer): string {
  const runs: { isText: boolean; bytes: string }[] = [];
  for (const [piece] of bytes.toString('latin1').matchAll(PRINTABLE)) {
    const isText = piece.length > 1 ? isUtf8(Buffer.from(piece, 'latin1')) : /[ -~]/.test(piece);
    const last = runs.at(-1);
    if (last?.isText === isText) last.bytes += piece;
    else runs.push({ isText, bytes: piece });
  }
  const literals = runs.map((run) => {
    const part = Buffer.from(run.bytes, 'latin1');
    return run.isText ? `"${part.toString().replaceAll('"', '""')}"` : showHex(part);
  });
  return literals.join(' & ') || '""';
}

/** A value as the agent reads it. */
export interface Preview {
  value: string;
  truncated?: boolean;
}

/** In at most `room` characters. `bytes` may be only the start of a text of `size`. */
export function showTextWithin(bytes: Buffer, room: number, size = bytes.length): Preview {
  // A character has at most four bytes.
  const start = bytes.subarray(0, 4 * room);
  const shown = showText(start);
  if (start.length === size && shown.length <= room) return { value: shown };
  // A long item is mostly padding, which a comparison takes no notice of.
  const filled = bytes.length === size ? withoutTrailingSpaces(bytes) : bytes;
  const padded = filled.length === 0 ? 'SPACES' : `${showText(filled.subarray(0, 4 * room))} & SPACES`;
  if (filled.length < bytes.length && padded.length <= room) return { value: padded };
  return { value: cutLiteral(shown, room), truncated: true };
}

/** The start of what `showText` gave, with the mark of a cut inside its last quotes. */
export function cutLiteral(shown: string, room: number): string {
  const start = shown.slice(0, Math.max(3, room - 2)).replace(/(…"?|[\uD800-\uDBFF])$/, '');
  const isOpen = start.split('"').length % 2 === 0;
  return `${isOpen ? start : start.slice(0, start.lastIndexOf('"'))}…"`;
}

export function showHex(bytes: Buffer): string {
  return `X"${bytes.toString('hex').toUpperCase()}"`;
}

/**
 * A national item as UTF-8, or nothing if it is not well formed. GnuCOBOL 3.2 stores a national literal as UTF-16BE,
 * but moves other text as it is, and pads both with the byte for a space.
 */
export function fromNational(bytes: Buffer): Buffer | undefined {
  if (/^[ -~]*$/.test(bytes.toString('latin1'))) return bytes;
  const text = fromUtf16(bytes)?.toString();
  return text === undefined
    ? undefined
    : Buffer.from(text.replace(/\u2020+$/, (padding) => ' '.repeat(padding.length)));
}

export function fromUtf16(bytes: Buffer): Buffer | undefined {
  if (bytes.length % 2 !== 0) return undefined;
  const text = Buffer.from(bytes).swap16().toString('utf16le');
  return /\p{Surrogate}/u.test(text) ? undefined : Buffer.from(text);
}

export function toUtf16(utf8: Buffer): Buffer {
  return Buffer.from(utf8.toString(), 'utf16le').swap16();
}

export function withoutTrailingSpaces(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0x20) + 1);
}
