import { setImmediate } from 'node:timers/promises';
import { causeOf, DebugError, type StepDirection, type Thread } from 'debugmcp-plugin-api';
import { deferred } from '../common/deferred.ts';
import { countRun } from '../common/heap.ts';
import { withoutColours } from '../common/noise.ts';
import { clip } from '../common/text.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';
import { addressScopeOf, type AddressScope } from './breakpoints/address.ts';
import { followEdits, type AnchorResolution } from './breakpoints/anchors.ts';
import { requireFunctionBreakpoints } from './breakpoints/binder.ts';
import { Breakpoint, type BreakpointSpec } from './breakpoints/breakpoint.ts';
import { proposeMappings } from './breakpoints/propose-mappings.ts';
import type { BreakpointStore } from './breakpoints/store.ts';
import { enableWatchpoint } from './breakpoints/watchpoints.ts';
import { Continue } from './operations/continue.ts';
import { Step } from './operations/step.ts';
import { Trace, type TraceLimits, type TraceResult } from './operations/trace.ts';
import type { OutputLog } from './output.ts';
import { Run, type Live, type State } from './run.ts';
import type { SessionTree, Wait } from './session-tree.ts';
import type { Frame } from './stack.ts';
import { isLaunched, type ChildSpec, type SessionSetup, type StartSpec } from './start-spec.ts';
import type { Stop, StopCause } from './stop.ts';
import { evaluate, type Bounds } from './variables/evaluate.ts';
import { showVariable, type Reference, type ShownVariable } from './variables/show.ts';

export const EVALUATION_OUTPUT = 3000;

const STATES: Record<State, [is: string, advice: string]> = {
  created: ['has not been started', 'Call start_debugging or attach_to_process.'],
  initializing: ['is still starting', 'Call wait_for_stop.'],
  running: ['is running', 'Call wait_for_stop or pause_execution.'],
  paused: ['is paused', 'Call continue_execution, or restart_debugging to begin again.'],
  stopped: ['has ended', 'Call restart_debugging to run it again; its breakpoints are kept.'],
  error: ['has failed', 'Call wait_for_stop to see why, or restart_debugging.'],
};

/** One program under the debugger, or one of its children. Its breakpoints outlast its runs. */
export class Session {
  readonly id: string;
  readonly setup: SessionSetup;
  readonly tree: SessionTree<Session>;
  readonly parent: Session | undefined;
  readonly createdAt = new Date();
  readonly #closing = deferred();
  #isClosed = false;
  /** Where an IDE can watch it. */
  exposure: { host: string; port: number } | undefined;
  updatedAt = this.createdAt;
  run: Run | undefined;
  lastStop: StopCause | undefined;

  constructor(id: string, setup: SessionSetup, tree: SessionTree<Session>, parent?: Session) {
    this.id = id;
    this.setup = setup;
    this.tree = tree;
    this.parent = parent;
  }

