import { DebugError, messageOf } from 'debugmcp-plugin-api';
import { deferred } from '../common/deferred.ts';
import { countRun } from '../common/heap.ts';
import { log } from '../common/log.ts';
import { clip } from '../common/text.ts';
import type { Language } from '../plugins/catalog.ts';
import type { Redactor } from '../safety/redaction/redactor.ts';
import type { AddressScope } from './breakpoints/address.ts';
import { followEdits, type AnchorResolution } from './breakpoints/anchors.ts';
import { requireFunctionBreakpoints } from './breakpoints/binder.ts';
import type { Breakpoint, BreakpointSpec } from './breakpoints/breakpoint.ts';
import { proposeMappings } from './breakpoints/propose-mappings.ts';
import type { BreakpointStore } from './breakpoints/store.ts';
import type { Family } from './family.ts';
import type { OutputLog } from './output.ts';
import { Run, type Live, type State } from './run.ts';
import type { Frame } from './stack.ts';
import type { ChildSpec, StartSpec } from './start-spec.ts';
import type { Stop, StopCause } from './stop.ts';
import type { Reference } from './variables/references.ts';

export interface SessionSetup {
  language: Language;
  workspaceRoot: string;
  name?: string;
  executablePath?: string;
  /** Made by a call that also starts it, not by create_debug_session. */
  implicit?: boolean;
}

const NEXT_STEP: Record<State, string> = {
  created: 'has not been started. Call start_debugging or attach_to_process',
  initializing: 'is still starting. Call wait_for_stop',
  running: 'is running. Call wait_for_stop or pause_execution',
  paused: 'is paused. Call continue_execution, or restart_debugging to begin again',
  stopped: 'has ended. Call restart_debugging to run it again; its breakpoints are kept',
  error: 'has failed. Call wait_for_stop to see why, or restart_debugging',
};

/** One program under the debugger, or one of its children. Its breakpoints outlast its runs. */
export class Session {
  readonly id: string;
  readonly setup: SessionSetup;
  readonly family: Family;
  readonly parent: Session | undefined;
  readonly createdAt = new Date();
  readonly #closing = deferred();
  #isClosed = false;
  /** Where an IDE can watch it. */
  exposure: { host: string; port: number } | undefined;
  updatedAt = this.createdAt;
  run: Run | undefined;
  lastStop: StopCause | undefined;

  constructor(id: string, setup: SessionSetup, family: Family, parent?: Session) {
    this.id = id;
    this.setup = setup;
    this.family = family;
    this.parent = parent;
  }

