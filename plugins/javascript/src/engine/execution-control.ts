import type { Events } from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { breakLocations, isSameLocation, removeV8Breakpoints, type Location } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import { HELPER_URL } from '../in-target/helper.ts';
import { LIBRARY } from '../scripts/paths.ts';
import type { Scripts } from '../scripts/scripts.ts';
import { ConsumerTraps } from './consumer-traps.ts';
import type { Pause } from './pause.ts';
import { ReturnCatcher } from './return-catcher.ts';
import { Step, type Move } from './step.ts';

type Stop = Events['stopped'];

const NODE = '^node:';
/** A program that runs no code for this long is idle, and is given some to pause in. */
const IDLE_MS = 100;
export const IDLE_URL = '<idle>';
/** More places than a line has. */
const TRAIL = 1000;
/** How many moves the search for the first statement may make through Node's loader and a compiler's glue. */
const MAX_SEEKS = 2000;
/** How often a pause is tried again when it lands outside the program's code. */
const MAX_PAUSES = 5;

/** Moves the program, and says whether a pause is the one that the move was for. */
export class ExecutionControl {
  readonly returns: ReturnCatcher;
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #helper: RemoteHelper;
  readonly #consumers: ConsumerTraps;
  readonly #justMyCode: boolean;
  /** Where the last moves began. */
  readonly #trail: Location[] = [];
  #step: Step | undefined;
  #stepSkips: string[] = [];
  #seeking: { reason: 'entry' | 'pause'; moves: number } | undefined;
  /** Breakpoints of our own, which last until the next stop. */
  #traps: string[] = [];
  /** V8 cannot be told to forget a request to pause, or a step that waits at an `await`. It may pause for them yet. */
  #hasStrayMove = false;
  #skipped = '';
  #alwaysSkipped: string[] = [];

