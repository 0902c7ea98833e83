import {
  DebugError,
  EventChannel,
  serveDap,
  wrapDap,
  type Arguments,
  type Body,
  type Capabilities,
  type Context,
  type Dap,
  type DapEvent,
  type Handlers,
  type Plan,
  type StepDirection,
} from 'debugmcp-plugin-api';
import { CHECK_FUNCTION } from '../build/checks.ts';
import type { Catalog } from '../catalog.ts';
import type { Statement } from '../program.ts';
import { readStepOrigin, type StepOrigin } from '../variables/step-origin.ts';
import { Inspector } from '../variables/inspector.ts';
import { Breakpoints } from './breakpoints.ts';
import { PerformSites, type Frame } from './call.ts';
import { Stop, type Debuggee } from './stop.ts';
import { Layout } from './memory.ts';
import { Execution } from './execution.ts';
import type { ProgramRules } from './program-rules.ts';
import { RuleReports } from './rule-reports.ts';
import { ERROR_FUNCTION, readErrorMessage } from './runtime-error.ts';
import { planStep } from './step-plan.ts';
import { Watchpoints } from './watchpoints.ts';

/** Instructions and the engine's console are left out, as they would show C. */
const CAPABILITIES: Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsFunctionBreakpoints: true,
  supportsDataBreakpoints: true,
  supportsExceptionInfoRequest: true,
  supportsSetExpression: true,
  supportsReadMemoryRequest: true,
  supportsLoadedSourcesRequest: true,
  supportsResumeStep: true,
  supportsRules: true,
};
const PASSED_ON = ['launch', 'attach', 'setExceptionBreakpoints', 'threads', 'readMemory'];

/** A native run, as COBOL and nothing else. */
export class CobolRun {
  readonly plan: Plan;
  readonly #native: Dap;
  readonly #context: Context;
  readonly #breakpoints: Breakpoints;
  readonly #watchpoints: Watchpoints;
  readonly #execution: Execution;
  readonly #inspector = new Inspector();
  readonly #debuggee: Debuggee;
  #origin: StepOrigin | undefined;
  #hasBegun = false;

