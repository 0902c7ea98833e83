import { keepHeapSmall } from '../common/heap.ts';
import { unfinishedEscapeAt, withoutColours } from '../common/noise.ts';
import { wholeCharacterAt } from '../common/text.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';

export const OUTPUT_CATEGORIES = ['stdout', 'stderr', 'console'] as const;
export type OutputCategory = (typeof OUTPUT_CATEGORIES)[number];

export interface OutputEntry {
  seq: number;
  category: OutputCategory;
  output: string;
  timestamp: number;
}

export interface OutputTail {
  text: string;
  isWhole: boolean;
  /** What gets all of it from get_output, and what gets that which follows. */
  since: number;
  nextSince: number;
}

const KEPT_BYTES = 4 * 1024 * 1024;
/** Even with every character escaped, an entry fits a reply. */
const ENTRY_CHARACTERS = 1200;
/** Charged for each entry, so that a flood of tiny ones is bounded too. */
const ENTRY_OVERHEAD = 64;

const RECENT_CHARACTERS = 64_000;

/** More than the longest secret, a private key. */
const NEIGHBOURING_CHARACTERS = 8000;

/** What a session's program printed, oldest first. */
export class OutputLog {
  readonly #onChange: () => void;
  readonly #redactor: Redactor;
  #entries: OutputEntry[] = [];
  #bytes = 0;
  #lastSeq = 0;
  /** An entry that someone has read never grows. */
  #readSeq = 0;
  #reportedSeq = 0;
  #unflushed = '';
  readonly #unfinishedEscapes = new Map<OutputCategory, string>();
  /** The end of what was printed since the program last got input, moved, or matched a wait. */
  #recent = '';
  readonly #waiters = new Set<() => void>();
  /** How many entries have made way for newer ones. */
  dropped = 0;

  constructor(redactor: Redactor, onChange: () => void) {
    this.#redactor = redactor;
    this.#onChange = onChange;
  }

  get lastSeq(): number {
    return this.#lastSeq;
  }

