import type { Glimpse } from './control.ts';
import type { Session } from './session.ts';

const GLIMPSE_MS = 300;
const GLIMPSED_SESSIONS = 4;

/**
 * Pauses a session, and returns the one to report on. If it has none of the user's code on its stack, as a test runner
 * that waits for a worker, a child that has some is paused in its place.
 */
export async function pause(
  session: Session,
  { threadId, timeout }: { threadId?: number; timeout: number },
  cancel: AbortSignal,
): Promise<Session> {
  if (session.state === 'initializing') throw session.wrongState();
  if (session.state !== 'running') return session;
  const deadline = performance.now() + timeout;
  const pauseOne = async (each: Session, thread?: number): Promise<Session> => {
    const settled = each.waitForStop({ timeout: deadline - performance.now(), scope: 'alone' }, cancel);
    // An engine that does not answer must not hold the reply past its time.
    return Promise.race([settled, each.requestPause(thread).then(() => settled)]);
  };
  if (!session.isCommand) await pauseOne(session, threadId);

  const children = session.tree.below(session).filter(({ state }) => state === 'running');
  const isWanted =
    children.length > 0 && threadId === undefined && (session.isCommand || session.stop?.cause.reason === 'pause');
  if (session.isCommand && children.length === 0 && !session.tree.focus.stop) {
    session.tree.notices.add('No process of the command is under the debugger now, so nothing was paused.');
  }
  if (!isWanted || (await isInUserCode(session))) return session;
  const chosen = await Promise.any(
    children.map(async (child) => ((await isInUserCode(await pauseOne(child))) ? child : Promise.reject(child))),
  ).catch(() => (session.isCommand && children.find(({ stop }) => stop)) || session);
  const others = [session, ...children].filter((each) => each !== chosen);
  await Promise.allSettled(others.map(async ({ run }) => run?.live?.control.withdrawPause()));
  return chosen;
}

/** Where a running session is. The user's own code, in a child too, says more than a runner that waits for it. */
export async function glimpse(session: Session): Promise<(Glimpse & { session: Session }) | undefined> {
  const running = [session, ...session.tree.below(session)].filter(
    (each) => each.state === 'running' && !each.isCommand,
  );
  const all = await Promise.all(
    running.slice(-GLIMPSED_SESSIONS).map(async (each) => {
      const seen = await each.run?.live?.control.glimpse(GLIMPSE_MS);
      return seen ? [{ ...seen, session: each }] : [];
    }),
  );
  return all.flat().findLast(({ frame }) => frame.kind === 'user') ?? all.flat()[0];
}

async function isInUserCode({ stop }: Session): Promise<boolean> {
  const frames = await stop?.stack().all();
  return frames?.some(({ kind }) => kind === 'user') ?? false;
}
