import type { FrameRule } from '../binary/frames.ts';
import { Stubs, type Instruction } from '../binary/x86.ts';
import type { Heap } from './heap.ts';

/** As in runtime/recorder.h. */
export const SITE = { entry: 1, return: 2, repeats: 4, loopHead: 8, cleanUp: 16 };
const SITE_STATE_WORDS = 3;

/** An instruction at which the recorder takes a trap. Its members that are no number of their own are references. */
export interface Site {
  instruction: Instruction;
  flags?: number;
  fn?: number;
  statement?: number;
  reads?: number;
  scope?: number;
  rule?: FrameRule;
  probe?: number;
  /** What the probe needs. */
  data?: number;
}

/** The places in one image at which the recorder gets control. */
export class Sites {
  readonly #sites = new Map<number, Site>();
  readonly #stubs = new Stubs();
  readonly #detours: number[][] = [];

  get isEmpty(): boolean {
    return this.#sites.size + this.#detours.length === 0;
  }

  add(site: Site): void {
    const { address, kind } = site.instruction;
    if (kind !== 'fixed') this.#sites.set(address, { ...this.#sites.get(address), ...site });
  }

  /** Has a function's first instructions replaced by a jump to one of the recorder's. */
  addDetour(kind: number, replaced: Instruction[]): void {
    // jmp [rip], and room for the address.
    const stub = this.#stubs.bytes.push(0xff, 0x25, ...new Uint8Array(12)) - 14;
    this.#detours.push([kind, replaced[0]?.address ?? 0, stub, this.#stubs.add(replaced)]);
  }

  /** Returns the image's record. */
  write(heap: Heap, extent: number): number {
    const sites = [...this.#sites.values()].sort((a, b) => a.instruction.address - b.instruction.address);
    const words = sites.flatMap(({ instruction, rule, ...site }) => [
      instruction.address,
      this.#stubs.add([instruction]),
      instruction.bytes[0] as number,
      ...[site.flags, site.fn, site.statement, site.reads, site.scope].map((each) => each ?? 0),
      rule?.register ?? -1,
      rule?.offset ?? 0,
      site.probe ?? 0,
      site.data ?? 0,
      ...new Int32Array(SITE_STATE_WORDS),
    ]);
    const { bytes, fixups } = this.#stubs;
    const code = [heap.blob(Uint8Array.from(bytes)), bytes.length, heap.add([fixups.length, ...fixups])];
    return heap.add([
      heap.add(words),
      sites.length,
      ...code,
      heap.list(this.#detours.map((each) => heap.add(each))),
      extent,
    ]);
  }
}
