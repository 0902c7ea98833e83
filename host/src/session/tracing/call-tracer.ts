import { Breakpoint } from '../breakpoints/breakpoint.ts';
import { isNamed } from '../breakpoints/function-name.ts';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';
import { LINE_LIMITS } from './call-lines.ts';
import { OpenCall } from './open-call.ts';
import { beginRecord, isPicked, valuesAt, valuesLeft } from './reading.ts';
import type { TracedCall } from './record.ts';
import type { Tracer, TraceRequest } from './tracer.ts';

/** How far past a long loop its exit is looked for. */
const LINES_AFTER_LOOP = 12;

/** Records whole calls of a function by stepping through them, one thread at a time. */
export class CallTracer implements Tracer {
  readonly calls: TracedCall[] = [];
  readonly #request: TraceRequest;
  /** Outermost first, and all in one thread. */
  readonly #open: OpenCall[] = [];
  /** A condition is evaluated once for each call. */
  readonly #verdicts = new WeakMap<Stop, boolean>();
  /** Breakpoints past a loop that is being skipped. */
  #exits: Breakpoint[] = [];
  #entered: Stop | undefined;
  #steps = 0;
  #isSteppingOver = false;

  constructor(request: TraceRequest) {
    this.#request = request;
  }

  get breakpoints(): Breakpoint[] {
    const { entry, maxCalls } = this.#request;
    return this.calls.length < maxCalls ? [entry, ...this.#exits] : this.#exits;
  }

  async isAtEntry(stop: Stop): Promise<boolean> {
    const { functionName = '' } = this.#request.entry;
    if (stop.enteredAs.includes(functionName)) return true;
    const hasEntered = stop.isStepIntoCall || stop.enteredAs.length > 0;
    return hasEntered && isNamed((await stop.requireLocation()).raw.name, functionName);
  }

  async wants(stop: Stop, reached: Breakpoint[]): Promise<boolean> {
    const [frame, depth] = await positionAt(stop);
    await this.#forgetEndedThread(stop);
    const call = this.#open.at(-1);
    const isOurThread = !call || call.record.threadId === stop.cause.threadId;
    const isEntry = reached.includes(this.#request.entry);
    if (isEntry) this.#entered = stop;
    if (call && isOurThread && depth <= call.depth) return true;
    if (!isEntry) {
      // That line is another function's, and so are those after it.
      if (isOurThread) this.#exits = this.#exits.filter(({ line = 0 }) => line < frame.raw.line);
      return false;
    }
    if (isOurThread) return this.#isWanted(stop, frame);
    if (await this.#isWanted(stop, frame)) {
      const record = await beginRecord(stop, frame, this.#request.expressions, 0);
      const partial = "It ran while another thread's call was being stepped.";
      this.calls.push({ ...record, args: (await valuesAt(stop, frame)).args, partial });
    }
    return false;
  }

  async record(stop: Stop): ReturnType<Tracer['record']> {
    const [frame, depth] = await positionAt(stop);
    const isReentry = await this.#closeEnded(stop, frame, depth);
    const outer = this.#open.at(-1);
    // A step over that ends deeper is in a block of the function's own, which has a frame in some languages.
    const isInBlock =
      outer && depth > outer.depth && this.#isSteppingOver && !outer.isMidLine && stop.cause.reason === 'step';
    if (outer?.depth === depth || isInBlock) outer.reach(frame.raw.line, (await valuesAt(stop, frame)).locals);
    else if (stop === this.#entered || isReentry) {
      if (outer) outer.isMidLine = true;
      if (await this.#isWanted(stop, frame)) await this.#begin(stop, frame, depth);
    }

    const call = this.#open.at(-1);
    const loopEnd = call?.depth === depth || isInBlock ? call?.endOfLongLoop : undefined;
    if (!call || call.depth === depth || isInBlock) this.#exits = loopEnd ? exitsAfter(frame, loopEnd) : [];
    if (!call) return this.calls.length < this.#request.maxCalls ? 'continue' : 'done';
    if (loopEnd) call.skipLoop();
    const isSpent = call.isSpent || ++this.#steps > LINE_LIMITS.traceLines;
    if (isSpent) call.skipRest();
    const direction = isSpent || loopEnd || (depth > call.depth && !isInBlock) ? 'out' : 'over';
    this.#isSteppingOver = direction === 'over';
    return direction;
  }

  finish(stop: Stop | undefined): void {
    for (const call of this.#open.splice(0)) call.abandon(stop);
  }

  /** A function that a thread began in has no caller to stop in. */
  async #forgetEndedThread({ engine, cause }: Stop): Promise<void> {
    const threadId = this.#open.at(-1)?.record.threadId ?? cause.threadId;
    if (threadId === cause.threadId) return;
    const { threads } = await engine.request('threads', {});
    if (threads.every(({ id }) => id !== threadId)) this.finish(undefined);
  }

  /** Says whether the program went from one call straight into the next, as under a built-in `map`. */
  async #closeEnded(stop: Stop, { raw }: Frame, depth: number): Promise<boolean> {
    const call = this.#open.at(-1);
    if (!call) return false;
    // An `await` can resume in another thread.
    if (stop.cause.reason === 'step') call.record.threadId = stop.cause.threadId;
    const isSameFunction = raw.name === call.record.function;
    const isAtStart = isSameFunction && depth === call.depth && (stop === this.#entered || raw.line === call.firstLine);
    if (depth > call.depth && (stop === this.#entered || call.isMidLine || !isSameFunction)) return false;
    if (depth === call.depth && isSameFunction && (!isAtStart || call.isMidLine)) return false;

    const returned = await stop.readReturned();
    if (isAtStart && !returned && stop.engine.plan.returnValue) return false;
    if (!isAtStart && isSameFunction && !returned && !call.isRecursive) {
      // It goes on after an `await`, on another stack.
      call.depth = depth;
      return false;
    }
    if (this.#isSteppingOver) call.observe(await valuesLeft(stop));
    const ended = this.#open.filter((each) => each === call || each.depth > depth);
    for (const each of ended)
      each.close(ended.length === 1 || returned?.thrown ? returned : undefined, stop.engine.redactor);
    this.#open.length -= ended.length;
    return isAtStart;
  }

  async #begin(stop: Stop, frame: Frame, depth: number): Promise<void> {
    const record = await beginRecord(stop, frame, this.#request.expressions, this.#open.length);
    const caller = (await stop.stack().top())[1];
    const { args, locals } = await valuesAt(stop, frame);
    this.#open.push(new OpenCall(Object.assign(record, { args }), [frame, caller], depth, locals));
    this.calls.push(record);
  }

  async #isWanted(stop: Stop, frame: Frame): Promise<boolean> {
    const { condition, maxCalls } = this.#request;
    if (this.calls.length >= maxCalls) return false;
    const verdict = this.#verdicts.get(stop) ?? (await isPicked(condition, stop, frame));
    this.#verdicts.set(stop, verdict);
    return verdict;
  }
}

async function positionAt(stop: Stop): Promise<[Frame, number]> {
  const frame = await stop.requireLocation();
  return [frame, (await stop.stack().positionOf(frame)).depth];
}

function exitsAfter({ raw: { source } }: Frame, loopEnd: number): Breakpoint[] {
  const file = source?.path;
  const lines = Array.from({ length: LINES_AFTER_LOOP }, (_, offset) => loopEnd + offset + 1);
  return file ? lines.map((line) => Breakpoint.temporary({ place: { file, line } })) : [];
}
