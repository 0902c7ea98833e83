import {
  DebugError,
  EventChannel,
  Handles,
  isDebugError,
  serveDap,
  type Capabilities,
  type Child,
  type Context,
  type Events,
  type Handlers,
  type Plan,
} from 'debugmcp-plugin-api';
import { Breakpoints } from '../breakpoints/breakpoints.ts';
import { Sites } from '../breakpoints/sites.ts';
import { Watchpoints } from '../breakpoints/watchpoints.ts';
import type { Delve } from '../delve/client.ts';
import type { Options } from '../options.ts';
import type { CompiledRule } from '../rewriting/rewriter.ts';
import { Board } from '../rules/board.ts';
import { GuardExit } from '../rules/guard-exit.ts';
import { findGuards } from '../rules/guards.ts';
import { Rules } from '../rules/rules.ts';
import { Callbacks } from './callbacks.ts';
import { Control, exitOf } from './control.ts';
import { panicTrap, type Trap } from './failures.ts';
import { Goals } from './goals.ts';
import { GoroutineEnd } from './goroutine-end.ts';
import { Goroutines, type Frame } from './goroutines.ts';
import { Inspection } from './inspection.ts';
import { isRecorders, Packages } from './packages.ts';
import { recoveredTrap } from './recovered.ts';
import { meansDeath } from './runner.ts';
import { RuntimeExit } from './runtime-exit.ts';
import { Stops } from './stops.ts';
import { unreapedStatus } from './unreaped.ts';

/** What differs between a launch, the two kinds of attach, and a core dump. */
export interface Setting {
  /** Lets the program go, or announces its first stop. */
  begin(engine: Engine): void | Promise<void>;
  /** Lets go of a halted program that has no breakpoints of ours left. */
  leave?(terminate: boolean): Promise<unknown>;
  /** Told before a watchpoint is set, and after the last is cleared. */
  onWatching?(isWatching: boolean): void;
  /** Delve has gone without letting go of the program. Gives the reason that the agent is told. */
  onLost?(reason: string): Promise<string>;
  /** The program has ended, and the host is about to be told. */
  afterExit?(): Promise<unknown>;
  /** The program, and the Delve that we started for it. */
  local?: { pid: number; child: Child };
  traps?: Trap[];
  /** Those that its build was asked to compile in. */
  rules?: CompiledRule[];
  /** Why the program cannot move. */
  frozen?: DebugError;
  /** For the console. */
  dlv?: string;
  /** The program's file, where it is known. */
  binary?: string;
}

const CAPABILITIES: Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsFunctionBreakpoints: true,
  supportsExceptionInfoRequest: true,
  supportsSetExpression: true,
  supportsLoadedSourcesRequest: true,
  supportsDataBreakpoints: true,
  supportsReadMemoryRequest: true,
  supportsDisassembleRequest: true,
  supportsSteppingGranularity: true,
  supportsRawCommand: true,
  supportsRules: true,
};

const LIVENESS_CHECK_MS = 400;

/** Serves DAP from a headless Delve. */
export class Engine {
  readonly events = new EventChannel();
  readonly control: Control;
  readonly stops: Stops;
  readonly sites: Sites;
  readonly packages: Packages;
  readonly #delve: Delve;
  readonly #setting: Setting;
  readonly #frames = new Handles<Frame>();
  readonly #goroutines: Goroutines;
  readonly #breakpoints: Breakpoints;
  readonly #rules: Rules;
  readonly #watchpoints: Watchpoints;
  readonly #runtimeExit: RuntimeExit;
  readonly #inspection: Inspection;
  #hasExited = false;
  #hasLeft = false;
  #wasUnreaped = false;

  static async open(delve: Delve, setting: Setting, context: Context<Options>): Promise<Engine> {
    const engine = new Engine(delve, await Packages.read(delve), setting, context);
    const nameInBinary = (path: string): Promise<string> => engine.#breakpoints.nameInBinary(path);
    const guards = await findGuards(setting.rules ?? [], nameInBinary, delve, engine.packages);
    if (guards.length > 0 && setting.local) {
      engine.#rules.useGuards(guards, new Board(await context.tempDir(), setting.local.pid));
      engine.#goroutines.mayBeInRecorder = true;
    }
    return engine;
  }

