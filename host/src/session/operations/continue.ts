import type { Breakpoint } from '../breakpoints/breakpoint.ts';
import type { Stop } from '../stop.ts';
import { runOn, type Decision, type Operation } from './operation.ts';

interface ContinueRequest {
  threadId?: number;
  goal?: Breakpoint;
  /** The engine may still be in a step that nobody waits for. */
  ignoresSteps?: boolean;
}

/** Runs on, and perhaps to one place. */
export class Continue implements Operation {
  readonly breakpoints: Breakpoint[];
  readonly goal: Breakpoint | undefined;
  readonly #request: ContinueRequest;

  constructor(request: ContinueRequest = {}) {
    this.#request = request;
    this.goal = request.goal;
    this.breakpoints = request.goal ? [request.goal] : [];
  }

  async begin(from: Stop): Promise<Decision> {
    return runOn(this.#request.threadId ?? from.cause.threadId);
  }

  async onStop(stop: Stop, reached: Breakpoint[]): Promise<Decision> {
    const { reason, threadId } = stop.cause;
    // A command of the engine's own console can step.
    if (reason === 'step' && !this.#request.ignoresSteps) return 'show';
    if (reached.length === 0) return runOn(threadId);
    stop.cause = { reason: 'breakpoint', threadId };
    return 'show';
  }
}
