import { resolve } from 'node:path';
import {
  EventChannel,
  isDebugError,
  serveDap,
  whileAlive,
  type Arguments,
  type Child,
  type Context,
  type DebugProtocol,
  type Handlers,
  type PathMapping,
  type Plan,
  type StepDirection,
} from 'debugmcp-plugin-api';
import { Breakpoints } from './breakpoints/breakpoints.ts';
import { Compiler } from './compiler/compiler.ts';
import { watchEntry } from './control/entry.ts';
import { Exceptions } from './control/exceptions.ts';
import { Execution } from './control/execution.ts';
import { Requests } from './control/requests.ts';
import { keepVariableNames } from './control/source-mode.ts';
import { stepPolicy } from './control/step-policy.ts';
import { watchUserCode } from './control/user-code-watch.ts';
import type { Debuggee } from './debuggee.ts';
import { classify } from './frames.ts';
import { Gates } from './gates/gates.ts';
import { redefineClasses, type SwapRequest } from './hot-swap.ts';
import { Inspection } from './inspection.ts';
import { Calls } from './mirrors/calls.ts';
import type { ClassType } from './mirrors/class-type.ts';
import { EarlyWrites } from './mirrors/early-writes.ts';
import type { Method } from './mirrors/method.ts';
import { isInternal } from './mirrors/type-names.ts';
import { Vm } from './mirrors/vm.ts';
import type { Options } from './options.ts';
import type { Sources } from './sources/sources.ts';
import type { JdkSearch } from './toolchain.ts';
import type { Connection } from './wire/connection.ts';
import type { EventSet } from './wire/events.ts';
import { onJdwpError } from './wire/protocol.ts';

export interface EngineOptions {
  sources: Sources;
  pathMappings: PathMapping[];
  justMyCode: boolean;
  stopOnEntry: boolean;
  /** What a relative path in a tool's arguments starts from. */
  cwd: string;
  /** For the expressions that take a compiler. */
  jdk: JdkSearch;
  /** The process, if we started it. */
  launched?: Child;
  /** The methods at which a test run enters the user's code. */
  testMethods?: string[];
  /** The JVM compiles the program itself, as for `java Main.java`. */
  isSourceMode?: boolean;
  isUnderCommand?: boolean;
}

/** A JVM's `main` may be the JDK's own, or none at all, and then we never see it. */
const ENTRY_WAIT_MS = 15_000;

/** DAP on top of JDWP. */
export class JavaEngine {
  readonly #options: EngineOptions;
  readonly #events = new EventChannel();
  readonly #debuggee: Debuggee;
  readonly #breakpoints: Breakpoints;
  readonly #exceptions: Exceptions;
  readonly #execution: Execution;
  readonly #inspection: Inspection;
  readonly #vmStarted: Promise<void>;
  readonly #closed: Promise<void>;
  #onVmStarted = (): void => {};
  #onClosed = (): void => {};
  /** Under a command, the class at whose loading the JVM was offered. */
  #firstUserClass: ClassType | undefined;
  /** The JVM has waited for a debugger, and has run none of the program yet. */
  #isAtStart = false;
  #isConfigured = false;

