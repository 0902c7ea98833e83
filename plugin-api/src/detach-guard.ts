import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** A command that releases an attached program if the server is killed. */
export interface DetachGuard {
  /** Adds to what the command will read on its stdin. */
  write(input: string | Uint8Array): void;
  /** Runs the command now, as when the engine has died. Says whether it ended with code 0. */
  run(): Promise<boolean>;
  /** The program was released in good order, so the command never runs. */
  cancel(): void;
}

export interface DetachGuardOptions {
  /** Runs the command when aborted. With `context.signal`, that is when the run ends without a `cancel`. */
  signal?: AbortSignal;
  /** A connection that stays open for the command, as its descriptor 3. */
  socket?: Socket;
}

const DEADLINE_SECONDS = 10;

/** The read ends when our end of the pipe closes, which even SIGKILL does. `kill 0` ends the shell's own group. */
const SCRIPT = `
read -r input
(sleep ${DEADLINE_SECONDS}; kill -KILL 0) &
printf "$input" | "$@"
code=$?
trap '' TERM
kill 0
exit $code`;

/**
 * Leaves `command` with a shell that outlives the server, and gives it ten seconds once it runs. `context.spawn`
 * cannot do this, since all that it starts ends with the server. Undefined where there is no shell, as on Windows.
 */
export function startDetachGuard(
  command: string,
  args: string[],
  { signal, socket }: DetachGuardOptions = {},
): DetachGuard | undefined {
  if (process.platform === 'win32' || socket?.destroyed) return undefined;
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'debugmcp-guard', command, ...args], {
    stdio: ['pipe', 'ignore', 'ignore', socket ?? 'ignore'],
    detached: true,
  });
  // Node stops reading a socket that it hands to a child.
  socket?.resume();
  shell.on('error', () => {}).unref();
  const { stdin } = shell;
  if (!shell.pid || !stdin) return undefined;
  stdin.on('error', () => {});

  const succeeded = new Promise<boolean>((resolve) => shell.on('exit', (code) => resolve(code === 0)));
  const trigger = (): void => void stdin.end();
  if (signal?.aborted) trigger();
  signal?.addEventListener('abort', trigger, { once: true });
  return {
    write: (input) => void stdin.write(inOctal(input)),
    run() {
      shell.ref();
      trigger();
      return succeeded;
    },
    cancel() {
      // A command that has begun is left to finish.
      if (!stdin.writableEnded) shell.kill('SIGKILL');
    },
  };
}

/** For printf, which then sees nothing but escapes. */
function inOctal(input: string | Uint8Array): string {
  return [...Buffer.from(input)].map((byte) => `\\${byte.toString(8)}`).join('');
}
