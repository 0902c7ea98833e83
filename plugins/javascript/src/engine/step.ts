import type { Protocol } from 'devtools-protocol';
import { isSameLocation } from '../breakpoints/v8-breakpoints.ts';
import { offsetOf, positionOf } from '../scripts/lines.ts';
import type { Scripts } from '../scripts/scripts.ts';
import type { Pause } from './pause.ts';

type CallFrame = Protocol.Debugger.CallFrame;

export type Move = 'stepOver' | 'stepInto' | 'stepOut';

/** One of V8's steps. Any pause on its way cancels it, and this knows how to get to where it would have ended. */
export class Step {
  readonly #origin: CallFrame;
  readonly #move: Move;
  readonly #scripts: Scripts;
  readonly #depth: number;
  readonly #line: number;
  #hasReturned: boolean;
  #isClimbing = false;

  constructor(move: Move, from: Pause, scripts: Scripts) {
    this.#move = move;
    this.#scripts = scripts;
    this.#origin = from.frame();
    this.#depth = from.depth;
    this.#line = from.place.line;
    this.#hasReturned = this.#origin.returnValue !== undefined;
  }

  /** Whether a pause is where the step itself would end, so that nothing else need explain it. */
  isPlainEnd(pause: Pause): boolean {
    if (this.#move === 'stepInto') return true;
    return this.#move === 'stepOver' ? pause.depth <= this.#depth : pause.depth < this.#depth;
  }

  /** The next move after V8 has ended one. Nothing, when the step is done. */
  afterMove(pause: Pause): Move | undefined {
    if (!this.#isClimbing || !this.#holdsOrigin(pause)) return undefined;
    if (pause.depth > this.#depth || this.#move === 'stepOut') return 'stepOut';
    this.#isClimbing = false;
    return pause.place.line === this.#line ? 'stepOver' : undefined;
  }

  /** The next move after a pause for something else. `resume` when the function waits at an `await`. */
  async afterInterruption(pause: Pause): Promise<Move | 'resume' | undefined> {
    const isAtOrigin = pause.depth === this.#depth;
    if (!this.#holdsOrigin(pause)) {
      const isSuspended = !this.#hasReturned && !this.#isOrigin(pause.frame()) && (await this.#canSuspend());
      if (isSuspended) return 'resume';
    } else if (this.#move === 'stepOut' || (this.#move === 'stepOver' && !isAtOrigin)) {
      this.#hasReturned ||= isAtOrigin && pause.frame().returnValue !== undefined;
      this.#isClimbing = true;
      return 'stepOut';
    }
    if (!pause.thrown) return undefined;
    return this.#move === 'stepInto' ? 'stepInto' : 'stepOver';
  }

  #holdsOrigin({ event: { callFrames } }: Pause): boolean {
    return this.#isOrigin(callFrames[callFrames.length - this.#depth]);
  }

  #isOrigin(frame: CallFrame | undefined): boolean {
    const [one, other] = [frame?.functionLocation, this.#origin.functionLocation];
    return one !== undefined && other !== undefined && isSameLocation(one, other);
  }

  async #canSuspend(): Promise<boolean> {
    const { scopeChain, location } = this.#origin;
    const { startLocation, endLocation } = scopeChain.find(({ type }) => type === 'local') ?? {};
    const source = (await this.#scripts.sourceOf(location.scriptId)) ?? '';
    const [start, end] = [startLocation, endLocation].map((each) => each && offsetOf(source, positionOf(each)));
    return /\b(await|yield)\b/.test(source.slice(start, end));
  }
}
