import type { Span } from './spans.ts';

const MAX_SECRETS = 2000;
const MAX_CHARACTERS = 256 * 1024;
const MIN_LENGTH = 4;
const MAX_LENGTH = 4096;
/** So much of a secret's start is the secret, whatever follows. It also bounds the work at each place in a text. */
const ENOUGH = 32;
/** So much of it is the secret where a text is cut. */
const ENOUGH_AT_CUT = 6;
const FILTER_SIZE = 1 << 16;

/** Defaults that are also the names of users, databases and folders. To mask those would only give the default away. */
const DEFAULTS =
  /^(?:pass(?:word|wd)?|secret|token|test(?:ing)?|admin|root|user|guest|default|example|demo|dummy|local(?:host)?|dev(?:elopment)?|postgres(?:ql)?|mysql|mariadb|redis|mongo|rabbitmq|elastic|oracle|docker|ubuntu|wordpress|grafana)$/i;

/** The secrets seen so far, and a search for them. When it is full, the one that was seen longest ago makes way. */
export class KnownSecrets {
  /** Each secret's kind, oldest first. */
  readonly #kinds = new Map<string, string>();
  readonly #sorted: string[] = [];
  /** How many secrets start with four characters of each hash, so that most places in a text cost one look-up. */
  #starts: Uint16Array | undefined;
  #characters = 0;

  /** A secret is also known as it is spelt with and without a string's escapes, and in a URL. */
  add(secret: string, kind: string): void {
    if (secret.length < MIN_LENGTH || DEFAULTS.test(secret) || secret.includes('<redacted:')) return;
    const shown = secret.slice(0, MAX_LENGTH);
    const plain = shown.replace(/\\([\\"'n])/g, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped));
    const inUrl = plain.replace(/[ -,/:-@[-^`{-}]/g, (character) => encodeURIComponent(character));
    for (const spelling of new Set([shown, plain, JSON.stringify(shown).slice(1, -1), inUrl])) {
      if (spelling.length >= MIN_LENGTH) this.#insert(spelling, kind);
    }
  }

  /** With `onlyQuotedWords`, a secret that is an ordinary word counts only in quotes, as it may be a name in code too. */
  find(text: string, onlyQuotedWords: boolean): Span[] {
    const spans: Span[] = [];
    const starts = this.#starts;
    for (let start = 0; starts && start <= text.length - MIN_LENGTH; start++) {
      const span = starts[hashAt(text, start)] ? this.#matchAt(text, start, onlyQuotedWords) : undefined;
      if (!span) continue;
      spans.push(span);
      start = span.end - 1;
    }
    return spans;
  }

  #matchAt(text: string, start: number, onlyQuotedWords: boolean): Span | undefined {
    // In sorted order, the secret that shares the most with a text is next to where that text would go.
    for (let wanted = text.slice(start, start + MAX_LENGTH); wanted.length >= MIN_LENGTH;) {
      const place = this.#placeOf(wanted);
      const [below = '', above = ''] = [this.#sorted[place - 1], this.#sorted[place]];
      const [withBelow, withAbove] = [sharedLength(below, wanted), sharedLength(above, wanted)];
      const [secret, length] = withAbove > withBelow ? [above, withAbove] : [below, withBelow];
      const end = start + length;
      const isWhole = length === secret.length && length >= MIN_LENGTH;
      const isMatch = isWhole
        ? standsAlone(text, start, end, onlyQuotedWords)
        : length >= ENOUGH || (length >= ENOUGH_AT_CUT && isCut(text, start, end));
      if (isMatch)
        return { start, end: length >= ENOUGH ? endOfToken(text, end) : end, kind: this.#kinds.get(secret) ?? '' };
      wanted = wanted.slice(0, Math.min(withBelow, length - Number(isWhole), wanted.length - 1));
    }
    return undefined;
  }

  #insert(secret: string, kind: string): void {
    const known = this.#kinds.get(secret);
    if (known) this.#kinds.delete(secret);
    // A slice would keep the whole text that it was cut from in memory.
    const own = Buffer.from(secret, 'utf16le').toString('utf16le');
    this.#kinds.set(known ? (this.#sorted[this.#placeOf(secret) - 1] ?? own) : own, known ?? kind);
    if (known) return;
    this.#sorted.splice(this.#placeOf(own), 0, own);
    this.#count(own, 1);
    while (this.#kinds.size > MAX_SECRETS || this.#characters > MAX_CHARACTERS) {
      const [oldest = ''] = this.#kinds.keys();
      this.#kinds.delete(oldest);
      this.#sorted.splice(this.#placeOf(oldest) - 1, 1);
      this.#count(oldest, -1);
    }
  }

  #count(secret: string, change: 1 | -1): void {
    const starts = (this.#starts ??= new Uint16Array(FILTER_SIZE));
    const hash = hashAt(secret, 0);
    starts[hash] = (starts[hash] ?? 0) + change;
    this.#characters += change * secret.length;
  }

  /** The index of the first secret that sorts after this text. */
  #placeOf(text: string): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#sorted[middle] ?? '') <= text) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Letters alone or digits alone, and few enough to turn up by chance. */
export function isOrdinaryWord(text: string): boolean {
  return text.length < 6 || /^(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,12}|\d{1,7})$/.test(text);
}

/** A short secret is not looked for inside a longer word, and a very short one only as a whole string. */
function standsAlone(text: string, start: number, end: number, onlyQuotedWords: boolean): boolean {
  const isWord = isOrdinaryWord(text.slice(start, end));
  if (!isWord && end - start >= 8) return true;
  const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 2)];
  if (end - start < 6 || (isWord && onlyQuotedWords)) return /["'`]$/.test(before) && /^\\?["'`]/.test(after);
  return !/(?<!\\)[A-Za-z\d]$/.test(before) && !/^[A-Za-z\d]/.test(after);
}

/** A text may also just end on a word that a secret begins with. */
function isCut(text: string, start: number, end: number): boolean {
  if (text.startsWith('…', end) || /^["']?\.\.\./.test(text.slice(end, end + 4))) return true;
  return end === text.length && end - start >= 10 && !/^[a-z_ -]+$/i.test(text.slice(start));
}

/** A long secret may have been learnt from a preview that cut it. */
function endOfToken(text: string, end: number): number {
  while (/[\w+/=-]/.test(text.charAt(end))) end++;
  return end;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  return length;
}

function hashAt(text: string, at: number): number {
  let hash = 0;
  for (let index = at; index < at + MIN_LENGTH; index++) hash = hash * 41 + text.charCodeAt(index);
  return hash & (FILTER_SIZE - 1);
}
