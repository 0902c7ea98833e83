import { setImmediate } from 'node:timers/promises';
import { DebugError } from 'debugmcp-plugin-api';
import { unlessAborted, within } from '../common/deadline.ts';
import { deferred } from '../common/deferred.ts';

/**
 * Which earlier calls on its session a call waits for.
 * - `at stop`: for their replies, so that it acts on the stop that they leave.
 * - `in order`: until they have acted. It need not wait while they only wait for the program.
 * - `start`: the same, except for `at stop` calls, which are another program's.
 * - `urgent`: for none.
 */
export type Order = 'at stop' | 'in order' | 'start' | 'urgent';

/** A call waits for its turn this long, or for its own `timeout` if that is longer. */
const TURN_TIMEOUT_MS = 45_000;

/** One call's place in the queue. */
export class Turn {
  readonly order: Order | undefined;
  readonly acted = deferred();
  readonly ended = deferred();
  /** For a call that names none, it is known only when its turn has come. */
  sessionId: string | undefined;

  constructor(order: Order | undefined, sessionId: string | undefined) {
    this.order = order;
    this.sessionId = sessionId;
  }
}

/** Makes the calls on one session act in the order sent, though an agent does not wait for each reply. */
export class CallQueue {
  readonly #turns = new Set<Turn>();

  /** Takes its place at once. `work` calls `waitForTurn` before it acts. */
  async run<T>(
    turn: Turn,
    cancel: AbortSignal,
    work: (waitForTurn: (timeout: number) => Promise<void>) => Promise<T>,
  ): Promise<T> {
    const earlier = [...this.#turns];
    if (turn.order) this.#turns.add(turn);
    if (turn.order === 'urgent') turn.acted.resolve();
    try {
      return await work(async (timeout) => {
        if (earlier.length === 0) return;
        await within(Math.max(timeout, TURN_TIMEOUT_MS), unlessAborted(cancel, waitFor(earlier, turn)), giveUp);
      });
    } finally {
      this.#turns.delete(turn);
      turn.acted.resolve();
      turn.ended.resolve();
    }
  }
}

function giveUp(): never {
  const cause = 'An earlier call on this session is still under way, so this one did nothing';
  throw new DebugError('timeout', cause, 'Call again after its reply.');
}

async function waitFor(earlier: Turn[], { order, sessionId }: Turn): Promise<void> {
  if (order === 'urgent') {
    // A resume that came just before it, and that nothing holds up, goes first.
    await setImmediate();
  } else if (order) {
    const rootOf = (id: string): string | undefined => id.split('.')[0];
    for (const other of earlier) {
      const isApart = sessionId && other.sessionId && rootOf(sessionId) !== rootOf(other.sessionId);
      if (isApart || (order === 'start' && other.order === 'at stop')) continue;
      await other.acted.promise;
      // One child's wait may need another child to move.
      const isSame = !sessionId || !other.sessionId || sessionId === other.sessionId;
      if (order === 'at stop' && isSame) await other.ended.promise;
    }
  }
}
