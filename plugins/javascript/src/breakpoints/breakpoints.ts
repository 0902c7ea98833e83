import { setTimeout } from 'node:timers/promises';
import type { DebugProtocol, EventChannel, Events, Handlers } from 'debugmcp-plugin-api';
import type { Cdp } from '../cdp/cdp.ts';
import type { Pause } from '../engine/pause.ts';
import type { LoadPauses } from '../loading/load-pauses.ts';
import type { Scripts } from '../scripts/scripts.ts';
import { FunctionBreakpoints } from './function-breakpoints.ts';
import { LineBreakpoints } from './line-breakpoints.ts';
import type { Location } from './v8-breakpoints.ts';

/** A process that waits in native code, as in `execSync`, answers nothing until that is over. */
const BUSY_MS = 2000;
const BUSY = 'The process is blocked, and takes the breakpoint when it goes on.';

/** The user's breakpoints of both kinds. */
export class Breakpoints {
  readonly #lines: LineBreakpoints;
  readonly #functions: FunctionBreakpoints;
  readonly #loadPauses: LoadPauses;
  #binding: Promise<unknown> = Promise.resolve();

  constructor(cdp: Cdp, scripts: Scripts, loadPauses: LoadPauses, events: EventChannel) {
    const onBound = (breakpoint: DebugProtocol.Breakpoint): void =>
      events.emit({ event: 'breakpoint', body: { reason: 'changed', breakpoint } });
    this.#lines = new LineBreakpoints(cdp, scripts, onBound);
    this.#functions = new FunctionBreakpoints(cdp, scripts, onBound);
    this.#loadPauses = loadPauses;
  }

  requests(isRunning: () => boolean): Handlers {
    const answer = async (
      describe: () => DebugProtocol.Breakpoint[],
    ): Promise<{ breakpoints: DebugProtocol.Breakpoint[] }> => {
      const holding = this.#loadPauses.update({ files: this.#lines.files, words: this.#functions.words });
      const done = Promise.all([holding, this.bind(holding)]).then(() => false);
      const isBusy = await (isRunning() ? Promise.race([done, setTimeout(BUSY_MS, true, { ref: false })]) : done);
      return { breakpoints: describe().map((each) => (isBusy ? { ...each, message: BUSY } : each)) };
    };
    return {
      setBreakpoints: ({ source, breakpoints = [] }) => answer(this.#lines.want(source.path ?? '', breakpoints)),
      setFunctionBreakpoints: ({ breakpoints }) => answer(this.#functions.want(breakpoints.map(({ name }) => name))),
    };
  }

  get conditionalLocations(): Location[] {
    return this.#lines.conditionalLocations;
  }

  /** Binds them in all scripts so far. One round runs at a time. */
  async bind(after?: Promise<void>): Promise<void> {
    const bound = Promise.allSettled([this.#binding, after]).then(() =>
      Promise.all([this.#lines.bind(), this.#functions.bind()]),
    );
    this.#binding = bound;
    await bound;
  }

  async stopAt(pause: Pause): Promise<Events['stopped'] | undefined> {
    const { hitBreakpoints = [] } = pause.event;
    if (hitBreakpoints.length === 0) return undefined;
    // A running program can reach a breakpoint before we have read the answer that gave its id.
    await Promise.allSettled([this.#binding, this.#lines.resolving]);
    const { location } = pause.frame();
    const lineIds = this.#lines.reachedAt(location, hitBreakpoints);
    const hitBreakpointIds = [...lineIds, ...(await this.#functions.reachedAt(pause))];
    if (hitBreakpointIds.length === 0) return undefined;
    return { reason: lineIds.length > 0 ? 'breakpoint' : 'function breakpoint', hitBreakpointIds };
  }
}
