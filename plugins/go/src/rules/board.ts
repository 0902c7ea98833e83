// The plugin's side of the file that it shares with a program's guards. See runtime/rewriter/recorder/rules.go.
import { closeSync, openSync, readSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { HitCondition, LoggedValue, Rule } from 'debugmcp-plugin-api';
import { Kind, type Value } from '../delve/api.ts';
import { formatFloat } from '../values/formats.ts';
import { previewWithin } from '../values/preview.ts';

export const SLOTS = 256;

/** What a guard does at a hit that is picked. With `handOver` it does so at every pass. */
export const Mode = { stop: 1, handOver: 2, log: 3, handOverHits: 4 } as const;

const WORD = 8;
const [WRITTEN, TAKEN, IS_SUSPENDED, RULES] = [0, 1, 2, 4];
const [RULE_WORDS, PASSES] = [8, 6];
const LOG_START = (RULES + SLOTS * RULE_WORDS) * WORD;
const LOG_BYTES = 1 << 20;
const LOGGED_LENGTH = 1024;
const OPERATORS: Record<HitCondition['operator'], number> = { '<': 1, '==': 2, '<=': 3, '>': 4, '>=': 6, '%': 8 };
const EVERY_HIT: HitCondition = { operator: '>', count: -Number.MAX_SAFE_INTEGER };

export class Board {
  readonly #path: string;
  #file: number | undefined;
  #taken = 0;

  constructor(folder: string, pid: number) {
    this.#path = join(folder, String(pid));
    this.#file = openSync(this.#path, 'w+', 0o600);
    // A mapped page with no disk behind it would kill the program.
    writeSync(this.#file, Buffer.alloc(LOG_START + LOG_BYTES));
  }

  /** Its counts go on from where they are. */
  set(id: number, mode: number, rule?: Rule): void {
    const { operator, count } = rule?.hitCondition ?? EVERY_HIT;
    const earlierHits = (rule?.earlierHits ?? 0) - this.counts(id).hits;
    this.#write(startOf(id), id, mode, Number(rule?.ignoresErrors ?? 0), OPERATORS[operator], count, earlierHits);
  }

  clear(id: number): void {
    this.#write(startOf(id), 0);
  }

  counts(id: number): { passes: number; hits: number } {
    const [passes = 0, hits = 0] = this.#read(startOf(id) + PASSES, 2);
    return { passes, hits };
  }

  suspend(isSuspended: boolean): void {
    this.#write(IS_SUSPENDED, Number(isSuspended));
  }

  takeLog(): [slot: number, ...values: LoggedValue[]][] {
    const [written = this.#taken] = this.#read(WRITTEN, 1);
    if (this.#file === undefined || written === this.#taken) return [];
    const bytes = Buffer.alloc(written - this.#taken);
    const start = this.#taken % LOG_BYTES;
    const first = readSync(this.#file, bytes, 0, Math.min(bytes.length, LOG_BYTES - start), LOG_START + start);
    readSync(this.#file, bytes, first, bytes.length - first, LOG_START);
    this.#write(TAKEN, (this.#taken = written));
    // A Go string holds any bytes.
    const lines = JSON.parse(`[${bytes.toString('latin1').trimEnd().replaceAll('\n', ',')}]`) as [number, ...Value[]][];
    return lines.map(([slot, ...values]) => [
      slot,
      ...values.map((value) =>
        value ? previewWithin(asDelveHasIt(value), LOGGED_LENGTH) : { error: 'it could not be read' },
      ),
    ]);
  }

  /** A program that runs on must not wait for its log to be taken. */
  close(): void {
    if (this.#file === undefined) return;
    writeSync(this.#file, Buffer.alloc(LOG_START), 0, LOG_START, 0);
    closeSync(this.#file);
    rmSync(this.#path, { force: true });
    this.#file = undefined;
  }

  #read(word: number, count: number): number[] {
    if (this.#file === undefined) return [];
    const words = new BigInt64Array(count);
    readSync(this.#file, words, 0, count * WORD, word * WORD);
    return Array.from(words, Number);
  }

  #write(word: number, ...values: number[]): void {
    const words = BigInt64Array.from(values, BigInt);
    if (this.#file !== undefined) writeSync(this.#file, words, 0, words.byteLength, word * WORD);
  }
}

function startOf(id: number): number {
  return RULES + (id % SLOTS) * RULE_WORDS;
}

function asDelveHasIt(value: Value): Value {
  const [name = '', type = ''] = [value.name, value.type].map((text) => Buffer.from(text, 'latin1').toString());
  const loaded = { ...value, name, type, children: value.children.map(asDelveHasIt) };
  const isFloat = value.kind === Kind.float32 || value.kind === Kind.float64;
  if (isFloat && value.value.includes('e')) loaded.value = formatFloat(Number(value.value));
  if (value.kind >= Kind.slice) loaded.StringValueBytes = Buffer.from(value.value, 'latin1').toString('base64');
  return loaded;
}
