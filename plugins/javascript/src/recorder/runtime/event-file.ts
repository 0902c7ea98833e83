import * as fs from 'node:fs';
import { join } from 'node:path';
import * as threads from 'node:worker_threads';

// The program may replace any of these later.
const { openSync, writeSync, ftruncateSync } = fs;
const { Worker, threadId } = threads;
const { utf8Write } = Buffer.prototype as unknown as { utf8Write: (text: string, at: number, most: number) => number };

/** A thread costs about as much as this many writes. */
const DIRECT_WRITES = 15_000;
const BUFFER_BYTES = 1 << 20;
const [LOCK, FILLED, WRITTEN, BASE] = [0, 1, 2, 3];

/** Writes what the buffer holds every 20 ms, so that little is lost if the program blocks for good or is killed. */
const FLUSHER = `
const { fd, bytes, state } = require('node:worker_threads').workerData;
const nap = new Int32Array(new SharedArrayBuffer(4));
for (;; Atomics.wait(nap, 0, 0, 20)) {
  if (Atomics.compareExchange(state, ${LOCK}, 0, 1) !== 0) continue;
  try {
    const from = state[${WRITTEN}], to = Atomics.load(state, ${FILLED});
    if (to > from) state[${WRITTEN}] += require('node:fs').writeSync(fd, bytes, from, to - from, state[${BASE}] + from);
  } catch {}
  Atomics.store(state, ${LOCK}, 0);
}`;

/** Appends lines to this thread's event file. The first are written at once, and a busy program's through a buffer. */
export class EventFile {
  size = 0;
  readonly #fd: number;
  readonly #state = new Int32Array(new SharedArrayBuffer(16));
  #bytes?: Buffer;
  #writes = 0;
  #isBroken = false;

  constructor(folder: string) {
    const name = `node-${process.pid}-${threadId}-${Math.random().toString(36).slice(2, 8)}.events`;
    try {
      this.#fd = openSync(join(folder, name), 'wx', 0o600);
    } catch {
      // The run is over, or the disk is full.
      this.#fd = -1;
      this.#isBroken = true;
    }
  }

  write(line: string): void {
    if (this.#isBroken) return;
    const [bytes, state] = [this.#bytes, this.#state];
    const most = line.length * 3;
    if (bytes && state[FILLED]! + most > BUFFER_BYTES) this.flush();
    if (bytes && most < BUFFER_BYTES) {
      const length = utf8Write.call(bytes, line, state[FILLED]!, most);
      Atomics.store(state, FILLED, state[FILLED]! + length);
      this.size += length;
      return;
    }
    this.#attempt(() => (state[BASE] = this.size += writeSync(this.#fd, line, this.size)));
    if (++this.#writes === DIRECT_WRITES) this.#startBuffering();
  }

  flush(): void {
    this.cutTo(this.size);
  }

  /** Writes the first `size` bytes, and forgets any after them. */
  cutTo(size: number): void {
    const [bytes, state] = [this.#bytes, this.#state];
    if (this.#isBroken) return;
    while (Atomics.compareExchange(state, LOCK, 0, 1) !== 0) Atomics.wait(state, LOCK, 1, 1);
    try {
      this.#attempt(() => {
        const [base, from] = [state[BASE]!, state[WRITTEN]!];
        if (size < base + from) ftruncateSync(this.#fd, size);
        else if (bytes && size > base + from) writeSync(this.#fd, bytes, from, size - base - from, base + from);
        state[FILLED] = state[WRITTEN] = 0;
        state[BASE] = this.size = size;
      });
    } finally {
      Atomics.store(state, LOCK, 0);
    }
  }

  /** After a failed write the file has no `end`, by which the reader knows that it was cut off. */
  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      this.#isBroken = true;
    }
  }

  #startBuffering(): void {
    try {
      const bytes = Buffer.from(new SharedArrayBuffer(BUFFER_BYTES) as unknown as ArrayBuffer);
      const workerData = { fd: this.#fd, bytes, state: this.#state };
      const options = { eval: true, workerData, env: {}, execArgv: [], stdout: true, stderr: true };
      new Worker(FLUSHER, options).on('error', () => undefined).unref();
      this.#bytes = bytes;
    } catch {
      // Writing each line at once is only slower.
    }
  }
}
