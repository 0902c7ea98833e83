import { isDebugError, type Dap } from 'debugmcp-plugin-api';
import { DataError } from '../data/place.ts';
import type { Memory } from '../data/storage.ts';

/** Memory is mapped in multiples of this, so a page can be read whole if any of it can. */
const PAGE = 4096n;
const LARGEST_READ = 1024 * 1024;
/** A stop needs much the same as the one before, so this many of its pages and addresses are asked for at once. */
const PREFETCHED = 6;

/** The program's memory at one stop. Neighbouring items cost one request. */
export class Pages {
  readonly #native: Dap;
  readonly #pages = new Map<bigint, Promise<Buffer>>();
  readonly #used = new Set<bigint>();

  constructor(native: Dap, previous?: Pages) {
    this.#native = native;
    for (const address of [...(previous ? previous.#used : [])].slice(0, PREFETCHED))
      this.#page(address).catch(() => {});
    this.#used.clear();
  }

  async read(address: bigint, size: number): Promise<Buffer | undefined> {
    const parts: Promise<Buffer>[] = [];
    const end = address + BigInt(size);
    const start = size > PAGE ? address : address - (address % PAGE);
    if (size <= PAGE) for (let at = start; at < end; at += PAGE) parts.push(this.#page(at));
    else
      for (let at = 0; at < size; at += LARGEST_READ)
        parts.push(this.#fetch(start + BigInt(at), Math.min(LARGEST_READ, size - at)));
    const bytes = Buffer.concat(await Promise.all(parts)).subarray(Number(address - start), Number(end - start));
    return bytes.length === size ? bytes : undefined;
  }

  async write(address: bigint, bytes: Buffer): Promise<void> {
    try {
      await this.#native.request('writeMemory', { memoryReference: hex(address), data: bytes.toString('base64') });
    } catch (error) {
      throw isDebugError(error) ? error : new DataError(`The storage at ${hex(address)} cannot be written`);
    } finally {
      this.#pages.clear();
    }
  }

  #page(address: bigint): Promise<Buffer> {
    const page = this.#pages.get(address) ?? this.#fetch(address, Number(PAGE));
    this.#pages.set(address, page);
    this.#used.add(address);
    return page;
  }

  async #fetch(address: bigint, count: number): Promise<Buffer> {
    const { data = '' } = await this.#native.request('readMemory', { memoryReference: hex(address), count });
    return Buffer.from(data, 'base64');
  }
}

/** What has been learnt of one program's binary. It may be loaded again elsewhere, so this has no addresses. */
export class Layout {
  readonly statics: Set<string>;
  /** Of each static variable from the first that was asked for. */
  readonly distances = new Map<string, bigint>();
  origin: string | undefined;
  /** What the engine was asked for at the last stop. */
  readonly asked = new Set<string>();
  /** The bytes that a PERFORM takes on the program's stack of them. */
  performSize: number | undefined;

  constructor(statics: Set<string>) {
    this.statics = statics;
  }
}

/** Memory, and the C variables of one native frame. */
export class FrameMemory implements Memory {
  readonly frameId: number;
  readonly layout: Layout;
  readonly #native: Dap;
  readonly #pages: Pages;
  readonly #addresses = new Map<string, Promise<bigint>>();

  constructor(native: Dap, pages: Pages, frameId: number, layout = new Layout(new Set())) {
    this.layout = layout;
    this.frameId = frameId;
    this.#native = native;
    this.#pages = pages;
  }

  prefetch(): void {
    const { asked, distances, origin } = this.layout;
    const unknown = [...asked].filter((each) => each === origin || !distances.has(each));
    for (const expression of unknown.slice(0, PREFETCHED)) this.#ask(expression).catch(() => {});
    asked.clear();
  }

  async addressOf(expression: string): Promise<bigint> {
    const { layout } = this;
    if (!layout.statics.has(expression)) return this.#ask(expression);
    const origin = this.#ask((layout.origin ??= expression));
    const distance = layout.distances.get(expression);
    if (distance !== undefined) return (await origin) + distance;
    const [from, address] = await Promise.all([origin, this.#ask(expression)]);
    layout.distances.set(expression, address - from);
    return address;
  }

  async integer(expression: string): Promise<bigint> {
    const args = { expression, frameId: this.frameId, context: 'watch' };
    const { result } = await this.#native.request('evaluate', args).catch(withoutC);
    return BigInt(result.split(' ')[0] ?? '');
  }

  read(address: bigint, size: number): Promise<Buffer | undefined> {
    return this.#pages.read(address, size);
  }

  write(address: bigint, bytes: Buffer): Promise<void> {
    return this.#pages.write(address, bytes);
  }

  #ask(expression: string): Promise<bigint> {
    const ask = async (): Promise<bigint> =>
      BigInt((await this.#native.request('addressOf', { expression, frameId: this.frameId })).memoryReference);
    const address = this.#addresses.get(expression) ?? ask().catch(withoutC);
    this.#addresses.set(expression, address);
    this.layout.asked.add(expression);
    return address;
  }
}

/** The engine's own words would be about C. */
function withoutC(error: unknown): never {
  throw isDebugError(error) ? error : new DataError("The program's storage cannot be found at this point");
}

export function hex(address: bigint): string {
  return `0x${address.toString(16)}`;
}
