import { readProc, startDetachGuard, type DetachGuard } from 'debugmcp-plugin-api';
import { removeTraps } from './remove-traps.ts';

/** An engine that loses the server detaches by itself. The guard waits for that, and then removes what is left. */
const GUARD = `
const pid = Number(process.argv[1]);
const status = () => require('node:fs').readFileSync('/proc/' + pid + '/status', 'utf8');
const poll = () => (/^TracerPid:\\s*0$/m.test(status()) ? (${String(removeTraps)})(pid) : setTimeout(poll, 2));
poll();`;
const SIGSTOP_BIT = 1n << 18n;

/** Leaves an attached process as it was found, however its engine ends. */
export class AttachGuard {
  readonly #pid: number;
  readonly #tracer: number;
  readonly #guard: DetachGuard | undefined;
  #wasPaused = false;
  #isDone = false;

  /** Without a `signal`, the process ends with the run, so nothing need outlast the server. */
  static start(pid: number, signal?: AbortSignal): AttachGuard | undefined {
    return process.platform === 'linux' ? new AttachGuard(pid, signal) : undefined;
  }

  private constructor(pid: number, signal?: AbortSignal) {
    this.#pid = pid;
    this.#tracer = Number(this.#status('TracerPid'));
    this.#guard = signal && startDetachGuard(process.execPath, ['-e', GUARD, String(pid)], { signal });
  }

  onPause(): void {
    this.#wasPaused = true;
  }

  onDetached(): void {
    this.#isDone = true;
    this.#guard?.cancel();
    // The signal of a pause that crossed another stop is still on its way.
    const isPending = (BigInt(`0x${this.#status('ShdPnd') ?? 0}`) & SIGSTOP_BIT) !== 0n;
    if (this.#wasPaused && (isPending || this.#status('State') === 'T'))
      attempt(() => process.kill(this.#pid, 'SIGCONT'));
  }

  /** The program runs from the moment of the engine's death, so this does not wait for a process to start. */
  onEngineLost(): void {
    if (this.#isDone) return;
    if ([0, this.#tracer].includes(Number(this.#status('TracerPid')))) attempt(() => removeTraps(this.#pid));
    this.onDetached();
  }

  #status(field: string): string | undefined {
    return new RegExp(`^${field}:\\s*(\\w+)`, 'm').exec(readProc(this.#pid, 'status') ?? '')?.[1];
  }
}

function attempt(work: () => void): void {
  try {
    work();
  } catch {
    // The process has ended.
  }
}
