// Files that the program has mapped, so that neither side stops the other. runtime.c has its side.
import { closeSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import type { Rule } from 'debugmcp-plugin-api';
import { RELATIONS } from './code.ts';
import { wordBytes } from './plan.ts';

export const MAX_RULES = 4096;
const [VERDICT_AT, CLOSED_AT, WRITTEN_AT, READ_AT, TALLIES_AT] = [0, 4, 8, 12, 16];
const TALLY_BYTES = 40;
const RING_AT = TALLIES_AT + MAX_RULES * TALLY_BYTES;
const RING_BYTES = 4 * 65_536;

export class MappedFile {
  #file: number | undefined;

  constructor(path: string, size: number) {
    this.#file = openSync(path, 'w+', 0o600);
    ftruncateSync(this.#file, size);
  }

  read(position: number, size: number): Buffer {
    const bytes = Buffer.alloc(size);
    if (this.#file !== undefined) readSync(this.#file, bytes, 0, size, position);
    return bytes;
  }

  write(position: number, bytes: Buffer): void {
    if (this.#file !== undefined) writeSync(this.#file, bytes, 0, bytes.length, position);
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }
}

/** The counts, the verdicts and the logged hits of one process's rules. */
export class RuleFile extends MappedFile {
  /** Words of the ring, counted since the start. */
  #taken = 0;

  constructor(path: string) {
    super(path, RING_AT + RING_BYTES);
    // The program's first write to a page that a full disk cannot hold would be a signal.
    this.write(0, Buffer.alloc(RING_AT + RING_BYTES));
  }

  add(slot: number, { earlierHits, hitCondition: { operator, count } = { operator: '%', count: 1 } }: Rule): void {
    const relation =
      operator === '%' && count > 0 ? 0 : RELATIONS[operator === '==' || operator === '%' ? '=' : operator];
    const words = BigInt64Array.of(
      BigInt(earlierHits),
      BigInt(Math.min(count, Number.MAX_SAFE_INTEGER)),
      BigInt(relation),
    );
    this.write(TALLIES_AT + slot * TALLY_BYTES + 16, Buffer.from(words.buffer));
  }

  tallyOf(slot: number): { passes: number; hits: number } {
    const bytes = this.read(TALLIES_AT + slot * TALLY_BYTES, 16);
    return { passes: Number(bytes.readBigInt64LE(0)), hits: Number(bytes.readBigInt64LE(8)) };
  }

  /** The slot of the rule that stops the program, counted from 1 and negated if the pass is not judged. Or else 0. */
  takeVerdict(): number {
    const verdict = this.read(VERDICT_AT, 4).readInt32LE();
    if (verdict) this.write(VERDICT_AT, wordBytes([0]));
    return verdict;
  }

  /** Whole hits, each of which starts with its form and its length in words. The program waits while the ring is full. */
  takeHits(): Buffer {
    const written = this.read(WRITTEN_AT, 4).readUInt32LE();
    const [start, size] = [(4 * this.#taken) % RING_BYTES, 4 * ((written - this.#taken) >>> 0)];
    if (size === 0) return Buffer.alloc(0);
    const first = Math.min(size, RING_BYTES - start);
    const hits = Buffer.concat([this.read(RING_AT + start, first), this.read(RING_AT, size - first)]);
    this.write(READ_AT, wordBytes([(this.#taken = written)]));
    return hits;
  }

  override close(): void {
    this.write(CLOSED_AT, wordBytes([1]));
    super.close();
  }
}
