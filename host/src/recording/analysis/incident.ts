// The failure that a reply explains, and the step at which it happened.
import { realPath } from '../../common/files.ts';
import { countWhile } from '../events/int-list.ts';
import { isTestCode, type Call, type Failure, type Test } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Recording } from '../recording.ts';
import { findHang } from './hang.ts';

export interface Incident {
  timeline: Timeline;
  failure: Failure;
  /** Absent if none of the user's code was under way. */
  step?: number;
}

/** A failed test comes before an uncaught error, since a test that passes may have a child process fail on purpose. */
export function firstIncident(recording: Recording): Incident | undefined {
  const { exitCode, signal, timedOutAfter } = recording.run;
  const all = recording.timelines.flatMap((timeline) => timeline.failures.map((failure) => ({ timeline, failure })));
  const ofTests = all.filter(
    ({ failure }) => failure.test && failure.test.outcome !== 'passed' && failure.test.outcome !== 'skipped',
  );
  const [first] = ofTests.sort((a, b) => (a.failure.test?.startedAt ?? 0) - (b.failure.test?.startedAt ?? 0));
  if (first) return incidentOf(first.timeline, first.failure);
  if (timedOutAfter !== undefined) {
    const hang = findHang(recording);
    return hang && atStep(hang.timeline, hang.step, `Still running after ${timedOutAfter} ms`);
  }
  const untested = all.filter(({ failure }) => !failure.test);
  // The process that began last is the likeliest cause of the others' errors.
  const uncaught = untested.find(({ timeline }) => timeline === untested.at(-1)?.timeline);
  if (exitCode === 0) return undefined;
  if (uncaught) return incidentOf(uncaught.timeline, uncaught.failure);
  const active = recording.timelines.filter(({ length }) => length > 0);
  const timeline = active.findLast(({ hasEnded }) => !hasEnded) ?? active[0];
  // A runner whose tests all passed has a reason of its own, which its output gives.
  if (!timeline || (timeline.tests.length > 0 && timeline.tests.every(({ outcome }) => outcome))) return undefined;
  const last = timeline.length - 1;
  const step = timeline.kindAt(last) === 'x' ? raisingStep(timeline, last) : timeline.stepAt(last);
  return atStep(timeline, step, signal ? `Ended by ${signal}` : `Exited with status ${exitCode}`);
}

export function incidentOf(timeline: Timeline, failure: Failure): Incident {
  const step = failure.step ?? failingStep(timeline, failure);
  const { actual, expected } = failure;
  const isSwapped = step !== undefined && isResult(timeline, step, expected) && !isResult(timeline, step, actual);
  return { timeline, step, failure: isSwapped ? { ...failure, actual: expected, expected: actual } : failure };
}

/** Whether the code under test returned this, shortly before a step ended. Tests put either side of a comparison first. */
function isResult(timeline: Timeline, step: number, text = ''): boolean {
  const { test, fn } = timeline.callAt(step);
  const end = timeline.endOf(step);
  for (let at = end - 1; at >= Math.max(end - 300, test?.start ?? 0); at--) {
    const other = timeline.callAt(at).fn;
    const isUnderTest = (fn.isTest === true || other.path !== fn.path) && !isTestCode(other, test);
    if (timeline.kindAt(at) === 'r' && isUnderTest && timeline.resultAt(at).text === text) return true;
  }
  return false;
}

/** The calls of a test, or with none those of the process, up to a time. */
export function callsIn(timeline: Timeline, test: Test | undefined, until = Infinity): Call[] {
  const from = countWhile(timeline.calls, ({ start }) => start < (test?.start ?? 0));
  const to = countWhile(timeline.calls, ({ start }) => start < Math.min(until, test?.end ?? Infinity));
  return timeline.calls.slice(from, to).filter((call) => !test || call.test === test);
}

/** The processes that a test started. Without a test, all the others that ran none. */
export function helpersOf(recording: Recording, timeline: Timeline, test: Test | undefined): Timeline[] {
  const from = test ? (test.startedAt ?? Infinity) : 0;
  const to = (test && timeline.tests[timeline.tests.indexOf(test) + 1]?.startedAt) ?? Infinity;
  return recording.timelines.filter(
    (other) =>
      other !== timeline && other.tests.length === 0 && other.process.startedAt >= from && other.process.startedAt < to,
  );
}

function atStep(timeline: Timeline, step: number, text: string): Incident {
  return { timeline, step, failure: { text, time: timeline.length, test: timeline.callAt(step).test } };
}

function failingStep(timeline: Timeline, { exception, time, test, stack = [] }: Failure): number | undefined {
  const from = test?.start ?? 0;
  let thrown: number | undefined;
  for (let at = time - 1; exception && at >= from && thrown === undefined; at--) {
    if (timeline.kindAt(at) === 'x' && timeline.resultAt(at).object === exception) thrown = at;
  }
  const paths = new Set(timeline.functions.map(({ path }) => path));
  const frame = stack.map((each) => ({ ...each, path: realPath(each.path) })).find(({ path }) => paths.has(path));
  const isThere = (step: number): boolean => {
    const statement = timeline.statementAt(step);
    return (
      statement?.fn.path === frame?.path &&
      !!frame &&
      !!statement &&
      statement.line <= frame.line &&
      frame.line <= statement.endLine
    );
  };
  if (thrown !== undefined) {
    const step = raisingStep(timeline, thrown);
    // Clean-up code may have run between the statement that raised and the end of its call.
    return timeline.stepsOf(timeline.callAt(step)).findLast(isThere) ?? step;
  }
  for (let at = time - 1; frame && at >= from; at--) if (timeline.kindAt(at) === 's' && isThere(at)) return at;
  for (let at = time - 1; test && at >= from; at--) {
    if (timeline.callAt(at).test === test)
      return timeline.kindAt(at) === 'x' ? raisingStep(timeline, at) : timeline.stepAt(at);
  }
  return undefined;
}

/** Follows an exception from a call that it ended to the innermost one. */
function raisingStep(timeline: Timeline, thrown: number): number {
  const { object, text } = timeline.resultAt(thrown);
  const hasIt = (call: Call): boolean => {
    const result = timeline.endingOf(call) === 'raised' ? timeline.resultAt(call.last) : undefined;
    return result !== undefined && result.object === object && result.text === text;
  };
  let call = timeline.callAt(thrown);
  for (let inner; (inner = timeline.childrenOf(call).findLast(hasIt));) call = inner;
  return timeline.stepAt(call.last);
}
