import { unlessAborted, within } from '../common/deadline.ts';
import { deferred } from '../common/deferred.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';
import { BreakpointStore } from './breakpoints/store.ts';
import type { HandleCounter } from './handles.ts';
import { Notices } from './notices.ts';
import { OutputLog } from './output.ts';
import type { Session } from './session.ts';

const MAX_CHILDREN = 64;
const KEPT_AFTER_END = 8;

/** What a session shares with its children. */
export class Family {
  readonly breakpoints = new BreakpointStore();
  readonly output: OutputLog;
  readonly counter: HandleCounter;
  readonly redactor: Redactor;
  #changed = deferred();
  #lastNumber = 0;
  readonly notices = new Notices();
  /** The live ones, and the last few of those that the agent may still ask about. */
  children: Session[] = [];
  hadChildren = false;

  constructor(counter: HandleCounter, redactor: Redactor, onOutput: () => void) {
    this.counter = counter;
    this.redactor = redactor;
    this.output = new OutputLog(redactor, onOutput);
  }

  /** Nothing, when there is no room for another. */
  admit(create: (number: number) => Session): Session | undefined {
    this.hadChildren = true;
    if (this.children.filter(({ hasEnded }) => !hasEnded).length >= MAX_CHILDREN) {
      this.notices.add(`${MAX_CHILDREN} children are under the debugger, so further ones run without it.`);
      return undefined;
    }
    const child = create(++this.#lastNumber);
    this.children.push(child);
    return child;
  }

  startAfresh(): void {
    this.children = [];
    this.hadChildren = false;
    this.notices.reset();
  }

  announceChange(): void {
    const kept = this.children.filter(({ hasEnded, lastStop }) => hasEnded && lastStop).slice(-KEPT_AFTER_END);
    this.children = this.children.filter((child) => !child.hasEnded || kept.includes(child));
    this.#changed.resolve();
    this.#changed = deferred();
  }

  nextChange(timeout: number, cancel: AbortSignal): Promise<void> {
    return within(timeout, unlessAborted(cancel, this.#changed.promise), () => {});
  }
}
