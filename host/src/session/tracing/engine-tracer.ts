import { basename } from 'node:path';
import type { CallTraceEvent, TracedEntry, TracedStep } from 'debugmcp-plugin-api';
import { clip } from '../../common/text.ts';
import type { Breakpoint } from '../breakpoints/breakpoint.ts';
import { isNamed } from '../breakpoints/function-name.ts';
import type { Engine } from '../engine.ts';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';
import { PREVIEW_LIMIT } from '../variables/show.ts';
import { CallLines, LINE_LIMITS } from './call-lines.ts';
import { conditionFailure, previews } from './reading.ts';
import type { TracedCall, Values } from './record.ts';
import type { TraceRequest } from './tracer.ts';

/** Records whole calls of a function from the events of an engine that traces them itself. */
export class EngineTracer {
  readonly calls: TracedCall[] = [];
  readonly #engine: Engine;
  readonly #request: TraceRequest;
  readonly #open = new Map<number, CallLines>();
  /** By thread, the call that has begun and has not moved yet. */
  readonly #entered = new Map<number, TracedEntry>();
  #failure: string | undefined;

  private constructor(engine: Engine, request: TraceRequest) {
    this.#engine = engine;
    this.#request = request;
  }

  /** Nothing if the engine leaves this trace to be stepped. */
  static async start(
    engine: Engine,
    request: TraceRequest,
    enteredThreadId?: number,
  ): Promise<EngineTracer | undefined> {
    const { entry, condition, expressions, maxCalls } = request;
    if (!engine.capabilities.supportsCallTrace || entry.functionName === undefined) return undefined;
    const tracer = new EngineTracer(engine, request);
    engine.onTraced = (events) => events.forEach((event) => tracer.#take(event));
    const trace = { function: entry.functionName, condition, expressions, maxCalls, enteredThreadId, ...LINE_LIMITS };
    return (await engine.request('setCallTrace', { trace })).isOn ? tracer : undefined;
  }

  /** Whether these breakpoints of the agent's are just where a call of the function begins. */
  isEntry({ cause }: Stop, { raw }: Frame, reached: Breakpoint[]): boolean {
    const entered = this.#entered.get(cause.threadId);
    if (entered?.line === raw.line && entered.function === raw.name) return true;
    const { functionName: traced = '' } = this.#request.entry;
    return reached.some(({ functionName }) => functionName && [functionName, raw.name].some((n) => isNamed(n, traced)));
  }

  /** Whether the engine has stopped the program because the trace is through. */
  isDoneAt(stop: Stop): boolean {
    if (stop.cause.reason !== 'step') return false;
    if (this.#failure === undefined) return this.calls.length >= this.#request.maxCalls && this.#open.size === 0;
    stop.cause.reason = 'function breakpoint';
    throw conditionFailure(this.#failure);
  }

  /** The program may have ended already. */
  async end(): Promise<void> {
    await this.#engine.request('setCallTrace', {}).catch(() => {});
    this.#engine.onTraced = undefined;
  }

  finish(stop: Stop | undefined): void {
    for (const call of this.#open.values()) call.abandon(stop);
    this.#open.clear();
  }

  #take(event: CallTraceEvent): void {
    this.#request.entry.status.reach();
    if (event.kind === 'failed') this.#failure = event.message;
    if (event.kind === 'failed' || event.kind === 'unpicked') return;
    if (event.kind === 'entry') return this.#begin(event);
    const call = this.#open.get(event.call);
    if (!call) return;
    this.#entered.delete(call.record.threadId);
    if (event.kind === 'line') return this.#reach(call, event);
    call.close(event.result, this.#engine.redactor);
    this.#open.delete(event.call);
  }

  #begin(entry: TracedEntry): void {
    const { depth, threadId, file, caller, locals } = entry;
    const shown = previews(locals, this.#engine.redactor);
    const args = locals.filter(({ isArgument }) => isArgument !== false);
    const record = {
      depth,
      threadId,
      function: entry.function,
      file,
      caller: caller && `${caller.function} ${basename(caller.file ?? '')}:${caller.line}`,
      values: this.#valuesOf(entry),
      args: Object.fromEntries(args.map(({ name }) => [name, shown[name] ?? ''])),
    };
    const call = new CallLines(record, entry.line, shown);
    if (entry.skips) call.skipRest();
    this.calls.push(record);
    this.#open.set(entry.call, call);
    this.#entered.set(threadId, entry);
  }

  #valuesOf({ values }: TracedEntry): Values | undefined {
    const { expressions } = this.#request;
    const shown = values.map((each, index): [string, string] => {
      const name = expressions[index] ?? '';
      if ('error' in each) return [name, `<${clip(each.error, 200)}>`];
      return [name, this.#engine.redactor.value({ ...each, name }, PREVIEW_LIMIT)];
    });
    return shown.length > 0 ? Object.fromEntries(shown) : undefined;
  }

  #reach(call: CallLines, { line, changed, skips }: TracedStep): void {
    call.reach(line, previews(changed, this.#engine.redactor));
    if (skips === 'loop') call.skipLoop();
    if (skips === 'rest') call.skipRest();
  }
}
