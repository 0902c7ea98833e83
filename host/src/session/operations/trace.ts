import { Breakpoint, type BreakpointSpec } from '../breakpoints/breakpoint.ts';
import { isNamed } from '../breakpoints/function-name.ts';
import { explainMiss, type Miss } from '../breakpoints/missed.ts';
import type { Stop } from '../stop.ts';
import { CallTracer } from '../tracing/call-tracer.ts';
import { LineTracer } from '../tracing/line-tracer.ts';
import type { TracedCall } from '../tracing/record.ts';
import type { Tracer, TraceRequest } from '../tracing/tracer.ts';
import { runOn, type Decision, type Operation } from './operation.ts';
import { Step } from './step.ts';

export type TraceLimits = Pick<TraceRequest, 'expressions' | 'maxCalls'>;

export interface TraceResult {
  calls: TracedCall[];
  /** Why there are none. */
  miss?: Miss;
}

/** At each stop it records the line, and steps again. */
export class Trace implements Operation {
  readonly entry: Breakpoint;
  readonly #tracer: Tracer;
  readonly #condition: string | undefined;
  #step: Step | undefined;
  #beganInside = false;
  /** It has all its calls, and nothing else stopped the program. */
  isComplete = false;

  constructor({ place, condition }: BreakpointSpec, limits: TraceLimits) {
    const isOnLine = 'file' in place;
    this.entry = Breakpoint.temporary({ place, condition: isOnLine ? condition : undefined });
    this.#condition = condition;
    const request = { ...limits, entry: this.entry, condition };
    this.#tracer = isOnLine ? new LineTracer(request) : new CallTracer(request);
  }

  get breakpoints(): Breakpoint[] {
    return [...this.#tracer.breakpoints, ...(this.#step?.breakpoints ?? [])];
  }

  async begin(from: Stop): Promise<Decision> {
    if (await this.#tracer.isAtEntry(from)) {
      this.entry.status.reach();
      if (await this.#tracer.wants(from, [this.entry])) return this.#record(from);
    } else this.#beganInside = await this.#isInside(from);
    return runOn(from.cause.threadId);
  }

  async onStop(stop: Stop, reached: Breakpoint[]): Promise<Decision> {
    const own = reached.filter((each) => this.#tracer.breakpoints.includes(each));
    if (own.length > 0 && (await this.#tracer.wants(stop, own))) return this.#record(stop);
    const decision = (await this.#step?.onStop(stop, reached)) ?? runOn(stop.cause.threadId);
    return decision === 'show' ? this.#record(stop) : decision;
  }

  async finish(stop: Stop | undefined): Promise<TraceResult> {
    const { calls } = this.#tracer;
    this.#tracer.finish(stop);
    if (calls.length > 0) return { calls };
    if (this.#condition && this.entry.status.facts.reached) return { calls, miss: { reason: 'condition never true' } };
    if (stop && (await this.#isInside(stop).catch(() => false))) {
      const message = 'The program stopped in a call of it first. Remove the breakpoint there, and trace again.';
      return { calls, miss: { reason: 'not reached', message } };
    }
    const message = 'The call that the program was paused in had already begun, and no other followed.';
    return { calls, miss: this.#beganInside ? { reason: 'not reached', message } : explainMiss(this.entry) };
  }

  async #record(stop: Stop): Promise<Decision> {
    const { threadId } = stop.cause;
    const direction = await this.#tracer.record(stop);
    this.#step = undefined;
    if (direction === 'continue') return runOn(threadId);
    this.isComplete = direction === 'done';
    if (direction === 'done') return 'show';
    this.#step = new Step({ direction, threadId, count: 1, justMyCode: false, catchReturn: true });
    return this.#step.begin(stop);
  }

  async #isInside(stop: Stop): Promise<boolean> {
    const [{ functionName }, frame] = [this.entry, await stop.location()];
    return functionName !== undefined && frame !== undefined && isNamed(frame.raw.name, functionName);
  }
}
