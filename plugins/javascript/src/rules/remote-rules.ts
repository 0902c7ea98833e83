import { compileFunction, runInNewContext } from 'node:vm';
import { picksHit, type EventChannel, type Rule } from 'debugmcp-plugin-api';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { runInTarget } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import { createContexts, type Contexts } from '../in-target/contexts.ts';
import { HELPER_URL } from '../in-target/helper.ts';
import { createRuleRuntime, type Report, type RuleRuntime, type Slot } from '../in-target/rules.ts';
import { createTracer, type RawTraceEvent, type Tracer } from '../in-target/tracer.ts';
import { INJECTED_FOLDER } from '../launch/injected-files.ts';
import { REGISTRY } from '../recorder/script.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { Position } from '../scripts/syntax.ts';

type Runtime = RuleRuntime & Contexts & Tracer;

export const [BARRIER_URL, TRACE_END_URL] = ['<barrier>', '<end of trace>'];
/** A program that never yields to its event loop cannot send what it holds, so it is asked. */
const [LOGGED_MS, TALLY_MS] = [80, 1000];

/** The runtime that applies rules in one process or worker. A run that has no use for it never loads it. */
export class RemoteRules {
  /** A global binding that is no property of `globalThis`. It cannot be taken back, so each session has its own. */
  readonly registry = REGISTRY + Math.random().toString(36).slice(2, 8);
  readonly expression: string;
  onTraced: ((events: RawTraceEvent[]) => void) | undefined;
  readonly #cdp: Cdp;
  readonly #helper: RemoteHelper;
  readonly #waitsAtExit: boolean;
  readonly #onInstalled: () => Promise<void>;
  readonly #contexts = new Map<number | undefined, Promise<unknown>>();
  readonly #sentKeys = new Set<string>();
  readonly #sentSlots = new Map<string, string>();
  #installing: Promise<void> | undefined;
  /** Those of the rules in force. A rule that goes sends its last tally. */
  #keys = '';
  #isInstalled = false;
  #isStopped = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    cdp: Cdp,
    helper: RemoteHelper,
    events: EventChannel,
    waitsAtExit: boolean,
    onInstalled: () => Promise<void>,
  ) {
    this.#cdp = cdp;
    this.#helper = helper;
    this.#waitsAtExit = waitsAtExit;
    this.#onInstalled = onInstalled;
    this.expression = `${helper.expression}.rules`;
    cdp.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name !== `${this.registry}send`) return;
      const { hits, tallies, traced } = JSON.parse(payload) as Report;
      if (traced.length > 0) this.onTraced?.(traced);
      if (hits.length > 0) events.emit({ event: 'logged', body: { hits } });
      if (tallies.length > 0) events.emit({ event: 'tally', body: { tallies } });
    });
    cdp.on('resuming', () => {
      if (!this.#isStopped) return;
      this.#isStopped = false;
      this.unmuteIfRunning();
    });
    cdp.on('closed', () => clearInterval(this.#timer));
  }

  get isInstalled(): boolean {
    return this.#isInstalled;
  }

  /** Fails in a target that Node has not set up yet. It can be tried again. */
  install(): Promise<void> {
    return (this.#installing ??= this.#install().catch((error: unknown) => {
      this.#installing = undefined;
      throw error;
    }));
  }

  async call<Method extends keyof Runtime>(
    method: Method,
    ...args: Parameters<Runtime[Method]>
  ): Promise<ReturnType<Runtime[Method]>> {
    const code = `${this.expression}.${method}(${JSON.stringify(args).slice(1, -1)})`;
    return (await runInTarget(this.#cdp, code)).value as ReturnType<Runtime[Method]>;
  }

  /** `rules` are all that are in force. A slot that is left out stays as it is. */
  async update(rules: Rule[], slots: Map<string, Slot>): Promise<void> {
    if (!this.#isInstalled && rules.length + slots.size === 0) return;
    await this.install();
    clearInterval(this.#timer);
    const ask = (): void => void (this.#isStopped || this.call('flush').catch(ignore));
    if (rules.length > 0)
      this.#timer = setInterval(ask, rules.some(({ logged }) => logged) ? LOGGED_MS : TALLY_MS).unref();
    const keys = rules.map(({ key }) => key).join();
    const fresh = rules.filter(({ key }) => !this.#sentKeys.has(key) && this.#sentKeys.add(key));
    const changed = [...slots].filter(([name, slot]) => this.#sentSlots.get(name) !== JSON.stringify(slot));
    for (const [name, slot] of changed) this.#sentSlots.set(name, JSON.stringify(slot));
    if (fresh.length + changed.length > 0 || keys !== this.#keys)
      await this.call('update', fresh, Object.fromEntries(changed));
    this.#keys = keys;
  }

  /** Declares the registry in one of the program's contexts, if it is not there. */
  async declareIn(contextId: number): Promise<void> {
    if (!this.#isInstalled || contextId === this.#helper.mainContextId) return;
    const code = `let ${this.registry} = ((process) => ${this.expression})(require('node:process')).join(this)`;
    if (!this.#contexts.has(contextId))
      this.#contexts.set(contextId, runInTarget(this.#cdp, code, { contextId }).catch(ignore));
    await this.#contexts.get(contextId);
  }

  /** Call before a stop is shown. Gives the keys of the rules that made it. */
  async settle(): Promise<string[] | undefined> {
    this.#isStopped = true;
    return this.#isInstalled ? this.call('settle').catch(ignore) : undefined;
  }

  unmuteIfRunning(): void {
    if (this.#isInstalled && !this.#isStopped) this.call('unmute').catch(ignore);
  }

  /** The condition of a breakpoint of V8's that applies a rule. Where there is no registry, the host gets the pass. */
  conditionFor({ key, condition = 'true', logged = [] }: Rule, path?: string): string {
    if (path && !/\.[cm]?js$/.test(path) && [condition, ...logged].some(mayMeanOtherwise)) return 'true';
    const [test, values] = [toFunction(condition), logged.map(toFunction).join()];
    return `typeof ${this.registry} === 'undefined' || ${this.registry}.apply(${JSON.stringify(key)}, ${test}, [${values}])`;
  }

  /** The same for a place in a loaded script, with the names that its compiler has given. */
  async conditionAt(rule: Rule, scripts: Scripts, script: Script, { line, column }: Position): Promise<string> {
    await scripts.readOwnMaps([script]);
    if (!script.map) return this.conditionFor(rule, script.path);
    const { namesAt } = await import('../expressions/script-places.ts');
    const names = await namesAt(scripts, { scriptId: script.id, lineNumber: line, columnNumber: column });
    const [condition, ...logged] = [rule.condition ?? 'true', ...(rule.logged ?? [])].map((each) =>
      names.toGenerated(each),
    );
    return this.conditionFor({ ...rule, condition, logged });
  }

  async #install(): Promise<void> {
    const { registry } = this;
    const helper = this.#helper.expression;
    await this.#helper.install();
    const code = `(load, createViewer, send) => {
      const runtime = (${createRuleRuntime.toString()})({
        load, createViewer, send, picksHit: ${picksHit.toString()},
        barrierUrl: '${BARRIER_URL}', waitsAtExit: ${this.#waitsAtExit},
      });
      const contexts = (${createContexts.toString()})(load, runtime, '${registry}', ${JSON.stringify(INJECTED_FOLDER)});
      return { ...runtime, ...contexts, ...(${createTracer.toString()})(runtime, createViewer, load, '${TRACE_END_URL}') };
    }\n//# sourceURL=${HELPER_URL}`;
    const send = `${registry}send`;
    await Promise.all([
      this.#cdp.send('Runtime.addBinding', { name: send, executionContextId: this.#helper.mainContextId }),
      runInTarget(
        this.#cdp,
        `let ${registry} = ${helper}.startRules(${JSON.stringify(code)}, ${send}).join(this); delete this.${send}`,
      ),
      this.#onInstalled(),
    ]);
    this.#isInstalled = true;
    if (this.#isStopped) await this.call('settle');
  }
}

/** In TypeScript, `f<T>(x)` is a call, and a name such as `fetch` may be an import that the compiler has renamed. */
function mayMeanOtherwise(expression: string): boolean {
  const names = expression.match(/(?<![\w$.])[a-zA-Z]\w*/g) ?? [];
  const isNodes = (name: string): boolean => name in globalThis && !runInNewContext(`'${name}' in this`);
  return /<[^]*>\s*[(`]/.test(expression) || names.some(isNodes);
}

/** V8 takes a condition that does not compile for a false one, so a doubtful one is compiled when it runs. */
function toFunction(expression: string): string {
  // V8 gives `undefined` for a `this` that it has dropped, and for `typeof` a variable. An error has the server judge.
  const reads = [...expression.matchAll(/\btypeof[\s(]+(?!this\b)([\w$]+)/g)].map(([, name]) => `${name}, `);
  if (/\bthis\b/.test(expression)) reads.push('this ?? dropped$this, ');
  const code = `() => (${reads.join('')}${expression}\n)`;
  try {
    compileFunction(`'use strict'; [${code}]; if (${expression}\n);`);
    return code;
  } catch {
    return `() => eval(${JSON.stringify(expression)})`;
  }
}
