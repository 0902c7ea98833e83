import type { Body, Events } from 'debugmcp-plugin-api';
import type { Crash, Dialect } from '../dialect.ts';

/** The exception filter for fatal signals. */
export const CRASHES = 'fatal signals';
/** The exception filter for what the program will catch. */
export const CAUGHT = 'caught exceptions';
const STDERR_KEPT = 64 * 1024;

/** A thread's stop, as the inspector tells it. Without a `reason`, nobody asked for it. */
export type Cause = Partial<Events['stopped']> & {
  threadId: number;
  crash?: Omit<Crash, 'stderr'>;
  /** Only on arrival at a live process. */
  callers?: string[];
};

/** Turns the inspector's causes into the stops that the host gets. */
export class Stops {
  readonly #dialect: Dialect;
  readonly #exceptions = new Map<number, Body<'exceptionInfo'>>();
  #stderr = '';
  #ignoresFailures = false;
  /** The exception that the last step was left by. */
  thrown: string | undefined;
  wantsCrashes = false;
  wantsCaught = false;
  wantsPause = false;
  /** Of a child process. */
  commandLine: string | undefined;

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  noteStderr(text: string): void {
    this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
  }

  exceptionOf(threadId: number): Body<'exceptionInfo'> {
    const exception = this.#exceptions.get(threadId);
    if (!exception) throw new Error('the thread is not at an exception');
    return exception;
  }

  translate(causes: Cause[]): Events['stopped'][] {
    this.#exceptions.clear();
    const unasked = this.wantsPause ? { reason: 'pause' } : { reason: 'data breakpoint', hitBreakpointIds: [] };
    this.wantsPause = false;
    return causes.map(({ crash, reason, callers, ...cause }) => {
      if (callers && this.#crashesOnPurpose(callers)) this.#ignoresFailures = true;
      const counts = crash ? this.#admit(cause.threadId, crash) : true;
      return { ...cause, allThreadsStopped: true, ...(reason && counts ? { reason } : unasked) };
    });
  }

  noteCatch({ crash }: Cause): void {
    const explanation = crash && this.#explain(crash);
    if (explanation)
      this.thrown =
        explanation === 'ignore' ? 'an exception' : [explanation.name, explanation.message].filter(Boolean).join(': ');
  }

  #crashesOnPurpose(callers: string[]): boolean {
    const { commandLine } = this;
    return (
      commandLine !== undefined && [commandLine, ...callers].some((each) => this.#dialect.crashesOnPurpose?.test(each))
    );
  }

  #explain(crash: Omit<Crash, 'stderr'>): { name: string; message: string } | 'ignore' {
    return this.#dialect.explain?.({ ...crash, stderr: this.#stderr }) ?? crash;
  }

  #admit(threadId: number, crash: Omit<Crash, 'stderr'>): boolean {
    if (this.#ignoresFailures || (crash.signal && !this.wantsCrashes)) return false;
    const explanation = this.#explain(crash);
    if (explanation === 'ignore') return false;
    const isCaught = crash.isCaught && explanation.message.includes(crash.expected ?? '');
    if (isCaught && !this.wantsCaught) return false;
    const isFatal = !isCaught && (!crash.trap || this.#dialect.traps?.uncaught?.includes(crash.trap));
    const breakMode = isFatal ? 'unhandled' : 'always';
    this.#exceptions.set(threadId, { exceptionId: explanation.name, description: explanation.message, breakMode });
    return true;
  }
}
