import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, runInTarget } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import type { Scripts } from '../scripts/scripts.ts';
import type { Pause } from './pause.ts';
import type { Settings } from './settings.ts';

const DEPTH = 16;
/** The awaits in one second that are followed. A test's failure is told by its callers, so it gets more. */
const [BUDGET, TEST_BUDGET] = [2000, 30_000];
const RETRY_MS = 1000;
/** The program compiles a script of this name to say that it has spent its budget. */
const SPENT_URL = 'node:debugmcp-awaits';

/**
 * V8 follows promises by itself. For timers and I/O, Node would turn on its async hooks, which add a frame to the
 * stacks of errors, and on Node 20 two symbols to each promise.
 */
const NO_ASYNC_HOOKS = `${bindingOf('inspector')}.registerAsyncHook(() => {}, () => {})`;

/**
 * Noting where each await began costs some microseconds, so it backs off while a program awaits very often. The callers
 * that wait for the running function are then read from their promises, which costs nothing until a pause.
 */
export class AsyncStacks {
  /** Some awaits have not been followed. */
  hasGaps = false;
  readonly #cdp: Cdp;
  readonly #helper: RemoteHelper;
  readonly #scripts: Scripts;
  readonly #settings: Settings;
  #retry: NodeJS.Timeout | undefined;

  constructor(cdp: Cdp, helper: RemoteHelper, scripts: Scripts, settings: Settings) {
    this.#cdp = cdp;
    this.#helper = helper;
    this.#scripts = scripts;
    this.#settings = settings;
    cdp.on('Debugger.scriptParsed', ({ url }) => {
      if (url !== SPENT_URL) return;
      this.hasGaps = true;
      cdp.send('Debugger.setAsyncCallStackDepth', { maxDepth: 0 }).catch(ignore);
      this.#retry = setTimeout(() => this.resume(), RETRY_MS).unref();
    });
  }

  /** Call once Node has set itself up. */
  async enable(isTesting: boolean): Promise<void> {
    const { asyncStacks, isAttached } = this.#settings;
    if (asyncStacks === false) return;
    const budget = asyncStacks ? Number.MAX_SAFE_INTEGER : isTesting ? TEST_BUDGET : BUDGET;
    await Promise.all([
      asyncStacks || runInTarget(this.#cdp, NO_ASYNC_HOOKS).catch(ignore),
      this.#cdp.send('Debugger.setAsyncCallStackDepth', { maxDepth: DEPTH }),
      // An attached program would keep the hook if the server were killed.
      isAttached || this.#helper.run('trackAwaits', budget, SPENT_URL).catch(ignore),
    ]);
  }

  /** Follows awaits again, if it has backed off. */
  resume(): void {
    if (!this.#retry) return;
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#cdp.send('Debugger.setAsyncCallStackDepth', { maxDepth: DEPTH }).catch(ignore);
    this.#helper.run('resumeAwaits').catch(ignore);
  }

  /** Gives a pause the async callers that V8 has not noted. */
  async complete(pause: Pause): Promise<void> {
    if (!this.hasGaps) return;
    const sites = (await this.#helper.run('awaitingCallers').catch(ignore)) ?? [];
    const callFrames = sites.flatMap(({ name, file, position }) => {
      const scriptId = this.#scripts.named(file)?.id;
      return scriptId ? { functionName: name, url: '', scriptId, ...position } : [];
    });
    const noted = pause.asyncStacks.flatMap((stack) => stack.callFrames);
    const lineOf = ({ scriptId, lineNumber }: (typeof noted)[number]): string => `${scriptId}:${lineNumber}`;
    const known = new Set(noted.map(lineOf));
    const isMissing = (frame: (typeof noted)[number]): boolean =>
      this.#scripts.get(frame.scriptId)?.path !== undefined && !known.has(lineOf(frame));
    if (callFrames.some(isMissing)) pause.useAwaits(callFrames);
    pause.mayLackCallers = true;
  }
}
