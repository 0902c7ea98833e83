import type { Program } from 'acorn';
import type { Body, Events } from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, runInTarget, summaryOf } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import { pastFrame, stackOfError } from '../engine/past-frames.ts';
import type { Pause, Stack } from '../engine/pause.ts';
import type { Settings } from '../engine/settings.ts';
import { FATAL_HANDLER } from '../injected/command-config.ts';
import { classify } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import { TestProcess } from '../tests/test-process.ts';
import type { CatchPrediction, ParsedSite } from './catch-prediction.ts';
import { errorLineAt } from './error-line.ts';
import { SavedStacks } from './saved-stacks.ts';
import { ServerTraps } from './server-errors.ts';
import { isUser, lateAssertionPathOf, siteAt, unwindPathsOf, wasMadeHere, type UnwindSite } from './unwind-paths.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;

/** Each pause at a caught exception costs the program some milliseconds. After so many, Node's word has to do. */
const MAX_CAUGHT_PAUSES = 1000;
/** V8 runs such code whenever it pauses at an error. */
const OBSERVES_ERRORS = /\bprepareStackTrace\s*=[^=]|\bget\s+(message|stack)\s*\(/;
const SAVED =
  'Node found this error unhandled after its frames had ended. They are shown as they were when it was thrown.';
const LATE =
  'The assertion failed while the test waited for it, and V8 shows no variables of a function that waits. ' +
  'To see them, set a breakpoint there and restart.';
const NOT_SAVED =
  'Node found this error unhandled after its frames had ended. The stack shows where it was made, with no variables. ' +
  'To see them, set a breakpoint there and restart.';

/**
 * Decides which exceptions stop the program. V8 predicts whether one will be caught, and errs both ways: Node's
 * loader seems to catch all that an ES module's top level throws, and a promise may get its handler later. So the
 * program stops at a throw only when the source shows that nothing can catch it, or that it fails a test. Any other
 * error stops it when Node is about to end it.
 */
export class Exceptions {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #helper: RemoteHelper;
  readonly #settings: Settings;
  readonly #tests: TestProcess;
  readonly #serverTraps: ServerTraps;
  readonly #savedStacks: SavedStacks;
  readonly #programs = new Map<object | undefined, Program | undefined>();
  /** The scripts that Node's loader of ES modules starts the program with. */
  #entryScripts = new Set<Script | undefined>();
  #wanted: 'none' | 'uncaught' | 'all' = 'none';
  #hasBegun = false;
  #isServing = false;
  #hasTraceCode = false;
  #caughtPauses = 0;
  #lastThrow: { location: Protocol.Debugger.Location; summary: string } | undefined;
  #fatalTrap: Promise<string | undefined> | undefined;
  #shown: { thrown: RemoteObject; isUncaught: boolean } | undefined;

  constructor(cdp: Cdp, scripts: Scripts, helper: RemoteHelper, settings: Settings) {
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#helper = helper;
    this.#settings = settings;
    this.#savedStacks = new SavedStacks(cdp);
    this.#serverTraps = new ServerTraps(cdp);
    this.#tests = new TestProcess(cdp, scripts, settings, () => void (this.#hasBegun && this.begin().catch(ignore)));
  }

  get mayRunTests(): boolean {
    return this.#tests.mayRunTests;
  }

  async want(filters: string[]): Promise<void> {
    this.#wanted = (['all', 'uncaught'] as const).find((state) => filters.includes(state)) ?? 'none';
    // A program that fails to load is a failed launch, not a stop inside Node's loader.
    if (this.#hasBegun) await this.#apply();
  }

  async watchCaught(hasTraceCode: boolean): Promise<void> {
    this.#hasTraceCode = hasTraceCode;
    if (this.#hasBegun) await this.#apply();
  }

  /** Call when the program's code is about to run. `atEntry` is the pause before its entry script does. */
  async begin(atEntry?: { pause: Pause; held: Script | undefined }): Promise<void> {
    this.#hasBegun = true;
    await this.#tests.detect(atEntry?.held);
    if (atEntry?.pause.isUnderModuleLoader) {
      const all = this.#scripts.all.filter((script) => script.isModule || script === atEntry.held);
      if (all.some((script) => classify(script) === 'user')) this.#entryScripts = new Set(all);
      await this.#spareObservers(all);
    }
    await this.#apply();
  }

  /** At a pause on a throw. */
  async stopAt(pause: Pause): Promise<Events['stopped'] | undefined> {
    const { thrown } = pause;
    // The loader only passes on what a module threw.
    if (!thrown || (pause.owner === 'internal' && pause.isUnderModuleLoader)) return undefined;
    this.#lastThrow = { location: pause.frame().location, summary: summaryOf(thrown) };
    const prediction = (await this.#predictLate(pause)) ?? (await this.#predict(pause));
    const isUncaught = await this.#isUncaught(prediction, pause);
    if (isUncaught && pause.userFrames.length === 0) {
      // Vitest throws it once more, from the promise's `catch`.
      if (this.#shown && isRethrown(pause, this.#shown.thrown)) return undefined;
      await this.#showAssertion(pause);
    }
    if (isUncaught || (this.#wanted === 'all' && (pause.owner === 'user' || !this.#settings.justMyCode))) {
      this.#shown = { thrown, isUncaught };
      return { reason: 'exception' };
    }
    if (prediction === 'unknown' || this.#isServing) this.#savedStacks.save(pause);
    if (!thrown.uncaught && ++this.#caughtPauses === MAX_CAUGHT_PAUSES) await this.#apply();
    return undefined;
  }

  /** Whether this is the pause before Node deals with an error that nothing caught. */
  async isFatalTrap({ event }: Pause): Promise<boolean> {
    return Boolean(event.hitBreakpoints?.length && event.hitBreakpoints.includes((await this.#fatalTrap) ?? ''));
  }

  async stopAtFatalTrap(pause: Pause): Promise<Events['stopped'] | undefined> {
    if (await this.#helper.run('handlesUncaught', false)) return undefined;
    const objectId = pause.frame().scopeChain[0]?.object.objectId ?? '';
    const { result } = await this.#cdp.send('Runtime.getProperties', { objectId, ownProperties: true });
    const [thrown, isRejection] = result.map(({ value }) => value);
    if (thrown && !this.#settings.isWorker)
      await this.#restoreErrorLine(pause, result[0]?.name ?? '', thrown, isRejection?.value === true).catch(ignore);
    if (this.#wanted === 'none' || this.#tests.isUnderTest || !thrown || this.#shown?.isUncaught) return undefined;
    if (this.#shown && summaryOf(this.#shown.thrown) === summaryOf(thrown)) return undefined;
    const saved = await this.#savedStacks.find(thrown);
    const stack = saved ?? (await stackOfError(thrown.description ?? '', this.#scripts));
    if (stack) {
      await pause.showInstead(stack);
      this.#settings.warn(saved ? SAVED : NOT_SAVED);
    }
    this.#shown = { thrown, isUncaught: true };
    return { reason: 'exception' };
  }

  /** Gives the exception behind a response with status 500, if this pause is for one. */
  async stopAtServerTrap(pause: Pause): Promise<Events['stopped'] | undefined> {
    const kind = await this.#serverTraps.kindOf(pause);
    if (kind === 'firstRequest') {
      this.#isServing = true;
      await this.#spareObservers(this.#scripts.all);
      await this.#apply();
    }
    const found = kind === 'failure' && this.#wanted === 'uncaught' && (await this.#findServerError(pause));
    if (!found) return undefined;
    this.#savedStacks.expire();
    await pause.showInstead(found.stack);
    this.#shown = { thrown: found.thrown, isUncaught: false };
    return { reason: 'exception', isHandled: true };
  }

  describe(): Body<'exceptionInfo'> {
    if (!this.#shown) throw new Error('the program is not paused on an exception');
    const { thrown, isUncaught } = this.#shown;
    const summary = summaryOf(thrown);
    const [named = '', name] = (thrown.subtype === 'error' && /^([\w$]+)(?: \[\w+\])?(?:: |$)/.exec(summary)) || [];
    const { className = thrown.type } = thrown;
    return {
      exceptionId: className === 'Error' ? (name ?? className) : className,
      description: summary.slice(named.length).replace(/\p{Cc}\[[\d;]*m/gu, ''),
      breakMode: isUncaught ? 'unhandled' : 'always',
    };
  }

  /** Node shows where an exception was last thrown, and where a rejection's error was made. */
  async #restoreErrorLine(pause: Pause, variable: string, thrown: RemoteObject, isRejection: boolean): Promise<void> {
    if (!this.#scripts.all.some(({ rewritten }) => rewritten)) return;
    const made = (await stackOfError(thrown.description ?? '', this.#scripts))?.callFrames[0]?.location;
    const isSeen = this.#lastThrow?.summary === summaryOf(thrown) && !(isRejection && made);
    const location = isSeen ? this.#lastThrow?.location : made;
    // A location is found by its line alone.
    const column = isSeen ? undefined : Number(/^\s+at .*:(\d+)\)?$/m.exec(thrown.description ?? '')?.[1]) - 1;
    const text = location && (await errorLineAt(location, await this.#helper.run('errorStyle'), this.#scripts, column));
    if (!text) return;
    if (thrown.subtype !== 'error') return this.#helper.run('printError', `\n${text}`);
    const expression = `require('internal/errors').setArrowMessage(${variable}, ${JSON.stringify(text)})`;
    await this.#cdp.send('Debugger.evaluateOnCallFrame', { callFrameId: pause.frame().callFrameId, expression });
  }

  async #findServerError(pause: Pause): Promise<{ thrown: RemoteObject; stack: Stack } | undefined> {
    const atHand = await this.#serverTraps.errorsAt(pause);
    for (const thrown of atHand) {
      const stack = await this.#savedStacks.find(thrown);
      if (stack) return { thrown, stack };
    }
    // A framework may send the response later, from a callback. Then it is for the error that has just left the user's code.
    const thrown = atHand[0] ?? (await this.#savedStacks.newest());
    const stack =
      thrown &&
      (await (atHand[0] ? stackOfError(thrown.description ?? '', this.#scripts) : this.#savedStacks.find(thrown)));
    if (!stack) return undefined;
    const sites = stack.callFrames.map(({ location }) => siteAt(location, this.#scripts));
    const { predictCatch } = await import('./catch-prediction.ts');
    // A catch further out than the framework is not the handler's.
    const inner = sites.slice(Math.max(sites.findIndex(isUser), 0));
    const end = inner.findIndex(({ script }) => classify(script ?? {}) === 'library');
    const own = await this.#parse(inner.slice(0, end < 0 ? undefined : end).filter(isUser));
    return own.length > 0 && (atHand[0] || predictCatch(own, () => false) !== 'caught') ? { thrown, stack } : undefined;
  }

  /** Makes no more pauses at caught errors if the user's code among these would notice. */
  async #spareObservers(scripts: Script[]): Promise<void> {
    const own = scripts.filter((script) => classify(script) === 'user');
    const sources = await Promise.all(own.map(({ id }) => this.#scripts.sourceOf(id)));
    if (sources.some((source = '') => OBSERVES_ERRORS.test(source))) this.#caughtPauses = MAX_CAUGHT_PAUSES;
  }

  async #predictLate(pause: Pause): Promise<CatchPrediction | undefined> {
    const path = this.#tests.isTesting && lateAssertionPathOf(pause, this.#scripts);
    return path
      ? (await import('./catch-prediction.ts')).predictCatch(await this.#parse(path), () => false)
      : undefined;
  }

  async #showAssertion(pause: Pause): Promise<void> {
    const [made] = pause.asyncStacks;
    if (!made || !this.#tests.isTesting || !lateAssertionPathOf(pause, this.#scripts)) return;
    const callFrames = made.callFrames.map(({ functionName, scriptId, lineNumber, columnNumber }) =>
      pastFrame({ functionName, location: { scriptId, lineNumber, columnNumber } }),
    );
    await pause.showInstead({ callFrames, asyncStackTrace: made.parent });
    this.#settings.warn(LATE);
  }

  async #apply(): Promise<void> {
    const { isTesting } = this.#tests;
    const watchesCaught = this.#entryScripts.size > 0 || this.#isServing;
    const needsCaught = isTesting || this.#hasTraceCode || (watchesCaught && this.#caughtPauses < MAX_CAUGHT_PAUSES);
    const state = this.#wanted === 'uncaught' && needsCaught ? 'all' : this.#wanted;
    if (state !== 'none' || !this.#settings.isAttached) this.#fatalTrap ??= this.#trapFatal().catch(ignore);
    // A test that asks for a 500 says itself whether that is wrong.
    const watchesServer = state !== 'none' && !isTesting && !this.#settings.isAttached;
    await Promise.all([
      this.#fatalTrap,
      watchesServer && this.#serverTraps.install(),
      this.#cdp.send('Debugger.setPauseOnExceptions', { state }),
    ]);
  }

  async #trapFatal(): Promise<string> {
    const handler = `${bindingOf('inspector')}.${FATAL_HANDLER} ?? process._fatalException`;
    const { objectId = '' } = await runInTarget(this.#cdp, handler, {});
    return (await this.#cdp.send('Debugger.setBreakpointOnFunctionCall', { objectId })).breakpointId;
  }

  async #isUncaught(prediction: CatchPrediction, pause: Pause): Promise<boolean> {
    if (prediction === 'caught' || prediction === 'unknown' || this.#tests.isUnderTest) return false;
    // A test runner handles such errors by failing the run.
    if (this.#tests.isTesting) return !(await this.#tests.forgives(pause));
    return !(await this.#helper.run('handlesUncaught', prediction === 'dropped').catch(ignore));
  }

  async #predict(pause: Pause): Promise<CatchPrediction> {
    // With none of the program's frames on the stack, there is nothing to show or to read.
    if (pause.owner === 'internal') return 'unknown';
    const seemsUncaught = pause.thrown?.uncaught ?? false;
    const isRejection = pause.has('promiseRejection');
    const canEndBadly = ({ script, failsTest, mayBeTest }: UnwindSite): boolean =>
      failsTest || mayBeTest || this.#entryScripts.has(script);
    const paths = unwindPathsOf(pause, this.#scripts, this.#tests.isTesting).filter(
      (path) => seemsUncaught || path.some(canEndBadly),
    );
    if (paths.length === 0) return 'unknown';

    const { predictCatch, mayDiscard } = await import('./catch-prediction.ts');
    if (seemsUncaught && !isRejection) {
      const own = paths.at(-1)?.slice(0, pause.depth) ?? [];
      const sites = await this.#parse(own.filter(isUser));
      return sites.some(mayDiscard) ? 'unknown' : 'uncaught';
    }
    // A test gets no second chance to stop, so there a call has to look like `reject`.
    const mayReject = (callee: string): boolean =>
      isRejection && !wasMadeHere(pause) && (!this.#tests.isTesting || /(^|\.)_?rej\w*$|Reject$/.test(callee));
    for (const path of paths) {
      const testAt = path.findIndex(({ failsTest }) => failsTest);
      const prediction = predictCatch(await this.#parse(testAt < 0 ? path : path.slice(0, testAt + 1)), mayReject);
      if (prediction !== 'unknown') return prediction;
    }
    return 'unknown';
  }

  async #parse(sites: UnwindSite[]): Promise<ParsedSite[]> {
    const { parseScript } = await import('./catch-prediction.ts');
    const versionOf = (script?: Script): object | undefined => script?.rewritten?.text ?? script;
    for (const { script } of sites) {
      if (!script || this.#programs.has(versionOf(script))) continue;
      this.#programs.set(versionOf(script), parseScript((await this.#scripts.sourceOf(script.id)) ?? ''));
    }
    return sites.map((site) => ({
      ...site,
      program: this.#programs.get(versionOf(site.script)),
      isFatal: this.#entryScripts.has(site.script),
    }));
  }
}

function isRethrown(pause: Pause, shown: RemoteObject): boolean {
  return pause.asyncStacks[0]?.description === 'Promise.catch' && pause.thrown?.className === shown.className;
}
