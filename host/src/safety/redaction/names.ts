/** What a name says about the value under it. */
export interface Hint {
  kind: string;
  /**
   * What it takes for that value to be masked. Under `password`, any text will do. Under `token`, which a lexer has too,
   * it must mix letters and digits. Under `signature` it must look random, and under a bare `key` be long as well.
   */
  needs: 'text' | 'mixed' | 'random' | 'long';
  /** It names several secrets, so each member is one, whatever its own name. */
  isPlural?: boolean;
}

/** A name without one of these says nothing. */
export const SENSITIVE = /pass|pw|secret|token|key|cred|auth|cookie|sess|sig|jwt|bearer|pepper/i;

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** A `passwordText` is still a password. */
const FORMS =
  setOf(`value val text str string plain plaintext raw bytes chars data b header base hex encoded hash hashed
  digest confirmation confirm again repeat new old prod production dev test live get`);

/** A `passwordFile` is not. */
const ATTRIBUTES =
  setOf(`count length len size type kind class name names file filename path dir folder url uri endpoint
  host hostname port region domain id ids index field fields param column label prompt placeholder message msg error
  title description hint help pattern regex format prefix suffix separator policy method mode algorithm alg provider
  source scope scopes user username login email account at time date expiry expires expiration ttl timeout version status
  state env var arn ref`);

const CREDENTIAL_TOKENS =
  setOf(`access auth authentication authorization oauth refresh api bearer session security secret
  private personal id identity jwt csrf xsrf authenticity reset confirmation verification unlock remember login bot app
  client admin service webhook deploy registry github gh gitlab slack npm vault discord telegram`);
const LEXER_TOKENS =
  setOf(`next prev previous current cur last first start end peek lookahead open close left right operator
  eos bos pad unk sep cls mask special`);
const OTHER_TOKENS = setOf('cancellation cancel stop page pagination continuation sync progress change metadata');

const SECRET_KEYS =
  setOf(`api access secret private priv signing encryption master account auth oauth hmac aes license licence
  subscription consumer`);
const OTHER_KEYS =
  setOf(`public pub publishable site cache idempotency primary foreign sort partition row object storage
  map hash lookup index group routing lock dedup entity item node parent unique host`);

const PASSWORD_OWNERS =
  setOf(`db database mysql pg postgres redis mongo rabbitmq smtp mail email ftp ssh ldap proxy auth
  admin root user key store keystore`);

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

/** The last words of a name or an expression decide, so `tokenCount` is no secret and `config.password` is one. */
export function hintOf(name: string): Hint | undefined {
  const end = name.slice(-100);
  if (!SENSITIVE.test(end) || name.startsWith('typeof ')) return undefined;
  const words = wordsOf(end);
  while (FORMS.has(words.at(-1) ?? '')) words.pop();
  const own = hintAt(words, words.length - 1);
  // An environment's `METRICS_KEY` is more often a credential than a program's `metricsKey` is.
  if (own?.needs === 'random' && /^[A-Z\d_]+_KEY$/.test(end)) return { ...own, needs: 'mixed' };
  if (own || ATTRIBUTES.has(words.at(-1) ?? '')) return own;

  // As in `API_KEY_BILLING`, but also in `passwordEncoder`.
  const earlier = words.map((_, index) => hintAt(words, index)).find((hint) => hint?.needs === 'text');
  return earlier && { kind: earlier.kind, needs: 'mixed' };
}

/** What a secret's name says about one of its members: an item, a field or an entry. */
export function hintOfMember(parent: Hint, name: string): Hint | undefined {
  const words = wordsOf(name.slice(-100));
  if (ATTRIBUTES.has(words.at(-1) ?? '')) return undefined;
  if (words.every((word) => FORMS.has(word))) return parent;
  if (parent.isPlural) return { kind: parent.kind, needs: parent.needs };
  return { kind: parent.kind, needs: parent.needs === 'text' ? 'mixed' : parent.needs };
}

/** The one that asks less of a value. */
export function stronger(a: Hint | undefined, b: Hint | undefined): Hint | undefined {
  const order = ['text', 'mixed', 'random', 'long'];
  return a && b && order.indexOf(b.needs) < order.indexOf(a.needs) ? b : (a ?? b);
}

/** Whether a word names a field, such as `email` or `api_key`. */
export function isFieldName(text: string): boolean {
  return /^[a-z_-]+$/i.test(text) && (ATTRIBUTES.has(wordsOf(text).at(-1) ?? '') || hintOf(text) !== undefined);
}

function hintAt(words: string[], index: number): Hint | undefined {
  const [word = '', before = ''] = [words[index], words[index - 1]];
  const hint = hintOfWord(word.replace(/(?<!s)s$/, ''), before);
  if (!hint || !/[^s]s$/.test(word) || hint.kind === 'credential') return hint;
  // A list of `tokens` is far more often a lexer's or a model's.
  return { ...hint, needs: hint.needs === 'mixed' && hint.kind === 'token' ? 'random' : hint.needs, isPlural: true };
}

function hintOfWord(word: string, before: string): Hint | undefined {
  // Names in one case run together, as in PGPASSWORD and authtoken.
  const [, start = '', last = word] =
    /^(.*?)(passw(?:or)?d|passphrase|secret|token|key|pass|pwd|cookie)$/.exec(word) ?? [];
  const qualifier = start || before;
  switch (last) {
    case 'password':
    case 'passwd':
    case 'passphrase':
    case 'passcode':
    case 'pwd':
    case 'pw':
      return { kind: 'password', needs: 'text' };
    case 'pass':
      if (!qualifier || PASSWORD_OWNERS.has(qualifier)) return { kind: 'password', needs: 'text' };
      return start ? undefined : { kind: 'password', needs: 'mixed' };
    case 'secret':
    case 'pepper':
      return { kind: 'secret', needs: 'text' };
    case 'credential':
    case 'cred':
    case 'authorization':
      return { kind: 'credential', needs: 'text' };
    case 'auth':
      return { kind: 'credential', needs: 'mixed' };
    case 'token':
      if (OTHER_TOKENS.has(qualifier)) return undefined;
      if (CREDENTIAL_TOKENS.has(qualifier)) return { kind: 'token', needs: 'text' };
      return { kind: 'token', needs: LEXER_TOKENS.has(qualifier) ? 'random' : 'mixed' };
    case 'jwt':
    case 'bearer':
      return { kind: 'token', needs: 'mixed' };
    case 'key':
      if (SECRET_KEYS.has(qualifier)) return { kind: 'key', needs: 'text' };
      return OTHER_KEYS.has(qualifier) ? undefined : { kind: 'key', needs: qualifier ? 'random' : 'long' };
    case 'cookie':
    case 'sessionid':
    case 'jsessionid':
    case 'phpsessid':
      return { kind: 'cookie', needs: 'mixed' };
    case 'signature':
    case 'sig':
      return { kind: 'signature', needs: 'random' };
    default:
      return undefined;
  }
}
