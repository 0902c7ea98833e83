import { removeV8Breakpoints } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import type { LoadCriteria } from '../in-target/load-filter.ts';
import { CompileHooks } from './compile-hooks.ts';

/** Has the program pause before a new script runs, so that breakpoints can be bound in it. */
export class LoadPauses {
  readonly hooks: CompileHooks;
  readonly #cdp: Cdp;
  #criteria: LoadCriteria = { files: [], words: [] };
  #isOpen = false;
  #applied = '';
  #updating: Promise<void> = Promise.resolve();
  #instrument: string[] = [];

  constructor(cdp: Cdp, helper: RemoteHelper) {
    this.#cdp = cdp;
    this.hooks = new CompileHooks(cdp, helper);
  }

  /** Until this, changes are only noted, so that a start sets each hold once. */
  open(start?: LoadCriteria['start']): Promise<void> {
    this.#isOpen = true;
    return this.update({ start });
  }

  async update(change: Partial<LoadCriteria>): Promise<void> {
    this.#criteria = { ...this.#criteria, ...change };
    if (!this.#isOpen) return;
    return this.#inTurn(async () => {
      const wanted = this.#wanted();
      if (this.#applied === JSON.stringify(wanted ?? '') && this.hooks.areInstalled === Boolean(wanted)) return;
      this.#applied = JSON.stringify(wanted ?? '');
      await this.hooks.prepare(wanted);
      await Promise.all([this.#holdModules(), this.hooks.install(wanted)]);
    });
  }

  /** At a module's pause, all others that are compiled have been seen too, and need no pause of their own. */
  passCompiledModules(): Promise<void> {
    return this.#inTurn(() => this.#holdModules());
  }

  #wanted(): LoadCriteria | undefined {
    const { files, words, start } = this.#criteria;
    return start || files.length + words.length > 0 ? this.#criteria : undefined;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    return (this.#updating = this.#updating.catch(ignore).then(work));
  }

  /** V8 does this for ES modules and `vm` scripts. */
  async #holdModules(): Promise<void> {
    const wanted = this.#wanted();
    const holdsAll = wanted?.start ?? wanted?.words.length;
    const instrumentation = holdsAll ? 'beforeScriptExecution' : 'beforeScriptWithSourceMapExecution';
    const [, installed] = await Promise.all([
      removeV8Breakpoints(this.#cdp, this.#instrument.splice(0)),
      wanted && this.#cdp.send('Debugger.setInstrumentationBreakpoint', { instrumentation }),
    ]);
    if (installed) this.#instrument = [installed.breakpointId];
  }
}
