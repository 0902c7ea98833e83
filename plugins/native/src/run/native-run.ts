import { Writable } from 'node:stream';
import {
  customEvent,
  DebugError,
  readProc,
  serveDap,
  type Arguments,
  type Body,
  type Capabilities,
  type Command,
  type Context,
  type Dap,
  type DapEvent,
  type EventChannel,
  type Handlers,
} from 'debugmcp-plugin-api';
import { ask, type Link, type Move } from '../engines/driver.ts';
import { AttachGuard } from './attach-guard.ts';
import { survivesStop } from './blocked-calls.ts';
import { withoutEffects } from './effects.ts';
import { awaitInspector, linkToInspector } from './inspector-link.ts';
import { Motion } from './motion.ts';
import { ProgramWatch } from './program-watch.ts';
import { explainRefusal } from './ptrace.ts';
import type { RunConfig, StartedEngine } from './start-engine.ts';
import { CAUGHT, CRASHES, Stops, type Cause } from './stops.ts';

const CAPABILITIES: Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsExceptionInfoRequest: true,
  supportsSetExpression: true,
  supportsReadMemoryRequest: true,
  supportsWriteMemoryRequest: true,
  supportsDisassembleRequest: true,
  supportsSteppingGranularity: true,
  supportsLoadedSourcesRequest: true,
  supportsRawCommand: true,
};
const INSPECTED = [
  'threads',
  'stackTrace',
  'scopes',
  'variables',
  'evaluate',
  'setExpression',
  'loadedSources',
  'rawCommand',
  'addressOf',
  'readMemory',
  'writeMemory',
  'disassemble',
  'dataBreakpointInfo',
  'setDataBreakpoints',
];
/** While the program runs, their answers would be true of no stop. */
const NEED_A_STOP = new Set<string>(['stackTrace', 'scopes', 'variables', 'evaluate', 'setExpression', 'addressOf']);
/** A formatter from ~/.lldbinit may call the program. */
const NO_INIT_FILE = { sourceInitFile: false };
const MOVES: Move[] = ['continue', 'next', 'stepIn', 'stepOut'];

/**
 * One Dap, the same for every engine. The engine's own DAP holds the process. The inspector, our Python inside
 * the engine, says why it stops, keeps the breakpoints and reads the program.
 */
export class NativeRun {
  readonly dap: Dap;
  readonly #engine: StartedEngine;
  readonly #config: RunConfig;
  readonly #context: Context;
  readonly #events: EventChannel;
  readonly #stops: Stops;
  readonly #program: ProgramWatch;
  readonly #link: Link;
  readonly #motion: Motion;
  readonly #inspectorReady: Promise<unknown>;
  #onInitialized = (): void => {};
  #onBegun = (): void => {};
  /** The engine's events are handled in order, and none before the program has begun. */
  #eventQueue = new Promise<void>((resolve) => (this.#onBegun = resolve));
  #guard: AttachGuard | undefined;
  #hasBoundAny = false;
  #isDisconnecting = false;

