import type { Breakpoints } from '../breakpoints/breakpoints.ts';
import { removeV8Breakpoints } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, runInTarget } from '../cdp/evaluate.ts';
import type { ExecutionControl } from '../engine/execution-control.ts';
import type { Pause } from '../engine/pause.ts';
import type { Exceptions } from '../exceptions/exceptions.ts';
import { classify } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { LoadPauses } from './load-pauses.ts';

interface Parts {
  cdp: Cdp;
  scripts: Scripts;
  loadPauses: LoadPauses;
  breakpoints: Breakpoints;
  exceptions: Exceptions;
  control: ExecutionControl;
  /** Called once, when Node has set itself up and the program's code is about to run. */
  beforeProgram: () => Promise<void>;
}

/**
 * Node pauses by itself at the start of a worker, and under `--inspect-brk`. On Node 20 that pause crashes V8 if an
 * ES module starts with a class that has a private field, and our holds do the same job.
 */
const NO_BREAK_ON_START = `void (${bindingOf('inspector')}.callAndPauseOnStart = (f, self, ...args) => f.apply(self, args))`;

/** Uses the pauses before new scripts: to bind breakpoints in them, and to see the program begin. */
export class Loading {
  /** Settles once the program has been compiled and linked, and code of its own is about to run. */
  readonly started: Promise<void>;
  readonly #parts: Parts;
  #onStarted = (): void => {};
  /** Set until the entry script is about to run. */
  #start: { entry?: string } | undefined;
  #wantsEntryStop = false;
  #prepared: Promise<void> | undefined;
  #setUpTrap: string | undefined;
  /** Set from the pause before a CommonJS module is compiled until the one before it runs. */
  #compiling: { depth: number; trap?: string; script?: Script } | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.started = new Promise((resolve) => (this.#onStarted = resolve));
    parts.cdp.on('Debugger.scriptParsed', ({ scriptId, url }) => {
      if (this.#compiling && !/^(node:|<)/.test(url)) this.#compiling.script ??= parts.scripts.get(scriptId);
    });
  }

  /** Whether the program has yet to stop at its first statement. */
  get wantsEntryStop(): boolean {
    return this.#wantsEntryStop;
  }

  /** Call for a program that is running already. */
  async join(): Promise<void> {
    await Promise.all([this.#parts.loadPauses.open(), this.#parts.exceptions.begin(), this.#beforeProgram()]);
  }

  /** Call while the program waits for a debugger. */
  async expectStart(entry: string | undefined, stopOnEntry: boolean, mayBreakOnStart: boolean): Promise<void> {
    this.#start = { entry };
    this.#wantsEntryStop = stopOnEntry;
    const { cdp, loadPauses } = this.#parts;
    await loadPauses.open(this.#start);
    if (!loadPauses.hooks.areInstalled) {
      // Node 24 waits for a debugger before it has a `process`, so there is no loader to hold yet.
      const inMainScript = { urlRegex: '^node:internal/main/', lineNumber: 0 };
      this.#setUpTrap = (await cdp.send('Debugger.setBreakpointByUrl', inMainScript)).breakpointId;
    } else if (mayBreakOnStart) await runInTarget(cdp, NO_BREAK_ON_START).catch(ignore);
  }

  /** At V8's pause before an ES module or a `vm` script, which a step outlives. */
  async beforeModule(pause: Pause): Promise<void> {
    const { loadPauses, control } = this.#parts;
    if (this.#takeEntryStop(pause.script)) await control.seekEntry(pause);
    await this.#prepare(pause, pause.script);
    if (!this.#wantsEntryStop) await loadPauses.passCompiledModules();
  }

  /** At any other pause. Says `moved` when it has moved the program on, and `over` at the end of a hold. */
  async onPause(pause: Pause): Promise<'moved' | 'over' | undefined> {
    const { cdp, loadPauses } = this.#parts;
    const { hitBreakpoints = [] } = pause.event;
    if (this.#setUpTrap && hitBreakpoints.includes(this.#setUpTrap)) {
      await Promise.all([loadPauses.update({}), removeV8Breakpoints(cdp, [this.#setUpTrap])]);
      if (loadPauses.hooks.areInstalled) await runInTarget(cdp, NO_BREAK_ON_START).catch(ignore);
      return 'over';
    }
    if (pause.has('Break on start')) {
      await Promise.all([this.#beforeScript(pause, pause.script), loadPauses.update({})]);
      return undefined;
    }
    if (loadPauses.hooks.isAt(pause)) await this.#parts.breakpoints.beforeCompile(pause);
    const compiler = loadPauses.hooks.compilerAt(hitBreakpoints);
    if (compiler) {
      const trap =
        compiler === 'loader' ? (this.#compiling?.trap ?? (await loadPauses.hooks.trapBeforeRun())) : undefined;
      this.#compiling = { depth: pause.depth, trap };
      await cdp.send(trap ? 'Debugger.resume' : 'Debugger.stepOut');
      return 'moved';
    }

    const { depth = 0, trap, script } = this.#compiling ?? {};
    if (!this.#compiling || (trap ? !hitBreakpoints.includes(trap) : pause.thrown)) return undefined;
    // A library that has patched the loader has come by, and the module is still to be compiled.
    if (trap && !script && pause.depth > depth + 1) return cdp.send('Debugger.resume').then(() => 'moved');
    this.#compiling = undefined;
    await Promise.all([this.#beforeScript(pause, script), removeV8Breakpoints(cdp, trap ? [trap] : [])]);
    return 'over';
  }

  async #beforeScript(pause: Pause, held: Script | undefined): Promise<void> {
    if (this.#takeEntryStop(held)) await this.#parts.control.seekEntry();
    await this.#prepare(pause, held);
  }

  async #prepare(pause: Pause, held: Script | undefined): Promise<void> {
    const { breakpoints, exceptions, loadPauses, scripts } = this.#parts;
    // V8 misses a breakpoint on the held statement if the hold is taken away before that is installed.
    await breakpoints.bind();
    const start = this.#start;
    if (!start || !held) return;
    const hasEntry = scripts.all.some((script) => isEntry(script, start.entry));
    // A preload of the user's can run before the entry script does.
    if (!hasEntry && classify(held) !== 'user') return;
    const isOver = hasEntry && !this.#wantsEntryStop;
    if (isOver) this.#start = undefined;
    await Promise.all([
      exceptions.begin(hasEntry ? { pause, held } : undefined),
      this.#beforeProgram(),
      isOver && loadPauses.update({ start: undefined }),
    ]);
    this.#onStarted();
  }

  #beforeProgram(): Promise<void> {
    return (this.#prepared ??= this.#parts.beforeProgram());
  }

  #takeEntryStop(held: Script | undefined): boolean {
    if (!this.#wantsEntryStop || !held) return false;
    if (classify(held) !== 'user' && !isEntry(held, this.#start?.entry)) return false;
    this.#wantsEntryStop = false;
    return true;
  }
}

function isEntry({ url, path }: Script, entry: string | undefined): boolean {
  return entry ? path === entry : !url.startsWith('node:');
}
