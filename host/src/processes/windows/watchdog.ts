// The host's side of watchdog-main.ts. Node's own job object ends only the processes that Node itself has started.
import { spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { log } from '../../common/log.ts';
import { signal } from '../signal.ts';
import type { ProcessRow } from './list-processes.ts';
import { systemProgram } from './system.ts';
import type { Report, Request } from './watchdog-messages.ts';

class WindowsWatchdog {
  /** The processes that the host holds and their descendants, as last seen. */
  members: ProcessRow[] = [];
  /** Settles once every kill so far is done. */
  idle: Promise<unknown> = Promise.resolve();
  #pipe: Socket | undefined;
  readonly #onKilled: ((failure?: string) => void)[] = [];
  #isGone = false;

  start(): void {
    if (this.#pipe) return;
    const script = fileURLToPath(new URL('debugmcp.js', import.meta.url));
    const watchdog = spawn(process.execPath, [script, '--windows-watchdog', systemProgram('cscript')], {
      // Outside Node's job object, and in a folder that nobody will want to remove.
      detached: true,
      cwd: dirname(systemProgram('cmd')),
      env: { ...process.env, NODE_OPTIONS: undefined },
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    const onGone = (): void => {
      this.#isGone = true;
      for (const settle of this.#onKilled.splice(0)) settle('the watchdog has ended');
    };
    watchdog.on('error', onGone).on('exit', onGone).unref();
    this.#pipe = (watchdog.stdin as Socket).on('error', onGone).unref();
    createInterface({ input: (watchdog.stdout as Socket).unref() }).on('line', (line) => {
      const report = JSON.parse(line) as Report;
      if (report.kind === 'members') this.members = report.rows;
      else this.#onKilled.shift()?.(report.failure);
    });
  }

  send(request: Request): void {
    this.start();
    if (!this.#isGone) this.#pipe?.write(`${JSON.stringify(request)}\n`);
  }

  /** Without a list of processes, `taskkill` still reaches those whose parents are all alive. */
  kill(pid: number, isAlive: () => boolean): void {
    const killed = new Promise<string | undefined>((resolve) => {
      if (this.#isGone) return resolve('the watchdog has ended');
      this.#onKilled.push(resolve);
      this.send({ kind: 'kill', pid, exitedAt: isAlive() ? undefined : Date.now() });
    });
    this.idle = killed.then((failure) => {
      if (!failure) return;
      log('error', `Processes cannot be listed, so one whose parent has ended may be left: ${failure}`);
      if (!isAlive()) return;
      const { status } = spawnSync(systemProgram('taskkill'), ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
      if (status !== 0) signal(pid, 'SIGKILL');
    });
  }
}

export const windowsWatchdog = new WindowsWatchdog();
