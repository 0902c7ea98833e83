import type { Writable } from 'node:stream';
import {
  DebugError,
  isDebugError,
  messageOf,
  type Child,
  type DapEvent,
  type Events,
  type Exit,
} from 'debugmcp-plugin-api';
import { unlessAborted, within } from '../common/deadline.ts';
import { deferred } from '../common/deferred.ts';
import { realPath } from '../common/files.ts';
import type { ProcessList } from '../processes/process-list.ts';
import { Resources } from '../processes/resources.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';
import { followEdits } from './breakpoints/anchors.ts';
import { Binder } from './breakpoints/binder.ts';
import type { Breakpoint } from './breakpoints/breakpoint.ts';
import { knownBreakpoints } from './breakpoints/rules.ts';
import type { BreakpointStore } from './breakpoints/store.ts';
import { Control } from './control.ts';
import { Engine } from './engine.ts';
import type { HandleCounter } from './handles.ts';
import type { HandledErrors } from './handled-errors.ts';
import { handshake } from './handshake.ts';
import type { Notices } from './notices.ts';
import { obtainPlan } from './obtain-plan.ts';
import type { OutputLog } from './output.ts';
import { describeStartFailure } from './start-failure.ts';
import { isLaunched, type ChildSpec, type CommandSpec, type StartSpec } from './start-spec.ts';
import { ChangeTracker } from './variables/changes.ts';

export type State = 'created' | 'initializing' | 'running' | 'paused' | 'stopped' | 'error';

export interface Outcome extends Exit {
  error?: DebugError;
  /** We left, and the program runs on. */
  detached?: true;
}

export interface RunParts {
  breakpoints: BreakpointStore;
  output: OutputLog;
  counter: HandleCounter;
  notices: Notices;
  handledErrors: HandledErrors;
  processes: ProcessList;
  redactor: Redactor;
  onChange(): void;
  onChild: (spec: ChildSpec) => void;
}

/** What a run has once its engine is up. */
export interface Live {
  engine: Engine;
  binder: Binder;
  control: Control;
}

/** How long a dead connection may precede the program's exit before it counts as a dead engine. */
const EXIT_GRACE_MS = 750;
const BEFORE_CLOSE_MS = 2000;
const LAUNCH_HANDSHAKE_MS = 60_000;

/** One launch, command or attach, from its toolchain to its end. */
export class Run {
  readonly spec: StartSpec;
  readonly changes = new ChangeTracker();
  readonly #startedAt = Date.now();
  readonly #reloadedAt = new Map<string, number>();
  readonly #parts: RunParts;
  readonly #resources: Resources;
  readonly #started = deferred();
  readonly #initialized = deferred();
  #live: Live | undefined;
  #isStarted = false;
  #isConfigured = false;
  #isTerminating = false;
  #exit: Exit = {};
  #strayError: DebugError | undefined;
  #releaseProgram: (() => void) | undefined;
  #ending: Promise<void> | undefined;
  #stdin: Writable | undefined;
  pid: number | undefined;
  /** The plugin's description of it. */
  toolchain: string | undefined;
  outcome: Outcome | undefined;
  /** The files that the program had loaded when it ended, if the engine could say. */
  loadedFiles: Set<string> | undefined;

  constructor(spec: StartSpec, parts: RunParts) {
    this.spec = spec;
    this.#parts = parts;
    this.#resources = new Resources({ holdsTarget: spec.mode === 'attach' });
    if (isLaunched(spec))
      parts.redactor.learnLaunch({
        env: spec.request.env,
        args: spec.mode === 'launch' ? spec.request.args : spec.request.argv,
      });
    if (spec.mode === 'attach') this.pid = spec.request.processId;
    if (spec.mode === 'child') this.pid = spec.offer.pid;
  }

