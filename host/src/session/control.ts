import { DebugError, isDebugError, messageOf, type Events } from 'debugmcp-plugin-api';
import { within } from '../common/deadline.ts';
import { deferred, type Deferred } from '../common/deferred.ts';
import { SerialQueue } from '../common/serial-queue.ts';
import type { Binder } from './breakpoints/binder.ts';
import type { Breakpoint } from './breakpoints/breakpoint.ts';
import { applyHit } from './breakpoints/hits.ts';
import type { Engine } from './engine.ts';
import { describeException } from './exception.ts';
import type { HandledErrors } from './handled-errors.ts';
import type { HandleCounter } from './handles.ts';
import { Continue } from './operations/continue.ts';
import type { Decision, Operation } from './operations/operation.ts';
import type { OutputLog } from './output.ts';
import type { Frame } from './stack.ts';
import { Stop, type StopCause } from './stop.ts';

export interface ControlParts {
  engine: Engine;
  binder: Binder;
  output: OutputLog;
  counter: HandleCounter;
  handledErrors: HandledErrors;
  onChange(): void;
  onFailure(error: unknown): void;
}

/** Where a running program was, a moment ago. */
export interface Glimpse {
  frame: Frame;
  description?: string;
}

/** Runs one operation at a time. Each of the engine's stops is shown to the agent, or the operation moves on from it. */
export class Control {
  readonly #parts: ControlParts;
  readonly #queue = new SerialQueue();
  /** Threads can stop together, and each stop is handled before anything resumes. */
  #pendingStops: Events['stopped'][] = [];
  #operation: Operation = new Continue();
  #pause: 'wanted' | 'withdrawn' | undefined;
  /** Set from the pause of `glimpse` until the engine has made it. */
  #glimpse: Deferred<Glimpse | undefined> | undefined;
  /** Set exactly while the agent is told `paused`. */
  stop: Stop | undefined;

  constructor(parts: ControlParts, ready: Promise<void>) {
    this.#parts = parts;
    void this.#queue.run(() => ready);
  }

  get goal(): Breakpoint | undefined {
    return this.#operation.goal;
  }

  onStopped(event: Events['stopped']): void {
    const isEcho = this.stop && (event.reason === 'pause' || event.threadId === this.stop.cause.threadId);
    if (isEcho) return;
    this.#pendingStops.push(event);
    this.#handleNextStopLater();
  }

  /** The program runs without our asking. */
  onContinued({ threadId, allThreadsContinued }: Events['continued']): void {
    if (allThreadsContinued || threadId === this.stop?.cause.threadId) this.forgetStop();
  }

  forgetStop(): void {
    if (!this.stop) return;
    this.stop = undefined;
    this.#parts.onChange();
  }

  /** Drops what was read at this stop, after something that may have changed the stack. */
  reread(stop: Stop): void {
    if (stop !== this.stop) return;
    const { cause, shownAt, reportedAt } = stop;
    this.stop = Object.assign(new Stop(stop.engine, this.#parts.counter, cause), { cause, shownAt, reportedAt });
  }

  /** Leaves a stop. If the program could not be moved, that is still the current stop. */
  async start(operation: Operation, from: Stop): Promise<void> {
    if (from !== this.stop) throw new DebugError('wrong_state', 'The program resumed first', 'Call wait_for_stop.');
    this.#parts.output.forgetPrinted();
    for (const { status } of this.#parts.binder.active) status.startLap();
    this.forgetStop();
    await this.#queue.run(async () => {
      try {
        this.#operation = operation;
        await this.#follow(await operation.begin(from), from);
      } catch (error) {
        if (isDebugError(error, 'engine_lost')) return;
        if (!isDebugError(error, 'timeout')) await this.#show(from);
        throw error;
      }
    });
  }

  /** Changes what a running program is running for. It does nothing to a paused one. */
  switchTo(operation: Operation): Promise<void> {
    return this.#queue.run(async () => {
      if (this.stop) return;
      this.#operation = operation;
      await operation.join?.(this.#parts.engine);
      await this.#parts.binder.setTemporary(operation.breakpoints);
    });
  }

