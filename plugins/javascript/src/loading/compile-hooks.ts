import { removeV8Breakpoints } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, runInTarget } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import type { LoadCriteria } from '../in-target/load-filter.ts';
import { INJECTED_FOLDER } from '../launch/injected-files.ts';

/** `loader` goes on to run the module. `vm` only returns it. */
export type Compiler = 'loader' | 'vm';

interface Targets {
  compile?: string;
  compileFunction?: string;
  dirname?: string;
  translatorLine?: number;
}

/** This compiles what a loader hook gives. Only its place in Node's source leads to it. */
const TRANSLATORS = 'internal/modules/esm/translators';
const TRANSLATOR_SOURCE = `${bindingOf('natives')}['${TRANSLATORS}']`;

/** Breakpoints on the functions that compile CommonJS, for which V8 has no pause of its own. */
export class CompileHooks {
  readonly #cdp: Cdp;
  readonly #helper: RemoteHelper;
  /** Removed ones stay known, since a pause for one can cross its removal. */
  readonly #known = new Map<string, Compiler>();
  #installed: string[] = [];
  #targets: Targets = {};

  constructor(cdp: Cdp, helper: RemoteHelper) {
    this.#helper = helper;
    this.#cdp = cdp;
  }

  get areInstalled(): boolean {
    return this.#installed.length > 0;
  }

  compilerAt(cdpIds: string[]): Compiler | undefined {
    return cdpIds.map((cdpId) => this.#known.get(cdpId)).find(Boolean);
  }

  async install(criteria: LoadCriteria | undefined): Promise<void> {
    if (criteria && !this.#targets.compile) this.#targets = await this.#findTargets();
    const removal = removeV8Breakpoints(this.#cdp, this.#installed.splice(0));
    if (!criteria) return removal;
    const { compile, compileFunction, translatorLine: lineNumber } = this.#targets;
    const fixed = [JSON.stringify(criteria), INJECTED_FOLDER].map((each) => JSON.stringify(each)).join();
    const test = (args: string): string => `${this.#helper.expression}.shouldPauseBefore(${args}, ${fixed})`;
    const note =
      (compiler: Compiler) =>
      (installed: { breakpointId: string }): void => {
        this.#installed.push(installed.breakpointId);
        this.#known.set(installed.breakpointId, compiler);
      };
    const inTranslator = { url: `node:${TRANSLATORS}`, condition: test('`${source}`, filename') };
    await Promise.all([
      removal,
      compile && this.#onCall(compile, test('arguments[0], arguments[1]')).then(note('loader')),
      compileFunction &&
        this.#onCall(compileFunction, test("arguments[0], arguments[2]?.filename ?? ''")).then(note('vm')),
      compile &&
        lineNumber &&
        this.#cdp.send('Debugger.setBreakpointByUrl', { ...inTranslator, lineNumber }).then(note('loader')),
    ]);
  }

  /**
   * A breakpoint for the moment between compiling a module and running it, when the loader works out `__dirname`.
   * Node 20 takes none on the loader's own lines, which come from its start-up snapshot.
   */
  async trapBeforeRun(): Promise<string | undefined> {
    const { dirname } = this.#targets;
    return dirname && (await this.#onCall(dirname)).breakpointId;
  }

  #onCall(objectId: string, condition?: string): Promise<{ breakpointId: string }> {
    return this.#cdp.send('Debugger.setBreakpointOnFunctionCall', { objectId, condition });
  }

  async #findTargets(): Promise<Targets> {
    if (!(await this.#helper.install().catch(ignore))) return {};
    const idOf = async (module: string, path: string): Promise<string | undefined> => {
      const found = await runInTarget(
        this.#cdp,
        `(process.getBuiltinModule ?? require)('node:${module}').${path}`,
        {},
      ).catch(ignore);
      return found?.type === 'function' ? found.objectId : undefined;
    };
    const [compile, compileFunction, dirname, source] = await Promise.all([
      idOf('module', 'prototype._compile'),
      idOf('vm', 'compileFunction'),
      idOf('path', 'dirname'),
      runInTarget(this.#cdp, TRANSLATOR_SOURCE).catch(ignore),
    ]);
    const text = String(source?.value);
    const line = text.slice(0, text.indexOf('function loadCJSModule(') + 1).split('\n').length;
    return {
      compile,
      compileFunction,
      dirname,
      translatorLine: line > 1 ? line : undefined,
    };
  }
}
