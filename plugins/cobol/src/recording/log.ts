// The file that recorder.c leaves for one process.
import { closeSync, openSync, readSync } from 'node:fs';
import { RECORD } from '../probes/code.ts';

const HEADER_BYTES = 4096;
const FUNCTIONS = 262_144;
const SEGMENT_BYTES = 16_384;
const FIRST_SEGMENT = HEADER_BYTES + 4 * FUNCTIONS;

export interface Segment {
  /** They count from 1, and those that were dropped are missing. */
  sequence: number;
  position: number;
  size: number;
}

export class Log {
  readonly pid: number;
  readonly hasEnded: boolean;
  readonly isFull: boolean;
  readonly startedAt: number;
  /** With those that were dropped. */
  readonly steps: number;
  /** In order. */
  readonly segments: Segment[];
  readonly #file: number;

  constructor(path: string) {
    this.#file = openSync(path, 'r');
    const header = this.#read(0, 32);
    this.pid = header.readInt32LE(0);
    this.hasEnded = header.readInt32LE(4) !== 0;
    this.isFull = header.readInt32LE(8) !== 0 || this.pid === 0;
    this.startedAt = Number(header.readBigInt64LE(16));
    this.steps = Number(header.readBigInt64LE(24));
    const slots = Array.from({ length: header.readInt32LE(12) }, (_, index): Segment => {
      const position = FIRST_SEGMENT + index * SEGMENT_BYTES;
      const head = this.#read(position, 8);
      return { sequence: head.readInt32LE(0), position: position + 8, size: 4 * head.readInt32LE(4) };
    });
    this.segments = slots.filter(({ size }) => size > 0).sort((a, b) => a.sequence - b.sequence);
  }

  /** How often each function was called, by its id. */
  calls(functions: number): Uint32Array {
    return new Uint32Array(this.#read(HEADER_BYTES, 4 * Math.min(functions, FUNCTIONS)).buffer);
  }

  /** Calls back with the kind of each record, and where it starts. */
  scan({ position, size }: Segment, visit: (kind: number, bytes: Buffer, at: number) => void): void {
    const bytes = this.#read(position, size);
    for (let at = 0; at < size;) {
      const head = bytes.readInt32LE(at);
      visit(head & 0xff, bytes, at);
      at += sizeOf(head & 0xff, head >> 8);
    }
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(position: number, size: number): Buffer {
    const bytes = Buffer.alloc(size);
    readSync(this.#file, bytes, 0, size, position);
    return bytes;
  }
}

function sizeOf(kind: number, count: number): number {
  if (kind === RECORD.VALUE) return 28 + ((count + 3) & ~3);
  if (kind === RECORD.STEP) return 8;
  if (kind === RECORD.CALL) return 16;
  return kind === RECORD.STACK ? 8 + 12 * count : 4 + ((count + 3) & ~3);
}
