import type { HitCondition, LoggedValue, Rule, RuleEvents, Tally } from 'debugmcp-plugin-api';
import type { RawTraceEvent } from './tracer.ts';
import type { Viewer } from './viewer.ts';

/** A rule's expressions, as bodies of functions of the variables that a site passes. */
export interface SiteCode {
  params: string[];
  condition: string;
  logged: string[];
}

/** With no key it always stops, and with no code never. */
export interface Slot {
  key?: string;
  code?: SiteCode;
}

export type Report = RuleEvents['logged'] & RuleEvents['tally'] & { traced: RawTraceEvent[] };

/** The object that compiled code and V8's conditions find under a global name, in one of the program's contexts. */
export interface Registry {
  /** For V8's condition. Says whether to stop. */
  apply(key: string, condition: () => unknown, logged: Expression[]): boolean;
  ContextFunction: FunctionConstructor;
  [slot: string]: unknown;
}

export interface RuleRuntime {
  createRegistry(global: typeof globalThis): Registry;
  update(rules: Rule[], slots: Record<string, Slot>): void;
  define(slot: string, action: (this: Registry, ...values: unknown[]) => unknown): void;
  trace(event: RawTraceEvent): void;
  isQuiet(): boolean;
  flush(): void;
  /** At a stop: sends all that is held, ignores passes until `unmute`, and gives the keys of the rules that stopped. */
  settle(): string[];
  unmute(): void;
  /** What the agent evaluates passes no breakpoint. */
  quietly(action: () => unknown): unknown;
  dispose(): void;
}

export interface RuleServices {
  load: typeof process.getBuiltinModule;
  createViewer: () => Viewer;
  picksHit: (condition: HitCondition, hit: number) => boolean;
  send: (report: string) => void;
  /** The name of a script whose pause only lets the server catch up. */
  barrierUrl: string;
  /** The connection does not outlast the program's end. */
  waitsAtExit: boolean;
}

type Expression = (...values: unknown[]) => unknown;

