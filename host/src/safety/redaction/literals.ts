import { hintOfMember, type Hint } from './names.ts';
import { matchAt, type Range, type Span } from './spans.ts';
import { isSecret } from './values.ts';

/** A string's opening quote, after a prefix such as `b` or the address that a native engine gives first. */
const OPENING = /(?:[bruf@&*]|u8|L|0x[\da-f]{1,16} (?:<\w{1,60}> )?)?(\\?["'`])/y;
/** A bracket, after a type's name if there is one: `[`, `Some(`, `main.Config {`, `[]string{`, `#<`. */
const STRUCTURE = /(?:[&*]?(?:\[\d*\])?[A-Za-z_][\w.:$]{0,80}(?:\[\d*\]|\(\d+\)(?= ))? ?|#|\(\d+\) )?[[({<]/y;
/** The characters or bytes of one string. */
const UNITS = /[[({<](?:Buffer)? ?(?:(?:-?\d{1,3}(?: '.')?|(?:0x)?[\da-f]{2}|'\\?.')(?:[, ]+|(?=[\])}>]))){4}/;
/** `('ann', 'x')`, as HTTP clients take a login. */
const LOGIN = /^[[(](["'])[^"']*\1, ?(?=["'])/;
const KEY_BEFORE = /([\w-]+)\\?["']?\]? ?(?:=>|[=:]) ?$/;
const KEY_AFTER = /\\?["'`]\]? ?(?:=>|[=:])/y;
const COOKIE = /(?<=^|[; ])([^=; ]+)=([^; ]+)/dg;

/** The inside of the string that starts here. One that is cut runs to the end of its line. */
export function stringAt(text: string, at: number): (Range & { after: number }) | undefined {
  const [opening, quote] = matchAt(OPENING, text, at) ?? [];
  if (!opening || !quote) return undefined;
  const start = at + opening.length;
  let end = start;
  while (end < text.length && text[end] !== '\n' && !text.startsWith(quote, end)) end += text[end] === '\\' ? 2 : 1;
  end = Math.min(end, text.length);
  return { start, end, after: end + quote.length };
}

/** The list, map or object that starts here, up to its closing bracket or the end of its line. */
export function structureAt(text: string, start: number): Range | undefined {
  const opening = matchAt(STRUCTURE, text, start)?.[0];
  if (!opening) return undefined;
  let end = start + opening.length;
  const closers = opening.endsWith('<') ? '])}>' : '])}';
  for (let depth = 1; depth > 0 && end < text.length && text[end] !== '\n'; end++) {
    const character = text.charAt(end);
    if (character === '"' || character === "'") end = stringAt(text, end)?.end ?? end;
    else if ('[({'.includes(character)) depth++;
    else if (closers.includes(character) && text[end - 1] !== '=') depth--;
    if (text[end] === '\n') break;
  }
  return { start, end: Math.min(end, text.length) };
}

/** All of a string or a bare word, if it is a secret. Of a Cookie header, the cookies' values. */
export function secretsInString(text: string, { start, end }: Range, hint: Hint, name: string): Span[] {
  const content = text.slice(start, end);
  if (hint.kind !== 'cookie' || !/=[^=]/.test(content)) {
    return isSecret(content, hint, name) ? [{ start, end, kind: hint.kind }] : [];
  }
  return [...content.matchAll(COOKIE)].flatMap(({ 1: cookie = '', 2: value = '', indices }) => {
    const [from = 0, to = 0] = indices?.[2] ?? [];
    return isSecret(value, hint, cookie) ? [{ start: start + from, end: start + to, kind: hint.kind }] : [];
  });
}

/** All of an array of characters or bytes. Of any other structure, the strings that are secrets as its members. */
export function secretsInStructure(text: string, range: Range, hint: Hint, name: string): Span[] {
  const content = text.slice(range.start, range.end);
  const units = hint.needs === 'text' ? UNITS.exec(content.slice(0, 200)) : null;
  if (units && !/["'=]/.test(content.slice(0, units.index))) return [{ ...range, kind: hint.kind }];
  const user = hint.kind === 'credential' ? LOGIN.exec(content)?.[0] : undefined;
  const password = user ? stringAt(text, range.start + user.length) : undefined;
  if (password?.after === range.end - 1) return secretsInString(text, password, { ...hint, needs: 'text' }, name);

  const spans: Span[] = [];
  const quote = /\\?["']/g;
  for (let found = quote.exec(content); found; found = quote.exec(content)) {
    const string = stringAt(content, found.index);
    if (!string) break;
    quote.lastIndex = string.after;
    if (matchAt(KEY_AFTER, content, string.end)) continue;
    const before = content.slice(Math.max(0, found.index - 60), found.index);
    // A type may be printed as <class 'str'>.
    if (before.endsWith('<class ')) continue;
    const key = KEY_BEFORE.exec(before.replace(/b$/, ''))?.[1];
    const member = hintOfMember(hint, key ?? '');
    const inText = { start: range.start + string.start, end: range.start + string.end };
    if (member) for (const span of secretsInString(text, inText, member, key ?? name)) spans.push(span);
  }
  return spans;
}
