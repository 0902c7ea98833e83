// The functions of this folder run inside the program, from their own text, so each can use only its parameters. They
// run in a `vm` context of their own, whose builtins the program cannot patch and whose `RegExp.$1` it does not share.
import { createAtomFormatter } from './atoms.ts';
import { trackAwaits, type AwaitSite, type AwaitTracker } from './awaits.ts';
import { createDigester } from './digest.ts';
import { createErrorStacks, type ErrorStacks } from './error-stacks.ts';
import { createEvaluations, type Evaluations } from './evaluation.ts';
import { createLoadFilters, type LoadFilter } from './load-filter.ts';
import { createReflection } from './reflection.ts';
import type { RuleRuntime } from './rules.ts';
import { createViewer, type Viewer } from './viewer.ts';

/** What each of the program's contexts gets. */
export interface ContextHelper extends ErrorStacks, Evaluations {
  createViewer(): Viewer;
  isSame(one: unknown, other: unknown): boolean;
}

/** What the main context gets. */
export interface Helper extends ContextHelper {
  shouldPauseBefore: LoadFilter;
  shouldRewrite: LoadFilter;
  /** Set by `startRules`, whose `code` makes it. */
  rules?: RuleRuntime;
  startRules(code: string, send: (report: string) => void): RuleRuntime;
  readFile(path: string, maxBytes: number): string | false;
  /** Gives an idle program a `debugger` statement to pause at. */
  pauseSoon(filename: string): void;
  trackAwaits(budget: number, spentUrl: string): void;
  resumeAwaits(): void;
  awaitingCallers(): AwaitSite[];
  pendingAwaits(): AwaitSite[][];
  /** Whether the program has taken it on itself to handle an error that nothing catches. */
  handlesUncaught(isRejection: boolean): boolean;
  errorStyle(): { followsMaps: boolean; nodeMajor: number };
  printError(text: string): void;
  /** Has Node 20 tell a variable that has no value from one that is `undefined`, as later versions do. */
  markUnavailable(isOn: boolean): void;
  /** Objects for an evaluation to find, which cannot take them as arguments. */
  held?: unknown[];
  hold(...objects: unknown[]): void;
  dispose(): void;
}

const PARTS = {
  createAtomFormatter,
  createDigester,
  createErrorStacks,
  createEvaluations,
  createLoadFilters,
  createReflection,
  createViewer,
  trackAwaits,
};

type Load = typeof process.getBuiltinModule;

function createContextHelper(parts: typeof PARTS, load: Load, global: typeof globalThis): ContextHelper {
  const reflection = parts.createReflection({ ...load('node:util').types });
  const formatAtom = parts.createAtomFormatter(reflection, load('node:url'), load('node:buffer'));
  const digestOf = parts.createDigester(reflection);
  const createViewer = (): Viewer => parts.createViewer(reflection, formatAtom, digestOf);
  return {
    ...parts.createErrorStacks(reflection, global.Error),
    ...parts.createEvaluations(reflection, load, global),
    createViewer,
    isSame: Object.is,
  };
}

/** Node's functions are taken at once, before the program can replace them with fakes. */
function createHelper(parts: typeof PARTS, load: Load, base: ContextHelper): Helper {
  const process = load('node:process');
  const { statSync, readFileSync, writeSync } = load('node:fs');
  const { setImmediate } = load('node:timers');
  const { compileFunction } = load('node:vm');
  const { setFlagsFromString } = load('node:v8');
  const hasCapture = process.hasUncaughtExceptionCaptureCallback.bind(process);
  // A worker that waits for its debugger has no `execArgv` yet.
  const flags = (): string => [...Array.from(process.execArgv), process.env.NODE_OPTIONS].join(' ');
  const toleratesRejections = (): boolean => /--unhandled-rejections[= ](warn|none)/.test(flags());
  const listensTo = (event: string): boolean => Object.hasOwn(Reflect.get(process, '_events') as object, event);
  const { getEnvironmentData, threadId } = load('node:worker_threads');
  const parentListens = (): boolean => {
    const counts = getEnvironmentData('debugmcp error listeners') as Int32Array | undefined;
    return threadId > 0 && Boolean(counts?.[threadId % counts.length]);
  };
  let awaits: AwaitTracker | undefined;
  return {
    ...base,
    ...parts.createLoadFilters(load),
    startRules(code, send) {
      // oxlint-disable-next-line no-eval
      const create = (0, eval)(code) as (...args: unknown[]) => RuleRuntime;
      return (this.rules = create(load, () => base.createViewer(), send));
    },
    readFile(path, maxBytes) {
      const stats = statSync(path);
      return stats.isFile() && stats.size <= maxBytes && readFileSync(path, 'utf8');
    },
    pauseSoon: (filename) => void setImmediate(compileFunction('debugger', [], { filename }) as () => void),
    trackAwaits: (budget, spentUrl) => void (awaits ??= parts.trackAwaits(load, budget, spentUrl)),
    resumeAwaits: () => awaits?.resume(),
    awaitingCallers: () => awaits?.callers() ?? [],
    errorStyle: () => ({ followsMaps: process.sourceMapsEnabled, nodeMajor: parseInt(process.versions.node) }),
    printError: (text) => void writeSync(2, text),
    pendingAwaits: () => awaits?.pending() ?? [],
    handlesUncaught: (isRejection) =>
      listensTo('uncaughtException') ||
      hasCapture() ||
      parentListens() ||
      (isRejection && (toleratesRejections() || listensTo('unhandledRejection'))),
    markUnavailable: (isOn) => setFlagsFromString(`--${isOn ? '' : 'no-'}experimental-value-unavailable`),
    hold(...objects) {
      this.held = objects;
    },
    dispose() {
      awaits?.stop();
      this.rules?.dispose();
    },
  };
}

/** The name makes steps and stacks treat it as Node's own code. */
export const HELPER_URL = 'node:debugmcp';

/** A context whose global object is a given one is slow to find its own built-in objects. */
const GLOBAL = "load('node:vm').constants?.DONT_CONTEXTIFY ?? { __proto__: null }";

/** An expression that makes a helper. The program's `require` may be hooked, so it is only the second choice. */
export function helperCode(isMain: boolean): string {
  const parts = Object.entries(PARTS).map(([name, part]) => `${name}: ${part.toString()}`);
  const base = `(${createContextHelper.toString()})(parts, load, global)`;
  const helper = isMain ? `(${createHelper.toString()})(parts, load, ${base})` : base;
  const source = `'use strict'; const parts = {${parts.join()}}; (load, global) => ${helper}`;
  return `((load) => load('node:vm').runInNewContext(${JSON.stringify(source)}, ${GLOBAL}, '${HELPER_URL}')(load, globalThis))(
    globalThis.process?.getBuiltinModule ?? require)`;
}
