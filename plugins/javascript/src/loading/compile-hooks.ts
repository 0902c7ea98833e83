import { removeV8Breakpoints } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, readScope, resultOf, runInTarget } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import type { Pause } from '../engine/pause.ts';
import type { LoadCriteria } from '../in-target/load-filter.ts';
import { INJECTED_FOLDER } from '../launch/injected-files.ts';

/** `loader` goes on to run the module. `vm` only returns it. */
export type Compiler = 'loader' | 'vm';

/** A source that is about to be compiled, after every loader and compiler has had its turn. */
export interface Loaded {
  name: string;
  source: string;
  columnOffset: number;
}

/** One of Node's functions that compile a source. The members are code to evaluate at its start. */
interface Hook {
  /** A pause here holds the script until its breakpoints are bound. */
  compiler?: Compiler;
  /** The parameter that has the text. */
  source: string;
  name: string;
  /** Without it, the source is not replaced here. */
  isReplaceable?: string;
  columnOffset?: string;
  /** A call that readies the context in which the code will run. */
  enter?: string;
}

const VM = { isReplaceable: '!options?.lineOffset && !options?.cachedData', columnOffset: 'options?.columnOffset' };
const HOOKS = {
  compile: { compiler: 'loader', source: 'arguments[0]', name: 'arguments[1]' },
  translator: { compiler: 'loader', source: 'source', name: 'filename', isReplaceable: 'true' },
  compileFunction: {
    ...VM,
    compiler: 'vm',
    source: 'code',
    name: 'options?.filename',
    enter: 'enter(options.parsingContext)',
  },
  wrapSafe: { source: 'content', name: 'filename', isReplaceable: '!patched' },
  compileModule: { source: 'source', name: 'url', isReplaceable: 'true' },
  Script: { ...VM, source: 'code', name: 'options?.filename ?? options', enter: 'followScripts()' },
  SourceTextModule: { ...VM, source: 'sourceText', name: 'options?.identifier', enter: 'enter(options.context)' },
} satisfies Record<string, Hook>;

type Targets = Partial<Record<Exclude<keyof typeof HOOKS, 'translator'> | 'dirname', string>>;

/** This compiles what a loader hook gives. Only its place in Node's source leads to it. */
const TRANSLATORS = 'internal/modules/esm/translators';
const TRANSLATOR_SOURCE = `${bindingOf('natives')}['${TRANSLATORS}']`;

/** Breakpoints on the functions that compile a source: to hold CommonJS, as V8 does not, and to replace the source. */
export class CompileHooks {
  readonly #cdp: Cdp;
  readonly #helper: RemoteHelper;
  /** Removed ones stay known, since a pause for one can cross its removal. */
  readonly #known = new Map<string, Hook>();
  #installed: string[] = [];
  #targets: Targets = {};
  #sourceTargets: Targets | undefined;
  #translatorLine: number | undefined;
  #toRewrite: LoadCriteria['toRewrite'];

  constructor(cdp: Cdp, helper: RemoteHelper) {
    this.#helper = helper;
    this.#cdp = cdp;
  }

  get areInstalled(): boolean {
    return this.#installed.length > 0;
  }

