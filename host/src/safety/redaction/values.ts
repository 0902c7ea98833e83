import { wordsOf, type Hint } from './names.ts';

/** What stands where there is no secret, or says something about one. */
const NOT_A_VALUE = new RegExp(
  `^(${`null nil none undefined nothing nan true false yes no on off string str text number int bool boolean object any
    required optional missing invalid incorrect wrong empty unset unknown expired valid ok set changed updated enabled
    disabled hidden redacted filtered include omit same-origin use-credentials basic bearer digest`
    .split(/\s+/)
    .join('|')})[.!]?$`,
  'i',
);

/** `${NAME}`, `{{ name }}`, `%s`, `<your key>`, `****` and the like. */
const PLACEHOLDER =
  /^(?:(?:[$#%]{1,2}\{|\{\{|\$\$?\(|<%).*|\{[\w.[\]()!:]*\}.*|\$[A-Z_]+|\$\d|%(?:\(\w+\))?[a-z]|%\w+%|<[A-Za-z _-]+>|\[[A-Za-z ]+\]|[*•xX.?_-]+|.*[xX]{12}.*|[Yy][Oo][Uu][Rr][-_ ].*)$/s;

/** What an Authorization header has before the credential. */
export const SCHEME = '(?:Bearer|Basic|Token|OAuth|Negotiate|NTLM|ApiKey|Bot) ';
const LEADING_SCHEME = new RegExp(`^${SCHEME}`, 'i');
/** The start of a long value says enough about it. */
const JUDGED_LENGTH = 512;
const PATH = /^(?:~?\/|\.\.?\/|[A-Z]:\\)[\w.@ /\\-]*$/;
const FILE = /^[\w./-]+\.[a-z]{2,4}$/;
const PUBLISHABLE = /^pk_(?:test|live)_|^ssh-(?:rsa|ed25519) |^-----BEGIN (?:PUBLIC KEY|CERTIFICATE)/;
const URL = /^[a-z][a-z\d+]*:\/\/|^urn:/;
const NUMBER = /^[-+]?(?:0x[\da-f_]{1,16}|[\d_]+(?:\.\d+)?(?:e[-+]?\d+)?)[a-z]{0,3}$/i;
export const COMMON_WORDS =
  /\b(?:an?|the|is|are|was|be|not|no|to|of|or|and|for|in|has|must|your|you|please|enter|too|invalid|wrong|new|can)\b/i;

/** Whether a string's content, or a bare word, is a secret, given what its name says. */
export function isSecret(value: string, { kind, needs }: Hint, name: string): boolean {
  const text = value
    .slice(0, JUDGED_LENGTH)
    .replace(/(?:…|\.\.\.)$/, '')
    .trim();
  if (!/[^\s\\]/.test(text) || text.startsWith('<redacted:') || isPlaceholder(text)) return false;
  if (isLocation(text, name) || PUBLISHABLE.test(text) || NOT_A_VALUE.test(text)) return false;
  const credential = withoutScheme(text);
  if (needs === 'long') return text.length >= 32 && /[a-z]/.test(text) && /[A-Z]/.test(text) && looksRandom(text);
  if (needs === 'random') return looksRandom(credential);
  if (needs === 'mixed') return looksRandom(credential) || looksMixed(credential);
  return !isProse(text, kind, name) && !repeatsName(text, name);
}

/** A count or an enum's member is short. A PIN has four digits, and a parser's token numbers stay below a million. */
export function isSecretNumber(digits: string, { kind, needs }: Hint): boolean {
  return needs === 'text' && digits.length >= (kind === 'token' ? 7 : 4);
}

export function withoutScheme(text: string): string {
  return text.replace(LEADING_SCHEME, '');
}

export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/** Less than half of it can be read as words. */
export function looksRandom(text: string): boolean {
  if (text.length < 16 || !/^[\w+/=.~:%|!$-]+$/.test(text) || FILE.test(text) || NUMBER.test(text)) return false;
  // A date, a version or an address has next to no letters.
  if ((text.match(/[a-z]/gi)?.length ?? 0) < 3) return false;
  const readable = wordsOf(text).filter((word) => word.length >= 3 && isReadable(word));
  return 2 * readable.join('').length < text.replace(/[\W_]/g, '').length;
}

function isReadable(word: string): boolean {
  return /[aeiouy]/.test(word) && !/[^aeiouy]{5}|q[^u]|^[a-f]+$/.test(word);
}

/** It has letters and digits, but not as `sha256sum`, `Heading1`, `0x7fffffff` or `UTF8_STRING` has. */
function looksMixed(text: string): boolean {
  if (text.length < 8 || /[\s()[\]{}<>"'\\]/.test(text) || NUMBER.test(text) || FILE.test(text)) return false;
  const runs = text.match(/\d+/g)?.length ?? 0;
  if (runs === 0 || (text.match(/[a-z]/gi)?.length ?? 0) < 3) return false;
  return runs >= 3 || /[a-z][A-Z]{2}|\d[a-z]+[A-Z].*\d|[!@#$%^&*]/.test(text) || /^[a-z]{6,}\d{3,}$/i.test(text);
}

function isLocation(text: string, name: string): boolean {
  if (URL.test(text)) return true;
  if (/pwd\W*$/i.test(name) && /^(?:\/|[A-Z]:\\)/.test(text)) return true;
  // One base64 key in 64 starts with a slash.
  return PATH.test(text) && !(/^[A-Za-z\d/]+$/.test(text) && looksRandom(text));
}

/** A label or a message. A passphrase has spaces too, but does not talk about passwords. */
function isProse(text: string, kind: string, name: string): boolean {
  // A person may choose a password in any script, but keys and tokens are ASCII.
  if (/[^\P{L}a-zA-Z]/u.test(text) && (kind !== 'password' || text.includes(' '))) return true;
  if (!/\S\s+\S|:$/.test(text) || text.split(/[\s"',]+/).some((word) => looksRandom(word))) return false;
  if (/^\S+[^\s:]$/.test(withoutScheme(text))) return isPlaceholder(withoutScheme(text));
  if (/pass ?word|secret|token|\bkey\b|credential/i.test(text)) return true;
  if (kind === 'password') return /^[A-Z]/.test(text) && COMMON_WORDS.test(text) && !/phrase/i.test(name);
  return COMMON_WORDS.test(text) || !/\d/.test(text);
}

/** As in `ACCESS_TOKEN = "access_token"` and `apiKeyHeader = "X-Api-Key"`: a constant that names a field. */
function repeatsName(text: string, name: string): boolean {
  if (/^(?:[A-Z]+_)+(?:PASSWORD|SECRET|TOKEN|KEY)$|^[xX](?:-[A-Za-z]+\d?)+$/.test(text)) return true;
  // These two are also the commonest passwords.
  if (/[^a-z_.: -]/i.test(text) || (/^(?:password|secret)$/.test(text) && name !== text.toUpperCase())) return false;
  const [said, own] = [wordsOf(text).join(''), wordsOf(name.slice(-100)).join('')];
  return said.length >= 5 && own.includes(said) && /pass|secret|token|key|auth|cred/.test(said);
}
