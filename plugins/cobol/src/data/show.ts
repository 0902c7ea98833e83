import { isNumeric, type Encoding } from './encoding.ts';
import { decodeNumber, showNumber } from './numbers.ts';
import { cutLiteral, fromNational, showHex, showText, showTextWithin, type Preview } from './text.ts';

/** An elementary item's bytes as the agent reads them. A group's are shown as text. */
export function showBytes(bytes: Buffer, encoding: Encoding): string {
  if (isNumeric(encoding)) {
    const number = decodeNumber(bytes, encoding);
    return number ? showNumber(number, encoding) : showInvalid(bytes);
  }
  if (encoding.kind === 'pointer') return showPointer(decodePointer(bytes));
  if (encoding.kind === 'unknown') return `<not decoded: ${showHex(bytes)}>`;
  if (encoding.kind !== 'national') return showText(bytes);
  const text = fromNational(bytes);
  if (!text) return showInvalid(bytes);
  const shown = showText(text);
  return /\p{Cc}/u.test(text.toString()) ? `N${showHex(bytes)}` : shown;
}

/** The same, with a text cut to `room` characters. `bytes` may be only the start of a text of `size`. */
export function showWithin(bytes: Buffer, encoding: Encoding, room: number, size = bytes.length): Preview {
  if (isNumeric(encoding) || encoding.kind === 'pointer' || encoding.kind === 'unknown')
    return { value: showBytes(bytes, encoding) };
  if (encoding.kind !== 'national') return showTextWithin(bytes, room, size);
  // A cut may fall inside a character, or between the two halves of one.
  let end = bytes.length < size ? bytes.length & ~1 : size;
  if (end < size && ((bytes[end - 2] ?? 0) & 0xfc) === 0xd8) end -= 2;
  const shown = showBytes(bytes.subarray(0, end), encoding);
  const text = shown.startsWith('"') ? fromNational(bytes.subarray(0, end)) : undefined;
  if (text) return showTextWithin(text, room, end < size ? Infinity : text.length);
  if (end === size && shown.length <= room) return { value: shown };
  return {
    value: shown.startsWith('<') ? `${cutLiteral(shown, room - 1)}>` : cutLiteral(shown, room),
    truncated: true,
  };
}

export function showInvalid(bytes: Buffer): string {
  return `<invalid: ${showHex(bytes)}>`;
}

export function showPointer(address: bigint): string {
  return address === 0n ? 'NULL' : `0x${address.toString(16)}`;
}

export function decodePointer(bytes: Buffer): bigint {
  return bytes.length === 4 ? BigInt(bytes.readUInt32LE()) : bytes.readBigUInt64LE();
}
