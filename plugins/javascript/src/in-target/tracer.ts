import type { CallTrace, CallTraceEvent, TracedEntry, TracedValue } from 'debugmcp-plugin-api';
import type { AwaitSite } from './awaits.ts';
import type { Registry, RuleRuntime, SiteCode } from './rules.ts';
import type { Viewer } from './viewer.ts';

/** A place in a traced function, and the variables that its code passes. */
export interface TracedLine {
  line: number;
  names: string[];
}

export interface TraceSetup {
  trace: CallTrace;
  slot: string;
  /** The condition, and the trace's expressions as `logged`. */
  code: SiteCode;
  lines: TracedLine[];
  params: string[];
  isAsync: boolean;
}

/** The server makes the frames of an entry into its name, its file and its caller. */
export type RawTraceEvent =
  | Exclude<CallTraceEvent, TracedEntry>
  | (Omit<TracedEntry, 'function' | 'file' | 'caller' | 'threadId'> & { frames: AwaitSite[] });

export interface Tracer {
  /** With nothing, it ends the trace. The function's code may stay for a while. */
  setTrace(setup?: TraceSetup): void;
}

/** What a traced function's code talks to during one call. */
interface Call {
  at(index: number, values: unknown[]): void;
  /** These end the call, and return what they are given. */
  give(value?: unknown): unknown;
  fail(error: unknown): unknown;
}

