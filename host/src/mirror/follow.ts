import type { Session } from '../session/session.ts';
import type { Stop } from '../session/stop.ts';

const LONG_WAIT_MS = 3_600_000;

/** Tells an IDE of the current stop, and of each change after it. A restart is a resume, so the IDE stays attached. */
export async function follow(
  session: Session,
  emit: (event: string, body?: object) => void,
  cancel: AbortSignal,
): Promise<void> {
  let told: Stop | undefined;
  let toldOfEnd: unknown;
  for (;;) {
    const { stop, run } = session;
    if (told && stop !== told) emit('continued', { threadId: told.cause.threadId, allThreadsContinued: true });
    if (stop && stop !== told) {
      const { reason, threadId, text } = stop.cause;
      emit('stopped', { reason, threadId, text: text && session.redactor.text(text), allThreadsStopped: true });
    }
    told = stop;
    if (run?.outcome && run !== toldOfEnd) {
      toldOfEnd = run;
      const { exitCode } = run.outcome;
      if (exitCode !== undefined) emit('exited', { exitCode });
      emit('terminated');
    }
    await session.tree.nextChange(LONG_WAIT_MS, cancel);
  }
}
