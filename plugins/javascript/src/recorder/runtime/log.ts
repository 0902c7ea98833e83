import { basename } from 'node:path';
import { isMainThread, threadId } from 'node:worker_threads';
import type { NoticeFacts, RecordedEvent } from 'debugmcp-plugin-api';
import type { Settings } from '../settings.ts';
import { EventFile } from './event-file.ts';

/** `EVENT_FORMAT`. Importing it would bring the whole contract into every Node process. */
const FORMAT: typeof import('debugmcp-plugin-api').EVENT_FORMAT = 1;

/** Room at the end of a full file, for tests and failures. */
const RESERVE = 1 / 16;

/** A stretch of the file that may be taken back. */
interface Draft {
  start: number;
  lastOlderCall: number;
  kept: string[];
}

/** This thread's events. The file is made when the first is written. */
export class Log {
  lastCall = 0;
  isFull = false;
  /** All that was written, whether or not it was taken back. */
  volume = 0;
  readonly #settings: Settings;
  readonly #noticed = new Set<string>();
  #file?: EventFile;
  #draft?: Draft;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get size(): number {
    return this.#file?.size ?? 0;
  }

  get isOpen(): boolean {
    return this.#file !== undefined;
  }

  /** Anything but a run event. */
  emit(...event: RecordedEvent): void {
    const line = `${JSON.stringify(event)}\n`;
    const file = this.#file ?? this.#open();
    if (file.size + Buffer.byteLength(line) > this.#settings.maxBytes) return;
    file.write(line);
    if (event[0] !== 'off' && event[0] !== 'on' && event[0] !== 'dropped') this.#draft?.kept.push(line);
  }

  /** A run event of this call, as JSON. */
  run(call: number, line: string): void {
    if (!this.hasRoom(line.length)) return;
    this.#file?.write(line);
    this.volume += line.length;
    if (this.#draft && call <= this.#draft.lastOlderCall) this.#draft.kept.push(line);
  }

  hasRoom(length: number): boolean {
    if (this.isFull || this.size + length < this.#settings.maxBytes * (1 - RESERVE)) return !this.isFull;
    this.isFull = true;
    this.notice({
      reason: 'the event file is full, so later calls are missing',
      advice: 'Record fewer tests, or leave files out with `exclude`.',
    });
    return false;
  }

  notice(facts: NoticeFacts): void {
    const key = `${facts.path} ${facts.reason}`;
    if (!this.#noticed.has(key)) this.emit('notice', facts);
    this.#noticed.add(key);
  }

  beginDraft(): void {
    this.#draft = { start: this.size, lastOlderCall: this.lastCall, kept: [] };
  }

  keepDraft(): void {
    this.#draft = undefined;
  }

  /** Takes back the calls since `beginDraft`, and says whether it could. */
  dropDraft(): boolean {
    const draft = this.#draft;
    this.#draft = undefined;
    if (!draft || this.isFull) return false;
    this.#file?.cutTo(draft.start);
    for (const line of draft.kept) this.#file?.write(line);
    return true;
  }

  flush(): void {
    this.#file?.flush();
  }

  #open(): EventFile {
    this.#file = new EventFile(this.#settings.folder);
    const name = isMainThread ? basename(process.argv[1] ?? 'node') : `worker ${threadId}`;
    this.emit('recording', FORMAT, { language: 'javascript', name, pid: process.pid, startedAt: Date.now() });
    return this.#file;
  }
}