/** Applies breakpoints' rules inside the program, for compiled sites and V8's conditions alike. */
export function createRuleRuntime(services: RuleServices): RuleRuntime {
  const { load, createViewer, picksHit, send } = services;
  const [BATCH, BATCH_MS, BATCHES_AHEAD, RARE_BURST, LOGGED_LENGTH] = [500, 2, 40, 3, 1024];
  const process = load('node:process');
  const { setImmediate } = load('node:timers');
  const barrier = load('node:vm').compileFunction('debugger', [], { filename: services.barrierUrl }) as () => void;
  /** While `isQuiet`, a rule or the agent is running the program's code. */
  const state = { isQuiet: false, isFlushDue: false, isExiting: false };
  const judges = new Map<string, Judge>();
  const registries: WeakRef<Registry>[] = [];
  const stubs: Record<string, unknown> = {};
  let held: Report['hits'] = [];
  let traced: RawTraceEvent[] = [];
  let ruled: string[] = [];
  let [sentAt, fullBatches, burst] = [0, 0, 0];

  /** One pass is `begin`, and then one of `miss`, `fail` and `hit`. Those say whether to stop. */
  class Judge {
    passes = 0;
    hits = 0;
    sent = 0;
    readonly rule: Rule;

    constructor(rule: Rule) {
      this.rule = rule;
    }

    begin(): boolean {
      return !state.isQuiet && (state.isQuiet = true);
    }

    miss(): boolean {
      this.passes++;
      if (!state.isFlushDue) flushSoon();
      return (state.isQuiet = false);
    }

    fail(error: unknown): boolean {
      return this.rule.ignoresErrors && !needsServer(error) ? this.miss() : this.handOver();
    }

    handOver(): boolean {
      state.isQuiet = false;
      return true;
    }

    hit(logged: Expression[], values: unknown[]): boolean {
      const { key, hitCondition, earlierHits } = this.rule;
      const isPicked = !hitCondition || picksHit(hitCondition, earlierHits + this.hits + 1);
      const stops = isPicked && !this.rule.logged;
      const shown = isPicked ? logged.map((each) => preview(each, values)) : [];
      if (shown.includes(undefined)) return this.handOver();
      this.hits++;
      this.miss();
      if (stops) ruled.push(key);
      else if (isPicked) log([key, ...(shown as LoggedValue[])]);
      return stops;
    }
  }

  /** The server knows the names and forms of the source that V8 does not. */
  function needsServer(error: unknown): boolean {
    return /^(ReferenceError: \S+ is not defined$|SyntaxError: (?!.*JSON))/.test(
      createViewer().describe('', error, LOGGED_LENGTH).value,
    );
  }

  /** Nothing, for what only the server can show. */
  function preview(expression: Expression, values: unknown[]): LoggedValue | undefined {
    let result: unknown;
    try {
      result = Reflect.apply(expression, undefined, values);
    } catch (error) {
      return needsServer(error) ? undefined : { error: createViewer().describe('', error, LOGGED_LENGTH).value };
    }
    if (typeof result === 'boolean' || (typeof result === 'number' && !Object.is(result, -0))) return String(result);
    const { value, type, hasHidden, hiddenInside } = createViewer().describe('', result, LOGGED_LENGTH);
    return hasHidden || hiddenInside ? undefined : { value, type };
  }

  /** A rare hit goes at once, so that a kill does not lose it. */
  function log(hit: Report['hits'][number]): void {
    const isFull = held.push(hit) >= BATCH;
    const isSoon = Date.now() - sentAt < BATCH_MS;
    burst = isSoon ? burst + 1 : 0;
    if (!isFull && !state.isExiting && burst > RARE_BURST) return state.isFlushDue ? undefined : flushSoon();
    const mustWait =
      (state.isExiting && services.waitsAtExit) || (held.length > 1 && ++fullBatches % BATCHES_AHEAD === 0);
    flush();
    if (mustWait) barrier();
  }

  function flushSoon(): void {
    state.isFlushDue = true;
    setImmediate(() => {
      state.isFlushDue = false;
      flush();
    }).unref();
  }

  function flush(): void {
    const tallies: Tally[] = [];
    for (const [key, judge] of judges) {
      if (judge.sent !== judge.passes) tallies.push({ key, passes: (judge.sent = judge.passes), hits: judge.hits });
    }
    const report: Report = { hits: held, tallies, traced };
    if (held.length + tallies.length + traced.length === 0) return;
    [held, traced, sentAt] = [[], [], Date.now()];
    send(JSON.stringify(report));
  }

  function onExit(): void {
    state.isExiting = true;
    flush();
    if (services.waitsAtExit && sentAt > 0) barrier();
  }

  /** Each site gets code of its own, which V8 can inline. It is made in the site's context, for that one's globals. */
  function compile(code: SiteCode, key: string, ContextFunction: FunctionConstructor): Expression {
    const judge = judges.get(key);
    if (!judge) return () => !state.isQuiet;
    const params = code.params.join();
    const body = `'use strict';
      const $logged = [${code.logged.map((each) => `(${params}) => ${each}`).join()}];
      return (${params}) => {
        if (!$judge.begin()) return false;
        try { if (!${code.condition}) return $judge.miss(); } catch (error) { return $judge.fail(error); }
        return $judge.hit($logged, [${params}]);
      };\n//# sourceURL=node:debugmcp`;
    try {
      return (new ContextFunction('$judge', body) as (judge: Judge) => Expression)(judge);
    } catch {
      // The program forbids code from strings.
      return () => !state.isQuiet;
    }
  }

  function apply(key: string, condition: () => unknown, logged: Expression[]): boolean {
    const judge = judges.get(key);
    if (!judge?.begin()) return !judge;
    try {
      if (!condition()) return judge.miss();
    } catch (error) {
      return judge.fail(error);
    }
    return judge.hit(logged, []);
  }

  process.prependListener('exit', onExit);
  return {
    createRegistry(global) {
      const registry = { __proto__: stubs, apply, ContextFunction: global.Function } as Registry;
      registries.push(new WeakRef(registry));
      return registry;
    },
    update(rules, slots) {
      for (const rule of rules) if (!judges.has(rule.key)) judges.set(rule.key, new Judge(rule));
      for (const [name, slot] of Object.entries(slots)) {
        const { code, key = '' } = slot;
        stubs[name] =
          code &&
          function (this: Registry, ...values: unknown[]): unknown {
            return (this[name] = compile(code, key, this.ContextFunction))(...values);
          };
        for (const each of registries) {
          const registry = each.deref();
          if (registry && Object.hasOwn(registry, name)) registry[name] = stubs[name];
        }
      }
      flush();
    },
    define: (slot, action) => void (stubs[slot] = action),
    trace(event) {
      if (traced.push(event) >= BATCH || state.isExiting) flush();
      else if (!state.isFlushDue) flushSoon();
    },
    isQuiet: () => state.isQuiet,
    flush,
    settle() {
      flush();
      state.isQuiet = true;
      return ruled.splice(0);
    },
    unmute() {
      state.isQuiet = false;
      ruled = [];
    },
    quietly(action) {
      const wasQuiet = state.isQuiet;
      state.isQuiet = true;
      try {
        return action();
      } finally {
        state.isQuiet = wasQuiet;
      }
    },
    dispose() {
      process.off('exit', onExit);
      state.isQuiet = true;
    },
  };
}