  get state(): State {
    if (this.outcome) return this.outcome.error ? 'error' : 'stopped';
    if (!this.#isStarted) return 'initializing';
    return this.#live?.control.stop ? 'paused' : 'running';
  }

  /** Present from the moment that the engine takes breakpoints until the end. */
  get live(): Live | undefined {
    return this.#isConfigured && !this.outcome ? this.#live : undefined;
  }

  /** Whether the program ever ran. */
  get hasStarted(): boolean {
    return this.#isStarted;
  }

  /** When the program took its code from this file, at the earliest. */
  loadedAt(file: string): number {
    return this.#reloadedAt.get(file) ?? this.#startedAt;
  }

  async start(progress: (message: string) => void): Promise<void> {
    const { spec } = this;
    const timeout = spec.mode === 'attach' ? spec.timeout : undefined;
    try {
      const starting = unlessAborted(this.#resources.signal, this.#connect(progress));
      await (timeout ? within(timeout, starting, () => noAnswer(timeout)) : starting);
    } catch (error) {
      const facts = { lastOutput: this.#strayError ? '' : await this.#lastOutput(), hasEngine: !!this.#live };
      const failure = this.#strayError ?? describeStartFailure(spec, error, facts);
      await this.#end({ error: failure });
      throw failure;
    }
    this.#isStarted = true;
    this.#started.resolve();
    this.#parts.onChange();
    if (spec.mode === 'attach' && spec.request.stopOnEntry) await this.#live?.control.pause();
  }

  /** Ends a launched program. An attached one runs on without our breakpoints, unless `terminate` is set. */
  close(terminate = false): Promise<void> {
    if (isLaunched(this.spec)) return this.abandon();
    return this.#end(terminate ? {} : { detached: true }, async ({ engine, binder }) => {
      await Promise.allSettled([binder.withdraw(), engine.request('setExceptionBreakpoints', { filters: [] })]);
      await engine.request('disconnect', { terminateDebuggee: terminate });
    });
  }

  /** Writes to the stdin of an interactive program. */
  write(input: string, end = false): void {
    if (!this.#stdin?.writable) {
      throw new DebugError('wrong_state', "The program's stdin is closed", 'Start it with `interactive: true`.');
    }
    this.#parts.output.forgetPrinted();
    this.#stdin.write(input);
    if (end) this.#stdin.end();
  }

  /** Ends it without a word to the engine. */
  abandon(): Promise<void> {
    return this.#end({});
  }

  async #connect(progress: (message: string) => void): Promise<void> {
    const { spec } = this;
    if (spec.mode === 'command') return this.#runCommand(spec, progress);
    const onStray = (error: DebugError): void => this.#fail((this.#strayError ??= error));
    const { breakpoints } = this.#parts;
    const { plan, hooks, toolchain } = await obtainPlan(spec, this.#resources, knownBreakpoints(breakpoints.enabled), {
      progress,
      warn: this.#parts.notices.add,
      onStray,
    });

    this.toolchain = toolchain;