  private constructor(delve: Delve, packages: Packages, setting: Setting, context: Context<Options>) {
    this.#delve = delve;
    this.packages = packages;
    this.#setting = setting;
    const warn = (message: string): void => context.warn(message);
    const sites = (this.sites = new Sites(delve));
    const rules = (this.#rules = new Rules(sites, this.events.emit));
    const breakpoints = (this.#breakpoints = new Breakpoints(delve, sites, packages, rules));
    const watchpoints = (this.#watchpoints = new Watchpoints(delve, sites));
    const goroutines = (this.#goroutines = new Goroutines(delve, this.#frames, warn));
    const goals = new Goals(sites);
    const runtimeExit = (this.#runtimeExit = new RuntimeExit({ delve, sites, goals, goroutines, packages }));
    const guardExit = new GuardExit(rules, sites, goroutines);
    const stops = new Stops({
      delve,
      sites,
      breakpoints,
      watchpoints,
      goroutines,
      packages,
      goals,
      rules,
      guardExit,
    });
    this.stops = stops;
    const hooks = { onMove: () => this.#forget(), onExit: (exit: Events['exited']) => this.#finish(exit) };
    this.control = new Control({
      delve,
      goroutines,
      stops,
      goals,
      callbacks: new Callbacks({ delve, goals, goroutines, packages }),
      goroutineEnd: new GoroutineEnd({ delve, goals, goroutines, packages }),
      runtimeExit,
      watchpoints,
      rules,
      guardExit,
      emit: this.events.emit,
      warn,
      ...hooks,
    });
    const { runner } = this.control;
    const { dlv, binary, frozen } = setting;
    this.#inspection = new Inspection(
      { delve, runner, rules, sites, goroutines, packages, frames: this.#frames, dlv, binary, frozen },
      context,
    );

    const livenessCheck = frozen ? undefined : setInterval(() => this.#checkAlive(), LIVENESS_CHECK_MS);
    void delve.closed.then(async (reason) => {
      clearInterval(livenessCheck);
      rules.close();
      if (this.#hasExited) return;
      const told = (!this.#hasLeft && (await setting.onLost?.(reason))) || reason;
      this.events.emit({ event: 'closed', body: { reason: told } });
    });
  }

  get plan(): Plan {
    const requests = {
      ...this.#immediate(),
      ...this.#queued({ ...this.#whileHalted(), ...this.#inspection.requests }),
    };
    return {
      dap: serveDap({ requests, events: this.events, close: () => this.#close() }),
      config: {},
      exceptionFilters: { uncaught: ['fatal'], all: ['fatal', 'panic'] },
      mapVariables: this.#inspection.mapper,
      classify: ({ path }) => this.packages.classify(path),
      returnValue: async ({ id }) => {
        const { panic } = this.#runtimeExit;
        if (panic === undefined) return this.#inspection.describeResults(this.control.results, id);
        return { name: 'panic', value: `panic: ${panic}`, variablesReference: 0, thrown: true };
      },
    };
  }

  #immediate(): Handlers {
    const { control } = this;
    const moving = (): Control => {
      if (this.#setting.frozen) throw this.#setting.frozen;
      return control;
    };
    const start = (): void => this.events.emit({ event: 'initialized', body: {} });
    return {
      initialize: () => CAPABILITIES,
      launch: start,
      attach: start,
      continue: () => moving().resume(),
      next: (args) => moving().step(args.granularity === 'instruction' ? 'nextInstruction' : 'next', args),
      stepIn: (args) => moving().step(args.granularity === 'instruction' ? 'stepInstruction' : 'step', args),
      stepOut: (args) => moving().step('stepOut', args),
      pause: ({ threadId }) => control.pause(threadId),
      exceptionInfo: ({ threadId }) => this.stops.failures.get(threadId) ?? Promise.reject(new Error('none is known')),
    };
  }

  #whileHalted(): Handlers {
    const { traps = [] } = this.#setting;
    return {
      configurationDone: () => this.#setting.begin(this),
      setBreakpoints: async ({ source, breakpoints = [] }) => ({
        breakpoints: await this.#breakpoints.setLines(source.path ?? '', breakpoints),
      }),
      setFunctionBreakpoints: async ({ breakpoints }) => ({
        breakpoints: await this.#breakpoints.setFunctions(breakpoints),
      }),
      setExceptionBreakpoints: ({ filters }) => this.stops.setFilters(filters, [panicTrap, recoveredTrap, ...traps]),
      dataBreakpointInfo: ({ name, frameId }) => this.#watchpoints.describe(name, this.#frames.get(frameId).scope),
      setDataBreakpoints: async ({ breakpoints: wanted }) => {
        if (wanted.length > 0) this.#setting.onWatching?.(true);
        const breakpoints = await this.#watchpoints.set(wanted);
        if (wanted.length === 0) this.#setting.onWatching?.(false);
        return { breakpoints };
      },
      threads: async () => ({ threads: await this.#goroutines.list() }),
      stackTrace: async ({ threadId, levels = 0 }) => ({ stackFrames: await this.#goroutines.stack(threadId, levels) }),
      loadedSources: async () => ({
        sources: (await this.#breakpoints.sources()).filter((file) => !isRecorders({ file })).map((path) => ({ path })),
      }),
      disconnect: async ({ terminateDebuggee = false }) => {
        this.#rules.close();
        await this.sites.releaseAll();
        this.#hasLeft = true;
        await this.#setting.leave?.(terminateDebuggee);
        this.#close();
      },
    };
  }

  #queued(handlers: Handlers): Handlers {
    const entries = Object.entries(handlers) as [string, (args: object) => unknown][];
    const { runner } = this.control;
    const explain = async (error: unknown): Promise<never> => {
      if (isDebugError(error) || !(meansDeath(error) || (await runner.hasDied()))) throw error;
      throw new DebugError('wrong_state', 'The program has ended', 'Call wait_for_stop to see how.');
    };
    return Object.fromEntries(
      entries.map(([name, handle]) => [name, (args: object) => runner.whileHalted(() => handle(args)).catch(explain)]),
    );
  }

  /** Delve can wait for ever on one thread of a program that was killed, and then the system must say how it ended. */
  #checkAlive(): void {
    const { local } = this.#setting;
    const status = local && unreapedStatus(local.pid);
    if (status !== undefined && this.#wasUnreaped) {
      void this.#finish(exitOf(status));
      local?.child.kill();
    } else void this.control.noticeDeath();
    this.#wasUnreaped = status !== undefined;
  }

  #close(): void {
    this.#hasLeft = true;
    this.#delve.close();
  }

  #forget(): void {
    this.#frames.clear();
    this.#inspection.forget();
    this.stops.failures.clear();
    this.#watchpoints.onMove();
  }

  async #finish(exit: Events['exited']): Promise<void> {
    if (this.#hasExited) return;
    this.#hasExited = true;
    this.#rules.close();
    await this.#setting.afterExit?.();
    this.events.emit({ event: 'exited', body: exit });
    this.events.emit({ event: 'terminated', body: {} });
  }
}
