import Module from 'node:module';
import { resolve } from 'node:path';
import vm from 'node:vm';
import threads from 'node:worker_threads';
import { followChildren, type Variables } from '../injected/follow-children.ts';
import { hookCommonJs } from './hooks/commonjs.ts';
import { restoreFunctionText } from './hooks/function-text.ts';
import { correctTakenCoverage, correctWrittenCoverage, nameUnrecorded } from './hooks/inspection.ts';
import { hookModules } from './hooks/modules.ts';
import { before, quietly, replace } from './hooks/patch.ts';
import { Scripts } from './hooks/scripts.ts';
import { correctStacks } from './hooks/stacks.ts';
import { watchUncaught } from './hooks/uncaught.ts';
import { hookVm } from './hooks/vm.ts';
import { JEST_RUNNER, watchJest } from './runners/jest.ts';
import { MOCHA_RUNNER, watchMocha } from './runners/mocha.ts';
import { watchNodeTest } from './runners/node-test.ts';
import { watchVitest } from './runners/vitest.ts';
import type { createHotPath } from './runtime/hot-path.ts';
import { Recording } from './runtime/recording.ts';
import { UNKNOWN } from './runtime/reflect.ts';
import { REGISTRY } from './script.ts';
import { SETTINGS_VARIABLE, type Settings } from './settings.ts';

type Global = typeof globalThis;

const { runInContext, runInThisContext } = vm;
const DECLARE_REGISTRY = `let ${REGISTRY}; (registry) => { ${REGISTRY} = registry; return this; }`;

/** Makes this thread record the user's code. `main` is the program's global object, which is not this code's. */
export function install(settingsText: string, main: Global, hotPath: typeof createHotPath): void {
  const recording = new Recording(JSON.parse(settingsText) as Settings, hotPath);
  const { tests, log, budget } = recording;
  const nodeTest = watchNodeTest(tests);
  const scripts = new Scripts(recording, nodeTest.expectRunner);
  if (process.env.NODE_TEST_CONTEXT) tests.hasRunner = true;

  // A runner kills its workers, so each file of tests ends as if it were the last.
  const end = (): void => {
    recording.settle(UNKNOWN);
    budget.countDropped();
    quietly(() => nameUnrecorded(recording, scripts));
    if (log.isOpen) log.emit('end');
    log.flush();
  };

  const globals = new WeakMap<object, Global>();
  const enter = (context?: object): void => {
    let global = globals.get(context ?? main);
    if (!global) {
      const declare: unknown = context ? runInContext(DECLARE_REGISTRY, context) : runInThisContext(DECLARE_REGISTRY);
      globals.set(context ?? main, (global = (declare as (registry: object) => Global)(scripts.registry)));
      // A stack that overflows in the recorder's code must still give the program one of its own errors.
      Object.setPrototypeOf(RangeError.prototype, global.RangeError.prototype);
      Reflect.deleteProperty(RangeError.prototype, 'constructor');
      correctStacks(global.Error, scripts);
      restoreFunctionText(global.Function.prototype, scripts);
    }
    watchVitest(context ?? main, tests, end);
  };
  enter();

  const onLoaded = (module: NodeJS.Module, path: string): void =>
    quietly(() => {
      if (MOCHA_RUNNER.test(path)) watchMocha(module.exports, tests);
      else if (JEST_RUNNER.test(path)) module.exports = watchJest(module.exports, tests, end);
    });
  hookModules(recording, scripts);
  hookCommonJs({ recording, scripts, ProgramError: main.Error, onLoaded });
  hookVm(scripts, enter);
  watchUncaught(recording, scripts);
  quietly(() => correctTakenCoverage(scripts));
  quietly(() => recordChildren(recording.settings));
  Module.syncBuiltinESMExports();

  const coverageFolder = process.env.NODE_V8_COVERAGE && resolve(process.env.NODE_V8_COVERAGE);
  process.on('exit', () => {
    if (coverageFolder && log.isOpen) quietly(() => correctWrittenCoverage(coverageFolder, scripts));
    quietly(end);
  });
  for (const name of ['_kill', 'abort', 'reallyExit']) before(process, name, () => log.flush());
}

/** Hands the recorder on to a child or a worker that is given an environment without it. */
function recordChildren(settings: Settings): void {
  const amend = (env: Variables): Variables => {
    const { NODE_OPTIONS = '' } = env;
    const options = NODE_OPTIONS.includes(settings.flag) ? NODE_OPTIONS : `${settings.flag} ${NODE_OPTIONS}`.trim();
    return { [SETTINGS_VARIABLE]: JSON.stringify(settings), ...env, NODE_OPTIONS: options };
  };
  followChildren({ amend });
  replace(threads, 'Worker', {
    construct(original, [file, options, ...rest]: [unknown, { env?: unknown }?], target) {
      const env = typeof options?.env === 'object' && options.env && amend(options.env as Variables);
      return Reflect.construct(original, [file, env ? { ...options, env } : options, ...rest], target) as object;
    },
  });
}