    const engine = new Engine(plan, hooks, this.#parts.redactor, this.#resources.signal);
    const binder = new Binder(engine, breakpoints, this.#parts.notices, spec.language.manifest);
    const onFailure = (error: unknown): void => this.#fail(error);
    const control = new Control({ ...this.#parts, engine, binder, onFailure }, this.#started.promise);
    const live = (this.#live = { engine, binder, control });
    hooks.callSync('dap.onEvent', () => plan.dap.onEvent((event) => this.#onEvent(event, live)));
    if (plan.program) this.#watchProgram(plan.program);
    this.#feed(plan.program?.stdin ?? plan.stdin);

    const timeout = spec.mode === 'attach' ? spec.timeout : LAUNCH_HANDSHAKE_MS;
    await handshake(engine, {
      mode: spec.mode === 'launch' ? 'launch' : 'attach',
      language: spec.language.manifest.language,
      breakOnExceptions: spec.breakOnExceptions,
      initialized: this.#initialized.promise,
      timeout,
      setBreakpoints: async () => {
        this.#isConfigured = true;
        if (spec.mode === 'child' && !spec.offer.isFork) this.#followEdits(breakpoints.all);
        if (!this.#ending) await breakpoints.addBinder(binder);
      },
    });
  }

  async #runCommand(spec: CommandSpec, progress: (message: string) => void): Promise<void> {
    const { breakpoints, notices, processes, onChild } = this.#parts;
    // Loaded on first use, as it brings in Node's crypto, which is a tenth of the start-up.
    const { startCommand } = await import('./start-command.ts');
    const program = await startCommand(spec, {
      resources: this.#resources,
      processes,
      progress,
      warn: notices.add,
      breakpoints: () => knownBreakpoints(breakpoints.enabled),
      onChild,
    });
    this.#watchProgram(program);
    this.#feed(program.stdin);
  }

  #feed(stdin: Writable | undefined): void {
    const { stdin: input, interactive } = isLaunched(this.spec) ? this.spec.request : {};
    if (!interactive) return void stdin?.end(input);
    if (!stdin) throw new DebugError('unsupported', 'This plugin cannot keep stdin open', 'Give all input in `stdin`.');
    this.#stdin = stdin.on('error', () => {});
    if (input) stdin.write(input);
  }

  #watchProgram(program: Child): void {
    this.pid = program.pid;
    for (const stream of ['stdout', 'stderr'] as const) {
      program[stream].setEncoding('utf8').on('data', (text: string) => this.#print(stream, text));
    }
    void program.exited.then((exit) => this.#finish(exit));
  }

  #onEvent({ event, body }: DapEvent, { engine, binder, control }: Live): void {
    // These may come after the program's exit.
    if (event === 'tally' && !this.outcome) binder.rules.onTally(body);
    else if (event === 'logged') this.#print('console', binder.rules.onLogged(body, engine.redactor));
    else if (event === 'terminated' || event === 'closed') binder.drained.resolve();
    if (this.#ending) return;
    const { program } = engine.plan;
    if (event === 'initialized') this.#initialized.resolve();
    else if (event === 'stopped' && !this.#isTerminating) control.onStopped(body);
    else if (event === 'continued') control.onContinued(body);
    else if (event === 'breakpoint') binder.onBreakpointEvent(body);
    else if (event === 'output' && body.category !== 'telemetry') this.#print(body.category, body.output);
    else if (event === 'loadedSource' && body.reason === 'changed') this.#onReload(body.source.path ?? '', binder);
    else if (event === 'traced') engine.onTraced?.(body.events);
    else if (event === 'capabilities') Object.assign(engine.capabilities, body.capabilities);
    else if (event === 'child') this.#parts.onChild({ ...this.spec, mode: 'child', offer: body, hooks: engine.hooks });
    else if (event === 'failed') this.#fail((this.#strayError ??= body.error));
    else if (event === 'process' && !program) this.#noteProcess(body);
    else if (event === 'exited') {
      this.#exit = body.signal ? { signal: body.signal } : { exitCode: body.exitCode };
      this.#releaseProgram?.();
    } else if (event === 'terminated') {
      this.#isTerminating = true;
      control.forgetStop();
      if (!program) void this.#finish(this.#exit);
    } else if (event === 'closed' && !this.#isTerminating) {
      control.forgetStop();
      void this.#onEngineLost(body.reason, program);
    }
  }

  #onReload(path: string, binder: Binder): void {
    const file = realPath(path);
    this.#reloadedAt.set(file, Date.now());
    const inFile = this.#parts.breakpoints.all.filter(({ linePlace }) => linePlace?.file === file);
    this.#followEdits(inFile);
    void binder.takeNewLines(inFile);
  }

  /** For code that is read anew within a run, as by a server that reloads. */
  #followEdits(breakpoints: readonly Breakpoint[]): void {
    const { moved, stale } = followEdits(breakpoints);
    const { add } = this.#parts.notices;
    for (const { breakpointId, from, to } of moved)
      add(`${breakpointId} moved from line ${from} to ${to} with an edit.`);
    for (const { breakpointId, line } of stale)
      add(`The text of ${breakpointId} is gone, so it stays on line ${line}.`);
  }

  #print(category: string | undefined, text: string): void {
    if (!this.outcome)
      this.#parts.output.append(category === 'stdout' || category === 'stderr' ? category : 'console', text);
  }

  #noteProcess({ systemProcessId }: Events['process']): void {
    this.pid = systemProcessId ?? this.pid;
    if (systemProcessId && this.spec.mode === 'launch') this.#releaseProgram = this.#resources.adopt(systemProcessId);
  }

  async #onEngineLost(reason: string, program: Child | undefined): Promise<void> {
    if (!this.#isConfigured) this.#initialized.reject(new Error(`The engine is gone: ${reason}`));
    await this.#started.promise;
    // How a child ended is for its parent to know.
    if (this.spec.mode === 'child') return this.#end(this.#exit);
    if (program && (await within(EXIT_GRACE_MS, program.exited.then(Boolean), () => false))) return;
    if (this.#exit.signal || this.#exit.exitCode !== undefined) return this.#finish(this.#exit);
    const output = await this.#lastOutput();
    const lost = this.spec.mode === 'attach' ? 'The connection to the target was lost' : 'The engine died';
    const cause = `${lost}: ${reason}.${output && ` Its last output:\n${output}`}`;
    this.#fail(new DebugError('engine_lost', cause, 'Call restart_debugging.'));
  }

  /** The program ended by itself. Before the start is through, that is for `start` to report. */
  async #finish(exit: Exit): Promise<void> {
    await this.#started.promise;
    if (this.spec.mode !== 'child') await this.#parts.breakpoints.untilDrained();
    await this.#end(exit, async ({ engine, binder }) => {
      if (this.spec.mode === 'child' || binder.active.every(({ status }) => status.facts.reached)) return;
      const { sources } = await engine.request('loadedSources', {});
      this.loadedFiles = new Set(sources.flatMap(({ path }) => (path ? [realPath(path)] : [])));
    });
  }

  async #lastOutput(): Promise<string> {
    const ofAll = await this.#resources.lastOutput();
    // The plugin's view of the program is without its engine's banners.
    return this.#live?.engine.plan.program?.lastWords().trim() ?? ofAll;
  }

  #fail(error: unknown): void {
    void this.#end({ error: isDebugError(error) ? error : new DebugError('internal_error', messageOf(error)) });
  }

  /** The first ending counts. `beforeClose` may still use the engine, for a limited time. */
  #end(outcome: Outcome, beforeClose?: (live: Live) => Promise<void>): Promise<void> {
    return (this.#ending ??= this.#shutDown(outcome, beforeClose));
  }

  async #shutDown(outcome: Outcome, beforeClose?: (live: Live) => Promise<void>): Promise<void> {
    const live = this.#live;
    live?.control.forgetStop();
    if (live) this.#parts.breakpoints.binders.delete(live.binder);
    if (live && beforeClose) await within(BEFORE_CLOSE_MS, beforeClose(live).catch(ignore), ignore);
    const released = this.#resources.release();
    try {
      live?.engine.hooks.contain(() => live.engine.plan.dap.close());
    } catch {
      // Its processes and sockets are the host's, and are ending anyway.
    }
    await released;
    this.outcome = outcome;
    this.#parts.onChange();
  }
}

function ignore(): void {}

function noAnswer(timeout: number): never {
  throw new DebugError('timeout', `No debugger answered in ${timeout} ms.`);
}