  /** The stop comes later, as any other does. */
  pause(threadId?: number): Promise<void> {
    this.#pause = 'wanted';
    return this.#queue.run(async () => {
      if (this.stop || this.#pendingStops.length > 0 || this.#pause !== 'wanted') return;
      try {
        await this.#parts.engine.request('pause', { threadId: threadId ?? (await this.#firstThread()) });
      } catch (error) {
        this.#pause = undefined;
        if (!isDebugError(error, 'engine_lost')) throw error;
      }
    });
  }

  /** Lets the program run on, whether or not the pause that was asked for has come. */
  async withdrawPause(): Promise<void> {
    await this.#queue.run(() => void (this.#pause &&= 'withdrawn'));
    if (this.stop?.cause.reason === 'pause') await this.start(new Continue(), this.stop);
  }

  /** Pauses just long enough to read the stack. A pause would end the engine's step, so a step gets none. */
  async glimpse(timeout: number): Promise<Glimpse | undefined> {
    const look = async (): Promise<Glimpse | undefined> => {
      const threadId = await this.#firstThread();
      if (this.stop || this.#pause || !(this.#operation instanceof Continue)) return undefined;
      const { plan, hooks } = this.#parts.engine;
      if (hooks.callSync('canPauseUnnoticed', () => plan.canPauseUnnoticed?.()) === false) return undefined;
      const { promise } = (this.#glimpse = deferred<Glimpse | undefined>());
      await this.#parts.engine.request('pause', { threadId });
      return promise;
    };
    return within(timeout, look(), () => undefined).catch(() => undefined);
  }

  #handleNextStopLater(): void {
    this.#queue
      .run(() => this.#handleNextStop())
      .catch((error: unknown) => isDebugError(error, 'engine_lost') || this.#parts.onFailure(error));
  }

  async #handleNextStop(): Promise<void> {
    const event = this.stop ? undefined : this.#pendingStops.shift();
    if (!event) return;
    const { engine, counter } = this.#parts;
    const stop = new Stop(engine, counter, { ...event, threadId: event.threadId ?? (await this.#firstThread()) });
    try {
      await this.#handleStop(stop, event);
    } catch (error) {
      if (isDebugError(error, 'engine_lost')) return;
      // The program does stand still, so the agent gets the stop, and the reason.
      stop.warning = messageOf(error);
      await this.#show(stop);
    }
  }

  async #handleStop(stop: Stop, event: Events['stopped']): Promise<void> {
    const { reason, threadId } = stop.cause;
    if (reason === 'exception') {
      stop.cause = await describeException(stop, event);
      if (!event.isHandled) return this.#show(stop);
      await this.#parts.handledErrors.add(stop);
      this.#parts.onChange();
    }
    const isHit = reason.endsWith('breakpoint') || (reason === 'entry' && event.hitBreakpointIds?.length);
    const hit = isHit ? await applyHit(stop, event, this.#parts, this.#operation) : undefined;
    if (hit?.cause || reason === 'entry') return this.#show(stop, hit?.cause);
    const glimpse = this.#glimpse;
    if (glimpse) {
      const frame = await stop.location().catch(() => undefined);
      glimpse.resolve(frame && { frame, description: stop.cause.description });
    }
    if (reason === 'pause') {
      const isOurs = this.#pause ? this.#pause === 'withdrawn' : glimpse && event.reason === 'pause';
      if (!isOurs) return this.#show(stop);
      if (!this.#pause) this.#glimpse = undefined;
      this.#pause = undefined;
    }

    const decision = await this.#operation.onStop(stop, hit?.temporary ?? []);
    if (decision !== 'show' && this.#pause === 'wanted') return this.#show(stop, { reason: 'pause', threadId });
    return this.#follow(decision, stop);
  }

  async #follow(decision: Decision, stop: Stop): Promise<void> {
    if (decision === 'show') return this.#show(stop);
    await this.#parts.binder.setTemporary(this.#operation.breakpoints);
    if (this.#pendingStops.length > 0) this.#handleNextStopLater();
    else await this.#parts.engine.request(decision.command, decision.args);
  }

  async #show(stop: Stop, cause: StopCause = stop.cause): Promise<void> {
    this.#operation = new Continue();
    await this.#parts.binder.setTemporary([]);
    this.#pause = undefined;
    this.#glimpse?.resolve(undefined);
    // A thread cannot have stopped twice.
    this.#pendingStops = this.#pendingStops.filter(({ threadId }) => threadId !== cause.threadId);
    stop.cause = cause;
    stop.shownAt = performance.now();
    this.stop = stop;
    this.#parts.onChange();
  }

  async #firstThread(): Promise<number> {
    return (await this.#parts.engine.request('threads', {})).threads[0]?.id ?? 1;
  }
}
