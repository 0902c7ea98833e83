import type { Numeric } from '../wire/value.ts';
import { evaluationFailed } from './errors.ts';

const ESCAPED: Record<string, string> = {
  b: '\b',
  t: '\t',
  n: '\n',
  f: '\f',
  r: '\r',
  s: ' ',
  '"': '"',
  "'": "'",
  '\\': '\\',
};

/** `isNegated` lets in the one number that exists only after a minus. */
export function integerLiteral(source: string, isNegated: boolean): Numeric {
  const bits = /l$/i.test(source) ? 64 : 32;
  const digits = source.replace(/_|l$/gi, '').replace(/^0(?=\d)/, '0o');
  if (/^0o.*[89]/.test(digits)) throw evaluationFailed(`${source} is not a number, as a leading 0 means octal`);
  const value = BigInt(digits);
  const limit = /^0\D/.test(digits) ? 2n ** BigInt(bits) : 2n ** BigInt(bits - 1) + BigInt(isNegated);
  if (value >= limit)
    throw evaluationFailed(
      `${source} is too large for ${bits === 32 ? 'an int' : 'a long'}`,
      bits === 32 ? 'Add an L.' : undefined,
    );
  const signed = BigInt.asIntN(bits, value);
  return bits === 64 ? { type: 'long', value: signed } : { type: 'int', value: Number(signed) };
}

export function floatingLiteral(source: string): Numeric {
  const digits = source.replace(/_|[fd]$/gi, '');
  const [, whole, part = '', exponent] = /^0x([\da-f]*)\.?([\da-f]*)p(.*)$/i.exec(digits) ?? [];
  const value = exponent ? parseInt(`${whole}${part}`, 16) * 2 ** (Number(exponent) - 4 * part.length) : Number(digits);
  return /f$/i.test(source) ? { type: 'float', value: Math.fround(value) } : { type: 'double', value };
}

/** The text between the quotes of a string or a character. */
export function unescape(source: string): string {
  return source.replace(
    /\\(?:u+([\da-fA-F]{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)|([^]))/g,
    (escape, hex?: string, octal?: string, letter: string = '') => {
      if (hex ?? octal) return String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal ?? '', 8));
      const char = ESCAPED[letter];
      if (char === undefined)
        throw evaluationFailed(`${escape} is not an escape in Java`, 'A backslash is written \\\\.');
      return char;
    },
  );
}
