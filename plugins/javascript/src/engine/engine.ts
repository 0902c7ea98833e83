import {
  DebugError,
  EventChannel,
  isDebugError,
  messageOf,
  serveDap,
  type Capabilities,
  type Dap,
  type Events,
  type Handlers,
} from 'debugmcp-plugin-api';
import { Breakpoints } from '../breakpoints/breakpoints.ts';
import { CLOSED, ignore, type Cdp } from '../cdp/cdp.ts';
import { runInTarget } from '../cdp/evaluate.ts';
import { RemoteHelper } from '../cdp/remote-helper.ts';
import { release, untilWaiting } from '../cdp/waiting.ts';
import { Exceptions } from '../exceptions/exceptions.ts';
import { LoadPauses } from '../loading/load-pauses.ts';
import { Loading } from '../loading/loading.ts';
import { BARRIER_URL, RemoteRules, TRACE_END_URL } from '../rules/remote-rules.ts';
import { filesOf, localFiles } from '../scripts/files.ts';
import { Scripts } from '../scripts/scripts.ts';
import { CallTracing } from '../tracing/call-tracing.ts';
import { evaluateGlobally } from '../values/evaluate.ts';
import { AsyncStacks } from './async-stacks.ts';
import { Detour } from './detour.ts';
import { IDLE_URL, ExecutionControl } from './execution-control.ts';
import { stackOfAwaits } from './past-frames.ts';
import { Pause } from './pause.ts';
import type { Settings } from './settings.ts';
import type { Move } from './step.ts';

const THREAD = { id: 1, name: 'main' };
const UNFOLLOWED =
  '. Awaits that began in a burst of thousands are not known. To follow all, restart with `asyncStacks: true`';
const CAPABILITIES: Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsFunctionBreakpoints: true,
  supportsExceptionInfoRequest: true,
  supportsLoadedSourcesRequest: true,
  supportsSetExpression: true,
  supportsEvaluateWhileRunning: true,
  supportsSourceRequest: true,
  supportsResumeStep: true,
  supportsRules: true,
  supportsCallTrace: true,
};

/** DAP on top of the V8 inspector, for one process or worker. */
export class NodeEngine {
  readonly dap: Dap;
  readonly events = new EventChannel();
  readonly control: ExecutionControl;
  readonly #cdp: Cdp;
  readonly #settings: Settings;
  readonly #helper: RemoteHelper;
  readonly #scripts: Scripts;
  readonly #breakpoints: Breakpoints;
  readonly #exceptions: Exceptions;
  readonly #loading: Loading;
  readonly #rules: RemoteRules;
  readonly #detour: Detour;
  readonly #tracing: CallTracing;
  readonly #asyncStacks: AsyncStacks;
  #pause: Pause | undefined;
  /** The program waits for a debugger, and has not run a line yet. */
  #isWaiting: boolean;
  #onStop = (): void => {};

