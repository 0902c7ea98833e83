// Scores redaction on model-labelled examples. Run by itself, it prints each mistake and the rates.
//
// A row has a label, the project that its name comes from, the name and a value. No row holds a credential: «hex 40»
// stands for one of that shape, which is made up here. A row named (output) or (source) is a whole line.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Redactor } from '../../../host/src/safety/redaction/redactor.ts';

export interface Score {
  secrets: number;
  plain: number;
  /** What was shown of each secret that got through in any place. */
  leaked: string[];
  /** What was shown of each plain value that was masked in any place. */
  hidden: string[];
}

const [LOWER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', '0123456789'];
const ALNUM = LOWER + LOWER.toUpperCase() + DIGITS;
const ALPHABETS: Record<string, string> = {
  digits: DIGITS,
  hex: `${DIGITS}abcdef`,
  lower: LOWER + DIGITS,
  upper: LOWER.toUpperCase() + DIGITS,
  alnum: ALNUM,
  base64: `${ALNUM}+/`,
  url64: `${ALNUM}-_`,
};
const WORDS = ['marmalade', 'tugboat', 'pelican', 'snowdrift', 'harpoon', 'juniper', 'walrus', 'lantern'];
/** So many characters of a secret in a row count as a leak. */
const LEAK = 6;

function makeUp(shape: string, seed: string): string {
  const [kind = '', length] = shape.split(' ');
  const bytes = createHash('shake256', { outputLength: 256 }).update(seed).digest();
  const draw = (alphabet: string, count: number): string =>
    [...bytes.subarray(0, count)].map((byte) => alphabet[byte % alphabet.length]).join('');
  const word = WORDS[bytes[0] % WORDS.length];
  if (kind === 'word') return word;
  if (kind === 'password')
    return bytes[1] % 2 ? word + draw(DIGITS, 2) : `${word.toUpperCase()[0]}${word.slice(1)}#${draw(DIGITS, 4)}`;
  if (kind === 'uuid') return draw(ALPHABETS.hex, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return draw(ALPHABETS[kind], Number(length));
}

/** The example in each place where an agent may meet it, as it is and as it is shown. Nothing is known beforehand. */
function placesOf(name: string, value: string): [string, string][] {
  const variable = (own: string, text: string): [string, string] => [
    text,
    new Redactor().value({ name: own, value: text }, 1024),
  ];
  const output = (line: string): [string, string] => [`${line}\n`, new Redactor().output([`${line}\n`]).join('')];
  const source = (line: string): [string, string] => [line, new Redactor().source(line)];
  if (name === '(output)') return [output(value)];
  if (name === '(source)') return [source(value)];
  const quoted = JSON.stringify(value);
  return [
    variable(name, quoted),
    variable('settings', `{"${name}": ${quoted}}`),
    output(`${name}=${value}`),
    source(`${name} = ${quoted}`),
  ];
}

export function score(file: 'tuning' | 'held-out'): Score {
  const result: Score = { secrets: 0, plain: 0, leaked: [], hidden: [] };
  const [, ...rows] = readFileSync(new URL(`${file}.tsv`, import.meta.url), 'utf8')
    .trimEnd()
    .split('\n');
  for (const row of rows) {
    const [label, , name, template] = row.split('\t');
    const parts: string[] = [];
    const value = template.replace(/«(.*?)»/g, (_, shape: string, at: number) => {
      const secret = makeUp(shape, `${row}${at}`);
      for (let start = 0; start + LEAK <= secret.length; start++) parts.push(secret.slice(start, start + LEAK));
      return secret;
    });
    const isSecret = label === 'secret';
    const wrong = placesOf(name, value).find(([real, shown]) =>
      isSecret ? parts.some((part) => shown.includes(part)) : shown !== real,
    );
    result[isSecret ? 'secrets' : 'plain']++;
    if (wrong) result[isSecret ? 'leaked' : 'hidden'].push(`${name}: ${wrong[0].trim()}`);
  }
  return result;
}

export function rate(mistakes: string[], total: number): string {
  return `${mistakes.length} of ${total} (${((100 * mistakes.length) / total).toFixed(1)}%)`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const file of ['tuning', 'held-out'] as const) {
    const { secrets, plain, leaked, hidden } = score(file);
    console.log([`${file}, secrets shown: ${rate(leaked, secrets)}`, ...leaked].join('\n  '));
    console.log([`${file}, plain values masked: ${rate(hidden, plain)}`, ...hidden].join('\n  '));
  }
}
