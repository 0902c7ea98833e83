// The classes of characters that a condition can name.
import { DataError } from '../data/place.ts';
import type { Program } from '../program.ts';
import { isWord, type Token } from '../source/tokens.ts';
import { figurative, quoted } from './literals.ts';

const STANDARD = new Map([
  ['NUMERIC', /^\d+$/],
  ['ALPHABETIC', /^[A-Za-z ]+$/],
  ['ALPHABETIC-UPPER', /^[A-Z ]+$/],
  ['ALPHABETIC-LOWER', /^[a-z ]+$/],
]);

/** The pattern is for a text with a character for each byte. */
export function classNamed(name: string, program: Program | undefined): RegExp | undefined {
  const members = program?.specialNames?.classes.get(name);
  if (!members) return STANDARD.get(name);
  const pieces = members.map((token) =>
    isWord(token, 'THRU', 'THROUGH') ? '-' : bytesOf(token).toString('hex').replace(/../g, '\\x$&'),
  );
  // A range may be written from its last character to its first.
  const ordered = pieces.join('').replace(/(\\x..)-(\\x..)/g, (range) => range.split('-').toSorted().join('-'));
  return new RegExp(`^[${ordered}]+$`);
}

/** A number is a position in the character set, from 1. */
function bytesOf({ kind, text }: Token): Buffer {
  if (kind === 'number') return Buffer.of(Number(text) - 1);
  const value = kind === 'literal' ? quoted(text) : figurative(text);
  if (!value || !('bytes' in value)) throw new DataError(`The class has ${text}, whose characters cannot be told`);
  return value.bytes;
}
