import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DebugError, EventChannel, type Arguments, type Dap, type DapEvent } from 'debugmcp-plugin-api';
import { classify } from './classify.ts';
import type { Signals } from './signals.ts';
import type { DumpedThread } from './thread-dump.ts';

/** The process behind a connection, where we can signal it. */
export interface Reach {
  signals: Signals;
  /** An attached program is never frozen, since it would stay so if the server were killed. */
  mayFreeze: boolean;
}

const NUDGE_MS = 400;
const NUDGES_BEFORE_DUMP = 3;
const UNREACHABLE_MS = 5000;
/** Clear of the ids that the helper gives. */
const FIRST_ID = 1_000_000;
const NATIVE = "native code that holds the interpreter's lock";

/**
 * The engine is Python code, so it cannot answer while native code holds the interpreter's lock. A signal lets it run
 * if that code checks for signals. If not, a pause freezes the process, and shows the stacks that it dumped.
 */
export class NativePause {
  readonly dap: Dap;
  readonly #inner: Dap;
  readonly #reach: Reach | undefined;
  readonly #bootFolder: string | undefined;
  readonly #events = new EventChannel();
  #frozen: Map<number, DumpedThread> | undefined;
  /** The engine has a pause request that it has not read yet. */
  #hasUnreadPause = false;
  #dropsPause = false;
  #isStopped = false;
  /** The last request that was given up on is still unanswered. */
  #isStalled = false;

  constructor(inner: Dap, reach: Reach | undefined, bootFolder: string | undefined) {
    this.#inner = inner;
    // Windows has no signals.
    this.#reach = process.platform === 'win32' ? undefined : reach;
    this.#bootFolder = bootFolder;
    inner.onEvent((event) => this.#onEvent(event));
    const request = async (command: string, args: object): Promise<unknown> =>
      this.#frozen ? this.#answerFrozen(command, args, this.#frozen) : this.#ask(command, args);
    this.dap = { request: request as Dap['request'], onEvent: this.#events.listen, close: () => this.#close() };
  }

  get isFrozen(): boolean {
    return this.#frozen !== undefined;
  }

  #onEvent(event: DapEvent): void {
    if (event.event !== 'stopped') return this.#events.emit(event);
    const isUnwanted = this.#dropsPause && event.body.reason === 'pause';
    this.#dropsPause = this.#hasUnreadPause = false;
    this.#isStopped = !isUnwanted;
    if (isUnwanted) this.#inner.request('continue', { threadId: event.body.threadId ?? 0 }).catch(() => {});
    else this.#events.emit(event);
  }

  async #ask(command: string, args: { debugmcp?: string }): Promise<unknown> {
    if (['continue', 'next', 'stepIn', 'stepOut'].includes(command)) this.#isStopped = false;
    if (command === 'pause') [this.#hasUnreadPause, this.#dropsPause] = [true, false];
    const answer = this.#inner.request(command, args);
    const isLooking = !this.#isStopped && (command === 'threads' || command === 'pause');
    const isQuick = isLooking || command.endsWith('Breakpoints') || args.debugmcp === 'code_lines';
    if (!isQuick && command !== 'continue') return answer;

    const settled = Promise.allSettled([answer]).then(() => !(this.#isStalled = false));
    const isAnswered = (ms: number): Promise<boolean> => Promise.race([settled, setTimeout(ms, false, { ref: false })]);
    if (!this.#reach) {
      if (!isLooking || (await isAnswered(UNREACHABLE_MS))) return answer;
      const cause = `The program has not answered for ${UNREACHABLE_MS} ms. It may be in ${NATIVE}`;
      throw new DebugError('timeout', cause, 'Try again when that call has returned.');
    }
    for (let nudges = this.#isStalled ? NUDGES_BEFORE_DUMP : 0; !(await isAnswered(NUDGE_MS)); nudges++) {
      if (this.#frozen) break;
      if (this.#reach.mayFreeze) this.#reach.signals.send('SIGURG');
      const stacks = isLooking && nudges >= NUDGES_BEFORE_DUMP && (await this.#reach.signals.steadyStacks());
      if (!stacks || this.#isStopped || (await isAnswered(0))) continue;
      this.#isStalled = true;
      const threads = this.#programThreads(stacks);
      return command === 'pause' ? this.#freeze(threads, this.#reach) : listOf(threads);
    }
    return answer;
  }

  #programThreads(stacks: DumpedThread[]): Map<number, DumpedThread> {
    const isOwn = ({ frames }: DumpedThread): boolean =>
      frames.some(({ name, source }) => classify({ path: source?.path, function: name }, this.#bootFolder) === 'user');
    const threads = stacks.filter((thread, index) => index === 0 || thread.isCurrent || isOwn(thread));
    return new Map(threads.map((thread, index) => [index === 0 ? 1 : FIRST_ID + index, thread]));
  }

  #freeze(threads: Map<number, DumpedThread>, { signals, mayFreeze }: Reach): object {
    const [threadId = 1, busy] = [...threads].find(([, { isCurrent }]) => isCurrent) ?? [];
    if (!mayFreeze) {
      const places = busy?.frames.map(({ name, source, line }) => `${name} (${basename(source?.path ?? '')}:${line})`);
      const cause = `The program is in ${NATIVE}, at ${places?.slice(0, 8).join(', called from ')}`;
      throw new DebugError('timeout', cause, 'It pauses when that call returns: call wait_for_stop.');
    }
    signals.send('SIGSTOP');
    this.#frozen = threads;
    const description = 'Inside native code that this line called';
    this.#events.emit({ event: 'stopped', body: { reason: 'pause', threadId, allThreadsStopped: true, description } });
    return {};
  }

  #answerFrozen(command: string, args: { debugmcp?: string }, threads: Map<number, DumpedThread>): unknown {
    if (command === 'threads') return listOf(threads);
    if (command === 'stackTrace') {
      const { threadId, levels } = args as Arguments<'stackTrace'>;
      const frames = threads.get(threadId)?.frames.slice(0, levels || undefined) ?? [];
      return { stackFrames: frames.map((frame, index) => ({ ...frame, id: FIRST_ID + index })) };
    }
    if (command === 'continue' || command === 'disconnect') {
      this.#thaw();
      return {};
    }
    if (command.endsWith('Breakpoints') || args.debugmcp === 'code_lines') return this.#inner.request(command, args);
    const advice = 'Set a breakpoint on this line and call restart_debugging, or call continue_execution.';
    throw new DebugError('wrong_state', `The program is frozen in ${NATIVE}, so only its stacks can be read`, advice);
  }

  #thaw(): void {
    if (this.#frozen) this.#reach?.signals.send('SIGCONT');
    this.#frozen = undefined;
    this.#dropsPause = this.#hasUnreadPause;
  }

  #close(): void {
    this.#thaw();
    this.#inner.close();
  }
}

function listOf(threads: Map<number, DumpedThread>): object {
  return {
    threads: [...threads].map(([id, { ident, isCurrent }]) => ({
      id,
      name: id === 1 ? 'MainThread' : `Thread ${ident}`,
      state: isCurrent ? 'in native code' : 'blocked',
    })),
  };
}