  constructor(wire: Connection, options: EngineOptions, context: Context<Options>) {
    const vm = new Vm(wire);
    const requests = new Requests(wire);
    let breakpoints = 0;
    const isOurs = Boolean(options.launched ?? options.isUnderCommand);
    const debuggee: Debuggee = (this.#debuggee = {
      vm,
      requests,
      calls: new Calls(vm, requests),
      gates: new Gates(
        () => debuggee,
        isOurs,
        (message) => context.log(message),
      ),
      compiler: new Compiler(() => debuggee, options.jdk, context),
      earlyWrites: new EarlyWrites(vm.heap),
      sources: options.sources,
      justMyCode: options.justMyCode,
      emit: this.#events.emit,
      warn: (message) => context.warn(message),
      nextBreakpointId: () => ++breakpoints,
    });
    this.#options = options;
    this.#breakpoints = new Breakpoints(debuggee, options.pathMappings);
    this.#exceptions = new Exceptions(debuggee, {
      isTest: options.testMethods !== undefined,
      isUnderCommand: Boolean(options.isUnderCommand),
    });
    this.#inspection = new Inspection(debuggee, (thread) => this.#exceptions.stoppedAt(thread));
    this.#execution = new Execution(debuggee, () => {
      this.#inspection.forget();
      this.#exceptions.leaveStop();
      debuggee.earlyWrites.undo();
    });
    this.#vmStarted = new Promise((resolve) => (this.#onVmStarted = resolve));
    this.#closed = new Promise((resolve) => (this.#onClosed = resolve));
    wire.listen({
      onEvents: (set) => this.#onEvents(set),
      onClosed: (reason) => {
        this.#onClosed();
        debuggee.compiler.close();
        this.#events.emit({ event: 'closed', body: { reason } });
      },
    });
  }

  /** Runs a JVM from its start until it loads a class of the user's, and holds it there. False if it ends first. */
  async runToUserCode(packages: string[]): Promise<boolean> {
    const { suspension } = this.#execution;
    await Promise.race([this.#vmStarted, this.#closed]);
    if (this.#options.isSourceMode) await keepVariableNames(this.#debuggee);
    let onFound = (): void => {};
    const found = new Promise<void>((resolve) => (onFound = resolve));
    await watchUserCode(this.#debuggee, packages, (type) => {
      suspension.holdAll();
      this.#firstUserClass = type;
      onFound();
    });
    suspension.release();
    await Promise.race([found, this.#closed]);
    return this.#firstUserClass !== undefined;
  }

  get plan(): Plan {
    const { stepper } = this.#execution;
    const { launched } = this.#options;
    const requests = {
      ...this.#lifecycleHandlers(),
      ...this.#breakpoints.handlers,
      ...this.#executionHandlers(),
      ...this.#inspectionHandlers(),
    };
    return {
      dap: serveDap({ requests, events: this.#events, close: () => this.#debuggee.vm.wire.close('the session ended') }),
      config: {},
      program: launched,
      mapsPaths: true,
      exceptionFilters: { uncaught: ['uncaught'], all: ['all'] },
      mapVariables: { children: (query) => this.#inspection.children(query) },
      classify,
      step: stepPolicy(this.#options.justMyCode),
      returnValue: async () => {
        const outcome = await stepper.outcome();
        return outcome && this.#inspection.describeOutcome(outcome).catch(onJdwpError(undefined));
      },
    };
  }

  #onEvents(set: EventSet): void {
    const kinds = set.events.map(({ kind }) => kind);
    if (kinds.includes('vmDeath')) {
      void this.#debuggee.gates.flush().then(() => {
        this.#events.emit({ event: 'terminated', body: {} });
        this.#execution.suspension.dismiss(set);
      });
    } else if (kinds.includes('vmStart') && !this.#isConfigured && set.policy !== 'none') {
      this.#execution.suspension.hold(set, 'all');
      this.#isAtStart = true;
      this.#onVmStarted();
    } else this.#execution.onEvents(set);
  }

  #lifecycleHandlers(): Handlers & Record<'redefine_classes', (args: SwapRequest) => Promise<object>> {
    const { launched, cwd } = this.#options;
    const { wire } = this.#debuggee.vm;
    const begin = async (): Promise<void> => {
      if (launched) await whileAlive(launched, this.#vmStarted);
      this.#events.emit({ event: 'initialized', body: {} });
    };
    return {
      initialize: () => ({
        supportsConfigurationDoneRequest: true,
        supportsFunctionBreakpoints: true,
        supportsDataBreakpoints: true,
        supportsExceptionInfoRequest: true,
        supportsLoadedSourcesRequest: true,
        supportsSetExpression: true,
        supportsRules: true,
      }),
      launch: begin,
      attach: begin,
      setExceptionBreakpoints: ({ filters }) => this.#exceptions.want(filters),
      configurationDone: () => this.#start(),
      disconnect: async ({ terminateDebuggee }) => {
        await this.#inspection.finish();
        this.#debuggee.earlyWrites.undo();
        await (terminateDebuggee ? wire.send('Vm.Exit', (out) => out.int(1)) : wire.send('Vm.Dispose'));
      },
      redefine_classes: (args) =>
        this.#inspection.enqueue(() =>
          redefineClasses(this.#debuggee, this.#breakpoints, { ...args, classesDir: resolve(cwd, args.classesDir) }),
        ),
    };
  }

  async #start(): Promise<void> {
    const { launched, stopOnEntry, testMethods, isSourceMode, isUnderCommand } = this.#options;
    this.#isConfigured = true;
    if (!this.#isAtStart) return;
    if (launched && isSourceMode) await keepVariableNames(this.#debuggee);
    const isWatched = stopOnEntry || (launched && !testMethods);
    const entry = isWatched
      ? await watchEntry(this.#debuggee, stopOnEntry, (method, type) => this.#isEntry(method, type))
      : undefined;
    await this.#execution.settleGates();
    this.#execution.suspension.release();
    if (!entry || testMethods || isUnderCommand) return;

    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise<void>((resolve) => (timer = setTimeout(resolve, ENTRY_WAIT_MS).unref()));
    const waits = [this.#execution.firstStop, overdue];
    if (launched) {
      const ended = launched.exited.then(({ exitCode }) =>
        exitCode === 0 ? undefined : whileAlive(launched, entry.found),
      );
      waits.push(entry.found, ended);
    }
    // A pending timer holds the whole run in memory, through its async context.
    await Promise.race(waits).finally(() => clearTimeout(timer));
  }

  async #isEntry(method: Method, type: ClassType): Promise<boolean> {
    const { testMethods = ['main'], isSourceMode } = this.#options;
    const first = this.#firstUserClass;
    if ((first || isSourceMode) && !(await this.#debuggee.sources.isOwn(type))) return false;
    // A test runner calls no `main` of the user's.
    const hasMain = !first || (await first.methods()).some(({ name }) => name === 'main');
    return hasMain ? testMethods.includes(method.name) : !method.name.startsWith('<') && !method.isGenerated;
  }

  #executionHandlers(): Handlers {
    const execution = this.#execution;
    const step =
      (direction: StepDirection) =>
      ({ threadId, catchReturn }: Arguments<'next'>): Promise<void> =>
        execution.resume(this.#inspection.finish(), {
          thread: execution.threads.byNumber(threadId),
          direction,
          catchReturn,
        });
    return {
      continue: () => execution.resume(this.#inspection.finish()),
      next: step('over'),
      stepIn: step('into'),
      stepOut: step('out'),
      pause: ({ threadId }) => execution.pause(threadId),
    };
  }

  #inspectionHandlers(): Handlers {
    const inspection = this.#inspection;
    const { threads, suspension } = this.#execution;
    return {
      threads: async () => ({ threads: await threads.list(suspension.scope === 'all') }),
      stackTrace: async ({ threadId, levels }) => ({
        stackFrames: await inspection.stackTrace(threads.byNumber(threadId), levels),
      }),
      scopes: async ({ frameId }) => ({ scopes: await inspection.scopes(frameId) }),
      exceptionInfo: ({ threadId }) =>
        inspection.enqueue(() => this.#exceptions.describe(threads.byNumber(threadId).id)),
      evaluate: async (args) => {
        const { value, ...rest } = await inspection.evaluate(args.expression, args.frameId, args);
        return { ...rest, result: value };
      },
      setExpression: ({ expression, value, frameId }) => inspection.assign(expression, value, frameId),
      dataBreakpointInfo: async ({ name, frameId }) =>
        this.#breakpoints.watchpoints.offer(await inspection.findField(name, frameId)),
      loadedSources: async () => ({ sources: await this.#loadedSources() }),
    };
  }

  async #loadedSources(): Promise<DebugProtocol.Source[]> {
    const { vm, sources } = this.#debuggee;
    try {
      const types = await vm.classes.loaded((name) => !name.includes('$'));
      const found = await Promise.all(
        types.map(async (type) => ({
          name: await sources.keyOf(type),
          path: isInternal(type.name) ? undefined : await sources.pathOf(type),
        })),
      );
      return [...new Map(found.filter(({ name }) => name).map((source) => [source.name, source])).values()];
    } catch (error) {
      if (!isDebugError(error, 'engine_lost')) throw error;
      return this.#breakpoints.loadedFiles.map((path) => ({ path }));
    }
  }
}
