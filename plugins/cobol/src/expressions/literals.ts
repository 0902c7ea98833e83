import Big from 'big.js';
import { DataError } from '../data/place.ts';
import { fromUtf16 } from '../data/text.ts';
import { fromBytes } from '../source/tokens.ts';
import type { Value } from './syntax.ts';

const fill = (byte: number): Value => ({ kind: 'fill', bytes: Buffer.of(byte), isZero: byte === 0x30 });

const FIGURATIVES: [RegExp, Value][] = [
  [/^ZERO(E?S)?$/, fill(0x30)],
  [/^SPACES?$/, fill(0x20)],
  [/^QUOTES?$/, fill(0x22)],
  [/^LOW-VALUES?$/, { kind: 'fill', bytes: Buffer.of(0x00), isExtreme: true }],
  [/^HIGH-VALUES?$/, { kind: 'fill', bytes: Buffer.of(0xff), isExtreme: true }],
  [/^NULLS?$/, { kind: 'pointer', address: 0n }],
  [/^TRUE$/, { kind: 'truth', holds: true }],
  [/^FALSE$/, { kind: 'truth', holds: false }],
];

export function figurative(word: string): Value | undefined {
  return FIGURATIVES.find(([pattern]) => pattern.test(word))?.[1];
}

/** National text is held as UTF-8, like any other. */
export function quoted(literal: string): Value {
  const [, written = '', quote = '', body = ''] = /^(\w*)(.)(.*).$/s.exec(literal) ?? [];
  const prefix = written.toUpperCase();
  if (/^(H|BX?)$/.test(prefix)) {
    const isBinary = prefix === 'B';
    if (!(isBinary ? /^[01]+$/ : /^[\da-f]+$/i).test(body))
      throw new DataError(`${fromBytes(literal)} is not a number`);
    return { kind: 'number', number: Big(String(BigInt(`0${isBinary ? 'b' : 'x'}${body}`))) };
  }
  if (!prefix.endsWith('X')) {
    const text = body.replaceAll(quote + quote, quote) + (prefix === 'Z' ? '\0' : '');
    return { kind: 'text', bytes: Buffer.from(text, 'latin1'), isNational: prefix === 'N' };
  }
  const raw = /^([\da-f]{2})*$/i.test(body) ? Buffer.from(body, 'hex') : undefined;
  const bytes = raw && prefix === 'NX' ? fromUtf16(raw) : raw;
  if (!bytes) throw new DataError(`${fromBytes(literal)} does not have whole characters in hex`);
  return { kind: 'text', bytes, isHex: prefix === 'X', isNational: prefix === 'NX' };
}
