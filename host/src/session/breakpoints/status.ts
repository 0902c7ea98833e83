import type { DebugProtocol } from 'debugmcp-plugin-api';

export interface HistoryEntry {
  event: string;
  timestamp: number;
}

export interface Watch {
  /** The one engine that `dataId` means something to. */
  readonly engine: object;
  readonly dataId: string;
  /** As it was last seen. */
  readonly value?: string;
}

interface Facts {
  verified: boolean;
  /** Where the engine put it. */
  boundLine?: number;
  /** Why it is not bound. */
  message?: string;
  /** Whether the program came by, whatever the condition said. */
  reached: boolean;
  /** How often it came by. */
  passes: number;
  /** An engine passes over false conditions without counting them. */
  hasUncountedPasses?: boolean;
  /** Passes with the condition true. `hitCondition` counts these. */
  hits: number;
  /** Whether it has stopped the program, or logged. */
  fired: boolean;
  conditionError?: string;
  /** Present while a watchpoint's variable exists. */
  watch?: Watch;
}

const HISTORY_LENGTH = 10;
const UNTOUCHED: Facts = { verified: false, reached: false, passes: 0, hits: 0, fired: false };

/** What the current run has made of a breakpoint. Only these methods write it. */
export class BreakpointStatus {
  readonly history: HistoryEntry[] = [];
  /** The engines that have bound it: the program's, and its children's. */
  readonly #boundBy = new Set<object>();
  #facts = { ...UNTOUCHED };
  #lap = { startedAt: 0, passes: 0 };

  get facts(): Readonly<Facts> {
    return this.#facts;
  }

  /** Since `startLap`. */
  get passesPerSecond(): number {
    return (1000 * (this.#facts.passes - this.#lap.passes)) / (performance.now() - this.#lap.startedAt);
  }

  /** The program runs on from here. */
  startLap(): void {
    this.#lap = { startedAt: performance.now(), passes: this.#facts.passes };
  }

  bind({ verified, line, message }: DebugProtocol.Breakpoint, engine: object): void {
    const facts = this.#facts;
    if (verified) this.#boundBy.add(engine);
    else this.#boundBy.delete(engine);
    // Some engines cannot vouch for a place until the program is there.
    const isBound = this.#boundBy.size > 0 || facts.reached;
    const boundLine = verified ? (line ?? facts.boundLine) : facts.boundLine;
    if (isBound && (!facts.verified || boundLine !== facts.boundLine)) {
      this.note(boundLine ? `bound at line ${boundLine}` : 'bound');
    }
    this.#update({ verified: isBound, boundLine, message: isBound ? undefined : message });
  }

  explainUnbound(message: string): void {
    this.#update({ message });
  }

  move(from: number, to: number): void {
    this.#update({ boundLine: undefined });
    this.note(`moved from line ${from} to ${to}`);
  }

  reach(passes = 1): void {
    this.#update({ reached: true, verified: true, message: undefined, passes: this.#facts.passes + passes });
  }

  loseCount(): void {
    this.#update({ hasUncountedPasses: true });
  }

  failCondition(conditionError: string): void {
    this.#update({ conditionError });
    this.note(`condition failed: ${conditionError}`);
  }

  addHits(count: number): void {
    if (count <= 0) return;
    this.#update({ hits: this.#facts.hits + count });
    this.note(`hit ${this.#facts.hits}`);
  }

  fire(): void {
    this.#facts.fired = true;
  }

  /** A watchpoint has a variable, which the engine has yet to accept. */
  watch(watch: Watch): void {
    this.#update({ watch, reached: false, verified: false });
  }

  see(value: string | undefined): void {
    const { watch } = this.#facts;
    this.#update({ watch: watch && { ...watch, value } });
  }

  /** A watchpoint's variable is gone. */
  lapse(message: string): void {
    this.#update({ verified: false, watch: undefined, message });
    this.note(message);
  }

  reset(): void {
    this.#boundBy.clear();
    this.#facts = { ...UNTOUCHED };
  }

  note(event: string): void {
    this.history.push({ event, timestamp: Date.now() });
    if (this.history.length > HISTORY_LENGTH) this.history.shift();
  }

  #update(changes: Partial<Facts>): void {
    Object.assign(this.#facts, changes);
  }
}
