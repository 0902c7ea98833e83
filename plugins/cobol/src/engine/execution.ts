import { messageOf, type DapEvent, type Events } from 'debugmcp-plugin-api';
import type { Breakpoints } from './breakpoints.ts';
import { Stop, type Debuggee } from './stop.ts';
import { isShallowEnough, type StepPlan } from './step-plan.ts';
import type { Watchpoints } from './watchpoints.ts';

type Stopped = Events['stopped'];
type Cause = Omit<Stopped, 'threadId'>;

/** The host resumes from this by itself. */
const UNWANTED: Cause = { reason: 'data breakpoint', hitBreakpointIds: [] };
const EXIT_EVENT_MS = 900;

/** Moves the program, and says in COBOL's terms why it stopped. */
export class Execution {
  /** Set while the program stands still. */
  stop: Stop | undefined;
  readonly #debuggee: Debuggee;
  readonly #breakpoints: Breakpoints;
  readonly #watchpoints: Watchpoints;
  readonly #emit: (event: DapEvent) => void;
  #step: StepPlan | undefined;
  /** Watchpoints that were hit inside the runtime, which may not have written the whole value yet. */
  readonly #touched = new Set<number>();
  /** The last stop was shown at the statement before the one that the program stands at. */
  #pendingArrival = false;
  /** The step has ended where a breakpoint is, and the host has heard only of the breakpoint. */
  #pendingStepEnd = false;
  /** The engine has paused, and the program is on its way to a place that can be shown. */
  #isPausing = false;
  /** The host has asked for a pause. The engine ignores that at a stop, so the host must hear of the next one. */
  #pendingStop = false;
  #resuming: Promise<unknown> = Promise.resolve();

  constructor(debuggee: Debuggee, breakpoints: Breakpoints, watchpoints: Watchpoints, emit: (event: DapEvent) => void) {
    this.#debuggee = debuggee;
    this.#breakpoints = breakpoints;
    this.#watchpoints = watchpoints;
    this.#emit = emit;
  }

  step(threadId: number, plan: StepPlan): Promise<void> {
    this.#setStep(plan);
    return this.#resume(threadId);
  }

  async continue(threadId: number, resumesStep = false): Promise<void> {
    const { stop } = this;
    if (!resumesStep) this.#setStep(undefined);
    if (!stop || !this.#pendingStepEnd) return this.#resume(threadId);
    this.#pendingStepEnd = false;
    return this.#announce(stop, { reason: 'step' });
  }

  #setStep(plan: StepPlan | undefined): void {
    this.#step = plan;
    this.#pendingStepEnd = false;
    this.#breakpoints.setStep(plan?.targets ?? []);
  }

