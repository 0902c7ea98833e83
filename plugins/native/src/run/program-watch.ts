import { DebugError, isDebugError, messageOf, readProc, type DapEvent, type Events } from 'debugmcp-plugin-api';

const POLL_MS = 200;
const SIGKILL_BIT = 1n << 8n;
const KILLED = { exitCode: 0, signal: 'SIGKILL' };

interface WatchedEngine {
  pid: number;
  hasMissedEnd: () => Promise<boolean> | undefined;
}

/** Tells the host how the program ended. An engine does not notice that a stopped program has been killed. */
export class ProgramWatch {
  readonly #enginePid: number;
  readonly #ending: AbortSignal;
  readonly #emit: (event: DapEvent) => void;
  readonly #hasMissedEnd: () => Promise<boolean> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #pid: number | undefined;
  #group: number | undefined;
  #isReachable: ((isStopped: boolean) => Promise<boolean>) | undefined;
  #hasEnded = false;
  isStopped = false;

  constructor(engine: WatchedEngine, ending: AbortSignal, emit: (event: DapEvent) => void) {
    this.#enginePid = engine.pid;
    this.#hasMissedEnd = engine.hasMissedEnd;
    this.#ending = ending;
    this.#emit = emit;
    ending.addEventListener('abort', () => clearTimeout(this.#timer));
  }

  /** Only on Linux. */
  get pid(): number | undefined {
    return this.#pid;
  }

  follow(pid: number, { isOurs = false } = {}): void {
    if (isOurs) this.#group = pid;
    if (process.platform !== 'linux') return;
    this.#pid = pid;
    let wasKilled = false;
    this.#poll(async () => {
      const isKilled = await this.#isKilled();
      // Of one that runs, the engine mostly tells, and with the last output. Not so if it died as it was resumed.
      if (isKilled && (this.isStopped || wasKilled)) this.end(KILLED);
      wasKilled = isKilled;
    });
  }

  /** For a program behind a stub, which can only be asked while it stands still. */
  followRemote(isReachable: (isStopped: boolean) => Promise<boolean>): void {
    this.#isReachable = isReachable;
    this.#poll(() => this.#checkRemote());
  }

  /** A request that fails because the program is dead must not pass for a mistake of the agent's. */
  async explain(error: unknown): Promise<unknown> {
    if (isDebugError(error, 'engine_lost')) return error;
    const liveness = this.#liveness;
    if (liveness === 'killed') this.end(KILLED);
    await this.#checkRemote();
    if (liveness === 'alive' && !this.#hasEnded) return error;
    return new DebugError('engine_lost', 'The program ended meanwhile', 'Call wait_for_stop to see how.');
  }

  /** For a failure that leaves no way on. Returns whether the program's death is the cause. */
  endIfDead(error: unknown): boolean {
    const isDead = !isDebugError(error, 'engine_lost') && this.#liveness !== 'alive';
    if (isDead) this.end(KILLED);
    return isDead;
  }

  lose(error: unknown): void {
    if (!this.endIfDead(error)) this.close(messageOf(error));
  }

  /** The engine is gone, or of no more use. */
  close(reason: string): void {
    if (this.#finish()) this.#emit({ event: 'closed', body: { reason } });
  }

  end(exit: Events['exited']): void {
    if (!this.#finish()) return;
    this.#killGroup();
    this.#emit({ event: 'exited', body: exit });
    this.#emit({ event: 'terminated', body: {} });
  }

  get #liveness(): Liveness {
    const liveness = this.#pid === undefined ? 'alive' : livenessOf(this.#pid);
    // A killed engine takes its program along, and then what counts is the engine's death.
    return liveness !== 'alive' && livenessOf(this.#enginePid) === 'alive' ? liveness : 'alive';
  }

  async #isKilled(): Promise<boolean> {
    const liveness = this.#liveness;
    if (liveness !== 'gone' || !this.isStopped) return liveness === 'killed';
    // An evaluation may have ended it, and then the engine is about to say how. Otherwise only SIGKILL ends a paused one.
    return (await this.#hasMissedEnd()?.catch(() => false)) ?? false;
  }

  /** Only the first ending counts. */
  #finish(): boolean {
    if (this.#hasEnded) return false;
    clearTimeout(this.#timer);
    return (this.#hasEnded = true);
  }

  #poll(look: () => void | Promise<void>): void {
    if (this.#hasEnded || this.#ending.aborted) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void Promise.resolve(look()).then(() => this.#poll(look)), POLL_MS).unref();
  }

  async #checkRemote(): Promise<void> {
    if (!this.#isReachable || this.#hasEnded) return;
    if (!(await this.#isReachable(this.isStopped).catch(() => false)))
      this.lose(new Error('the program or its stub is gone'));
  }

  /** Both engines make a launched program the leader of a process group, so this ends what it left running. */
  #killGroup(): void {
    try {
      if (this.#group && process.platform !== 'win32') process.kill(-this.#group, 'SIGKILL');
    } catch {
      // It left nothing.
    }
  }
}

type Liveness = 'alive' | 'killed' | 'gone';

/** A traced process may be held at its exit, with the signal still pending. */
function livenessOf(pid: number): Liveness {
  const status = readProc(pid, 'status');
  if (!status) return 'gone';
  const pending = BigInt(`0x${/^ShdPnd:\s*(\w+)/m.exec(status)?.[1] ?? 0}`);
  return (pending & SIGKILL_BIT) === 0n ? 'alive' : 'killed';
}