  /** Colours go first, as one inside a secret would hide it from the redactor. */
  append(category: OutputCategory, piece: string): void {
    const raw = (this.#unfinishedEscapes.get(category) ?? '') + piece;
    const held = unfinishedEscapeAt(raw);
    this.#unfinishedEscapes.set(category, raw.slice(held));
    const text = withoutColours(raw.slice(0, held));
    for (let start = 0; start < text.length;) {
      const end = wholeCharacterAt(text, start + ENTRY_CHARACTERS);
      this.#add(category, text.slice(start, end));
      start = end;
    }
    this.#dropOldest();
    this.#recent += text;
    for (const check of this.#waiters) check();
    if (this.#recent.length > 2 * RECENT_CHARACTERS) this.#recent = this.#recent.slice(-RECENT_CHARACTERS);
    this.#onChange();
  }

  /** Settles once the text has been printed. It never does after `cancel`. */
  untilPrinted(text: string, cancel: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        const at = this.#recent.indexOf(text);
        if (at < 0) return;
        this.#recent = this.#recent.slice(at + text.length);
        this.#waiters.delete(check);
        resolve();
      };
      this.#waiters.add(check);
      cancel.addEventListener('abort', () => this.#waiters.delete(check));
      check();
    });
  }

  /** What was printed so far answers no later wait. */
  forgetPrinted(): void {
    this.#recent = '';
  }

  after(since: number): OutputEntry[] {
    this.#readSeq = this.#lastSeq;
    return this.#entries.filter(({ seq }) => seq > since);
  }

  /** Some entries, in order, with secrets masked. Their neighbours are looked at too, since a secret can lie across two. */
  redacted(chosen: OutputEntry[]): OutputEntry[] {
    const masked = new Map<OutputEntry, string | undefined>();
    for (const category of new Set(chosen.map((entry) => entry.category))) {
      const stream = this.#entries.filter((entry) => entry.category === category);
      const own = chosen.filter((entry) => entry.category === category);
      const [first, last] = [stream.indexOf(own[0] as OutputEntry), stream.indexOf(own.at(-1) as OutputEntry)];
      const before = firstEntries(stream.slice(0, first).reverse(), NEIGHBOURING_CHARACTERS).reverse();
      const around = [
        ...before,
        ...stream.slice(first, last + 1),
        ...firstEntries(stream.slice(last + 1), NEIGHBOURING_CHARACTERS),
      ];
      const pieces = this.#redactor.output(around.map(({ output }) => output));
      around.forEach((entry, index) => masked.set(entry, pieces[index]));
    }
    return chosen.map((entry) => ({ ...entry, output: masked.get(entry) ?? '' }));
  }

  /** The redacted text of the last of these entries: all, or at least `characters` of them. */
  endOf(entries: OutputEntry[], characters: number): { text: string; isWhole: boolean } {
    const last = firstEntries(entries.toReversed(), characters).reverse();
    return {
      text: this.redacted(last)
        .map(({ output }) => output)
        .join(''),
      isWhole: last.length === entries.length,
    };
  }

  /** The end of what no stop report has covered yet. */
  takeUnreported(characters: number): OutputTail | undefined {
    const since = this.#reportedSeq;
    this.#reportedSeq = this.#lastSeq;
    const entries = this.after(since);
    return entries.length > 0 ? { ...this.endOf(entries, characters), since, nextSince: this.#lastSeq } : undefined;
  }

  /** Call it before something that may print. What it gives takes that output, which no report then repeats. */
  capture(): (characters: number) => string {
    const since = (this.#readSeq = this.#lastSeq);
    return (characters) => {
      if (this.#reportedSeq === since) this.#reportedSeq = this.#lastSeq;
      return this.endOf(this.after(since), characters).text;
    };
  }

  /** The redacted part of a program's own buffer that the last report lacked. */
  takeUnflushed(buffer = ''): string | undefined {
    const known = buffer.startsWith(this.#unflushed) ? this.#unflushed : '';
    this.#unflushed = buffer;
    return (buffer && this.#redactor.output([known, buffer.slice(known.length)])[1]) || undefined;
  }

  discard(unwanted: (entry: OutputEntry) => boolean): void {
    this.#readSeq = this.#lastSeq;
    this.#entries = this.#entries.filter((entry) => !unwanted(entry));
    this.#bytes = this.#entries.reduce((sum, entry) => sum + cost(entry), 0);
    this.#onChange();
  }

  /** Numbers keep rising, so a `since` from the run before cannot skip new output. */
  reset(): void {
    this.discard(() => true);
    this.dropped = 0;
    this.#unflushed = this.#recent = '';
    this.#unfinishedEscapes.clear();
  }

  #add(category: OutputCategory, output: string): void {
    const last = this.#entries.at(-1);
    const grows = last && last.seq > this.#readSeq && last.category === category;
    if (grows && last.output.length + output.length <= ENTRY_CHARACTERS) last.output += output;
    else {
      this.#entries.push({ seq: ++this.#lastSeq, category, output, timestamp: Date.now() });
      this.#bytes += ENTRY_OVERHEAD;
    }
    this.#bytes += Buffer.byteLength(output);
  }

  #dropOldest(): void {
    let count = 0;
    for (const entry of this.#entries) {
      if (this.#bytes <= KEPT_BYTES) break;
      this.#bytes -= cost(entry);
      count++;
    }
    this.#entries.splice(0, count);
    this.dropped += count;
    if (count > 0) keepHeapSmall();
  }
}

/** The first entries, up to the one that goes past so many characters. */
function firstEntries(entries: OutputEntry[], characters: number): OutputEntry[] {
  const last = entries.findIndex(({ output }) => (characters -= output.length) < 0);
  return last < 0 ? entries : entries.slice(0, last + 1);
}

function cost({ output }: OutputEntry): number {
  return Buffer.byteLength(output) + ENTRY_OVERHEAD;
}
