import { constants } from 'node:os';
import { isDebugError, messageOf, type DapEvent, type Events, type StepPurpose } from 'debugmcp-plugin-api';
import type { Watchpoints } from '../breakpoints/watchpoints.ts';
import type { State, Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { GuardExit } from '../rules/guard-exit.ts';
import type { Rules } from '../rules/rules.ts';
import { PREVIEW } from '../values/preview.ts';
import type { Callbacks } from './callbacks.ts';
import type { Goals } from './goals.ts';
import type { GoroutineEnd } from './goroutine-end.ts';
import { NO_GOROUTINE, type Goroutines } from './goroutines.ts';
import { Runner, type Halt, type Move } from './runner.ts';
import type { RuntimeExit } from './runtime-exit.ts';
import type { Stop, Stops } from './stops.ts';

interface Parts {
  delve: Delve;
  goroutines: Goroutines;
  stops: Stops;
  goals: Goals;
  callbacks: Callbacks;
  goroutineEnd: GoroutineEnd;
  runtimeExit: RuntimeExit;
  watchpoints: Watchpoints;
  rules: Rules;
  guardExit: GuardExit;
  emit(event: DapEvent): void;
  warn(message: string): void;
  /** What was read at the last stop no longer holds. */
  onMove(): void;
  onExit(exit: Events['exited']): Promise<void>;
}

const SIGNAL_EDGE = /^runtime\.(sigtramp|cgoSigtramp|sigreturn\w*)$/;
const RETRY_MS = 3;
const MAX_RETRIES = 5;
/** After a stop for no breakpoint, the host finds the rest of a step's way. */
const STEP_LOST = { reason: 'breakpoint', threadId: NO_GOROUTINE, hitBreakpointIds: [] };
const CONTINUE = { name: 'continue', ReturnInfoLoadConfig: PREVIEW };

/** Turns the host's commands into moves, and Delve's halts into the stops that the host hears of. */
export class Control {
  readonly runner: Runner;
  readonly #parts: Parts;
  #isMoving = false;
  #isEntering = false;
  #pausing: number | undefined;
  #pauseRetries = 0;
  /** What the function just stepped out of returned. */
  results: Value[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
    this.runner = new Runner(parts.delve, {
      onHalt: (halt) => this.#onHalt(halt),
      onCallTimeout: (threadId) => {
        parts.emit({ event: 'continued', body: { threadId, allThreadsContinued: true } });
        this.continue();
      },
      onFailure: (error) => {
        if (!isDebugError(error, 'engine_lost')) parts.emit({ event: 'closed', body: { reason: messageOf(error) } });
      },
    });
  }

  async resume(): Promise<void> {
    await this.runner.whileHalted(() => this.#parts.runtimeExit.prepare({ isStep: false }));
    this.continue();
  }

  continue(): void {
    this.#start({ command: CONTINUE });
  }

  /** For a program that has waited for a debugger. Its entry stop stands for the pause that an attach asks for. */
  async enter(): Promise<void> {
    await this.#parts.stops.stopAtEntry('main.main');
    this.#isEntering = true;
    this.continue();
  }

  async step(
    name: string,
    { threadId: stepper, intoCallbacks, isTraced }: StepPurpose & { threadId: number },
  ): Promise<void> {
    const { delve, runtimeExit, goals, callbacks, goroutineEnd } = this.#parts;
    const move = await this.runner.whileHalted(async (): Promise<Move | Stop> => {
      const { State: state } = await delve.call('Command', { name: 'switchGoroutine', goroutineID: stepper });
      if (name === 'stepOut' && (await runtimeExit.repairStack(stepper))) return STEP_LOST;
      const isOver = !isTraced && !name.endsWith('Instruction') && (await goroutineEnd.prepare(stepper));
      if (name === 'stepOut' && isOver) {
        const stop = await goroutineEnd.handOver(stepper, state);
        if (stop) await goals.drop();
        return stop ?? { command: CONTINUE };
      }
      if (!isTraced && (intoCallbacks || name === 'step')) await callbacks.aim(stepper, name === 'step');
      if (name === 'stepOut' && (await runtimeExit.aim(stepper))) return { command: CONTINUE };
      await runtimeExit.prepare({ isStep: true });
      return { command: { ...CONTINUE, name }, stepper, isTraced };
    });
    if ('command' in move) return this.#start(move);
    this.#parts.onMove();
    this.announce([move]);
  }

  pause(goroutine: number): void {
    const isAnswered = !this.#isMoving || this.#isEntering;
    this.#isEntering = false;
    if (isAnswered) return;
    this.#pausing = goroutine;
    void this.runner.whileHalted(() => {});
  }

  announce(stops: Stop[]): void {
    this.#isMoving = this.#isEntering = false;
    this.#pausing = undefined;
    this.#pauseRetries = 0;
    this.#parts.rules.report();
    for (const body of stops) this.#parts.emit({ event: 'stopped', body: { ...body, allThreadsStopped: true } });
  }

  /** A move is what makes Delve tell how a killed program ended. */
  async noticeDeath(): Promise<void> {
    if (!this.#isMoving && (await this.runner.hasDied()) && !this.#isMoving) this.continue();
  }

  #start(move: Move): void {
    this.#parts.onMove();
    this.#isMoving = true;
    this.runner.start(move);
  }

  async #onHalt(halt: Halt): Promise<Move | undefined> {
    const { state, failure } = halt;
    const { delve, goals, goroutineEnd } = this.#parts;
    if (state.exited) {
      await this.#parts.onExit(exitOf(state.exitStatus));
      return undefined;
    }
    // The outermost function of a goroutine returns to nothing.
    if (failure?.includes('nothing to stepout to')) return { command: CONTINUE };
    for (const site of state.WatchOutOfScope ?? []) {
      const id = this.#parts.watchpoints.expire(site);
      this.#parts.emit({ event: 'breakpoint', body: { reason: 'removed', breakpoint: { id, verified: false } } });
    }
    const ending = state.Threads?.find((thread) => goals.reachedBy(thread)?.isEnd);
    const move: Move = ending ? { command: CONTINUE } : halt.move;
    const stops = await this.#stopsIn({ ...halt, move });
    if (state.NextInProgress && (ending || stops.length > 0)) await delve.call('CancelNext', {});
    const elsewhere = ending && stops.length === 0 && (await goroutineEnd.handOver(ending.goroutineID, state));
    if (elsewhere) stops.push(elsewhere);
    if (stops.length === 0) return { ...move, command: CONTINUE };
    const mustFinishGuard =
      !move.command.name.endsWith('Instruction') && (await this.#parts.guardExit.hold(stops, state));
    if (mustFinishGuard) return { command: CONTINUE };
    await goals.drop();
    const stepped = state.Threads?.find(({ goroutineID }) => goroutineID === move.stepper);
    this.results = stepped?.ReturnValues ?? [];
    this.announce(stops);
    return undefined;
  }

  async #stopsIn({ state, move: { command, stepper, isTraced }, isForced, failure }: Halt): Promise<Stop[]> {
    const { currentThread: current } = state;
    // One instruction moves one thread. The others stand on the breakpoints that they were reported at.
    const others = command.name.endsWith('Instruction') ? [] : state.Threads?.filter(({ id }) => id !== current?.id);
    const atBreakpoints = [...(current ? [current] : []), ...(others ?? [])].filter(({ breakPoint }) => breakPoint);
    const stops: Stop[] = [];
    for (const thread of atBreakpoints) {
      const stop = await this.#parts.stops.explain(thread);
      if (stop) stops.push(stop);
    }
    // After another goroutine's stop the host plans a new move, and would take this arrival for that one's end.
    if (stops.length > 0) return stops.filter(({ reason }) => reason !== 'step' || stops.length === 1);
    if (this.#parts.guardExit.isHolding && !failure) return [];
    if (this.#pausing !== undefined) return this.#pauseIn(state, this.#pausing);

    const threadId = stepper ?? current?.goroutineID;
    if (failure) {
      this.#parts.warn(`Delve could not go on: ${failure}.`);
      return [{ reason: 'pause', threadId }];
    }
    const isInterruption = isForced || current?.breakPoint || state.WatchOutOfScope?.length;
    // Delve follows a step into a `go` statement, and into the other side of an `iter.Pull`.
    if (
      !isInterruption &&
      !isTraced &&
      command.name === 'step' &&
      current?.goroutineID &&
      current.goroutineID !== stepper
    )
      return [{ reason: 'step', threadId: current.goroutineID, steppedFrom: stepper }];
    if (!isInterruption) return [{ reason: stepper === undefined ? 'pause' : 'step', threadId }];
    const hasStepperStopped = atBreakpoints.some(({ goroutineID }) => goroutineID === stepper);
    if (stepper === undefined || (state.NextInProgress && !hasStepperStopped)) return [];
    return [STEP_LOST];
  }

  /**
   * Delve finds no callers at the edges of a signal handler, and may miss the variables of a function that one has interrupted.
   * So a goroutine that is caught there gets a moment more. A preempted one may wait long for its turn, so that has a limit.
   */
  async #pauseIn({ Threads }: State, threadId: number): Promise<Stop[]> {
    const name = Threads?.find(({ goroutineID }) => goroutineID === threadId)?.function?.name;
    const isInHandler =
      SIGNAL_EDGE.test(name ?? '') ||
      (this.#pauseRetries < MAX_RETRIES && (await this.#parts.goroutines.isInterrupted(threadId)));
    if (!isInHandler) return [{ reason: 'pause', threadId }];
    const wait = RETRY_MS * 2 ** Math.min(this.#pauseRetries++, MAX_RETRIES);
    setTimeout(() => this.#pausing === undefined || this.pause(threadId), wait);
    return [];
  }
}

export function exitOf(exitStatus: number): Events['exited'] {
  const signal = Object.entries(constants.signals).find(([, number]) => number === -exitStatus)?.[0];
  return { exitCode: exitStatus, signal };
}
