import type { Call, Statement } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Located, Recording } from '../recording.ts';

export interface Hang {
  timeline: Timeline;
  /** The test of the loop that does not end, or else the statement that waits. */
  step: number;
  /** The latest step of each statement that ran again and again at the end, with how often. */
  repeating: { step: number; times: number }[];
  /** The innermost call of each other thread, task or process that had not ended. */
  waiting: Located[];
}

const LAST_EVENTS = 3000;
const REPEATS = 10;

export function findHang(recording: Recording): Hang | undefined {
  const leaves = recording.timelines.flatMap((timeline) =>
    timeline.hasEnded ? [] : openLeaves(timeline).map((call) => ({ timeline, call })),
  );
  // A parent process mostly waits for its child, and a call that is not done with a test matters most.
  const timeline = leaves.at(-1)?.timeline;
  const own = leaves.filter((each) => each.timeline === timeline).map(({ call }) => call);
  const inTest = own.filter(({ test }) => test && !test.outcome);
  const leaf = (inTest.length > 0 ? inTest : own).toSorted((a, b) => a.last - b.last).at(-1);
  if (!timeline || !leaf) return undefined;
  const waiting = leaves.filter(({ call }) => call !== leaf);
  for (let call: Call | undefined = leaf; call; call = call.parent) {
    const loop = endlessLoop(timeline, call);
    if (loop !== undefined) return { timeline, step: loop, repeating: repeatsIn(timeline, call), waiting };
  }
  return { timeline, step: timeline.stepAt(leaf.last), repeating: [], waiting };
}

function openLeaves(timeline: Timeline): Call[] {
  const isOpen = (call: Call): boolean => !timeline.endingOf(call) && timeline.kindAt(call.last) !== 'y';
  const open = timeline.calls.filter(isOpen);
  const parents = new Set(open.map(({ parent }) => parent));
  return open.filter((call) => !parents.has(call));
}

/** The latest test of a loop that the call is still in, and has been round often. */
function endlessLoop(timeline: Timeline, call: Call): number | undefined {
  const steps = timeline.stepsOf(call).slice(-LAST_EVENTS);
  for (let loop = timeline.statementAt(call.last); loop; loop = loop.parent) {
    const tests = loop.kind === 'loop' ? steps.filter((step) => timeline.statementAt(step) === loop) : [];
    if (tests.length >= REPEATS) return tests.at(-1);
    // An endless loop may have no test to record.
    const current = steps.filter((step) => timeline.statementAt(step) === timeline.statementAt(call.last));
    if (loop.kind === 'loop' && current.length >= REPEATS) return tests.at(-1) ?? current.at(-1);
  }
  return undefined;
}

function repeatsIn(timeline: Timeline, call: Call): Hang['repeating'] {
  const counts = new Map<Statement | undefined, { step: number; times: number }>();
  for (const step of timeline.stepsOf(call).slice(-LAST_EVENTS)) {
    const statement = timeline.statementAt(step);
    counts.set(statement, { step, times: (counts.get(statement)?.times ?? 0) + 1 });
  }
  const latest = [...counts.values()].filter(({ times }) => times >= REPEATS).sort((a, b) => a.step - b.step);
  return latest.slice(-6).sort((a, b) => timeline.lineAt(a.step) - timeline.lineAt(b.step));
}
