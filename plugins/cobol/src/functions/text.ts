// Functions of texts, which here have a character for each byte.
import Big from 'big.js';
import type { Dialect } from '../data/encoding.ts';
import { DataError } from '../data/place.ts';
import { showTextWithin } from '../data/text.ts';

const DIGITS = String.raw`(?<digits>\d+(?:\.\d*)?|\.\d+)`;
const GROUPED = String.raw`(?<digits>\d+(?:,\d+)*(?:\.\d*)?|\.\d+)`;
const AFTER = String.raw` *(?<after>[+-]|CR|DB)? *$`;
const NUMBERS = {
  NUMVAL: new RegExp(String.raw`^ *(?<before>[+-])? *${DIGITS}${AFTER}`),
  'NUMVAL-C': new RegExp(String.raw`^ *(?<before>[+-])? *(?:\$ *)?${GROUPED}${AFTER}`),
  'NUMVAL-F': new RegExp(String.raw`^ *(?<before>[+-])? *${DIGITS}(?: *[Ee] *(?<exponent>[+-] *\d{1,4}))? *$`),
};
const MAX_NUMBER_LENGTH = 1000;

const lower = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** Each takes as many texts as it has parameters, or with none, any number. */
export const OF_TEXTS: Record<string, (...texts: string[]) => string | number> = {
  CONCAT: (...texts) => texts.join(''),
  CONCATENATE: (...texts) => texts.join(''),
  'HEX-OF': (text) => Buffer.from(text, 'latin1').toString('hex').toUpperCase(),
  'LOWER-CASE': lower,
  ORD: (text) => (text.codePointAt(0) ?? 0x20) + 1,
  REVERSE: (text) => Buffer.from(text, 'latin1').reverse().toString('latin1'),
  'STORED-CHAR-LENGTH': (text) => trim(text, 'TRAILING').length,
  SUBSTITUTE: (...texts) => substitute(texts, (text) => text),
  'SUBSTITUTE-CASE': (...texts) => substitute(texts, lower),
  'UPPER-CASE': (text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
};

export function trim(text: string, side?: string): string {
  const start = side === 'TRAILING' ? 0 : text.search(/[^ ]|$/);
  let end = text.length;
  while (side !== 'LEADING' && text[end - 1] === ' ') end--;
  return text.slice(start, end);
}

export function isNumval(name: string): name is keyof typeof NUMBERS {
  return Object.hasOwn(NUMBERS, name);
}

/** Versions of libcob make different things of a text that is no number, so it is refused. */
export function numval(name: keyof typeof NUMBERS, given: string, dialect: Dialect): Big {
  const text = withPoint(trim(given), dialect);
  if (!text) return Big(0);
  if (dialect.missesLastSign && /(CR|DB)$/.test(given))
    throw new DataError(
      `This GnuCOBOL's ${name} loses the sign of a text that ends in CR or DB, unless a space follows`,
    );
  const parts = partsOf(name, text);
  if (!parts) throw new DataError(`${name} does not take ${showTextWithin(Buffer.from(given, 'latin1'), 80).value}`);
  const { before, after, digits = '', exponent = '0' } = parts;
  const number = Big(`0${digits.replaceAll(',', '')}e${exponent.replaceAll(' ', '')}`.replace('.e', 'e'));
  return /-|CR|DB/.test(before ?? after ?? '') ? number.neg() : number;
}

/** 0 for a number, or else the position of the first character that cannot be part of one. */
export function testNumval(name: keyof typeof NUMBERS, given: string, dialect: Dialect): number {
  if (given.length > MAX_NUMBER_LENGTH)
    throw new DataError(`TEST-NUMVAL takes at most ${MAX_NUMBER_LENGTH} characters here`);
  const text = withPoint(given, dialect);
  if (partsOf(name, text)) return 0;
  const canGoOn = (length: number): boolean =>
    ['', '0', 'R', 'B'].some((end) => partsOf(name, text.slice(0, length) + end));
  let length = 1;
  while (length <= text.length && canGoOn(length)) length++;
  return length;
}

function partsOf(name: keyof typeof NUMBERS, text: string): Record<string, string | undefined> | undefined {
  const parts = text.length > MAX_NUMBER_LENGTH ? undefined : NUMBERS[name].exec(text.replace(/ +/g, ' '))?.groups;
  return parts?.before && parts.after ? undefined : parts;
}

function withPoint(text: string, dialect: Dialect): string {
  return dialect.point === ',' ? text.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.')) : text;
}

/** At each position, the first pair that matches there applies. */
function substitute([text = '', ...pairs]: string[], fold: (text: string) => string): string {
  const sought = pairs.filter((_, index) => index % 2 === 0).map(fold);
  if (pairs.length === 0 || pairs.length % 2 !== 0 || sought.includes(''))
    throw new DataError('SUBSTITUTE takes a text, and then pairs of what to find and what to put in its place');
  const folded = fold(text);
  let result = '';
  for (let at = 0; at < text.length;) {
    const match = sought.findIndex((each) => folded.startsWith(each, at));
    result += pairs[2 * match + 1] ?? text.charAt(at);
    at += sought[match]?.length ?? 1;
  }
  return result;
}