/** Follows the calls of a function that has been rewritten for that. It ends with a pause in a script named `endUrl`. */
export function createTracer(
  runtime: RuleRuntime,
  createViewer: () => Viewer,
  load: typeof process.getBuiltinModule,
  endUrl: string,
): Tracer {
  const { types } = load('node:util');
  type Expression = (...values: unknown[]) => unknown;
  const FRAMES = 200;
  let current: TraceSetup | undefined;
  let [begun, open, allLines, lastId, hasUnpicked] = [0, 0, 0, 0, false];
  const untraced: Call = { at() {}, give: (value) => value, fail: (error) => error };
  const pause = load('node:vm').compileFunction('debugger', [], { filename: endUrl }) as () => void;

  const isReceiver = (value: unknown): boolean =>
    Object(value) === value && (types.isProxy(value) || !Object.hasOwn(value as object, 'globalThis'));

  function describe(name: string, raw: unknown, viewer = createViewer()): TracedValue {
    const { value, type, truncated } = viewer.describe(name, raw, null);
    return { name, value, type, truncated };
  }

  function framesHere(): NodeJS.CallSite[] {
    const holder: { stack?: NodeJS.CallSite[] } = {};
    const limit = Error.stackTraceLimit;
    // This is our own realm's Error.
    Error.prepareStackTrace = (_error, sites) => sites;
    Error.stackTraceLimit = FRAMES;
    Error.captureStackTrace(holder);
    Error.stackTraceLimit = limit;
    return Array.from(holder.stack ?? []).filter((site) => !/^(node:|$)/.test(site.getScriptNameOrSourceURL() ?? ''));
  }

  function follow(setup: TraceSetup, values: unknown[], shown: TracedEntry['values']): Call {
    const { lines, params, trace, isAsync } = setup;
    const call = ++lastId;
    const previews = new Map<string, string>();
    const changes = ({ names }: TracedLine, now: unknown[]): TracedValue[] => {
      const viewer = createViewer();
      return names.flatMap((name, index) => {
        const raw = now[index];
        if (name === 'this' && !isReceiver(raw)) return [];
        const described = describe(name, raw, viewer);
        return previews.get(name) !== described.value && previews.set(name, described.value) ? described : [];
      });
    };
    const first = lines[0]!;
    const sites = framesHere();
    const functionOf = (site: NodeJS.CallSite): string =>
      `${site.getFileName()}:${site.getEnclosingLineNumber()}:${site.getEnclosingColumnNumber()}`;
    const outer = sites.filter((site) => functionOf(site) === functionOf(sites[0]!)).length - 1;
    const frames = sites.slice(0, 2).map((site) => ({
      name: site.getFunctionName() ?? '',
      file: site.getScriptNameOrSourceURL() ?? '',
      position: { lineNumber: (site.getLineNumber() ?? 1) - 1, columnNumber: (site.getColumnNumber() ?? 1) - 1 },
      functionStart: {
        lineNumber: (site.getEnclosingLineNumber() ?? 1) - 1,
        columnNumber: (site.getEnclosingColumnNumber() ?? 1) - 1,
      },
    }));
    const locals = changes(first, values).map((each) => ({ ...each, isArgument: params.includes(each.name) }));
    let isSpent = ++allLines > trace.traceLines;
    const [depth, skips] = [isAsync ? Math.min(open, outer) : open, isSpent ? ('rest' as const) : undefined];
    runtime.trace({ kind: 'entry', call, depth, line: first.line, frames, locals, values: shown, skips });
    begun++;
    open++;

    const ran = [first.line];
    /** The places passed since the line began. A step ends where it comes back to one. */
    let passed: number[] = [];
    let endOfLoop = 0;
    let isOpen = true;
    const exit = (result: unknown, thrown: boolean): unknown => {
      if (current !== setup || !isOpen) return result;
      isOpen = false;
      runtime.trace({ kind: 'exit', call, result: { ...describe('', result), thrown } });
      if (--open === 0 && begun >= trace.maxCalls) pause();
      return result;
    };
    return {
      at(index, now) {
        if (isSpent || current !== setup) return;
        const place = lines[index]!;
        const { line } = place;
        if (line <= endOfLoop) return;
        if (!endOfLoop && line === ran.at(-1) && !passed.includes(index)) return void passed.push(index);
        const earlier = ran.length + 1 >= trace.loopLines ? ran.lastIndexOf(line) : -1;
        passed = [index];
        isSpent = ran.push(line) >= trace.callLines || ++allLines >= trace.traceLines;
        endOfLoop = earlier < 0 ? 0 : Math.max(...ran.slice(earlier));
        const skipped = isSpent ? 'rest' : endOfLoop ? 'loop' : undefined;
        runtime.trace({ kind: 'line', call, line, changed: changes(place, now), skips: skipped });
      },
      give: (value) => exit(value, false),
      fail: (error) => exit(error, true),
    };
  }

  function enter(setup: TraceSetup, [condition, ...logged]: Expression[], values: unknown[], inputs: unknown[]): Call {
    const run = (each: Expression): unknown => runtime.quietly(() => Reflect.apply(each, undefined, inputs));
    try {
      if (!run(condition!)) {
        if (!hasUnpicked) runtime.trace({ kind: 'unpicked' });
        hasUnpicked = true;
        return untraced;
      }
    } catch (error) {
      runtime.trace({ kind: 'failed', message: describe('', error).value });
      pause();
      return untraced;
    }
    const shown = logged.map((each) => {
      try {
        return describe('', run(each));
      } catch (error) {
        return { error: describe('', error).value };
      }
    });
    return follow(setup, values, shown);
  }

  return {
    setTrace(setup) {
      current = setup;
      [begun, open, allLines, hasUnpicked] = [0, 0, 0, false];
      runtime.flush();
      if (!setup) return;
      const { params, condition, logged } = setup.code;
      const body = `'use strict'; return [${[condition, ...logged].map((each) => `(${params.join()}) => ${each}`).join()}];`;
      let expressions: Expression[] | undefined;
      runtime.define(setup.slot, function (this: Registry, values, inputs) {
        if (current !== setup || begun >= setup.trace.maxCalls || runtime.isQuiet()) return untraced;
        expressions ??= new this.ContextFunction(`${body}\n//# sourceURL=node:debugmcp`)() as Expression[];
        return enter(setup, expressions, values as unknown[], inputs as unknown[]);
      });
    },
  };
}