  constructor(cdp: Cdp, scripts: Scripts, helper: RemoteHelper, justMyCode: boolean) {
    this.#helper = helper;
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#justMyCode = justMyCode;
    this.returns = new ReturnCatcher(cdp);
    this.#consumers = new ConsumerTraps(cdp, scripts);
    cdp.on('closed', () => (this.#seeking = undefined));
  }

  /** Whether a step or a pause is wanted. */
  get isMoving(): boolean {
    return this.#step !== undefined || this.#seeking !== undefined;
  }

  /** V8 does not pause for an exception that skipped code catches, as the code of a rule does. */
  skipHelper(): Promise<void> {
    this.#alwaysSkipped = [`^${HELPER_URL}$`];
    return this.#skip(this.#stepSkips);
  }

  /** Leaves a stop, and drops the step that led there. */
  async move(from: Pause, move: Move | 'resume', catchesReturn = move === 'stepOut'): Promise<void> {
    if (this.#trail.push(from.frame().location) > TRAIL) this.#trail.shift();
    this.#hasStrayMove = move === 'resume' && (this.#hasStrayMove || this.#step !== undefined);
    this.#step = move === 'resume' ? undefined : new Step(move, from, this.#scripts);
    const libraries = from.owner === 'user' ? [LIBRARY.source] : [];
    this.#stepSkips = this.#step && this.#justMyCode ? [NODE, ...libraries] : [];
    const cleared = Promise.all([
      removeV8Breakpoints(this.#cdp, this.#traps.splice(0)),
      this.returns.forget(),
      this.#consumers.forget(),
    ]);
    if (catchesReturn) await cleared.then(() => this.returns.arm(from.event.callFrames, move === 'stepOut'));
    if (move === 'stepOver' || move === 'stepInto') await this.#consumers.arm(from);
    await Promise.all([cleared, this.#send(move, this.#stepSkips)]);
  }

  hasPassed(pause: Pause, moves: number): boolean {
    return this.#trail.slice(-moves).some((each) => isSameLocation(each, pause.frame().location));
  }

  /**
   * V8 drops a request to pause at some moments, as while it leaves the pause before. So it is asked until it does.
   * It never takes one at a breakpoint whose condition is false, so each of those `conditional` places gets a plain one.
   */
  requestPause(conditional: Location[]): void {
    if (this.#seeking) return;
    const seeking = (this.#seeking = { reason: 'pause', moves: 0 });
    const ask = async (isIdle: boolean): Promise<void> => {
      if (this.#seeking !== seeking) return;
      // Pausing inside an evaluation can leave Node deaf to all further requests.
      if (isIdle) await this.#helper.run('pauseSoon', IDLE_URL);
      if (this.#seeking !== seeking) return;
      await Promise.all([this.#skip([]), this.#cdp.send('Debugger.pause')]);
      setTimeout(() => void ask(true).catch(ignore), IDLE_MS).unref();
    };
    const trap = async (location: Location): Promise<void> => {
      const { breakpointId } = await this.#cdp.send('Debugger.setBreakpoint', { location });
      this.#traps.push(breakpointId);
    };
    for (const location of conditional) trap(location).catch(ignore);
    ask(false).catch(ignore);
  }

  /** Makes the next statement of the user's an entry stop. `held` is a pause that cannot be a stop itself. */
  async seekEntry(held?: Pause): Promise<void> {
    this.#seeking = { reason: 'entry', moves: 0 };
    if (!held) return;
    const { breakpointId } = await this.#cdp.send('Debugger.setBreakpoint', { location: held.frame().location });
    this.#traps.push(breakpointId);
  }

  /** The stop that a pause makes, given the one that its breakpoints or its exception make. Else it moves on. */
  async settle(pause: Pause, cause: Stop | undefined, isHold: boolean): Promise<Stop | undefined> {
    await this.returns.onPause(pause.event);
    const isIdle = pause.script?.url === IDLE_URL;
    const seeking = this.#seeking;
    if (cause) return this.#found(seeking?.reason === 'entry' && !pause.thrown ? { ...cause, reason: 'entry' } : cause);
    if (seeking?.reason === 'entry') {
      const isThere = (pause.place.path && !isHold) || ++seeking.moves > MAX_SEEKS;
      return isThere ? this.#found({ reason: 'entry' }) : this.#send('stepInto', [NODE]).then(ignore);
    }
    if (seeking) {
      // With only Node's own frames on the stack, there would be nothing to see.
      const isThere = isIdle || pause.owner !== 'internal' || ++seeking.moves > MAX_PAUSES;
      return isThere ? this.#found({ reason: 'pause' }) : this.#send('resume', []).then(ignore);
    }

    if (this.#step && this.#consumers.isHit(pause)) {
      this.#hasStrayMove = true;
      return this.#follow(undefined);
    }
    if (isHold || isIdle || pause.thrown || pause.event.hitBreakpoints?.length) return this.passOver(pause);
    const isExplained = this.#step?.isPlainEnd(pause);
    if (!isExplained && (await this.#isDebuggerStatement(pause.frame()))) return { reason: 'breakpoint' };
    if (pause.has('Break on start')) return this.passOver(pause);
    if (this.#step) return this.#follow(this.#step.afterMove(pause));
    // Another client of the same inspector has asked for it.
    if (!this.#hasStrayMove) return { reason: 'pause' };
    this.#hasStrayMove = false;
    return this.passOver(pause);
  }

  /** Goes on from a pause that is no stop. V8 has dropped any step, so that is taken up again, and may end here. */
  async passOver(pause: Pause): Promise<Stop | undefined> {
    if (!this.#step) return this.#send('resume', []).then(ignore);
    return this.#follow(await this.#step.afterInterruption(pause));
  }

  async #follow(next: Move | 'resume' | undefined): Promise<Stop | undefined> {
    if (next) return this.#send(next, this.#stepSkips).then(ignore);
    this.#step = undefined;
    return { reason: 'step' };
  }

  #found(stop: Stop): Stop {
    this.#hasStrayMove ||= this.#seeking?.reason === 'pause';
    this.#seeking = undefined;
    return stop;
  }

  async #isDebuggerStatement({ location: start }: Protocol.Debugger.CallFrame): Promise<boolean> {
    const end = { ...start, columnNumber: (start.columnNumber ?? 0) + 1 };
    const locations = await breakLocations(this.#cdp, { start, end });
    return locations.some((each) => each.type === 'debuggerStatement' && isSameLocation(each, start));
  }

  async #send(move: Move | 'resume', skips: string[]): Promise<void> {
    await Promise.all([this.#skip(skips), this.#cdp.send(`Debugger.${move}`)]);
  }

  /** V8 steps through skipped code by itself, and stops when that calls back into the user's. */
  async #skip(wanted: string[]): Promise<void> {
    const patterns = [...wanted, ...this.#alwaysSkipped];
    if (this.#skipped === patterns.join()) return;
    this.#skipped = patterns.join();
    await this.#cdp.send('Debugger.setBlackboxPatterns', { patterns });
  }
}
