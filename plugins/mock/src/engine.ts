import {
  EventChannel,
  messageOf,
  serveDap,
  type Dap,
  type Events,
  type Handlers,
  type LaunchRequest,
  type Rule,
  type Variable,
} from 'debugmcp-plugin-api';
import { assign, evaluate, type Scope } from './expression.ts';
import { Interpreter, type Happening } from './interpreter.ts';
import { RuleBook } from './rules.ts';
import type { Script } from './script.ts';
import { Values } from './values.ts';

/** Lines run between two looks at the event loop, so that an endless script can be paused. */
const SLICE = 1000;
const THREAD = { id: 1, name: 'main' };

/** A plain DAP engine around the interpreter. The host judges its breakpoints, unless it is given `supportsRules`. */
export class MockEngine {
  readonly dap: Dap;
  readonly #script: Script;
  readonly #events = new EventChannel();
  readonly #values = new Values();
  readonly #interpreter: Interpreter;
  readonly #program: Generator<Happening>;
  readonly #rules = new RuleBook(this.#events);
  #lines = new Map<number | undefined, Rule | undefined>();
  #functions = new Set<string>();
  #stopsOnErrors = false;
  /** Stop at the next line that is at most this deep. */
  #goal: { reason: string; depth: number } | undefined;
  #returned: { value: unknown } | undefined;
  #depthAtMove = 0;
  #failure: string | undefined;
  #next: NodeJS.Immediate | undefined;

