import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  customEvent,
  DebugError,
  noSuchTest,
  withTopFrames,
  wrapDap,
  type Arguments,
  type Body,
  type CallTraceEvent,
  type Capabilities,
  type Context,
  type Dap,
  type DapEvent,
  type DebugProtocol,
  type Events,
  type Handlers,
  type TracedEntry,
} from 'debugmcp-plugin-api';
import { Breakpoints } from './breakpoints.ts';
import { classify } from './classify.ts';
import { Helper } from './helper.ts';
import { NativePause, type Reach } from './native-pause.ts';
import type { Options } from '../options.ts';
import { Reports, type Report } from './reports.ts';
import { Variables } from './variables.ts';

export interface Setting {
  justMyCode: boolean;
  /** Where a launched program stops first: `__main__`, a file, or `*` for wherever that is. */
  entry?: string;
  /** Where our boot code lies, if the process runs any. */
  bootFolder?: string;
  /** It is the program that we started, which leaves a list of its files in `bootFolder` when it ends. */
  isLaunched?: boolean;
  /** It is the program that we attached to, whose end only the helper can tell from its death. */
  isAttached?: boolean;
  /** We read the stdout and stderr that it, or the program that started it, was given. */
  hasPipes?: boolean;
  /** A path mapping has "." as its `remoteRoot`. */
  mapsWorkingFolder?: boolean;
  reach?: Reach;
}

/** Given a thread's id, the pydevd of debugpy 1.6 resumes that thread alone. */
const ALL_THREADS = { threadId: '*' as unknown as number };

const STOCK_EFFECTS =
  "It runs the program's __repr__ methods to show values, has no tasks or return values, and cannot pause a blocked program.";

/** debugpy, with its quirks fixed. */
export class Debugpy {
  readonly dap: Dap;
  readonly variables: Variables;
  readonly #inner: Dap;
  readonly #nativePause: NativePause;
  readonly #helper: Helper;
  readonly #breakpoints: Breakpoints;
  readonly #setting: Setting;
  readonly #context: Context<Options>;
  readonly #reports = new Reports();
  #awaitsEntry: boolean;