  async #resume(threadId: number): Promise<void> {
    const { stop } = this;
    if (stop && this.#pendingArrival) {
      this.#pendingArrival = false;
      const here = await Stop.read(this.#debuggee, stop.threadId);
      const cause = await this.#causeOfArrival(here);
      if (cause) return this.#announce(here, cause);
    }
    this.stop = undefined;
    const resuming = this.#breakpoints.arm().then(() => this.#debuggee.native.request('continue', { threadId }));
    this.#resuming = resuming.catch(() => {});
    try {
      await resuming;
      if (this.#breakpoints.hasRules) this.#debuggee.reports.start();
    } catch (error) {
      this.stop ??= stop;
      throw error;
    }
  }

  async pause(threadId: number): Promise<void> {
    this.#pendingStop = !this.stop;
    // The engine would ignore a pause that overtook the resume.
    await this.#resuming;
    await this.#debuggee.native.request('pause', { threadId });
  }

  async onStopped(event: Stopped): Promise<void> {
    await this.#handleStop(event).catch((error: unknown) =>
      unlessEnded(() => this.#emit({ event: 'closed', body: { reason: messageOf(error) } })),
    );
  }

  async #handleStop({ threadId = 1, reason, hitBreakpointIds = [] }: Stopped): Promise<void> {
    const { native } = this.#debuggee;
    const stop = await Stop.read(this.#debuggee, threadId);
    for (const id of hitBreakpointIds) if (this.#watchpoints.has(id)) this.#touched.add(id);
    for (const id of await this.#watchpoints.dropStale(stop)) {
      this.#touched.delete(id);
      this.#emit({ event: 'breakpoint', body: { reason: 'removed', breakpoint: { id, verified: false } } });
    }
    this.#isPausing ||= reason === 'pause';
    const isHalt = await this.#noteHalt(stop, hitBreakpointIds);

    if (reason === 'exception') await this.#interrupt(stop, reason);
    else if (this.#isPausing) {
      if (await stop.isAtSharedJump()) await native.request('next', { threadId, granularity: 'instruction' });
      else await this.#interrupt(stop, 'pause');
    } else if (isHalt) {
      // The stop is shown at the statement itself, as any other is.
      await this.#breakpoints.arm();
      await native.request('continue', { threadId });
    } else if (this.#touched.size > 0 && !stop.isInProgram && stop.calls.length > 0) {
      await native.request('stepOut', { threadId });
    } else if (this.#touched.size === 0 && !this.#pendingStop && (await this.#passesOver(stop))) {
      await native.request('continue', { threadId });
    } else {
      await this.#announce(stop, (await this.#causeOfChange(stop)) ?? (await this.#causeOfArrival(stop)) ?? UNWANTED);
    }
  }

  /** A pause may come between a probe's verdict and its halt, so every stop is asked for one. */
  async #noteHalt({ calls: [call] }: Stop, ids: number[]): Promise<boolean> {
    const [verdict, isHalt] = [this.#debuggee.rules.takeVerdict(), this.#breakpoints.isHalt(ids)];
    if (call && (verdict || (isHalt && !this.#breakpoints.halted)))
      this.#breakpoints.halted = { statement: await call.statement(), ...verdict };
    return isHalt;
  }

  /** Counts a pass whose condition is false. The host judges any other, and so gets to see a failure. */
  async #passesOver({ arrival, calls: [call] }: Stop): Promise<boolean> {
    const [point, ...others] = this.#breakpoints.at(arrival);
    const { key = '', condition, ignoresErrors } = point?.rule ?? {};
    if (!call || !condition || others.length > 0 || this.#breakpoints.halted) return false;
    const isFalse = async (): Promise<boolean> => {
      const value = await call.evaluator.value(call.evaluator.parse(condition));
      return value.kind === 'truth' && !value.holds;
    };
    if (!(await isFalse().catch(() => ignoresErrors))) return false;
    this.#debuggee.reports.passOver(key);
    return true;
  }

  async #interrupt(stop: Stop, reason: string): Promise<void> {
    this.#isPausing = false;
    this.#touched.clear();
    await this.#watchpoints.reread(stop.pages);
    await this.#announce(stop, { reason });
  }

  async #causeOfChange(stop: Stop): Promise<Cause | undefined> {
    const change = await this.#watchpoints.changeOf(this.#touched, stop.pages);
    this.#touched.clear();
    if (!change) return undefined;
    // The agent wants the statement that wrote, even if that was the last thing it did.
    stop.calls[0]?.holdBack();
    this.#pendingArrival = stop.arrival !== undefined;
    return { reason: 'data breakpoint', ...change };
  }

  /** A breakpoint on code that the C compiler dropped slides to another line, and is then nobody's. */
  async #causeOfArrival(stop: Stop): Promise<Cause | undefined> {
    const points = this.#breakpoints.at(stop.arrival);
    const { statement, key } = this.#breakpoints.halted ?? {};
    const ruled = key && statement === stop.arrival ? [key] : undefined;
    if (stop.arrival) this.#breakpoints.halted = undefined;
    const isLevel =
      points.some(({ kind }) => kind === 'step') && this.#step && (await isShallowEnough(stop, this.#step));
    const kinds = new Set(points.map(({ kind }) => kind));
    const hitBreakpointIds = points.filter(({ kind }) => kind !== 'step').map(({ id }) => id);
    this.#pendingStepEnd = Boolean(isLevel) && hitBreakpointIds.length > 0;
    if (kinds.has('entry')) {
      this.#breakpoints.setEntry(undefined);
      return { reason: 'entry', hitBreakpointIds: points.length > 1 ? hitBreakpointIds : undefined, ruled };
    }
    if (kinds.has('line')) return { reason: 'breakpoint', hitBreakpointIds, ruled };
    if (kinds.has('procedure')) return { reason: 'function breakpoint', hitBreakpointIds, ruled };
    return isLevel ? { reason: 'step' } : undefined;
  }

  async #announce(stop: Stop, cause: Cause): Promise<void> {
    const announce = (): void => {
      this.stop = stop;
      this.#pendingStop = false;
      this.#emit({ event: 'stopped', body: { ...cause, threadId: stop.threadId, allThreadsStopped: true } });
    };
    this.#debuggee.reports.pause();
    await this.#debuggee.reports.flush();
    await stop.frames(1).then(announce, () => unlessEnded(announce));
  }
}

/** A program that is killed as it stops cannot be read. The news of its end comes soon, and then nothing else counts. */
function unlessEnded(tell: () => void): void {
  setTimeout(tell, EXIT_EVENT_MS).unref();
}
