import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, readProperty, readScope, runInTarget } from '../cdp/evaluate.ts';
import type { Pause } from '../engine/pause.ts';
import type { Settings } from '../engine/settings.ts';
import { mayStillPass } from '../in-target/retries.ts';
import { RUNNER_HOOKS } from '../injected/command-config.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';

const HOOKS = `${bindingOf('inspector')}.${RUNNER_HOOKS}`;
const RUNS_TESTS =
  /^node:internal\/test_runner\/harness|\/node_modules\/(jest-(circus|jasmine2|runtime)\/|@vitest\/runner\/|mocha\/lib\/runner\.)/;
/** What Mocha and Vitest throw to skip a test. */
const SKIPS = /^Pending(Error)?$/;
/** No time limit notices a pause that is shorter. */
const SHORT_PAUSE_MS = 20;

/** Knows whether a process or worker runs tests, and under a command keeps the runner's clock still during pauses. */
export class TestProcess {
  isTesting = false;
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #settings: Settings;
  #hasRunner: boolean;
  #pausedAt = 0;

  /** `onRunner` is called when a runner turns up, which may be after the program has begun. */
  constructor(cdp: Cdp, scripts: Scripts, settings: Settings, onRunner: () => void) {
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#settings = settings;
    this.#hasRunner = settings.command?.isTest ?? false;
    if (!settings.command) return;
    cdp.on('Debugger.scriptParsed', ({ url }) => {
      if (this.#hasRunner || !RUNS_TESTS.test(url)) return;
      this.#hasRunner = true;
      onRunner();
    });
    cdp.on('Debugger.paused', () => (this.#pausedAt = performance.now()));
    cdp.on('resuming', () => {
      const ms = Math.round(performance.now() - this.#pausedAt);
      if (this.isTesting && ms >= SHORT_PAUSE_MS) runInTarget(cdp, `${HOOKS}.skipTime(${ms})`).catch(ignore);
    });
  }

  /** It is known before the first test file runs. */
  get mayRunTests(): boolean {
    return this.isTesting || this.#hasRunner || this.#settings.testFile !== undefined;
  }

  /** A test may start a program to see it fail. If that is not what it wants, its own assertion stops. */
  get isUnderTest(): boolean {
    return !this.isTesting && (this.#settings.command?.isUnderTest ?? false);
  }

  /** `entry` is the program's first script, when that is about to run. */
  async detect(entry: Script | undefined): Promise<void> {
    const { command, testFile } = this.#settings;
    if (!command) return void (this.isTesting ||= entry !== undefined && testFile !== undefined);
    const source = (!this.#hasRunner && entry && (await this.#scripts.sourceOf(entry.id))) || '';
    if (this.isTesting || !(this.#hasRunner || /["']node:test["']/.test(source))) return;
    this.isTesting = true;
    await this.#beginHooks().catch(ignore);
  }

  /** Whether the error that leaves a test does not fail it: the test is skipped, meant to fail, or tried again. */
  async forgives(pause: Pause): Promise<boolean> {
    if (SKIPS.test(pause.thrown?.className ?? '')) return true;
    const contextId =
      this.#scripts.get(pause.userFrames[0]?.location.scriptId ?? '')?.contextId ?? pause.script?.contextId;
    const answers = await Promise.all([
      runInTarget(this.#cdp, `(${mayStillPass.toString()})(globalThis)`, { contextId }).catch(ignore),
      runInTarget(this.#cdp, `${HOOKS}?.willRetry()`).catch(ignore),
    ]);
    return answers.some((answer) => answer?.value === true);
  }

  /** Node's pending timers can be reached only through the scope of one of its functions. */
  async #beginHooks(): Promise<void> {
    const [clear, hooks] = await Promise.all([
      runInTarget(this.#cdp, "(process.getBuiltinModule ?? require)('node:timers').clearTimeout", {}),
      runInTarget(this.#cdp, HOOKS, {}),
    ]);
    const lists = await readProperty(this.#cdp, await readScope(this.#cdp, clear.objectId), 'timerListMap');
    await this.#cdp.send('Runtime.callFunctionOn', {
      objectId: hooks.objectId,
      functionDeclaration: 'function (lists) { this.begin(lists); }',
      arguments: [{ objectId: lists }],
      silent: true,
    });
  }
}
