import { isWord, type Token } from './tokens.ts';

/** What the source says about a data item and the generated C does not. */
export interface Declaration {
  name: string;
  level: number;
  section: string;
  picture?: string;
  /** Such as `COMP-3`, its own or its group's. */
  usage?: string;
  /** The clause from the counter's name on. */
  dependingOn?: Token[];
  /** The type or item that it takes its description from. */
  like?: string;
  isAnyNumeric: boolean;
  isSynchronized: boolean;
  /** The words from its INDEXED BY on. */
  indexes: string[];
  /** The word that begins its VALUE clause. */
  value?: Token;
  /** Its 88-levels, each with the tokens after VALUE. */
  conditions: { name: string; values: Token[] }[];
  children: Declaration[];
}

export interface Declarations {
  /** Levels 01, 66 and 77. */
  records: Declaration[];
  constants: Map<string, Constant>;
}

/** A level 78 or CONSTANT entry. */
export interface Constant {
  value: Token[];
  /** In a level 78, no operator binds more tightly than another. */
  isLeftToRight: boolean;
}

const USAGE =
  /^(COMP(UTATIONAL)?(-[0-6XN])?|BINARY(-[A-Z-]+)?|PACKED-DECIMAL|INDEX|((PROGRAM|PROCEDURE)-)?POINTER|FLOAT(-[A-Z\d-]+)?|DOUBLE|(UN)?SIGNED-(SHORT|INT|LONG))$/;
/** An entry that starts with one of these has no name. */
const CLAUSE =
  /^(PIC(TURE)?|USAGE|VALUES?|REDEFINES|OCCURS|SIGN|LEADING|TRAILING|JUST(IFIED)?|BLANK|SYNC(HRONI[SZ]ED)?)$/;

/** Reads the tokens of a DATA DIVISION. */
export function readDeclarations(tokens: Token[]): Declarations {
  const declarations: Declarations = { records: [], constants: new Map() };
  const path: Declaration[] = [];
  let section = '';
  for (const [first, ...rest] of sentencesOf(tokens)) {
    if (isWord(rest[0], 'SECTION')) section = first?.text ?? '';
    if (first?.kind !== 'number') continue;
    const level = Number(first.text);
    const isNamed = rest[0]?.kind === 'word' && !CLAUSE.test(rest[0].text) && !USAGE.test(rest[0].text);
    const name = (isNamed && rest.shift()?.text) || 'FILLER';

    if (level === 88) path.at(-1)?.conditions.push({ name, values: after(rest, 'VALUE', 'VALUES') ?? [] });
    else if (level === 78 || isWord(rest[0], 'CONSTANT')) {
      declarations.constants.set(name, {
        value: after(rest, 'VALUE', 'AS') ?? rest.slice(1),
        isLeftToRight: level === 78,
      });
    } else {
      const rank = level === 66 || level === 77 ? 1 : level;
      while (path.length > 0 && (rank === 1 || (path.at(-1)?.level ?? 0) >= rank)) path.pop();
      const parent = path.at(-1);
      const declaration = describe({ name, level, section }, rest, parent);
      (parent?.children ?? declarations.records).push(declaration);
      path.push(declaration);
    }
  }
  return declarations;
}

function describe(
  head: Pick<Declaration, 'name' | 'level' | 'section'>,
  clauses: Token[],
  parent: Declaration | undefined,
): Declaration {
  const usage = clauses.find(({ kind, text }) => kind === 'word' && USAGE.test(text))?.text;
  const unsigned = clauses.some((token) => isWord(token, 'UNSIGNED')) ? ' UNSIGNED' : '';
  return {
    ...head,
    picture: clauses.find(({ kind }) => kind === 'picture')?.text,
    usage: usage ? usage.replace('COMPUTATIONAL', 'COMP') + unsigned : parent?.usage,
    dependingOn: after(clauses, 'DEPENDING'),
    like: after(clauses, 'TYPE', 'SAME', 'USAGE')?.[0]?.text,
    isAnyNumeric: isWord(after(clauses, 'ANY')?.[0], 'NUMERIC'),
    isSynchronized: clauses.some((token) => isWord(token, 'SYNC', 'SYNCHRONIZED', 'SYNCHRONISED')),
    value: clauses.find((token) => isWord(token, 'VALUE', 'VALUES')),
    indexes: after(clauses, 'INDEXED')?.map(({ text }) => text) ?? [],
    conditions: [],
    children: [],
  };
}

/** What follows a keyword, without the words that only help it read as English. */
export function after(tokens: Token[], ...keywords: string[]): Token[] | undefined {
  const at = tokens.findIndex((token) => isWord(token, ...keywords));
  return at < 0 ? undefined : tokens.slice(isWord(tokens[at + 1], 'IS', 'ARE', 'ON', 'TO', 'AS') ? at + 2 : at + 1);
}

export function sentencesOf(tokens: Token[]): Token[][] {
  const sentences: Token[][] = [[]];
  for (const token of tokens) {
    if (token.kind === 'symbol' && token.text === '.') sentences.push([]);
    else sentences.at(-1)?.push(token);
  }
  return sentences;
}