  get closed(): Promise<void> {
    return this.parent ? Promise.race([this.#closing.promise, this.parent.closed]) : this.#closing.promise;
  }

  get root(): Session {
    return this.parent?.root ?? this;
  }

  get breakpoints(): BreakpointStore {
    return this.family.breakpoints;
  }

  get output(): OutputLog {
    return this.family.output;
  }

  get redactor(): Redactor {
    return this.family.redactor;
  }

  /** This session, and all below it. */
  get lineage(): Session[] {
    const isBelow = ({ parent }: Session): boolean => parent !== undefined && (parent === this || isBelow(parent));
    return [this, ...this.family.children.filter(isBelow)];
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
    const { breakpoints, output } = this;
    const run = this.#newRun(spec);
    await this.#endRun(previous);
    if (this.#isClosed) throw new DebugError('wrong_state', `Session ${this.id} was closed meanwhile.`);
    this.lastStop = undefined;
    this.family.startAfresh();
    output.reset();
    for (const breakpoint of breakpoints.all) breakpoint.startAfresh();
    const resolution = followEdits(breakpoints.all, spec.language.manifest.lineComments ?? []);
    await run.start(progress);
    await proposeMappings(this, breakpoints.all);
    return resolution;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#closing.resolve();
    await this.#endRun(this.run);
  }

  /** Leaves an attached program, or ends it. */
  detach(terminate?: boolean): Promise<void> {
    return this.#endRun(this.run, terminate);
  }

  async addBreakpoint(spec: BreakpointSpec): Promise<Breakpoint> {
    this.requireSupport(spec);
    const [added] = this.breakpoints.add([spec]) as [Breakpoint];
    await this.syncBreakpoints([added]);
    await proposeMappings(this.root, [added]);
    return added;
  }

  async removeBreakpoints(unwanted: readonly Breakpoint[]): Promise<void> {
    this.breakpoints.remove(unwanted);
    await this.syncBreakpoints(unwanted);
  }

  async syncBreakpoints(changed: readonly Breakpoint[]): Promise<void> {
    await Promise.all(this.root.lineage.map(async ({ run }) => run?.live?.binder.sync(changed)));
  }

  requireSupport({ place }: BreakpointSpec): void {
    const engine = this.run?.live?.engine;
    if ('function' in place && engine) requireFunctionBreakpoints(engine);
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

  /** The frame of that id, or else the one that the stop report showed. */
  async frame(id: number | undefined): Promise<{ stop: Stop; frame: Frame }> {
    if (id === undefined) {
      const stop = this.requireStop();
      return { stop, frame: await stop.requireLocation() };
    }
    const { stop } = this;
    const frame = stop?.frames.get(id);
    if (stop && frame) return { stop, frame };
    throw stop?.references.get(id)
      ? mixedUp(id, 'a variable reference', 'a frame')
      : this.family.counter.reject(id, 'frame');
  }

  reference(id: number): { stop: Stop; reference: Reference } {
    const { stop } = this;
    const reference = stop?.references.get(id);
    if (stop && reference) return { stop, reference };
    const kind = 'variable reference';
    throw stop?.frames.get(id) ? mixedUp(id, 'a frame id', `a ${kind}`) : this.family.counter.reject(id, kind);
  }

  wrongState(): DebugError {
    return new DebugError('wrong_state', `Session ${this.id} ${NEXT_STEP[this.state]}.`);
  }

  #newRun(spec: StartSpec): Run {
    const { breakpoints, output, counter, notices, redactor } = this.family;
    const listeners = { onChange: () => this.#onChange(run), onChild: (child: ChildSpec) => this.#adopt(child) };
    const run: Run = new Run(spec, { breakpoints, output, counter, notices, redactor, ...listeners });
    return (this.run = run);
  }

  /** Children that are to run on must lose their breakpoints while the connections are still there. */
  async #endRun(run: Run | undefined, terminate?: boolean): Promise<void> {
    const [, ...below] = this.lineage;
    if (run?.spec.mode !== 'launch') await Promise.all(below.map(async (child) => child.run?.close()));
    await run?.close(terminate);
  }

  #adopt(spec: ChildSpec): void {
    const setup = { ...this.setup, name: clip(spec.offer.name, 200) };
    const child = this.family.admit((number) => new Session(`${this.root.id}.${number}`, setup, this.family, this));
    if (!child) return spec.hooks.contain(() => spec.offer.plan.dap.close());
    // It may end before the handshake does, and either way it runs on without us.
    child
      .#newRun(spec)
      .start(() => {})
      .catch((error: unknown) => log('info', `Child ${child.id}: ${messageOf(error)}`));
  }

  #onChange(run: Run): void {
    this.updatedAt = new Date();
    this.lastStop = this.stop?.cause ?? this.lastStop;
    if (run.outcome && !this.parent) for (const child of this.family.children) void child.run?.abandon();
    this.family.announceChange();
  }
}

export function addressScopeOf(spec: StartSpec | undefined, setup: SessionSetup): AddressScope {
  return {
    language: spec?.language ?? setup.language,
    bases: spec?.bases ?? [setup.workspaceRoot],
    defaultFile: spec?.target.program,
    remote: spec?.mode === 'attach',
  };
}

function mixedUp(id: number, is: string, wanted: string): DebugError {
  const next = 'A frame id goes in `frameId`, and a variable reference in `scope` of get_variables.';
  return new DebugError('invalid_reference', `${id} is ${is}, not ${wanted}. ${next}`);
}
