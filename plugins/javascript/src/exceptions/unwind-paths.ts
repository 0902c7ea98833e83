import type { Protocol } from 'devtools-protocol';
import type { Pause } from '../engine/pause.ts';
import { positionOf } from '../scripts/lines.ts';
import { classify } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { Position } from '../scripts/syntax.ts';

/** A place that an exception passes on its way out: a frame of the stack, or an `await` further out. */
export interface UnwindSite extends Position {
  script: Script | undefined;
  isAwait: boolean;
  /** A test runner called this function, so an exception that leaves it fails the test. */
  failsTest?: boolean;
  /** Its callers are not known, so only the source can tell. */
  mayBeTest?: boolean;
}

const AWAIT_LINE = /^\s+at async (?:.* \()?(.+):(\d+):(\d+)\)?$/gm;
/** Vitest's `vi` and `test` chunks hold `waitFor` and `poll`, which try a callback until it passes. */
const RUNNER =
  /^node:internal\/test_runner\/|\/node_modules\/(jest-circus|jest-jasmine2|@vitest\/runner|vitest(?!\/dist\/chunks\/(vi|test)\.)|mocha)\//;
const ASSERTIONS = /^node:assert$|\/node_modules\/(expect|@vitest\/expect|chai-as-promised)\//;
/** The functions in which Node, Jest and Chai fail an assertion. */
const FAILS = /^(expectsError|expectedException|hasMatchingError|innerFail|compareExceptionKey|processResult|assert)$/;

/** The ways out that are known. The error's own stack lists the awaits, and the async stack the calls. */
export function unwindPathsOf(pause: Pause, scripts: Scripts, isTesting: boolean): UnwindSite[][] {
  const siteOf = (location: Protocol.Debugger.Location): UnwindSite => siteAt(location, scripts);
  const frames = pause.event.callFrames.map(({ location }) => siteOf(location));
  const { asyncStacks } = pause;
  const end = asyncStacks.findIndex(({ description }) => description !== 'await');
  const callers = asyncStacks
    .slice(0, end < 0 ? undefined : end)
    .map(({ callFrames }) => callFrames.map((frame) => ({ ...siteOf(frame), isAwait: pause.isAtAwaits })));
  const byCalls = [frames, ...callers];
  const route = byCalls.flatMap(withoutResumers);
  if (isTesting) markTest(route, byCalls.flat());
  for (const site of isTesting && pause.mayLackCallers ? route.filter(isUser) : []) site.mayBeTest = true;
  // A library can rewrite a compiled script's positions in an error's stack.
  const awaits = awaitsOf(pause, scripts);
  const isSound = awaits.length > 0 && awaits.every(({ script }) => !script?.mapUrl);
  return isSound ? [[...withoutResumers(frames), ...awaits], route] : [route];
}

/**
 * An assertion on a promise, such as `expect(promise).resolves`, fails in a callback of its library. This gives the way
 * out from the code that made the assertion.
 */
export function lateAssertionPathOf(pause: Pause, scripts: Scripts): UnwindSite[] | undefined {
  const urlOf = ({ location }: Protocol.Debugger.CallFrame): string => scripts.get(location.scriptId)?.url ?? '';
  const frames = pause.event.callFrames.filter((frame) => !urlOf(frame).startsWith('node:internal/process/'));
  const [top, bottom] = [frames[0], frames.at(-1)];
  if (!top || !bottom || pause.userFrames.length > 0 || !ASSERTIONS.test(urlOf(bottom))) return undefined;
  if (top !== bottom && !FAILS.test(top.functionName)) return undefined;
  const [made, ...outer] = pause.asyncStacks;
  const end = outer.findIndex(({ description }) => description !== 'await');
  const byCalls = [made, ...outer.slice(0, end < 0 ? undefined : end)].map(
    (stack) => stack?.callFrames.map((frame) => siteAt(frame, scripts)) ?? [],
  );
  const route = byCalls.flatMap(withoutResumers);
  markTest(route, byCalls.flat());
  const testAt = route.findIndex(({ failsTest }) => failsTest);
  return testAt < 0 ? undefined : route.slice(route.findIndex(isUser), testAt + 1);
}

export function siteAt(
  { scriptId, lineNumber, columnNumber = 0 }: Protocol.Debugger.Location,
  scripts: Scripts,
): UnwindSite {
  return { script: scripts.get(scriptId), line: lineNumber, column: columnNumber, isAwait: false };
}

export function isUser({ script }: UnwindSite): boolean {
  return classify(script ?? {}) === 'user';
}

/** Whether the error was made by the operation that is paused, as when a builtin throws, and so was not handed to it. */
export function wasMadeHere(pause: Pause): boolean {
  const position = positionOf(pause.frame().location);
  const here = pause.script?.rewritten?.toSource(position) ?? position;
  const [, line, column] = /^\s+at .*:(\d+):(\d+)\)?$/m.exec(pause.thrown?.description ?? '') ?? [];
  return Number(line) === here.line + 1 && Number(column) === here.column + 1;
}

/** Node's frames below the program's own only resume it. */
function withoutResumers(stack: UnwindSite[]): UnwindSite[] {
  return stack.slice(0, stack.findLastIndex(({ script }) => script?.path) + 1);
}

function awaitsOf({ thrown }: Pause, scripts: Scripts): UnwindSite[] {
  return [...(thrown?.description ?? '').matchAll(AWAIT_LINE)]
    .map(([, name = '', line, column]) => {
      const [script, position] = [scripts.named(name), { line: Number(line) - 1, column: Number(column) - 1 }];
      return { script, ...(script?.rewritten?.toCode(position) ?? position), isAwait: true };
    })
    .filter(({ script }) => script?.path);
}

/** The test is the outermost function of the user's that the runner called. A subtest's runner is itself called by a test. */
function markTest(route: UnwindSite[], all: UnwindSite[]): void {
  const first = all.findIndex(isUser);
  const isRunner = (each: UnwindSite, index: number): boolean => index > first && RUNNER.test(each.script?.url ?? '');
  const runners = all.flatMap((each, index) => (isRunner(each, index) ? [index] : []));
  const last = all.findLastIndex(isUser);
  const subtestAt = runners.find((index) => all[index]?.script?.url === 'node:internal/test_runner/test');
  const runnerAt = subtestAt ?? runners.find((index) => index > last);
  const test = first >= 0 && runnerAt !== undefined && all.slice(0, runnerAt).findLast(isUser);
  if (test && route.includes(test)) test.failsTest = true;
}
