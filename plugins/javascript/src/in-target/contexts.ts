import type { Placement, RewrittenText, RewrittenTexts } from '../recorder/script.ts';
import type { Registry, RuleRuntime } from './rules.ts';

type Global = typeof globalThis;
type Conceal = typeof import('../injected/conceal.entry.ts');

export interface Contexts {
  /** Gives the registry of the context that has this global object. */
  join(global: Global): Registry;
  /** Declares the registry in a `vm` context. */
  enter(context: object | undefined): void;
  /** Does so for each one that a `vm.Script` runs in from now on. */
  followScripts(): void;
  /** Hides a file's insertions from the program. */
  conceal(text: RewrittenText & Placement, name: string, shiftsColumns: boolean): void;
}

/** Readies the program's contexts for rewritten code. `folder` has the injected scripts. */
export function createContexts(
  load: typeof process.getBuiltinModule,
  runtime: RuleRuntime,
  registryName: string,
  folder: string,
): Contexts {
  const vm = load('node:vm');
  const { runInContext } = vm;
  const { readFileSync } = load('node:fs');
  const entered = new WeakSet<object>();
  const globals: { ref: WeakRef<Global>; hasTexts?: boolean; hasStacks?: boolean }[] = [];
  const texts = new Map<unknown, RewrittenText & Placement>();
  const files: RewrittenTexts = { byName: (name) => texts.get(name), byKey: (key) => texts.get(key) };
  const modules = new Map<string, object>();
  let needsStacks = false;
  let followsScripts = false;

  /** Loads one of our scripts into this context, whose built-in objects the program cannot patch. */
  function loadOwn(name: string): unknown {
    if (name.startsWith('node:')) return load(name);
    const file = load('node:path').join(folder, name);
    if (!modules.has(file)) {
      modules.set(file, {});
      const code = `(exports, require, __dirname) => {${readFileSync(file, 'utf8')}\n}\n//# sourceURL=node:debugmcp`;
      // oxlint-disable-next-line no-eval
      ((0, eval)(code) as (...args: unknown[]) => void)(modules.get(file), loadOwn, folder);
    }
    return modules.get(file);
  }

  const hooks = (): Conceal => loadOwn('conceal.cjs') as Conceal;

  function patchGlobals(): void {
    for (const each of texts.size > 0 ? globals : []) {
      const global = each.ref.deref();
      if (global && !each.hasTexts) hooks().restoreFunctionText(global.Function.prototype, files);
      if (global && needsStacks && !each.hasStacks) hooks().correctStacks(global.Error, files);
      Object.assign(each, { hasTexts: true, hasStacks: needsStacks });
    }
  }

  function join(global: Global): Registry {
    globals.push({ ref: new WeakRef(global) });
    patchGlobals();
    return runtime.createRegistry(global);
  }

  function enter(context: object | undefined): void {
    if (!context || entered.has(context)) return;
    entered.add(context);
    if (runInContext(`typeof ${registryName}`, context) !== 'undefined') return;
    const code = `let ${registryName}; (join) => { ${registryName} = join(this); }`;
    (runInContext(code, context) as (given: typeof join) => void)(join);
  }

  return {
    join,
    enter,
    followScripts() {
      if (!followsScripts)
        hooks().before(vm.Script.prototype, 'runInContext', (_, [context]) => enter(context as object));
      followsScripts = true;
    },
    conceal(text, name, shiftsColumns) {
      if (texts.size === 0) hooks().correctTakenCoverage(files);
      for (const key of [text.key, text.path, name, load('node:url').pathToFileURL(text.path).href])
        texts.set(key, text);
      needsStacks ||= shiftsColumns;
      patchGlobals();
    },
  };
}
