/**
 * What the recorder in the program reads: 32-bit words, in records that runtime/recorder.h declares. A reference is a
 * word's index, and 0 is none, or an empty list.
 */
export class Heap {
  #words = new Int32Array(1 << 16);
  #length = 2;
  readonly #shared = new Map<string, number>();

  get bytes(): Buffer {
    return Buffer.from(this.#words.buffer, 0, this.#length * 4);
  }

  add(words: ArrayLike<number>): number {
    const start = this.#grow(words.length);
    this.#words.set(words, start);
    return start;
  }

  set(reference: number, words: number[]): void {
    this.#words.set(words, reference);
  }

  /** For a record that never changes. */
  share(words: number[]): number {
    return this.#once(`w${words.join()}`, () => this.add(words));
  }

  list(items: number[]): number {
    return items.length > 0 ? this.share([items.length, ...items]) : 0;
  }

  text(text: string): number {
    return this.#once(`t${text}`, () => this.blob(Buffer.from(text)));
  }

  /** A zero byte follows it. */
  blob(bytes: Uint8Array): number {
    const start = this.#grow((bytes.length >> 2) + 1);
    new Uint8Array(this.#words.buffer).set(bytes, start * 4);
    return start;
  }

  #once(key: string, make: () => number): number {
    let reference = this.#shared.get(key);
    if (reference === undefined) this.#shared.set(key, (reference = make()));
    return reference;
  }

  #grow(count: number): number {
    if (this.#length + count > this.#words.length) {
      const larger = new Int32Array(2 * (this.#length + count));
      larger.set(this.#words);
      this.#words = larger;
    }
    return (this.#length += count) - count;
  }
}