  get closed(): Promise<void> {
    return this.parent ? Promise.race([this.#closing.promise, this.parent.closed]) : this.#closing.promise;
  }

  get root(): Session {
    return this.tree.root;
  }

  get breakpoints(): BreakpointStore {
    return this.tree.breakpoints;
  }

  get output(): OutputLog {
    return this.tree.output;
  }

  get redactor(): Redactor {
    return this.tree.redactor;
  }

  get language(): string {
    return this.setup.language.manifest.language;
  }

  get name(): string {
    return this.setup.name ?? `${this.language}-${this.id}`;
  }

  get state(): State {
    return this.run?.state ?? 'created';
  }

  get hasEnded(): boolean {
    return this.state === 'stopped' || this.state === 'error';
  }

  get isCommand(): boolean {
    return this.run?.spec.mode === 'command';
  }

  get stop(): Stop | undefined {
    return this.state === 'paused' ? this.run?.live?.control.stop : undefined;
  }

  get addressScope(): AddressScope {
    return addressScopeOf(this.root.run?.spec, this.setup);
  }

  /** Ends the current run, if any, and begins another. Breakpoints follow their lines through edits. */
  async start(spec: StartSpec, progress: (message: string) => void): Promise<AnchorResolution> {
    countRun();
    const previous = this.run;
    const run = this.#newRun(spec);
    await this.#endRun(previous);
    if (this.#isClosed) throw new DebugError('wrong_state', `Session ${this.id} was closed meanwhile.`);
    this.lastStop = undefined;
    this.tree.reset();
    const resolution = followEdits(this.breakpoints.all);
    await run.start(progress);
    await proposeMappings(run, this.breakpoints.all, this.tree.notices);
    return resolution;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#closing.resolve();
    await this.#endRun(this.run);
  }

  /** Leaves an attached program, or ends it. Says whether it runs on. */
  async detach(terminate?: boolean): Promise<true | undefined> {
    const { run } = this;
    if (!run || this.hasEnded) throw this.wrongState();
    if (isLaunched(run.spec)) {
      const cause = `Session ${this.id} launched its program, which cannot outlive it`;
      throw new DebugError('wrong_state', cause, 'Call close_debug_session.');
    }
    await this.#endRun(run, terminate);
    return run.outcome?.detached;
  }

  async resume({ threadId, to }: { threadId?: number; to?: BreakpointSpec } = {}): Promise<void> {
    const stop = this.requireStop();
    if (to) this.#requireSupport(to);
    if (threadId !== undefined) await this.requireThread(threadId);
    const goal = to && Breakpoint.temporary(to, 'to');
    await this.requireLive().control.start(new Continue({ threadId, goal }), stop);
  }

  async step(
    direction: StepDirection,
    how: { threadId?: number; count?: number; byInstruction?: boolean },
  ): Promise<void> {
    const stop = this.requireStop();
    const { threadId = stop.cause.threadId, count = 1, byInstruction } = how;
    if (byInstruction) stop.engine.require('supportsSteppingGranularity', 'steps by lines', 'Leave out `granularity`.');
    if (threadId !== stop.cause.threadId) await this.requireThread(threadId);
    const justMyCode = this.run?.spec.request.justMyCode ?? true;
    await this.requireLive().control.start(new Step({ direction, threadId, count, justMyCode, byInstruction }), stop);
  }

  /** For the root's stdin, which its children share. */
  write(input: string, end: boolean | undefined): void {
    const { run } = this.root;
    if (!run?.hasStarted || run.outcome) throw this.root.wrongState();
    run.write(input, end);
  }

  /** Only asks. The stop comes as any other does. */
  async requestPause(threadId?: number): Promise<void> {
    if (threadId !== undefined) await this.requireThread(threadId);
    if (!this.stop) await this.requireLive().control.pause(threadId);
  }

  waitForStop(wait: Wait, cancel: AbortSignal): Promise<Session> {
    return this.tree.waitForStop(this, wait, cancel);
  }

  /** A program that was running runs on afterwards. One that was paused stays where the trace ends. */
  async trace(spec: BreakpointSpec, limits: TraceLimits, wait: () => Promise<unknown>): Promise<TraceResult> {
    const { control } = this.requireLive();
    this.#requireSupport(spec);
    const trace = new Trace(spec, limits);
    const wasPaused = this.stop !== undefined;
    if (!wasPaused) await control.switchTo(trace);
    if (this.stop && wasPaused) await control.start(trace, this.stop);
    await wait().finally(() => control.switchTo(new Continue({ ignoresSteps: true })).finally(() => trace.end()));
    const result = await trace.finish(this.stop);
    if (!wasPaused && trace.isComplete && this.stop) await this.resume();
    return result;
  }

  /** In the frame of that id, or the stop's. Some engines also evaluate while the program runs. */
  async evaluate(
    expression: string,
    frameId: number | undefined,
    bounds: Bounds,
  ): Promise<ShownVariable & { output: string }> {
    const { engine } = this.requireLive();
    const isFrameless = !this.stop && !frameId && engine.capabilities.supportsEvaluateWhileRunning;
    const { stop, frame } = isFrameless ? {} : await this.frame(frameId);
    const takeOutput = this.output.capture();
    const { printed = '', ...variable } = await evaluate(engine, frame, expression, bounds);
    // What was written before the engine answered is in the pipes, and the next turn of the event loop reads it.
    await setImmediate();
    await setImmediate();
    // What a running program prints is not the evaluation's.
    const output =
      (stop ? takeOutput(EVALUATION_OUTPUT) : '') + this.redactor.output([withoutColours(printed)]).join('');
    return { ...showVariable(variable, this.redactor, stop?.references, { limit: bounds.maxLength }), output };
  }

  async threads(): Promise<Thread[]> {
    return (await this.requireLive().engine.request('threads', {})).threads;
  }

  /** A request of the plugin's own. */
  request(command: string, args: object, timeout: number): Promise<unknown> {
    return this.requireLive().engine.request(command, args, { timeout });
  }

  async addBreakpoint(spec: BreakpointSpec): Promise<Breakpoint> {
    this.#requireSupport(spec);
    const [added] = this.breakpoints.add([spec]) as [Breakpoint];
    await this.breakpoints.setEnabled(added, true);
    await proposeMappings(this.root.run, [added], this.tree.notices);
    return added;
  }

  /** One that the engine refuses is not kept. */
  async addWatchpoint(spec: BreakpointSpec, frameId: number | undefined): Promise<Breakpoint> {
    const { stop, frame } = await this.frame(frameId);
    const before = this.breakpoints.all;
    const [added] = this.breakpoints.add([spec]) as [Breakpoint];
    // The same expression can name another variable in this frame.
    if (before.includes(added)) added.lapse('It was set again.');
    await enableWatchpoint(this.breakpoints, added, stop.engine, frame).catch((error: unknown) => {
      if (!before.includes(added)) this.breakpoints.discard([added]);
      throw error;
    });
    return added;
  }

  async toggleBreakpoint(breakpoint: Breakpoint, enabled: boolean): Promise<void> {
    if (enabled && breakpoint.watchPlace) {
      const { stop, frame } = await this.frame(undefined);
      await enableWatchpoint(this.breakpoints, breakpoint, stop.engine, frame);
    } else await this.breakpoints.setEnabled(breakpoint, enabled);
    breakpoint.status.note(enabled ? 'enabled' : 'disabled');
  }

  /** The frame of that id, or else the one that the stop report showed. */
  async frame(id: number | undefined): Promise<{ stop: Stop; frame: Frame }> {
    const stop = id === undefined ? this.requireStop() : this.stop;
    const frame = id === undefined ? await stop?.requireLocation() : stop?.frames.get(id);
    if (stop && frame) return { stop, frame };
    throw this.tree.counter.reject(id ?? 0, 'frame', stop?.references);
  }

  reference(id: number): { stop: Stop; reference: Reference } {
    const { stop } = this;
    const reference = stop?.references.get(id);
    if (stop && reference) return { stop, reference };
    throw this.tree.counter.reject(id, 'variable reference', stop?.frames);
  }

  requireLive(): Live {
    const live = this.run?.hasStarted ? this.run.live : undefined;
    if (!live) throw this.wrongState();
    return live;
  }

  requireStop(): Stop {
    if (!this.stop) throw this.wrongState();
    return this.stop;
  }

  /** Engines answer an invented thread id in all sorts of ways, some of them silent. */
  async requireThread(threadId: number): Promise<void> {
    if ((await this.threads()).some(({ id }) => id === threadId)) return;
    throw new DebugError('invalid_reference', `There is no thread ${threadId}`, 'Take an id from list_threads.');
  }

  wrongState(): DebugError {
    const [is, advice] = STATES[this.state];
    return new DebugError('wrong_state', `Session ${this.id} ${is}`, advice);
  }

  #requireSupport({ place }: BreakpointSpec): void {
    const engine = this.run?.live?.engine;
    if ('function' in place && engine) requireFunctionBreakpoints(engine);
  }

  #newRun(spec: StartSpec): Run {
    const { breakpoints, output, counter, notices, redactor, handledErrors, processes } = this.tree;
    const listeners = { onChange: () => this.#onChange(run), onChild: (child: ChildSpec) => this.#addChild(child) };
    const run: Run = new Run(spec, {
      breakpoints,
      output,
      counter,
      notices,
      redactor,
      handledErrors,
      processes,
      ...listeners,
    });
    return (this.run = run);
  }

  /** Children that are to run on must lose their breakpoints while the connections are still there. */
  async #endRun(run: Run | undefined, terminate?: boolean): Promise<void> {
    if (!isLaunched(run?.spec)) await Promise.all(this.tree.below(this).map(async (child) => child.run?.close()));
    await run?.close(terminate);
  }

  #addChild(spec: ChildSpec): void {
    const { name, pid } = spec.offer;
    const setup = { ...this.setup, language: spec.language, name: clip(name, 200) };
    const child = this.tree.addChild((number) => new Session(`${this.root.id}.${number}`, setup, this.tree, this));
    const note = (reason?: string): void => this.tree.processes.add({ name, pid, debugged: !reason, reason });
    if (!child) {
      note('too many were under the debugger at once');
      return spec.hooks.contain(() => spec.offer.plan.dap.close());
    }
    // It may end before the handshake does, and either way it runs on without us.
    child
      .#newRun(spec)
      .start(() => {})
      .then(
        () => note(),
        (error: unknown) => note(causeOf(error)),
      );
  }

  #onChange(run: Run): void {
    this.updatedAt = new Date();
    this.lastStop = this.stop?.cause ?? this.lastStop;
    if (run.outcome && !this.parent) for (const child of this.tree.below(this)) void child.run?.abandon();
    this.tree.announceChange();
  }
}