  constructor(connection: Dap, setting: Setting, context: Context<Options>) {
    this.#nativePause = new NativePause(connection, setting.reach, setting.bootFolder);
    const inner = withTopFrames(this.#nativePause.dap);
    this.#inner = inner;
    this.#setting = setting;
    this.#context = context;
    this.#awaitsEntry = setting.entry !== undefined;
    this.#helper = new Helper(inner);
    this.#breakpoints = new Breakpoints(inner, this.#helper);
    this.variables = new Variables(this.#helper);
    this.dap = wrapDap(inner, { requests: this.#requests(), event: (event, emit) => this.#onEvent(event, emit) });
  }

  #requests(): Handlers {
    const inner = this.#inner;
    const { variables } = this;
    return {
      // The process is there already, so to debugpy a launch is an attach.
      launch: (config) => inner.request('attach', config),
      setBreakpoints: (args) => this.#unlessFrozen(this.#breakpoints.setLines(args)),
      setFunctionBreakpoints: (args) => this.#unlessFrozen(this.#breakpoints.setFunctions(args)),
      continue: (args) => this.#continue(args),
      stackTrace: (args) => this.#stackTrace(args),
      exceptionInfo: async (args) => {
        const info = await inner.request('exceptionInfo', args);
        return { ...info, exceptionId: info.exceptionId.replace(/\s+\(note: .*/s, '') };
      },
      evaluate: (args) => (this.#helper.isReady ? variables.evaluate(args) : inner.request('evaluate', args)),
      setExpression: (args) =>
        this.#helper.isReady ? variables.setExpression(args) : inner.request('setExpression', args),
      loadedSources: async () => ({ sources: (await this.#loadedFiles()).map((path) => ({ path })) }),
    };
  }

  /** A frozen program takes its breakpoints when it can run again. */
  #unlessFrozen<T>(answer: Promise<T>): Promise<T> {
    if (!this.#nativePause.isFrozen) return answer;
    answer.catch(() => {});
    throw new DebugError('wrong_state', 'It is set once the program has left the native code that it is in.');
  }

  async #onEvent(event: DapEvent, emit: (event: DapEvent) => void): Promise<void> {
    const missing = customEvent<{ name: string; known: string[] }>(event, 'debugmcpNoSuchTest');
    if (missing) return emit({ event: 'failed', body: { error: noSuchTest(missing.name, missing.known) } });
    if (customEvent(event, 'debugmcpLeaving')) {
      if (this.#setting.isAttached) emit({ event: 'terminated', body: {} });
      return;
    }
    const batch = customEvent<{ items: Report[] }>(event, 'debugmcpReports');
    if (batch) return this.#report(this.#reports.take(batch.items), emit);
    if (event.event === 'terminated' || event.event === 'closed') this.#report(await this.#reports.recover(), emit);
    switch (event.event) {
      case 'initialized':
        emit({ event: 'capabilities', body: { capabilities: await this.#prepare() } });
        return emit(event);
      case 'stopped':
        return emit({ event: 'stopped', body: await this.#reword(event.body) });
      // The adapter says this whenever the program's connection ends.
      case 'terminated': {
        const isLost = this.#setting.isAttached && this.#helper.isReady;
        return emit(isLost ? { event: 'closed', body: { reason: 'the connection closed' } } : event);
      }
      // `output` is only debugpy's chatter, and the `continued` of a slow thread can come after the next stop.
      case 'output':
      case 'continued':
        return;
      default:
        return emit(event);
    }
  }

  #report(events: DapEvent[], emit: (event: DapEvent) => void): void {
    for (const event of events) {
      if (event.event !== 'traced') emit(event);
      else emit({ event: 'traced', body: { events: event.body.events.map((each) => this.#withCaller(each)) } });
    }
  }

  async #install(): Promise<string | undefined> {
    const { justMyCode, bootFolder, hasPipes = false } = this.#setting;
    const journal = this.#reports.journalIn(bootFolder ?? (await this.#context.tempDir()));
    return this.#helper.install({ justMyCode, journal, hasPipes });
  }

  async #prepare(): Promise<Capabilities> {
    // With these, a condition that fails stops the program, and the host says why.
    const onFailure = { skipSuspendOnBreakpointException: [], skipPrintBreakpointException: ['BaseException'] };
    const [, failure] = await Promise.all([
      this.#inner.request('setDebuggerProperty', onFailure),
      this.#context.options.stock ? 'the `stock` option is set' : this.#install(),
    ]);
    if (failure !== undefined) this.#context.warn(`Stock debugpy handles this run (${failure}). ${STOCK_EFFECTS}`);
    const { isReady } = this.#helper;
    return {
      supportsLoadedSourcesRequest: isReady,
      supportsSourceRequest: isReady,
      supportsResumeStep: isReady,
      supportsRules: isReady,
      supportsCallTrace: isReady,
    };
  }

  #withCaller(event: CallTraceEvent & { callers?: NonNullable<TracedEntry['caller']>[] }): CallTraceEvent {
    if (event.kind !== 'entry') return event;
    const caller = event.callers?.find(
      ({ file, function: name }) => classify({ path: file, function: name }, this.#setting.bootFolder) !== 'internal',
    );
    return { ...event, caller };
  }

  async #continue(args: Arguments<'continue'>): Promise<void> {
    if (this.#helper.isReady) await this.#inner.request('continue', args);
    // pydevd answers when a paused thread wakes, which is never if another thread stops the program first.
    else this.#inner.request('continue', ALL_THREADS).catch(() => {});
  }

  async #reword(event: Events['stopped']): Promise<Events['stopped']> {
    const { hitBreakpointIds: _renumberedAtEveryChange, ...stop } = event;
    this.variables.forget();
    const isFunctionEntry = stop.reason === 'function breakpoint';
    if (!isFunctionEntry && !this.#awaitsEntry) return stop;
    const [frame] = (await this.#stackTrace({ threadId: stop.threadId ?? 0, levels: 1 })).stackFrames;
    if (!frame) return stop;
    if (isFunctionEntry) return { ...stop, hitBreakpointIds: await this.#breakpoints.functionIdsAt(frame) };
    if (!(await this.#isEntry(frame))) return stop;
    this.#awaitsEntry = false;
    const isPassedOver = this.#helper.isReady && stop.reason !== 'breakpoint';
    return { ...stop, reason: 'entry', hitBreakpointIds: isPassedOver ? [] : this.#breakpoints.lineIdsAt(frame) };
  }

  /** A breakpoint in a package's `__init__.py`, or in a `conftest.py`, comes before the entry. */
  async #isEntry({ id: frameId, source }: DebugProtocol.StackFrame): Promise<boolean> {
    if (this.#setting.entry === '*') return true;
    if (this.#setting.entry !== '__main__') return source?.path === this.#setting.entry;
    return (await this.dap.request('evaluate', { expression: '__name__', frameId })).result === "'__main__'";
  }

  async #stackTrace(args: Arguments<'stackTrace'>): Promise<Body<'stackTrace'>> {
    const { stackFrames } = await this.#inner.request('stackTrace', { startFrame: 0, ...args });
    // The frames of an exception's cause are listed as if they were callers.
    const callers = stackFrames.filter(({ name }) => !name.startsWith('[Chained Exc: '));
    return { stackFrames: callers.map((frame) => ({ ...frame, name: frame.name.replace(/ \(Current frame\)$/, '') })) };
  }

  async #loadedFiles(): Promise<string[]> {
    const { bootFolder = '', isLaunched } = this.#setting;
    const record = isLaunched && (await readFile(join(bootFolder, 'loaded'), 'utf8').catch(() => undefined));
    if (record) return record.split('\0');
    if (!this.#helper.isReady)
      throw new DebugError('unsupported', 'Stock debugpy does not know which files are loaded');
    return this.#helper.call('loaded_files', []);
  }
}
