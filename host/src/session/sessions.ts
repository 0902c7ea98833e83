import { EventEmitter } from 'node:events';
import { DebugError } from 'debugmcp-plugin-api';
import { Redactor } from '../safety/redaction/redactor.ts';
import { HandleCounter } from './handles.ts';
import { SessionTree } from './session-tree.ts';
import { Session } from './session.ts';
import type { SessionSetup } from './start-spec.ts';

const MAX_SESSIONS = 64;

/** The sessions of one client. */
export class Sessions extends EventEmitter<{ listChanged: []; output: [Session] }> {
  readonly redactor = new Redactor();
  readonly #byId = new Map<string, Session>();
  readonly counter = new HandleCounter();
  #lastId = 0;
  #isShutDown = false;

  /** Those that are nobody's children. */
  get roots(): Session[] {
    return [...this.#byId.values()];
  }

  get all(): Session[] {
    return this.roots.flatMap(({ tree }) => tree.all);
  }

  create(setup: SessionSetup): Session {
    if (this.#isShutDown) throw new DebugError('wrong_state', 'This connection is closing', 'Connect again.');
    if (this.#byId.size >= MAX_SESSIONS) this.#makeRoom();
    const id = `s${++this.#lastId}`;
    const { root: session } = new SessionTree<Session>(
      this,
      (tree) => new Session(id, setup, tree),
      (root) => this.emit('output', root),
    );
    this.#byId.set(id, session);
    this.emit('listChanged');
    return session;
  }

  /** With no id: the one live session, or the newest if all have ended; and of its tree, the one in focus. */
  get(id: string | undefined, wantsProcess = false): Session {
    const { all, roots } = this;
    const live = roots.filter(({ hasEnded }) => !hasEnded);
    if (id === undefined && live.length > 1) {
      throw new DebugError('invalid_argument', 'Several sessions are live', `Give \`sessionId\`: ${list(live)}.`);
    }
    const session = id === undefined ? (live[0] ?? roots.at(-1)) : all.find((each) => each.id === id);
    // A command stands for its process in focus, so that a script can keep to the id that it was given.
    if (session) return id === undefined || (session.isCommand && wantsProcess) ? session.tree.focus : session;
    const advice = all.length > 0 ? `Use one of: ${list(all)}` : 'Call start_debugging or create_debug_session';
    throw new DebugError('session_not_found', `There is no session${id ? ` ${id}` : ''}`, `${advice}.`);
  }

  /** The session that create_debug_session made and that no program has run in yet. */
  findUnstarted(fits: (session: Session) => boolean): Session | undefined {
    const isUnstarted = ({ run, setup, hasEnded }: Session): boolean =>
      !setup.implicit && (!run || (hasEnded && !run.hasStarted));
    const candidates = this.roots.filter((session) => isUnstarted(session) && fits(session));
    if (candidates.length <= 1) return candidates[0];
    throw new DebugError(
      'invalid_argument',
      'Several sessions await a start',
      `Give \`sessionId\`: ${list(candidates)}.`,
    );
  }

  async close(sessions: Session[]): Promise<void> {
    for (const { id } of sessions) this.#byId.delete(id);
    if (sessions.length > 0) this.emit('listChanged');
    await Promise.all(sessions.map((session) => session.close()));
  }

  /** Closes them all for good, so that a call still under way cannot start a program that nobody would end. */
  shutDown(): Promise<void> {
    this.#isShutDown = true;
    return this.close(this.roots);
  }

  #makeRoom(): void {
    const oldest = this.roots.find(({ hasEnded }) => hasEnded);
    if (!oldest) {
      throw new DebugError(
        'limit_exceeded',
        `At most ${MAX_SESSIONS} sessions can be live`,
        'Call close_debug_session.',
      );
    }
    void this.close([oldest]);
  }
}

function list(sessions: Session[]): string {
  return sessions.map(({ id, language, state }) => `${id} (${language}, ${state})`).join(', ');
}
