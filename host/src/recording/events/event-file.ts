import { closeSync, openSync, readSync } from 'node:fs';

const BLOCK = 32 * 1024;
const CACHED_BLOCKS = 128;
const CACHED_EVENTS = 2000;
const SCAN_BLOCK = 1024 * 1024;
const LINE_FEED = 10;

/** Values stay on disk, and are read when a query wants them. That keeps a large recording small in memory. */
export class EventFile {
  readonly #path: string;
  readonly #blocks = new Map<number, Buffer>();
  readonly #events = new Map<number, unknown[]>();

  constructor(path: string) {
    this.#path = path;
  }

  /** Calls back with each whole line. Returns whether a part of one was left over. */
  scan(onLine: (line: string, offset: number) => void): boolean {
    let buffer = Buffer.allocUnsafe(SCAN_BLOCK);
    for (let offset = 0; ;) {
      const filled = this.#read(buffer, offset);
      const padding = filled.indexOf(0);
      const bytes = padding < 0 ? filled : filled.subarray(0, padding);
      let start = 0;
      for (let end; (end = bytes.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
        onLine(bytes.toString('utf8', start, end), offset + start);
      }
      if (bytes.length < buffer.length) return start < bytes.length;
      if (start === 0) buffer = Buffer.allocUnsafe(buffer.length * 2);
      offset += start;
    }
  }

  contains(text: string): boolean {
    const buffer = Buffer.allocUnsafe(SCAN_BLOCK);
    for (let offset = 0; ; offset += SCAN_BLOCK - text.length) {
      const bytes = this.#read(buffer, offset);
      if (bytes.includes(text)) return true;
      if (bytes.length < SCAN_BLOCK || bytes.includes(0)) return false;
    }
  }

  /** The event on a line that `scan` gave. */
  eventAt(offset: number): unknown[] {
    let event = this.#events.get(offset);
    if (!event) {
      if (this.#events.size >= CACHED_EVENTS) this.#events.clear();
      this.#events.set(offset, (event = JSON.parse(this.#lineAt(offset)) as unknown[]));
    }
    return event;
  }

  #lineAt(offset: number): string {
    const parts: Buffer[] = [];
    for (let index = Math.floor(offset / BLOCK), start = offset % BLOCK; ; index++, start = 0) {
      const block = this.#block(index);
      const end = block.indexOf(LINE_FEED, start);
      if (end >= 0 && parts.length === 0) return block.toString('utf8', start, end);
      // A copy, as the next block may take this one's memory.
      parts.push(Buffer.from(block.subarray(start, end < 0 ? undefined : end)));
      if (end >= 0 || block.length < BLOCK) return Buffer.concat(parts).toString();
    }
  }

  #block(index: number): Buffer {
    let block = this.#blocks.get(index);
    if (!block) {
      const [oldest] = this.#blocks.size >= CACHED_BLOCKS ? this.#blocks : [];
      if (oldest) this.#blocks.delete(oldest[0]);
      const memory = oldest?.[1].length === BLOCK ? oldest[1] : Buffer.allocUnsafe(BLOCK);
      this.#blocks.set(index, (block = this.#read(memory, index * BLOCK)));
    }
    return block;
  }

  #read(into: Buffer, position: number): Buffer {
    const descriptor = openSync(this.#path, 'r');
    try {
      return into.subarray(0, readSync(descriptor, into, 0, into.length, position));
    } finally {
      closeSync(descriptor);
    }
  }
}
