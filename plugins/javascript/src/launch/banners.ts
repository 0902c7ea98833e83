import { PassThrough, type Readable } from 'node:stream';
import type { Child } from 'debugmcp-plugin-api';
import { BannerFilter, EXIT_BANNER } from '../injected/banner-filter.ts';

/** Node's exit banner is followed at once by its word to the debugger. Without that, the line was the program's. */
const EXIT_NOTICE_MS = 2000;
/** Time for the banner to arrive when the word came first. */
const DRAIN_MS = 5;

/** Keeps the inspector's banners out of a launched program's output. */
export class Banners {
  readonly #folder: string;
  readonly #exited = new Set<string>();
  readonly #onExit: (() => void)[] = [];

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The process with this inspector has printed its exit banner, if it ever will. */
  noteExit(id: string): void {
    this.#exited.add(id);
    for (const listener of this.#onExit) listener();
  }

  /** The process, with output that is only the program's. A shell can send stderr to stdout. */
  dropFrom(child: Child): Child {
    const lastWords = (): string =>
      withoutNodeFrames(new BannerFilter(this.#folder).filter(Buffer.from(child.lastWords())).toString());
    return { ...child, stdout: this.#filtered(child.stdout), stderr: this.#filtered(child.stderr), lastWords };
  }

  #filtered(source: Readable): Readable {
    const banners = new BannerFilter(this.#folder);
    const output = new PassThrough({ highWaterMark: 1024 * 1024 }).on('drain', () => source.resume());
    const hasExited = (id: string): boolean => this.#exited.has(id);
    const held: Buffer[] = [];
    let timer: NodeJS.Timeout | undefined;
    const write = (bytes: Buffer): void => {
      if (!output.write(bytes)) source.pause();
    };
    const flush = (isLast = false): void => {
      clearTimeout(timer);
      if (held.length > 0) write(banners.filter(Buffer.concat(held.splice(0)), isLast ? undefined : hasExited));
    };
    const schedule = (): void => {
      clearTimeout(timer);
      if (held.length > 0)
        timer = setTimeout(() => setImmediate(flush), banners.expectsExit(hasExited) ? DRAIN_MS : EXIT_NOTICE_MS);
    };
    this.#onExit.push(schedule);
    source.on('data', (chunk: Buffer) => {
      if (held.length > 0) return void held.push(chunk);
      const at = chunk.indexOf(EXIT_BANNER);
      write(banners.filter(at < 0 ? chunk : chunk.subarray(0, at)));
      if (at < 0) return;
      held.push(chunk.subarray(at));
      schedule();
    });
    const end = (): void => {
      flush(true);
      output.end();
    };
    source.once('end', end).once('close', end);
    return output;
  }
}

function withoutNodeFrames(text: string): string {
  return text.replace(/^ +at .*\bnode:.*?( \{)?\n/gm, '$1').replace(/\nNode\.js v\S+\s*$/, '');
}