  constructor(engine: StartedEngine, config: RunConfig, context: Context, events: EventChannel) {
    this.#events = events;
    this.#engine = engine;
    this.#config = config;
    this.#context = context;
    this.#stops = new Stops(config.dialect);
    const { pid, stock, driver } = engine;
    const { emit } = this.#events;
    const inspector = linkToInspector(engine);
    const initialized = new Promise<void>((resolve) => (this.#onInitialized = resolve));
    this.#link = { pid, stock, inspector, initialized, onLaunched: (program) => this.#onLaunched(program) };
    this.#program = new ProgramWatch(
      { pid, hasMissedEnd: () => driver.hasMissedEnd?.(this.#link) },
      context.signal,
      emit,
    );
    this.#motion = new Motion({ driver, link: this.#link, stops: this.#stops, program: this.#program, emit });
    stock.onEvent((event) => this.#onEngineEvent(event));
    inspector.onEvent((event) => this.#onInspectorEvent(event));
    this.#inspectorReady = awaitInspector(engine, config.engine.path);
    this.dap = serveDap({ requests: this.#handlers(), events: this.#events, close: () => stock.close() });
  }

  /** Nothing where the program's stdio is not ours. What is written before the program has begun waits for that. */
  openStdin(): Writable | undefined {
    if (!this.#engine.hasStreams) return undefined;
    const send = (args: object, done: () => void): void =>
      void this.#eventQueue
        .then(() => this.#link.inspector.request('writeStdin', args))
        .then(
          () => done(),
          () => done(),
        );
    return new Writable({
      write: (chunk: Buffer, _encoding, done) => send({ data: chunk.toString('base64') }, done),
      final: (done) => send({}, done),
    });
  }

  /** What a remote program waits in cannot be seen from here. */
  canPauseUnnoticed(): boolean {
    const { pid } = this.#program;
    return this.#config.debuggee.kind !== 'remote' && (pid === undefined || survivesStop(pid));
  }

  #handlers(): Handlers {
    return {
      ...Object.fromEntries(INSPECTED.map((name) => [name, (args: object) => this.#inspect(name, args)])),
      ...Object.fromEntries(MOVES.map((name) => [name, (args: Arguments<'next'>) => this.#move(name, args)])),
      initialize: (args) =>
        this.#link.stock
          .request('initialize', { ...args, ...NO_INIT_FILE })
          .then(() => ({ ...CAPABILITIES, supportsRules: this.#config.engine.kind === 'gdb' })),
      launch: () => this.#prepare(),
      attach: () => this.#prepare(),
      configurationDone: () => this.#begin(),
      setBreakpoints: (args) => this.#setBreakpoints('setBreakpoints', args),
      setFunctionBreakpoints: (args) => this.#setBreakpoints('setFunctionBreakpoints', args),
      setExceptionBreakpoints: ({ filters }) => this.#setTraps(filters),
      exceptionInfo: ({ threadId }) => this.#stops.exceptionOf(threadId),
      returnValue: () => this.#returnValue(),
      pause: (args) => {
        this.#guard?.onPause();
        return this.#motion.pause(args);
      },
      disconnect: (args) => this.#disconnect(args),
    };
  }

  async #inspect<C extends Command>(command: C, args: Arguments<C>): Promise<Body<C>> {
    try {
      if (NEED_A_STOP.has(command) && !this.#program.isStopped) {
        throw new DebugError('wrong_state', 'The program is running', 'Call wait_for_stop or pause_execution.');
      }
      return await this.#link.inspector.request(command, args);
    } catch (error) {
      throw await this.#program.explain(error);
    }
  }

  async #setBreakpoints<C extends 'setBreakpoints' | 'setFunctionBreakpoints'>(
    command: C,
    args: Arguments<C>,
  ): Promise<Body<C>> {
    const breakpoints = args.breakpoints?.map((point) => withoutEffects(point, this.#config.dialect));
    const body = await this.#inspect(command, { ...args, breakpoints });
    this.#hasBoundAny ||= body.breakpoints.some(({ source }) => source);
    return body;
  }

  async #prepare(): Promise<void> {
    const { debuggee } = this.#config;
    const prepared = this.#engine.driver.prepare(this.#link);
    await Promise.all([prepared, this.#inspectorReady]).catch((error: unknown) => this.#refuse(error));
    if (debuggee.kind === 'pid') {
      this.#program.follow(debuggee.processId);
      this.#guard = AttachGuard.start(debuggee.processId, debuggee.isHeld ? undefined : this.#context.signal);
      if (debuggee.isHeld) this.#stops.commandLine = readProc(debuggee.processId, 'cmdline');
      this.#config.onAttached?.();
    }
    if (debuggee.kind === 'remote') {
      const isReachable = (isStopped: boolean): Promise<boolean> =>
        ask(this.#link.inspector, 'isReachable', { isStopped });
      // The inspector learns how the stub answers for a live program, which may die before the first poll.
      if (this.#config.engine.kind === 'gdb') await isReachable(true);
      this.#program.followRemote(isReachable);
    }
    this.#events.emit({ event: 'initialized', body: {} });
  }

  #refuse(error: unknown): never {
    const { debuggee } = this.#config;
    throw debuggee.kind === 'pid' ? explainRefusal(debuggee.processId, error) : error;
  }

  get #isBeforeMain(): boolean {
    const { debuggee } = this.#config;
    return debuggee.kind === 'launch' || (debuggee.kind === 'pid' && debuggee.isHeld === true);
  }

  async #setTraps(filters: string[]): Promise<void> {
    const { debuggee, stopOnEntry, dialect } = this.#config;
    this.#stops.wantsCrashes = filters.includes(CRASHES) || debuggee.kind === 'core';
    this.#stops.wantsCaught = filters.includes(CAUGHT);
    const entry = this.#isBeforeMain && stopOnEntry ? (dialect.entry ?? 'main') : undefined;
    await this.#inspect('setTraps', {
      functions: filters.filter((name) => name !== CRASHES && name !== CAUGHT),
      entry,
    });
  }

  async #begin(): Promise<void> {
    const { debuggee, stopOnEntry } = this.#config;
    const isHeld = debuggee.kind === 'pid' && debuggee.isHeld;
    if (!this.#hasBoundAny && !isHeld) await this.#checkDebugInformation();
    await this.#engine.driver.begin(this.#link).catch((error: unknown) => this.#refuse(error));
    if (debuggee.kind !== 'launch') {
      this.#stops.wantsPause = (stopOnEntry && !isHeld) || debuggee.kind === 'core';
      await this.#inspect('announceStop', { arrival: debuggee.kind !== 'core' });
    }
    this.#onBegun();
  }

  async #checkDebugInformation(): Promise<void> {
    const { debuggee, dialect } = this.#config;
    if (await ask(this.#link.inspector, 'hasUserCode')) return;
    const { rebuild = 'Rebuild it with -g -O0, and do not strip it.' } = dialect;
    const lack = 'has no debug information, so its lines take no breakpoints and its frames show no variables.';
    this.#context.warn(`${debuggee.program ?? 'The program'} ${lack} ${rebuild}`);
  }

  async #move(command: Move, args: Arguments<'next'>): Promise<void> {
    if (this.#config.debuggee.kind === 'core') {
      throw new DebugError(
        'unsupported',
        'A core dump cannot run',
        'Read its stacks and variables, or launch the program.',
      );
    }
    await this.#motion.move(command, args);
  }

  async #returnValue(): Promise<Body<'returnValue'>> {
    const { thrown } = this.#stops;
    if (!thrown) return this.#inspect('returnValue', {});
    return { variable: { name: 'exception', value: thrown, variablesReference: 0, thrown: true } };
  }

  async #disconnect(args: Arguments<'disconnect'>): Promise<void> {
    this.#isDisconnecting = true;
    if (!args.terminateDebuggee) await this.#engine.driver.detach?.(this.#link);
    await this.#link.stock.request('disconnect', args);
    this.#guard?.onDetached();
  }

  #onLaunched(pid: number): void {
    this.#program.follow(pid, { isOurs: true });
    this.#events.emit({ event: 'process', body: { name: this.#config.debuggee.program ?? '', systemProcessId: pid } });
  }

  #onEngineEvent(message: DapEvent): void {
    const { event, body } = message;
    const isLaunch = this.#config.debuggee.kind === 'launch';
    if (event === 'initialized') this.#onInitialized();
    else if (event === 'process' && isLaunch && body.systemProcessId) this.#onLaunched(body.systemProcessId);
    else if (event === 'stopped') this.#forward('announceStop', {});
    else if (customEvent(message, 'module')) this.#forward('noteLibraries', {});
    else if (event === 'exited' && !this.#isDisconnecting) this.#onExit(body.exitCode);
    else if (event === 'closed') this.#onClosed(body.reason);
    else if (event === 'output' && isLaunch && !this.#engine.hasStreams && body.category?.startsWith('std')) {
      this.#events.emit({ event, body });
    }
  }

  #onClosed(reason: string): void {
    this.#guard?.onEngineLost();
    this.#program.close(reason);
  }

  #onExit(exitCode: number): void {
    // That is how LLDB says that it does not know.
    if (exitCode === -1 && process.platform !== 'win32') this.#program.lose(new Error('it lost hold of the program'));
    else this.#forward('announceExit', { exitCode });
  }

  /** The inspector answers with an event of its own, which comes after the program's output so far. */
  #forward(request: string, args: object): void {
    this.#eventQueue = this.#eventQueue.then(async () => {
      await this.#link.inspector.request(request, args).catch((error: unknown) => this.#program.lose(error));
    });
  }

  #onInspectorEvent(message: DapEvent): void {
    const halted = customEvent<{ causes: Cause[] }>(message, 'halted');
    const lost = customEvent<{ reason: string }>(message, 'lost');
    const warning = customEvent<{ text: string }>(message, 'warning');
    if (halted) this.#motion.onHalted(halted.causes);
    else if (warning) this.#context.warn(warning.text);
    else if (lost) this.#program.lose(new Error(lost.reason));
    else if (message.event === 'exited') this.#program.end(message.body);
    else if (message.event === 'closed') this.#onClosed(message.body.reason);
    else {
      if (message.event === 'continued') this.#program.isStopped = false;
      if (message.event === 'output' && message.body.category === 'stderr') this.#stops.noteStderr(message.body.output);
      this.#events.emit(message);
    }
  }
}
