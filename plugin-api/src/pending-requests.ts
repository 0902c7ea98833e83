import { engineLost } from './errors.ts';

/** The requests of one connection that await their replies, by id. Ids count up from 1. */
export class PendingRequests<Reply = unknown> {
  readonly #waiters = new Map<number, { resolve(reply: Reply): void; reject(error: unknown): void }>();
  #lastId = 0;
  #closedBecause: string | undefined;

  get size(): number {
    return this.#waiters.size;
  }

  get closedBecause(): string | undefined {
    return this.#closedBecause;
  }

  /** For a message that needs an id but gets no reply. */
  nextId(): number {
    return ++this.#lastId;
  }

  /** Calls `write` at once with a new id, and waits for the reply. If `write` throws, the request fails. */
  send(write: (id: number) => void): Promise<Reply> {
    if (this.#closedBecause !== undefined) return Promise.reject(engineLost(this.#closedBecause));
    const id = this.nextId();
    return new Promise((resolve, reject) => {
      this.#waiters.set(id, { resolve, reject });
      try {
        write(id);
      } catch (error) {
        this.reject(id, error);
      }
    });
  }

  /** An id that nobody waits for is ignored. */
  resolve(id: number, reply: Reply): void {
    this.#waiters.get(id)?.resolve(reply);
    this.#waiters.delete(id);
  }

  reject(id: number, error: unknown): void {
    this.#waiters.get(id)?.reject(error);
    this.#waiters.delete(id);
  }

  /** Fails every open and later request with `engine_lost`. The first reason stays. */
  close(reason: string): void {
    this.#closedBecause ??= reason;
    for (const id of this.#waiters.keys()) this.reject(id, engineLost(this.#closedBecause));
  }
}