  /** With `entry`, the program stops at that statement once. */
  constructor(native: Plan, catalog: Catalog, rules: ProgramRules, context: Context, entry?: Statement) {
    const { dap, config, exceptionFilters, program, stdin } = native;
    const events = new EventChannel();
    this.#native = dap;
    this.#context = context;
    this.#breakpoints = new Breakpoints(dap, catalog, rules);
    this.#breakpoints.setEntry(entry);
    this.#watchpoints = new Watchpoints(dap);
    const layouts = new Map(catalog.programs.map((each) => [each, new Layout(each.data.statics)]));
    const reports = new RuleReports(rules, events.emit);
    this.#debuggee = { native: dap, catalog, sites: new PerformSites(dap), layouts, rules, reports };
    const release = (): void => (reports.pause(), rules.close());
    context.signal.addEventListener('abort', release);
    const close = (): void => {
      context.signal.removeEventListener('abort', release);
      release();
      dap.close();
    };
    this.#execution = new Execution(this.#debuggee, this.#breakpoints, this.#watchpoints, events.emit);

    wrapDap(dap, { event: (event, emit) => this.#onEvent(event, emit) }).onEvent(events.emit);
    this.plan = {
      dap: serveDap({ requests: { ...this.#running(), ...this.#reading() }, events, close }),
      config,
      exceptionFilters,
      program,
      stdin,
      // One step is one statement, even where the next is on the same line.
      step: ({ moves, direction }) => (moves > 0 ? { action: 'done' } : { action: 'step', direction }),
      variablesLeft: async () => (this.#origin ? this.#inspector.variablesLeft(this.#origin, this.#stop) : []),
      mapVariables: this.#inspector.mapper,
    };
  }

  /** A step is one run to the statements that can come next. */
  async #step(threadId: number, direction: StepDirection): Promise<void> {
    const stop = await this.#stopOf(threadId);
    const [plan, origin] = await Promise.all([planStep(stop, direction, this.#debuggee.catalog), readStepOrigin(stop)]);
    this.#origin = origin;
    await this.#execution.step(threadId, plan);
  }

  async #onEvent(message: DapEvent, emit: (event: DapEvent) => void): Promise<void> {
    if (message.event === 'stopped') {
      this.#inspector.forget();
      return this.#execution.onStopped(message.body);
    }
    // What a logpoint has logged comes before the output that followed it.
    if (['output', 'exited', 'terminated', 'closed'].includes(message.event)) await this.#debuggee.reports.flush();
    // The engine's other news of breakpoints is about lines of C.
    if (message.event !== 'breakpoint' || message.body.reason === 'removed') emit(message);
  }

  #running(): Handlers {
    const native = this.#native;
    const breakpoints = this.#breakpoints;
    const { reports } = this.#debuggee;
    const arm = async (): Promise<void> => {
      await breakpoints.arm();
      if (breakpoints.hasRules) reports.start();
    };
    // While the program stands still, changes wait for its next move. A step then costs one request.
    const armed = async <Answer>(answer: Answer): Promise<{ breakpoints: Answer }> => {
      if (this.#hasBegun && !this.#execution.stop) await arm().then(() => reports.flush());
      return { breakpoints: answer };
    };
    return {
      ...Object.fromEntries(PASSED_ON.map((command) => [command, (args: object) => native.request(command, args)])),
      initialize: (args) => native.request('initialize', args).then(() => CAPABILITIES),
      configurationDone: async (args) => {
        this.#hasBegun = true;
        await arm();
        return native.request('configurationDone', args);
      },
      setBreakpoints: (args) => armed(breakpoints.setLines(args)),
      setFunctionBreakpoints: (args) => armed(breakpoints.setProcedures(args)),
      setDataBreakpoints: (args) => this.#watchpoints.set(args, this.#execution.stop?.pages),
      continue: ({ threadId, resumeStep }) => this.#execution.continue(threadId, resumeStep),
      next: ({ threadId }) => this.#step(threadId, 'over'),
      stepIn: ({ threadId }) => this.#step(threadId, 'into'),
      stepOut: ({ threadId }) => this.#step(threadId, 'out'),
      pause: ({ threadId }) => this.#execution.pause(threadId),
      disconnect: async (args) => {
        await breakpoints.arm();
        return native.request('disconnect', args);
      },
    };
  }

  #reading(): Handlers {
    const inspector = this.#inspector;
    return {
      stackTrace: (args) => this.#stackTrace(args),
      exceptionInfo: (args) => this.#exceptionInfo(args),
      loadedSources: () => ({ sources: this.#debuggee.catalog.files.map((path) => ({ path })) }),
      evaluate: (args) => inspector.evaluate(args),
      addressOf: (args) => inspector.addressOf(args),
      setExpression: async (args) => {
        const result = await inspector.assign(args);
        await this.#watchpoints.reread(this.#stop.pages);
        return result;
      },
      dataBreakpointInfo: ({ name, frameId }) =>
        this.#watchpoints.describe(name, inspector.frame(frameId).call, this.#stop),
    };
  }

  get #stop(): Stop {
    const { stop } = this.#execution;
    if (!stop) throw new DebugError('wrong_state', 'The program is running', 'Call pause_execution or wait_for_stop.');
    return stop;
  }

  /** A routine in C can start threads. */
  async #stopOf(threadId: number): Promise<Stop> {
    return threadId === this.#stop.threadId ? this.#stop : Stop.read(this.#debuggee, threadId);
  }

  async #stackTrace({ threadId, startFrame = 0, levels }: Arguments<'stackTrace'>): Promise<Body<'stackTrace'>> {
    const end = levels ? startFrame + levels : Infinity;
    const frames = await (await this.#stopOf(threadId)).frames(end);
    const describe = (frame: Frame): Body<'stackTrace'>['stackFrames'][number] => {
      const { procedure, file, line } = frame.statement;
      return { id: this.#inspector.idOf(frame), name: procedure.name, source: { path: file }, line, column: 0 };
    };
    return { stackFrames: frames.slice(startFrame, end).map(describe) };
  }

  async #exceptionInfo(args: Arguments<'exceptionInfo'>): Promise<Body<'exceptionInfo'>> {
    const info = await this.#native.request('exceptionInfo', args);
    const { top } = this.#stop;
    if (![ERROR_FUNCTION, CHECK_FUNCTION].includes(info.exceptionId) || !top) return info;
    const description = await readErrorMessage(top);
    if (info.exceptionId === CHECK_FUNCTION) {
      const passed = `${description} (a plain build does not check this, and the program can continue)`;
      return { exceptionId: 'Runtime error', description: passed, breakMode: 'always' };
    }
    if (/^module '.*' not found/.test(description)) {
      this.#context.warn(
        "Name the called program's source in adapterLaunchConfig.sources or .modules, and start again.",
      );
    }
    return { exceptionId: 'Runtime error', description, breakMode: 'unhandled' };
  }
}
