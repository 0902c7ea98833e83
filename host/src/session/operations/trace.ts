import { Breakpoint, type BreakpointSpec } from '../breakpoints/breakpoint.ts';
import { isNamed } from '../breakpoints/function-name.ts';
import { explainMiss, type Miss } from '../breakpoints/missed.ts';
import type { Engine } from '../engine.ts';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';
import { CallTracer } from '../tracing/call-tracer.ts';
import { EngineTracer } from '../tracing/engine-tracer.ts';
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

/** Has the engine trace the calls, if it can. Otherwise, at each stop it records the line, and steps again. */
export class Trace implements Operation {
  readonly #request: TraceRequest;
  readonly #tracer: Tracer;
  #inEngine: EngineTracer | undefined;
  #step: Step | undefined;
  #beganInside = false;
  /** It has all its calls, and nothing else stopped the program. */
  isComplete = false;

  constructor({ place, condition }: BreakpointSpec, limits: TraceLimits) {
    const isOnLine = 'file' in place;
    const entry = Breakpoint.temporary({ place, condition: isOnLine ? condition : undefined });
    this.#request = { ...limits, entry, condition };
    this.#tracer = isOnLine ? new LineTracer(this.#request) : new CallTracer(this.#request);
  }

  get breakpoints(): Breakpoint[] {
    return this.#inEngine ? [] : [...this.#tracer.breakpoints, ...(this.#step?.breakpoints ?? [])];
  }

  passes(stop: Stop, frame: Frame, reached: Breakpoint[]): boolean {
    return this.#inEngine?.isEntry(stop, frame, reached) ?? reached.includes(this.#request.entry);
  }

  async join(engine: Engine): Promise<void> {
    this.#inEngine = await EngineTracer.start(engine, this.#request);
  }

  async begin(from: Stop): Promise<Decision> {
    const [{ entry }, { threadId }] = [this.#request, from.cause];
    const isAtEntry = await this.#tracer.isAtEntry(from);
    if (isAtEntry) entry.status.reach();
    else this.#beganInside = await this.#isInside(from);
    this.#inEngine = await EngineTracer.start(from.engine, this.#request, isAtEntry ? threadId : undefined);
    if (!this.#inEngine && isAtEntry && (await this.#tracer.wants(from, [entry]))) return this.#record(from);
    return runOn(threadId);
  }

  async onStop(stop: Stop, reached: Breakpoint[]): Promise<Decision> {
    if (this.#inEngine) {
      this.isComplete = this.#inEngine.isDoneAt(stop);
      if (!this.isComplete) return runOn(stop.cause.threadId);
      await stop.readReturned();
      return 'show';
    }
    const own = reached.filter((each) => this.#tracer.breakpoints.includes(each));
    if (own.length > 0 && (await this.#tracer.wants(stop, own))) return this.#record(stop);
    const decision = (await this.#step?.onStop(stop, reached)) ?? runOn(stop.cause.threadId);
    return decision === 'show' ? this.#record(stop) : decision;
  }

  /** Takes it out of the engine. */
  async end(): Promise<void> {
    await this.#inEngine?.end();
  }

  async finish(stop: Stop | undefined): Promise<TraceResult> {
    const { entry, condition } = this.#request;
    const tracer = this.#inEngine ?? this.#tracer;
    const { calls } = tracer;
    tracer.finish(stop);
    if (calls.length > 0) return { calls };
    if (condition && entry.status.facts.reached) return { calls, miss: { reason: 'condition never true' } };
    if (stop && (await this.#isInside(stop).catch(() => false))) {
      const message = 'The program stopped in a call of it first. Remove the breakpoint there, and trace again.';
      return { calls, miss: { reason: 'not reached', message } };
    }
    const message = 'The call that the program was paused in had already begun, and no other followed.';
    if (this.#beganInside) return { calls, miss: { reason: 'not reached', message } };
    return { calls, miss: this.#inEngine ? { reason: 'not reached' } : explainMiss(entry) };
  }

  async #record(stop: Stop): Promise<Decision> {
    const { threadId } = stop.cause;
    const direction = await this.#tracer.record(stop);
    this.#step = undefined;
    if (direction === 'continue') return runOn(threadId);
    this.isComplete = direction === 'done';
    if (direction === 'done') return 'show';
    this.#step = new Step({ direction, threadId, count: 1, justMyCode: false, catchReturn: true, isTraced: true });
    return this.#step.begin(stop);
  }

  async #isInside(stop: Stop): Promise<boolean> {
    const [{ functionName }, frame] = [this.#request.entry, await stop.location()];
    return functionName !== undefined && frame !== undefined && isNamed(frame.raw.name, functionName);
  }
}
