import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { Pause } from '../engine/pause.ts';
import type { Scripts } from '../scripts/scripts.ts';
import type { Generators } from './generators.ts';
import { setV8Breakpoint, removeV8Breakpoints } from './v8-breakpoints.ts';

/** A function whose first place to stop is inside a loop. */
export interface LoopHead {
  /** V8's ids of the breakpoints on its returns, awaits and yields. */
  exits: string[];
  isAsync: boolean;
  hasSuspended?: boolean;
  /** Set for a generator function. */
  generators?: Generators;
}

interface Call {
  head: LoopHead;
  depth: number;
  callers: string;
  /** A breakpoint on the call, which the caller must pass to call again after an exception. */
  callSite?: { cdpId: string; depth: number };
}

/** What is below a function that an `await` has resumed. */
const RESUMERS = /^(runMicrotasks|processTicksAndRejections|runNextTicks)$/;

/** V8 cannot stop between a call and the loop that its function starts with. So calls under way are followed. */
export class LoopHeads {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  #calls: Call[] = [];

  constructor(cdp: Cdp, scripts: Scripts) {
    this.#cdp = cdp;
    this.#scripts = scripts;
  }

  /** Call at each pause on a breakpoint, with the heads that it is at. Gives those that a new call has reached. */
  async entered(pause: Pause, reached: LoopHead[]): Promise<LoopHead[]> {
    const { depth, event } = pause;
    const isHit = (cdpId: string): boolean => event.hitBreakpoints?.includes(cdpId) ?? false;
    await this.#forget(
      (call) =>
        call.depth > depth ||
        call.callers !== callersOf(pause, call.depth) ||
        (call.callSite?.depth === depth && isHit(call.callSite.cdpId)),
    );
    const fresh = reached.filter((head) => !this.#calls.some((call) => call.head === head && call.depth === depth));
    const entered: LoopHead[] = [];
    for (const head of fresh) {
      if (!(head.generators ? await head.generators.isResumed(pause) : isResumed(pause, head))) entered.push(head);
      this.#calls.push({ head, depth, callers: callersOf(pause, depth), callSite: await this.#trapCallSite(pause) });
    }
    const isLeaving = (call: Call): boolean => call.depth === depth && call.head.exits.some(isHit);
    for (const { head } of this.#calls.filter(isLeaving)) head.hasSuspended ||= !pause.frame().returnValue;
    await this.#forget(isLeaving);
    return entered;
  }

  async drop(heads: LoopHead[]): Promise<void> {
    for (const { generators } of heads) await generators?.dispose();
    await this.#forget(({ head }) => heads.includes(head));
  }

  async #forget(isOver: (call: Call) => boolean): Promise<void> {
    const over = this.#calls.filter(isOver);
    this.#calls = this.#calls.filter((call) => !over.includes(call));
    await removeV8Breakpoints(
      this.#cdp,
      over.flatMap(({ callSite }) => callSite?.cdpId ?? []),
    );
  }

  /** In the nearest caller that is a file: V8 takes no breakpoint in most of Node's own code. */
  async #trapCallSite({ depth, event }: Pause): Promise<Call['callSite']> {
    for (const [index, { location }] of event.callFrames.entries()) {
      const script = this.#scripts.get(location.scriptId);
      if (index === 0 || !script?.path) continue;
      const position = { line: location.lineNumber, column: location.columnNumber };
      const trap = await setV8Breakpoint(this.#cdp, script, position).catch(ignore);
      return trap && { cdpId: trap.cdpId, depth: depth - index };
    }
    return undefined;
  }
}

function callersOf({ depth: all, event }: Pause, depth: number): string {
  return JSON.stringify(event.callFrames.slice(all - depth + 1).map(({ location }) => location));
}

function isResumed({ event }: Pause, { isAsync, hasSuspended = false }: LoopHead): boolean {
  const caller = event.callFrames[1];
  const isCallback = event.asyncStackTrace?.description?.startsWith('Promise.');
  return isAsync && hasSuspended && !isCallback && (!caller || RESUMERS.test(caller.functionName));
}
