import { isWord, type Token } from './tokens.ts';

/** What the SPECIAL-NAMES paragraph adds to expressions. Nested programs share it. */
export interface SpecialNames {
  /** Each CLASS, with the tokens of its characters and ranges. */
  classes: Map<string, Token[]>;
  /** Each SYMBOLIC CHARACTER, with its byte. */
  characters: Map<string, number>;
  /** The conditions of switches. */
  switches: Set<string>;
}

/** Reads the tokens of an ENVIRONMENT DIVISION. */
export function readSpecialNames(environment: Token[]): SpecialNames {
  const end = environment.findIndex((token) => isWord(token, 'INPUT-OUTPUT', 'FILE-CONTROL', 'REPOSITORY'));
  const tokens = environment
    .slice(0, end < 0 ? undefined : end)
    .filter((token) => !isWord(token, 'IS', 'ARE', 'STATUS') && !/^[,;]$/.test(token.text));
  const names: SpecialNames = {
    classes: new Map(),
    characters: new Map(),
    switches: new Set(),
  };
  tokens.forEach((token, at) => {
    const name = tokens[at + 1]?.text ?? '';
    if (isWord(token, 'ON', 'OFF')) names.switches.add(name);
    else if (isWord(token, 'SYMBOLIC') && name !== 'CONSTANT') addCharacters(tokens.slice(at + 1), names.characters);
    else if (isWord(token, 'CLASS')) {
      const isMember = (each: Token): boolean =>
        each.kind === 'word'
          ? /^(THRU|THROUGH|(SPACE|ZEROE?|QUOTE|(LOW|HIGH)-VALUE)S?)$/.test(each.text)
          : each.text !== '.';
      names.classes.set(name, leading(tokens.slice(at + 2), isMember));
    }
  });
  return names;
}

/** The clause has groups of names, each followed by as many positions in the character set. */
function addCharacters(clause: Token[], characters: Map<string, number>): void {
  const found: [string, number][] = [];
  let rest = clause.slice(isWord(clause[0], 'CHARACTER', 'CHARACTERS') ? 1 : 0);
  for (;;) {
    const words = leading(rest, ({ kind }) => kind === 'word');
    const numbers = leading(rest.slice(words.length), ({ kind }) => kind === 'number');
    if (words.length === 0 || words.length !== numbers.length) break;
    found.push(...words.map(({ text }, index): [string, number] => [text, Number(numbers[index]?.text) - 1]));
    rest = rest.slice(2 * words.length);
  }
  // Positions in another alphabet are not bytes.
  if (!isWord(rest[0], 'IN')) for (const [name, byte] of found) characters.set(name, byte);
}

function leading(tokens: Token[], test: (token: Token) => boolean): Token[] {
  const end = tokens.findIndex((token) => !test(token));
  return end < 0 ? tokens : tokens.slice(0, end);
}
