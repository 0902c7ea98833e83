import { unlessAborted, within } from '../common/deadline.ts';
import { deferred } from '../common/deferred.ts';
import { ProcessList } from '../processes/process-list.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';
import { BreakpointStore } from './breakpoints/store.ts';
import { HandledErrors } from './handled-errors.ts';
import type { HandleCounter } from './handles.ts';
import { Notices } from './notices.ts';
import { OutputLog } from './output.ts';
import type { State } from './run.ts';
import type { Stop, StopCause } from './stop.ts';

/** What the tree needs to know of a session. */
interface Member {
  readonly parent: Member | undefined;
  readonly state: State;
  readonly hasEnded: boolean;
  readonly isCommand: boolean;
  readonly stop: Stop | undefined;
  readonly lastStop: StopCause | undefined;
}

export interface Wait {
  timeout: number;
  /** Whose stops may answer in place of the session's own: those of the sessions below it, of the whole tree, or none. */
  scope?: 'below' | 'tree' | 'alone';
  /** Which of their stops count: those since the wait began, those that the agent has not seen, or any. */
  others?: 'new' | 'unseen' | 'any';
  /** When the wait began, if it is the rest of an earlier one. */
  since?: number;
  endsAtHandledError?: boolean;
  /** Asked at each change, for a wait that has a goal of its own. */
  isOver?: () => boolean;
}

const MAX_CHILDREN = 64;
const KEPT_AFTER_END = 8;

/** A session, its children, and what they share. */
export class SessionTree<Session extends Member> {
  readonly root: Session;
  readonly breakpoints = new BreakpointStore();
  readonly notices = new Notices();
  readonly handledErrors = new HandledErrors();
  readonly processes = new ProcessList();
  readonly output: OutputLog;
  readonly counter: HandleCounter;
  readonly redactor: Redactor;
  /** The live ones, and the last few of those that the agent may still ask about. */
  #children: Session[] = [];
  #changed = deferred();
  #lastNumber = 0;
  hadChildren = false;

  constructor(
    client: { counter: HandleCounter; redactor: Redactor },
    createRoot: (tree: SessionTree<Session>) => Session,
    onOutput: (root: Session) => void,
  ) {
    this.counter = client.counter;
    this.redactor = client.redactor;
    this.output = new OutputLog(client.redactor, () => onOutput(this.root));
    this.root = createRoot(this);
  }

  get all(): Session[] {
    return [this.root, ...this.#children];
  }

  /** Whichever paused last. A stop that the agent has seen comes first, as its next call is about that one. */
  get focus(): Session {
    const paused = this.all.flatMap((session) => (session.stop ? [{ session, stop: session.stop }] : []));
    paused.sort((a, b) => b.stop.reportedAt - a.stop.reportedAt || b.stop.shownAt - a.stop.shownAt);
    // A command has no threads or variables, so its one debugged process answers for it.
    const running = this.root.isCommand ? this.#children.filter(({ state }) => state === 'running') : [];
    return paused[0]?.session ?? (running.length === 1 ? running[0] : undefined) ?? this.root;
  }

  below(ancestor: Session): Session[] {
    const isBelow = ({ parent }: Member): boolean => parent !== undefined && (parent === ancestor || isBelow(parent));
    return this.#children.filter(isBelow);
  }

  /** Nothing, when there is no room for another. */
  addChild(create: (number: number) => Session): Session | undefined {
    this.hadChildren = true;
    if (this.#children.filter(({ hasEnded }) => !hasEnded).length >= MAX_CHILDREN) {
      this.notices.add(`${MAX_CHILDREN} children are under the debugger, so further ones run without it.`);
      return undefined;
    }
    const child = create(++this.#lastNumber);
    this.#children.push(child);
    return child;
  }

  /** Before a new run of the root. */
  reset(): void {
    this.#children = [];
    this.hadChildren = false;
    this.notices.reset();
    this.handledErrors.take();
    this.processes.clear();
    this.output.reset();
    for (const breakpoint of this.breakpoints.all) breakpoint.reset();
  }

  announceChange(): void {
    const kept = this.#children.filter(({ hasEnded, lastStop }) => hasEnded && lastStop).slice(-KEPT_AFTER_END);
    this.#children = this.#children.filter((child) => !child.hasEnded || kept.includes(child));
    this.#changed.resolve();
    this.#changed = deferred();
  }

  nextChange(timeout: number, cancel: AbortSignal): Promise<void> {
    return within(timeout, unlessAborted(cancel, this.#changed.promise), () => {});
  }

  /** Waits for a stop or the end, and returns the session to report on. At the timeout it is one that runs. */
  async waitForStop(asked: Session, wait: Wait, cancel: AbortSignal): Promise<Session> {
    const { timeout, scope = 'below', others = 'unseen' } = wait;
    const top = scope === 'tree' ? this.root : asked;
    const began = performance.now();
    for (;;) {
      const members = scope === 'alone' ? [] : [top, ...this.below(top)];
      const paused = members.filter(({ stop }) => stop && (others !== 'new' || stop.shownAt > (wait.since ?? began)));
      const unseen = paused.find(({ stop }) => !stop?.reportedAt);
      if (asked.stop && !(others === 'any' && asked.stop.reportedAt && unseen)) return asked;
      // Once a worker has ended, one that is still paused may be all that the rest is waiting for.
      const other = unseen ?? (others === 'any' || asked.hasEnded ? paused[0] : undefined);
      if (other) return other;

      // A child that ends does not answer a wait for the whole tree.
      const subject = asked.hasEnded ? top : asked;
      const left = began + timeout - performance.now();
      if (subject.hasEnded || subject.state === 'created') return subject;
      const isOver = left <= 0 || wait.isOver?.() || (wait.endsAtHandledError && !this.handledErrors.isEmpty);
      if (isOver) return top.isCommand ? top : subject;
      await this.nextChange(left, cancel);
    }
  }
}
