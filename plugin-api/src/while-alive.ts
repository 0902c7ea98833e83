import type { Child } from './context.ts';
import { DebugError } from './errors.ts';

/** Waits for `ready`. If the process ends first, fails with its last output. */
export function whileAlive<T>(child: Child, ready: Promise<T>): Promise<T> {
  const died = child.exited.then(({ exitCode, signal }): never => {
    const ending = signal ? `signal ${signal}` : `exit code ${exitCode}`;
    const words = child.lastWords().trim() || '(it printed nothing)';
    throw new DebugError(
      'launch_failed',
      `The program could not start (${ending}):\n${words}\nFix that, then start again.`,
    );
  });
  return Promise.race([ready, died]);
}
