/** Which write last set each byte of a process. A byte that is seen to hold something else has no known writer. */
export class Writers {
  readonly #pages = new Map<number, Page>();

  /** `bytes` are the first of the `size` that were written. */
  write(address: number, size: number, bytes: Buffer, writer: number): void {
    this.#each(address, Math.min(size, LARGEST), (page, at, done, count) => {
      for (let index = 0; index < count; index++) {
        page.writers[at + index] = writer + 1;
        page.bytes[at + index] = bytes[done + index] ?? UNSEEN;
      }
    });
    if (size > LARGEST) this.forget(address + LARGEST, size - LARGEST);
  }

  forget(address: number, size: number): void {
    const [first, last] = [Math.floor(address / PAGE), Math.floor((address + size - 1) / PAGE)];
    const numbers = last - first < this.#pages.size ? range(first, last) : this.#pages.keys();
    for (const number of numbers) {
      const start = address - number * PAGE;
      if (number >= first && number <= last) this.#pages.get(number)?.writers.fill(0, Math.max(start, 0), start + size);
    }
  }

  /** Takes note of what a read saw, and gives the latest writes that made it. */
  read(address: number, size: number, bytes: Buffer): number[] {
    const found: number[] = [];
    let previous = 0;
    this.#each(address, Math.min(size, LARGEST_READ), (page, at, done, count) => {
      for (let index = 0; index < count; index++) {
        const [seen, known] = [bytes[done + index], page.bytes[at + index]];
        if (seen !== undefined && seen !== known) {
          if (known !== UNSEEN) page.writers[at + index] = 0;
          page.bytes[at + index] = seen;
        }
        const writer = page.writers[at + index] ?? 0;
        if (writer !== previous && writer > 0) found.push(writer - 1);
        previous = writer;
      }
    });
    return found.length < 2 ? found : [...new Set(found)].sort((a, b) => a - b).slice(-MAX_SOURCES);
  }

  /** Whether these bytes differ from what was last seen there. */
  differs(address: number, bytes: Buffer): boolean {
    let differs = false;
    this.#each(address, bytes.length, (page, at, done, count) => {
      for (let index = 0; index < count && !differs; index++) {
        const known = page.bytes[at + index];
        differs = known !== UNSEEN && known !== bytes[done + index];
      }
    });
    return differs;
  }

  #each(address: number, size: number, visit: (page: Page, at: number, done: number, count: number) => void): void {
    for (let done = 0; done < size;) {
      const [number, at] = [Math.floor((address + done) / PAGE), (address + done) % PAGE];
      let page = this.#pages.get(number);
      if (!page) {
        if (this.#pages.size >= MAX_PAGES) this.#pages.clear();
        page = { writers: new Int32Array(PAGE), bytes: new Int16Array(PAGE).fill(UNSEEN) };
        this.#pages.set(number, page);
      }
      const count = Math.min(PAGE - at, size - done);
      visit(page, at, done, count);
      done += count;
    }
  }
}

interface Page {
  /** Counted from 1. */
  writers: Int32Array;
  bytes: Int16Array;
}

const PAGE = 512;
const MAX_PAGES = 16_384;
const UNSEEN = -1;
const LARGEST = 16_384;
const LARGEST_READ = 2048;
const MAX_SOURCES = 40;

function* range(first: number, last: number): Generator<number> {
  for (let number = first; number <= last; number++) yield number;
}
