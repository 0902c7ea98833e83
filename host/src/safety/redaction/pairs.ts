import { secretsInString, secretsInStructure, stringAt, structureAt } from './literals.ts';
import { hintOf, isFieldName, SENSITIVE, type Hint } from './names.ts';
import { matchAt, type Range, type Span } from './spans.ts';
import { COMMON_WORDS, isSecretNumber, looksRandom, SCHEME, withoutScheme } from './values.ts';

const REST_OF_NAME = /[\w-]{0,60}/y;
const QUOTE = String.raw`\\?["']`;

/** What may stand between a name and its value. The first that matches counts. */
const SEPARATORS = {
  /** `password: str = "x"`, `password string = "x"`, `password[] = "x"`, `PASSWORD PIC X(8) VALUE "x"` */
  declaration: /(?:(?:: ?| )&?[sS]tr(?:ing)?\??|\[\w{0,20}\]) ?= ?(?=["'])| +PIC +X\S{0,8} +VALUE +(?=["'])/y,
  /** `password=x`, `'password': 'x'`, `["password"] = "x"`, `:password=>"x"` */
  assignment: new RegExp(String.raw`(?:${QUOTE})?\]? {0,30}(?:=>|:=|=(?![=~])|:(?!:)|->(?= ))[ \t]{0,40}`, 'y'),
  /** `{name: 'password', value: 'x'}`, `key="password" value="x"` */
  entry: new RegExp(String.raw`${QUOTE}[,;]? ?(?:${QUOTE})?[vV]alue(?:${QUOTE})? ?(?:=>|[=:]) ?`, 'y'),
  /** `('password', 'x')`, `['--password', 'x']`, `[:password, 'x']` */
  item: new RegExp(String.raw`(?:${QUOTE}|(?<=[[(]:\w{1,60})), ?(?=b?${QUOTE})`, 'y'),
  /** `env.PASSWORD || 'x'` */
  fallback: /(?:["'][\])])?(?:\.\w{1,20})? (?:\|\||\?\?|or) (?=["'])/y,
  /** `setPassword('x')`, `new AccessToken('x', 'y')` */
  call: /(?=\(["'])/y,
  /** `<password>x</password>` */
  element: />(?=[^<>\n]{1,400}<\/)/y,
  /** `--password x` */
  flag: / (?!-)/y,
};
type Form = keyof typeof SEPARATORS;

const BARE_VALUE = new RegExp(`(?:${SCHEME})?[^\\s,;&"'\`)\\]}…\\\\]+`, 'iy');
/** A value that ends its line may have punctuation in it, unless that leads to another pair. */
const LAST_ON_LINE = /[^\s"'`=:\\]{0,100}[^\s"'`=:\\,;)\]}…](?=[\r\n])/y;
const REST_OF_HEADER = /[^\n\r"'\\]+/y;
const ELEMENT_TEXT = /[^<]+/y;
/** After `"Password: `, a quote ends a string, and what follows it is code. */
const CODE_AFTER_STRING = /^(?:\s|[,)\]};]|\.\w+\(|\+[\w.]+(?:[+);]|$))/;
/** A value that is no secret is searched for further names, but only so deep, which keeps the search linear. */
const MAX_NESTING = 4;

interface Pair {
  name: string;
  hint: Hint;
  form: Form;
  separator: string;
  /** Up to three characters before the name. */
  before: string;
  /** Where the value starts. */
  at: number;
}

/** Values under sensitive names inside a text, as in `{'password': 'x'}` or `Server=db;Password=x`. */
export function findPairs(text: string, isSource: boolean): Span[] {
  const spans: Span[] = [];
  const word = new RegExp(SENSITIVE, 'gi');
  let enclosingEnds: number[] = [];
  while (word.test(text)) {
    word.lastIndex += matchAt(REST_OF_NAME, text, word.lastIndex)?.[0].length ?? 0;
    const pair = pairAt(text, word.lastIndex);
    if (!pair) continue;
    enclosingEnds = enclosingEnds.filter((end) => end > pair.at);
    const string = stringAt(text, pair.at);
    if (string) {
      for (const span of inQuoted(text, string, pair)) spans.push(span);
    } else if (enclosingEnds.length < MAX_NESTING) {
      const { end, found } = inUnquoted(text, pair, isSource);
      enclosingEnds.push(end);
      for (const span of found) spans.push(span);
    }
  }
  return spans;
}

function pairAt(text: string, nameEnd: number): Pair | undefined {
  let start = nameEnd;
  while (start > nameEnd - 80 && /[\w-]/.test(text.charAt(start - 1))) start--;
  // The `n` of an escaped line end is no part of the name.
  if (text[start - 1] === '\\') start++;
  const name = text.slice(start, nameEnd);
  const before = text.slice(Math.max(0, start - 3), start);
  for (const [form, pattern] of Object.entries(SEPARATORS) as [Form, RegExp][]) {
    if ((form === 'flag' && !name.startsWith('-')) || (form === 'element' && !before.endsWith('<'))) continue;
    const separator = matchAt(pattern, text, nameEnd)?.[0];
    if (separator === undefined) continue;
    // A test runner's verdict.
    if (name === 'PASS' && separator.startsWith(':')) return undefined;
    // In a URL's query, a bare `key` is an API key.
    const hint = hintOf(name === 'key' && /[?&]$/.test(before) ? 'query_key' : name);
    return hint && { name, hint, form, separator, before, at: nameEnd + separator.length };
  }
  return undefined;
}

function inQuoted(
  text: string,
  string: Range & { after: number },
  { name, hint, form, separator, before }: Pair,
): Span[] {
  const content = text.slice(string.start, string.end);
  if (!/^\\?["']/.test(separator) && CODE_AFTER_STRING.test(content)) return [];
  if (form !== 'item' || name.startsWith('-')) return secretsInString(text, string, hint, name);

  // Two strings in a row may be a name and its value, or two names of a list.
  if (isFieldName(content)) return [];
  const isPair = /[[({] ?b?\\?["':]$/.test(before) && /^ ?[\])}]/.test(text.slice(string.after, string.after + 2));
  return secretsInString(text, string, isPair || hint.needs !== 'text' ? hint : { ...hint, needs: 'mixed' }, name);
}

function inUnquoted(text: string, pair: Pair, isSource: boolean): { end: number; found: Span[] } {
  const { name, hint, form, separator, at } = pair;
  if (form === 'call') {
    const args = structureAt(text, at) ?? { start: at, end: at };
    // Any other function's arguments may well be names.
    const needs = /^(?:set|with)/i.test(name) ? hint.needs : 'random';
    return { end: args.end, found: secretsInStructure(text, args, { kind: hint.kind, needs }, name) };
  }
  const isHeader = hint.kind === 'cookie' && separator === ': ' && /cookie$/i.test(name);
  const pattern =
    form === 'element' ? ELEMENT_TEXT : isHeader && !/[[{]/.test(text.charAt(at)) ? REST_OF_HEADER : BARE_VALUE;
  const word = matchAt(pattern, text, at)?.[0] ?? '';
  const range = { start: at, end: at + word.length };

  const structure = pattern === BARE_VALUE && !text.startsWith('<redacted:', at) ? structureAt(text, at) : undefined;
  if (structure) {
    const content = text.slice(at, structure.end);
    // A password may have a bracket in it, which nothing closes.
    const isWord = /^\w+[[({<][^"'\])}>…]*$/.test(content) && /^\w+[[({<]\S/.test(word) && !isSource;
    // In code, a call's arguments say where a secret is to be had.
    const isCall = /^[\w.:]+[([]/.test(content) && (isSource || /^[a-z_][\w.]*[([]/.test(content));
    if (isCall && !isWord) return { end: structure.end, found: [] };
    if (!isWord) return { end: structure.end, found: secretsInStructure(text, structure, hint, name) };
  }
  if (pattern === BARE_VALUE && !isBareValue(word, text.slice(range.end, range.end + 2), pair, isSource)) {
    return { end: range.end, found: [] };
  }
  if (word && pattern === BARE_VALUE && !isSource) range.end += matchAt(LAST_ON_LINE, text, range.end)?.[0].length ?? 0;
  return { end: range.end, found: secretsInString(text, range, hint, name) };
}

/** Whether an unquoted word is data, and neither code nor the start of a sentence. */
function isBareValue(
  word: string,
  after: string,
  { hint, form, separator, before, name }: Pair,
  isSource: boolean,
): boolean {
  if (/^(?:0x[\da-f]+|:\w+|[\w.$]+@[\da-f]{1,8}|\W{1,2})$/i.test(word) && !/^[A-Za-z]+@\d+$/.test(word)) return false;
  if (/^[-+]?[\d.]+$/.test(word)) return isSecretNumber(word, hint) && !isSource;
  // As in `password=self.password`, which a traceback may quote.
  if (/^[@$&*]?[a-z_](?:[a-z_.]|->)*$/i.test(word) && hintOf(word) && (word !== 'secret' || name === 'secret'))
    return false;
  const isPlainWord = /^[A-Za-z][a-z]*[.!:]?$/.test(word);
  if (isPlainWord && form === 'flag' && (isSource || word.length < 6)) return false;
  // A word that others follow begins a sentence, unless it is set as a password.
  const isSet = form === 'flag' || (separator === '=' && hint.kind === 'password' && !COMMON_WORDS.test(word));
  if (isPlainWord && !isSet && /^ \S/.test(after)) return false;
  if (form === 'flag' && /^[A-Z_]+$/.test(word)) return false;
  if (!isSource || looksRandom(withoutScheme(word))) return true;

  // In code, only what is inside a string or is set like a shell's variable.
  const isInString = /^["'`]/.test(after) || (separator === '=' && /[;?&"']$/.test(before));
  const isVariable = separator === '=' && /^[A-Z][A-Z\d_]+$/.test(name) && /^[\r\n]?$/.test(after.charAt(0));
  return (isInString && (separator === '=' || !isPlainWord)) || isVariable;
}