  constructor(cdp: Cdp, settings: Settings) {
    this.#cdp = cdp;
    this.#settings = settings;
    this.#isWaiting = settings.isWaiting;
    const helper = (this.#helper = new RemoteHelper(cdp));
    const scripts = (this.#scripts = new Scripts(
      cdp,
      settings.isAttached ? filesOf(helper) : localFiles,
      settings.warn,
    ));
    const loadPauses = new LoadPauses(cdp, helper);
    const { events } = this;
    const rules = (this.#rules = new RemoteRules(cdp, helper, events, Boolean(settings.command), () =>
      control.skipHelper(),
    ));
    const mayCompile = !settings.isAttached;
    const breakpoints = (this.#breakpoints = new Breakpoints({ cdp, scripts, loadPauses, rules, events, mayCompile }));
    this.#detour = new Detour(cdp, scripts);
    const exceptions = (this.#exceptions = new Exceptions(cdp, scripts, helper, settings));
    const control = (this.control = new ExecutionControl(cdp, scripts, helper, settings.justMyCode));
    this.#tracing = new CallTracing({ scripts, breakpoints, exceptions, rules, events, threadId: THREAD.id });
    const asyncStacks = (this.#asyncStacks = new AsyncStacks(cdp, helper, scripts, settings));
    const beforeProgram = (): Promise<void> => asyncStacks.enable(exceptions.mayRunTests);
    this.#loading = new Loading({ cdp, scripts, loadPauses, breakpoints, exceptions, control, beforeProgram });
    const requests = {
      ...this.#setUp(),
      ...breakpoints.requests(() => !this.#pause && !this.#isWaiting),
      ...this.#execution(),
      ...this.#inspection(),
    };
    this.dap = serveDap({ requests, events: this.events, close: () => void this.#detach() });
    this.#listen();
  }

  get pause(): Pause {
    if (this.#pause) return this.#pause;
    throw new DebugError('wrong_state', 'The program is running', 'Call wait_for_stop or pause_execution.');
  }

  #detach(): Promise<void> {
    this.#helper.remove();
    return this.#isWaiting ? release(this.#cdp) : this.#cdp.leave();
  }

  #listen(): void {
    const cdp = this.#cdp;
    const { emit } = this.events;
    cdp.on('Debugger.paused', (event) => {
      this.#onPaused(new Pause(event, cdp, this.#scripts, this.#helper)).catch((error: unknown) => {
        if (!isDebugError(error, 'engine_lost')) emit({ event: 'closed', body: { reason: messageOf(error) } });
      });
    });
    cdp.on('Debugger.resumed', () => {
      // Ours is cleared before we resume, so this was another client of the same inspector.
      if (this.#pause) emit({ event: 'continued', body: { threadId: THREAD.id } });
      this.#pause = undefined;
    });
    cdp.on('NodeRuntime.waitingForDebugger', () => (this.#isWaiting = true));
    cdp.on('NodeRuntime.waitingForDisconnect', () => {
      emit({ event: 'terminated', body: {} });
      void cdp.leave();
    });
    cdp.on('closed', () => {
      if (this.#settings.hasLauncher) emit({ event: 'terminated', body: {} });
      emit({ event: 'closed', body: { reason: CLOSED } });
    });
  }

  #setUp(): Handlers {
    const cdp = this.#cdp;
    const settings = this.#settings;
    const enable = async (): Promise<void> => {
      await Promise.all([
        settings.isWaiting ? untilWaiting(cdp) : cdp.send('NodeRuntime.enable').catch(ignore),
        settings.isWorker || cdp.send('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true }),
        cdp.send('Debugger.enable', {}),
      ]);
      if (!this.#isWaiting) await this.#loading.join();
      this.events.emit({ event: 'initialized', body: {} });
    };
    return {
      initialize: () => CAPABILITIES,
      launch: enable,
      attach: enable,
      setExceptionBreakpoints: ({ filters }) => this.#exceptions.want(filters),
      configurationDone: async () => {
        const stopped = new Promise<void>((resolve) => (this.#onStop = resolve));
        const { entry, stopOnEntry, isWorker, isAttached } = settings;
        await Promise.all([
          this.#isWaiting && this.#loading.expectStart(entry, stopOnEntry, isWorker ?? isAttached),
          settings.beforeRun?.(),
        ]);
        this.#isWaiting = false;
        await Promise.all([
          cdp.send('Runtime.runIfWaitingForDebugger').catch(ignore),
          settings.awaitStart?.(Promise.race([this.#loading.started, stopped])),
        ]);
      },
      disconnect: async ({ terminateDebuggee }) => {
        const end = settings.isWorker ? 'process.exit(1)' : "process.kill(process.pid, 'SIGKILL')";
        if (terminateDebuggee) await runInTarget(cdp, end).catch(ignore);
        await this.#detach();
      },
    };
  }

  #execution(): Handlers {
    const leave = async (): Promise<Pause> => {
      const { pause } = this;
      this.#pause = undefined;
      await this.#tracing.beforeMove(pause);
      return pause;
    };
    const move = async (how: Move): Promise<void> => this.control.move(await leave(), how);
    return {
      continue: async ({ resumeStep }) => {
        const pause = await leave();
        if (resumeStep && this.control.isMoving) return this.#show(pause, await this.control.passOver(pause));
        await this.#breakpoints.beforeResume(pause);
        return this.control.move(pause, 'resume');
      },
      next: async ({ catchReturn = false }) => this.control.move(await leave(), 'stepOver', catchReturn),
      setCallTrace: async ({ trace }) => ({
        isOn: !this.#isWaiting && (await this.#tracing.set(trace, this.#pause !== undefined)),
      }),
      stepIn: () => move('stepInto'),
      stepOut: () => move('stepOut'),
      pause: () => {
        if (!this.#pause && !this.#loading.wantsEntryStop)
          this.control.requestPause(this.#breakpoints.conditionalLocations);
      },
    };
  }

  #inspection(): Handlers {
    return {
      threads: () => ({ threads: [THREAD] }),
      loadedSources: async () => ({ sources: await this.#scripts.list() }),
      source: async ({ source }) => ({ content: await this.#scripts.textOf(source.path ?? '') }),
      stackTrace: (args) => this.pause.stackTrace(args),
      exceptionInfo: () => this.#exceptions.describe(),
      scopes: async ({ frameId }) => ({ scopes: await this.pause.values.scopes(this.pause.shownFrame(frameId)) }),
      evaluate: async (args) => {
        const variable = await (args.frameId === undefined
          ? evaluateGlobally(this.#cdp, this.#helper, this.#rules, args)
          : this.pause.values.evaluate(this.pause.shownFrame(args.frameId), args));
        return { ...variable, result: variable.value };
      },
      setExpression: (args) => this.pause.values.assign(this.pause.shownFrame(args.frameId ?? 0), args),
    };
  }

  async #onPaused(pause: Pause): Promise<void> {
    await pause.undoStackReads();
    if (pause.event.reason === 'instrumentation') {
      // Code with no name is an evaluation, which a round of binding may be waiting for.
      if (!pause.script) return this.#cdp.send('Debugger.resume').catch(ignore);
      await this.#loading.beforeModule(pause);
      return this.#cdp.send('Debugger.resume');
    }
    if (await this.#exceptions.isFatalTrap(pause)) {
      const fatal = await this.#exceptions.stopAtFatalTrap(pause);
      return fatal
        ? this.#show(pause, await this.control.settle(pause, fatal, false))
        : this.#cdp.send('Debugger.resume');
    }
    const handled = await this.#exceptions.stopAtServerTrap(pause);
    if (handled) return this.#show(pause, handled);
    const hold = await this.#loading.onPause(pause);
    if (hold === 'moved') return;
    const tracing = this.#tracing;
    if (pause.script?.url === TRACE_END_URL) {
      tracing.isEnding = tracing.isOn;
      return this.#cdp.send(tracing.isOn ? 'Debugger.stepOut' : 'Debugger.resume');
    }
    const isHold = hold === 'over' || pause.script?.url === BARRIER_URL;
    const passage = await this.#detour.follow(pause, isHold, this.control.isMoving || tracing.isEnding);
    if (passage === 'moved') return;
    await this.#asyncStacks.complete(pause);
    await pause.readMaps();
    const cause = await (pause.thrown
      ? this.#exceptions.stopAt(pause)
      : this.#breakpoints.stopAt(pause, passage?.sites));
    const isTraceOver = tracing.isEnding && !pause.thrown;
    if (tracing.isEnding && pause.thrown && !cause) return this.#cdp.send('Debugger.stepOver');
    if (isTraceOver) tracing.isEnding = false;
    if (isTraceOver && pause.frame().returnValue) return this.control.move(pause, 'stepOut');
    const stop = await this.control.settle(
      pause,
      cause ?? (isTraceOver ? { reason: 'step' } : undefined),
      isHold || (passage?.isInterruption ?? false),
    );
    const isWaiting = stop?.reason === 'pause' && pause.owner === 'internal';
    await this.#show(pause, isWaiting ? { ...stop, description: await this.#showAwaits(pause) } : stop);
  }

  /** Puts a pending await in place of a stack that has none of the program's code, and says what is shown. */
  async #showAwaits(pause: Pause): Promise<string | undefined> {
    const found = await stackOfAwaits((await this.#helper.run('pendingAwaits').catch(ignore)) ?? [], this.#scripts);
    if (found) await pause.showInstead(found.stack);
    const isIdle = pause.script?.url === IDLE_URL;
    const state = isIdle ? 'Nothing is running' : "Only Node's own code is running";
    const gaps = this.#asyncStacks.hasGaps ? UNFOLLOWED : '';
    if (found) return `${state}. ${found.description}${gaps}`;
    return isIdle ? `${state}. The program waits for a timer, I/O or a message${gaps}` : undefined;
  }

  async #show(pause: Pause, stop: Events['stopped'] | undefined): Promise<void> {
    if (!stop) return;
    this.#asyncStacks.resume();
    const ruled = await this.#rules.settle();
    this.#pause = pause;
    this.#onStop();
    this.events.emit({ event: 'stopped', body: { ...stop, ruled, threadId: THREAD.id } });
  }
}