  isAt({ event: { hitBreakpoints = [] } }: Pause): boolean {
    return hitBreakpoints.some((cdpId) => this.#known.has(cdpId));
  }

  compilerAt(cdpIds: string[]): Compiler | undefined {
    return cdpIds.map((cdpId) => this.#known.get(cdpId)?.compiler).find(Boolean);
  }

  /** Call before `install`, and before V8 is told to pause at new scripts: a pause would wedge a target that waits. */
  async prepare(criteria: LoadCriteria | undefined): Promise<void> {
    if (criteria && !this.#targets.compile) this.#targets = await this.#findTargets();
    if (criteria?.toRewrite && this.#targets.compile) this.#sourceTargets ??= await this.#findSourceTargets();
  }

  async install(criteria: LoadCriteria | undefined): Promise<void> {
    const toRewrite = (this.#toRewrite = criteria?.toRewrite);
    const removal = removeV8Breakpoints(this.#cdp, this.#installed.splice(0));
    if (!criteria || !this.#targets.compile) return removal;
    const targets: Record<string, string | undefined> = { ...this.#targets, ...(toRewrite && this.#sourceTargets) };
    const lineNumber = this.#translatorLine;
    const install = async ([key, hook]: [string, Hook]): Promise<void> => {
      const tests = [hook.compiler && this.#test('shouldPauseBefore', hook, criteria), this.#rewriteTest(hook)];
      const condition = tests.filter(Boolean).join(' || ');
      const objectId = targets[key];
      const installed = await (key === 'translator' && lineNumber
        ? this.#cdp.send('Debugger.setBreakpointByUrl', { url: `node:${TRANSLATORS}`, condition, lineNumber })
        : objectId && this.#onCall(objectId, condition));
      if (!installed) return;
      this.#installed.push(installed.breakpointId);
      this.#known.set(installed.breakpointId, hook);
    };
    await Promise.all([removal, ...Object.entries(HOOKS).map(install)]);
  }

  /** At a pause before a source that may get breakpoints. `runtime` is the expression for the one that applies rules. */
  async replaceSource(
    pause: Pause,
    runtime: string,
    rewrite: (loaded: Loaded) => Promise<string | undefined>,
  ): Promise<void> {
    const hook = pause.event.hitBreakpoints?.map((cdpId) => this.#known.get(cdpId)).find(Boolean);
    const test = hook && this.#rewriteTest(hook);
    if (!hook || !test) return;
    const { callFrameId } = pause.frame();
    const run = async (expression: string): Promise<unknown> =>
      resultOf(await this.#cdp.send('Debugger.evaluateOnCallFrame', { callFrameId, expression, returnByValue: true }))
        .value;
    const read = `{ name: ${hook.name}, source: \`\${${hook.source}}\`, columnOffset: (${hook.columnOffset}) ?? 0 }`;
    const loaded = (await run(`${test} && ${read}`)) as Loaded | false;
    const code = loaded && (await rewrite(loaded));
    if (code)
      await run(
        `${hook.source} = ${JSON.stringify(code)}; ${hook.enter ? `((process) => ${runtime})(globalThis.process).${hook.enter}` : ''}; 0`,
      );
  }

  /**
   * A breakpoint for the moment between compiling a module and running it, when the loader works out `__dirname`.
   * Node 20 takes none on the loader's own lines, which come from its start-up snapshot.
   */
  async trapBeforeRun(): Promise<string | undefined> {
    const { dirname } = this.#targets;
    return dirname && (await this.#onCall(dirname)).breakpointId;
  }

  #rewriteTest(hook: Hook): string | undefined {
    if (!hook.isReplaceable || !this.#toRewrite) return undefined;
    return `(${hook.isReplaceable} && ${this.#test('shouldRewrite', hook, this.#toRewrite)})`;
  }

  #test(filter: 'shouldPauseBefore' | 'shouldRewrite', { source, name }: Hook, criteria: object): string {
    const fixed = [JSON.stringify(criteria), INJECTED_FOLDER].map((each) => JSON.stringify(each)).join();
    // In Node's own code, `process` can be a parameter that V8 has not kept.
    const helper = `((process) => ${this.#helper.expression})(globalThis.process)`;
    return `${helper}.${filter}(\`\${${source}}\`, \`\${(${name}) ?? ''}\`, ${fixed})`;
  }

  #onCall(objectId: string, condition?: string): Promise<{ breakpointId: string }> {
    return this.#cdp.send('Debugger.setBreakpointOnFunctionCall', { objectId, condition });
  }

  async #idOf(module: string, path: string): Promise<string | undefined> {
    const code = `(process.getBuiltinModule ?? require)('node:${module}').${path}`;
    const found = await runInTarget(this.#cdp, code, {}).catch(ignore);
    return found?.type === 'function' ? found.objectId : undefined;
  }

  async #findTargets(): Promise<Targets> {
    if (!(await this.#helper.install().catch(ignore))) return {};
    const [compile, compileFunction, dirname, source] = await Promise.all([
      this.#idOf('module', 'prototype._compile'),
      this.#idOf('vm', 'compileFunction'),
      this.#idOf('path', 'dirname'),
      runInTarget(this.#cdp, TRANSLATOR_SOURCE).catch(ignore),
    ]);
    const text = String(source?.value);
    const line = text.slice(0, text.indexOf('function loadCJSModule(') + 1).split('\n').length;
    this.#translatorLine = line > 1 ? line : undefined;
    return { compile, compileFunction, dirname };
  }

  /** Node's own can be reached only through the scope of one of its loader's functions. */
  async #findSourceTargets(): Promise<Targets> {
    const scope = this.#idOf('module', 'createRequire').then((objectId) => readScope(this.#cdp, objectId));
    const inLoader = async (code: string): Promise<string | undefined> => {
      const request = { objectId: await scope, functionDeclaration: `function () { return this.object.${code}; }` };
      const found = await this.#cdp.send('Runtime.callFunctionOn', { ...request, silent: true }).catch(ignore);
      return found?.result.type === 'function' ? found.result.objectId : undefined;
    };
    const [wrapSafe, compileModule, Script, SourceTextModule] = await Promise.all([
      inLoader('wrapSafe'),
      inLoader("require('internal/modules/esm/utils').compileSourceTextModule"),
      this.#idOf('vm', 'Script'),
      this.#idOf('vm', 'SourceTextModule'),
    ]);
    return { wrapSafe, compileModule, Script, SourceTextModule };
  }
}
