import type { Settings } from '../settings.ts';
import type { Log } from './log.ts';

/** A function or a statement, with how many more of its runs are recorded. */
export interface Meter {
  fnId: number;
  /** 0 for a function. */
  statementId: number;
  factor: number;
  left: number;
  round: number;
  isOff: boolean;
  dropped: number;
  /** While a statement is off, its counter lets this many runs pass before the recorder hears of one. */
  stride: number;
  counters?: Int32Array;
  index: number;
}

const MEGABYTE = 1 << 20;
const LONGEST_STRIDE = 1 << 18;
const CHECK_MS = 25;
/** How long before the host ends a run its hot code comes back, to show what was repeating. */
const WAKE_MS = 900;

/** Decides when hot code backs off, and when it comes back. */
export class Budget {
  readonly #log: Log;
  readonly #settings: Settings;
  #round = 1;
  #off: Meter[] = [];
  #lastCheck = 0;
  #isAwake = false;

  constructor(log: Log, settings: Settings) {
    this.#log = log;
    this.#settings = settings;
  }

  /** Previews are most of the cost. In a long run, an object that a line only reads goes without one. */
  get isThrifty(): boolean {
    return this.#log.volume > 32 * MEGABYTE;
  }

  /** Whether to record this run of it. */
  spend(meter: Meter): boolean {
    if (meter.round !== this.#round) {
      meter.round = this.#round;
      meter.left = this.#allowance() * meter.factor;
    }
    if (meter.left > 0) {
      meter.left--;
      if (meter.counters) meter.counters[meter.index] = 0;
      return true;
    }
    if (!meter.isOff) {
      meter.isOff = true;
      this.#off.push(meter);
      if (!this.#log.isFull) this.#log.emit('off', meter.fnId, meter.statementId);
    }
    meter.dropped++;
    if (meter.counters) this.#skip(meter, meter.counters);
    return false;
  }

  /** Brings all hot code back. */
  renew(): void {
    this.#round++;
    if (this.#off.length === 0) return;
    this.countDropped();
    for (const meter of this.#off) meter.isOff = false;
    this.#off = [];
    if (!this.#log.isFull) this.#log.emit('on');
  }

  countDropped(): void {
    const totals = new Map<number, [calls: number, steps: number]>();
    for (const meter of this.#off) {
      const total = totals.get(meter.fnId) ?? [0, 0];
      const unused = Math.max(meter.counters?.[meter.index] ?? 0, 0);
      total[meter.counters ? 1 : 0] += meter.dropped - unused;
      totals.set(meter.fnId, total);
      if (meter.counters) meter.counters[meter.index] = 0;
      meter.dropped = meter.stride = 0;
    }
    if (this.#log.isFull) return;
    for (const [fn, [calls, steps]] of totals) if (calls + steps > 0) this.#log.emit('dropped', fn, calls, steps);
  }

  /** No timer or signal reaches a busy loop, so the loop itself looks at the clock, at strides that keep that cheap. */
  #skip(meter: Meter, counters: Int32Array): void {
    const now = Date.now();
    const isQuick = now - this.#lastCheck < CHECK_MS;
    this.#lastCheck = now;
    meter.stride = isQuick ? Math.min(meter.stride * 2 + 1, LONGEST_STRIDE) : meter.stride >> 1;
    meter.dropped += counters[meter.index] = meter.stride;
    if (this.#isAwake || now < this.#settings.deadline - WAKE_MS) return;
    this.#isAwake = true;
    this.renew();
  }

  /** It shrinks as the file fills, so that a late failure still finds room, and as the run grows slow. */
  #allowance(): number {
    const { size, volume, isFull } = this.#log;
    if (isFull) return 0;
    const share = size / Math.min(this.#settings.maxBytes, 128 * MEGABYTE);
    if (share > 0.75) return 2;
    if (share > 0.5 || volume > 192 * MEGABYTE) return 10;
    return share > 0.3 || volume > 48 * MEGABYTE ? 40 : 200;
  }
}
