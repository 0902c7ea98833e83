import { constants } from 'node:os';
import { DebugError, isDebugError, messageOf } from 'debugmcp-plugin-api';
import type { Command, State, Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';

export interface Move {
  command: Command;
  /** The goroutine that steps. Absent for a plain `continue`. */
  stepper?: number;
  isTraced?: boolean;
}

export interface Halt {
  state: State;
  move: Move;
  /** We asked for it, though the program may have stopped by itself first. */
  isForced: boolean;
  /** Delve's message, if it could not do all that the move asked. */
  failure?: string;
}

export interface Listener {
  /** Answers with the next move, if the agent is not to see this halt. */
  onHalt(halt: Halt): Promise<Move | undefined>;
  /** An evaluation has run out of time, and the program is halted inside it. */
  onCallTimeout(goroutine: number): void;
  onFailure(error: unknown): void;
}

const VANISHED = /no such process/;
const EXITED = /has exited with status (-?\d+)/;

/** Moves the program. Delve answers nothing while it runs, so other work halts it for a moment, and takes turns. */
export class Runner {
  readonly #delve: Delve;
  readonly #listener: Listener;
  #turns: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #running: { isForced: boolean; isCall: boolean } | undefined;

  constructor(delve: Delve, listener: Listener) {
    this.#delve = delve;
    this.#listener = listener;
  }

  whileHalted<T>(work: () => T | Promise<T>): Promise<T> {
    this.#waiting++;
    if (!this.#running?.isCall) this.interrupt();
    return this.#inTurn(() => {
      this.#waiting--;
      return work();
    });
  }

  /** Delve learns that a halted program was killed only by trying to move it. A read fails differently then. */
  hasDied(): Promise<boolean> {
    const probe = (): Promise<unknown> => this.#delve.call('ExamineMemory', { Address: 1, Length: 1 });
    return this.whileHalted(probe).then(() => false, meansDeath);
  }

  /** Returns at once. The listener hears how it ends. */
  start(move: Move): void {
    this.#inTurn(async () => {
      const next = this.#waiting > 0 ? move : await this.#listener.onHalt(await this.#run(move));
      if (next) this.start(next);
    }).catch((error: unknown) => this.#listener.onFailure(error));
  }

  interrupt(): void {
    if (!this.#running || this.#running.isForced) return;
    this.#running.isForced = true;
    // The move that it interrupts tells of any failure.
    this.#delve.call('Command', { name: 'halt' }).catch(() => {});
  }

  /** Runs a function in the program, past any breakpoint. For use inside `whileHalted`. */
  async call(
    command: Command & { goroutineID: number },
    timeout: number,
    { deadline = Date.now() + timeout, onStop }: { deadline?: number; onStop?: (state: State) => Promise<void> } = {},
  ): Promise<Value[]> {
    for (
      let next: Command = command;
      ;
      next = { name: 'continue', ReturnInfoLoadConfig: command.ReturnInfoLoadConfig }
    ) {
      const timer = setTimeout(() => this.interrupt(), deadline - Date.now());
      const halt = await this.#run({ command: next }, true).finally(() => clearTimeout(timer));
      if (halt.state.exited) {
        await this.#listener.onHalt(halt);
        throw new DebugError('wrong_state', 'The program ended during the call', 'Call wait_for_stop to see how.');
      }
      if (halt.failure) throw new Error(halt.failure);
      const caller = halt.state.Threads?.find(({ CallReturn }) => CallReturn);
      if (caller) return caller.ReturnValues ?? [];
      await onStop?.(halt.state);
      if (!halt.isForced && Date.now() < deadline) continue;
      this.#listener.onCallTimeout(command.goroutineID);
      throw new DebugError(
        'timeout',
        `The call did not return in ${timeout} ms. Go cannot abandon a call, so the program runs on with it, and pauses when it returns`,
        'Call wait_for_stop, pause_execution or restart_debugging.',
      );
    }
  }

  async #run(move: Move, isCall = false): Promise<Halt> {
    const running = (this.#running = { isForced: false, isCall });
    const outcome = await this.#delve.call('Command', move.command).then(
      ({ State: state }) => ({ state }),
      (error: unknown) => this.#afterFailure(error),
    );
    this.#running = undefined;
    return { ...outcome, move, isForced: running.isForced };
  }

  async #afterFailure(error: unknown): Promise<Pick<Halt, 'state' | 'failure'>> {
    this.#running = undefined;
    if (isDebugError(error)) throw error;
    const failure = messageOf(error);
    return { state: exitIn(failure) ?? (await this.#delve.call('State', { NonBlocking: false })).State, failure };
  }

  #inTurn<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.#turns.then(work);
    this.#turns = result.catch(() => {});
    return result;
  }
}

export function meansDeath(error: unknown): boolean {
  return exitIn(messageOf(error)) !== undefined;
}

function exitIn(message: string): State | undefined {
  // Only SIGKILL ends a halted process, and Delve then fails to move it off its breakpoint.
  const status = VANISHED.test(message) ? -constants.signals.SIGKILL : EXITED.exec(message)?.[1];
  if (!status) return undefined;
  const idle = { Running: false, Threads: null, NextInProgress: false, WatchOutOfScope: null };
  return { ...idle, exited: true, exitStatus: Number(status) };
}