  constructor(script: Script, request: Omit<LaunchRequest, 'program'>, capabilities: Record<string, boolean> = {}) {
    this.#script = script;
    this.#interpreter = new Interpreter(script, request);
    this.#program = this.#interpreter.run();
    const requests = { ...this.#setUp(request.stopOnEntry, capabilities), ...this.#control(), ...this.#inspection() };
    this.dap = serveDap({ requests, events: this.#events, close: () => clearImmediate(this.#next) });
  }

  returnValue(): Variable | undefined {
    return this.#returned && this.#values.describe('return', this.#returned.value);
  }

  die(reason: string): void {
    clearImmediate(this.#next);
    this.#events.emit({ event: 'closed', body: { reason } });
  }

  #setUp(stopOnEntry: boolean, capabilities: Record<string, boolean>): Handlers {
    const { path, codeLines, functions } = this.#script;
    return {
      initialize: () => ({
        supportsConfigurationDoneRequest: true,
        supportsFunctionBreakpoints: true,
        supportsSetExpression: true,
        supportsLoadedSourcesRequest: true,
        ...capabilities,
      }),
      launch: () => this.#events.emit({ event: 'initialized', body: {} }),
      configurationDone: () => this.#resume(stopOnEntry ? { reason: 'entry', depth: Infinity } : undefined),
      setExceptionBreakpoints: ({ filters }) => (this.#stopsOnErrors = filters.length > 0),
      setBreakpoints: ({ source, breakpoints = [] }) => {
        const isOurs = source.path === path;
        const lines = breakpoints.map(({ line }) => (isOurs ? codeLines.find((code) => code >= line) : undefined));
        this.#rules.report();
        if (isOurs) this.#lines = new Map(lines.map((line, index) => [line, breakpoints[index]?.rule]));
        return { breakpoints: lines.map((line) => ({ id: line, verified: line !== undefined, line })) };
      },
      setFunctionBreakpoints: ({ breakpoints }) => {
        this.#functions = new Set(breakpoints.map(({ name }) => name));
        return {
          breakpoints: breakpoints.map(({ name }) => ({ id: this.#idOf(name), verified: functions.has(name) })),
        };
      },
    };
  }

  #control(): Handlers {
    const { stack } = this.#interpreter;
    return {
      continue: () => this.#resume(undefined),
      stepIn: () => this.#resume({ reason: 'step', depth: Infinity }),
      next: () => this.#resume({ reason: 'step', depth: stack.length }),
      stepOut: () => this.#resume({ reason: 'out', depth: stack.length - 1 }),
      pause: () => (this.#goal = { reason: 'pause', depth: Infinity }),
    };
  }

  #inspection(): Handlers {
    const { stack } = this.#interpreter;
    const source = { path: this.#script.path };
    const scopeOf = (frameId = 0): Scope => stack[frameId]?.scope ?? {};
    return {
      threads: () => ({ threads: [THREAD] }),
      loadedSources: () => ({ sources: [source] }),
      stackTrace: ({ levels }) => ({
        stackFrames: stack
          .slice(0, levels || undefined)
          .map(({ name, line }, id) => ({ id, name, line, column: 1, source })),
      }),
      scopes: ({ frameId }) => ({
        scopes: [{ name: 'Locals', variablesReference: this.#values.referenceTo(scopeOf(frameId)), expensive: false }],
      }),
      variables: (args) => ({ variables: this.#values.children(args) }),
      evaluate: ({ expression, frameId }) => {
        const variable = this.#values.describe(expression, evaluate(expression, scopeOf(frameId)));
        return { ...variable, result: variable.value };
      },
      setExpression: ({ expression, value, frameId }) => {
        const scope = scopeOf(frameId);
        evaluate(expression, scope);
        assign(expression, evaluate(value, scope), scope);
        return this.#values.describe(expression, evaluate(expression, scope));
      },
    };
  }

  #resume(goal: { reason: string; depth: number } | undefined): void {
    this.#goal = goal;
    this.#returned = undefined;
    this.#depthAtMove = this.#interpreter.stack.length;
    this.#next = setImmediate(() => this.#runSlice());
  }

  #runSlice(): void {
    if (this.#failure !== undefined) return this.#exitWithFailure();
    try {
      for (let count = 0; count < SLICE; count++) if (!this.#handle(this.#program.next().value as Happening)) return;
      this.#next = setImmediate(() => this.#runSlice());
    } catch (error) {
      this.#failure = messageOf(error);
      if (this.#stopsOnErrors) this.#stop({ reason: 'exception', text: 'Error', description: this.#failure });
      else this.#exitWithFailure();
    }
  }

  /** Says whether the program runs on. */
  #handle(happening: Happening): boolean {
    if (happening.kind === 'output') {
      this.#events.emit({ event: 'output', body: happening });
      return true;
    }
    if (happening.kind === 'exit') this.#exit(happening.exitCode);
    else if (happening.kind === 'crash') this.die(happening.reason);
    else {
      const stop = this.#stopFor(happening);
      if (!stop) return true;
      this.#stop(stop);
    }
    return false;
  }

  #stopFor(happening: Extract<Happening, { kind: 'line' | 'return' }>): Events['stopped'] | undefined {
    const { stack } = this.#interpreter;
    const goal = this.#goal && stack.length <= this.#goal.depth ? this.#goal.reason : undefined;
    if (happening.kind === 'return') {
      const hasLeft = goal === 'out' || (goal === 'step' && stack.length < this.#depthAtMove);
      if (hasLeft) this.#returned = happening;
      return hasLeft ? { reason: 'step' } : undefined;
    }
    const line = stack[0]?.line ?? 0;
    const { entered = '' } = happening;
    const entryIds = this.#functions.has(entered) ? [this.#idOf(entered)] : [];
    const rule = this.#lines.get(line);
    const show = (text: string): string => this.#values.describe(text, evaluate(text, stack[0]?.scope ?? {})).value;
    const verdict = rule && this.#rules.apply(rule, show);
    if (this.#lines.has(line) && verdict !== 'pass') {
      const ruled = rule && verdict === 'stop' ? [rule.key] : undefined;
      return { reason: goal === 'entry' ? goal : 'breakpoint', hitBreakpointIds: [line, ...entryIds], ruled };
    }
    if (entryIds.length > 0) return { reason: 'function breakpoint', hitBreakpointIds: entryIds };
    return goal ? { reason: goal } : undefined;
  }

  /** Clear of the line breakpoints' ids, which are their lines. */
  #idOf(functionName: string): number {
    return -1 - [...this.#functions].indexOf(functionName);
  }

  #stop(body: Events['stopped']): void {
    this.#rules.report();
    this.#events.emit({ event: 'stopped', body: { ...body, threadId: THREAD.id } });
  }

  #exitWithFailure(): void {
    this.#events.emit({ event: 'output', body: { category: 'stderr', output: `Error: ${this.#failure}\n` } });
    this.#exit(1);
  }

  #exit(exitCode: number): void {
    this.#rules.report();
    this.#events.emit({ event: 'exited', body: { exitCode } });
    this.#events.emit({ event: 'terminated', body: {} });
  }
}
