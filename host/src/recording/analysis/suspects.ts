// Where a failing run differs from passing ones.
import { isTestCode, type Call, type Statement } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Incident } from './incident.ts';
import type { Spectrum } from './spectrum.ts';

export interface Suspect {
  why: 'first different branch' | 'only the failing run' | 'unlike earlier calls';
  step: number;
  /** The lines of the same function that only the failing run went through. */
  lines?: number[];
}

const MAX_SUSPECTS = 4;

/** `leads` has the calls most likely to be at fault, the likeliest first. */
export function findSuspects({ timeline, failure }: Incident, spectrum: Spectrum, leads: Call[]): Suspect[] {
  const { test, time } = failure;
  const isOwn = (statement: Statement): boolean =>
    spectrum.passingRuns > 0 &&
    spectrum.passesThrough(statement) === 0 &&
    (spectrum.hasBaseline || (!isTestCode(statement.fn, test) && statement.fn.kind !== 'module'));
  const own = new Map<Statement, number>();
  const checked = new Set<Statement>();
  let fork: number | undefined;
  for (let step = test?.start ?? 0; step < time; step++) {
    const statement = timeline.kindAt(step) === 's' ? timeline.statementAt(step) : undefined;
    if (!statement || checked.has(statement) || (test && timeline.callAt(step).test !== test)) continue;
    checked.add(statement);
    if (!isOwn(statement)) continue;
    own.set(statement, step);
    const before = branchBefore(timeline, step);
    if (before && spectrum.passesThrough(before.statement) > 0) fork ??= before.step;
  }

  const suspects: Suspect[] = fork === undefined ? [] : [{ why: 'first different branch', step: fork }];
  for (const fn of new Set(leads.map((call) => call.fn))) {
    const statements = fn.statements.filter((statement) => own.has(statement));
    const step = statements[0] && own.get(statements[0]);
    const lines = statements.length > 1 ? statements.slice(0, 8).map(({ line }) => line) : undefined;
    if (step !== undefined) suspects.push({ why: 'only the failing run', step, lines });
  }
  if (suspects.length === 0)
    suspects.push(
      ...leads
        .slice(0, 5)
        .flatMap((call) => unlikeEarlier(timeline, call))
        .slice(0, 2),
    );
  return suspects.slice(0, MAX_SUSPECTS);
}

/** The branch at which a call first went where the same test's earlier calls of its function, which returned, did not. */
function unlikeEarlier(timeline: Timeline, call: Call): Suspect[] {
  const earlier = call.fn.calls
    .filter((each) => each.last < call.start && each.test === call.test && timeline.endingOf(each) === 'returned')
    .slice(-200);
  const usual = new Set(earlier.flatMap((each) => timeline.stepsOf(each).map((step) => timeline.statementAt(step))));
  const step =
    usual.size > 0 ? timeline.stepsOf(call).find((each) => !usual.has(timeline.statementAt(each))) : undefined;
  return step === undefined ? [] : [{ why: 'unlike earlier calls', step: branchBefore(timeline, step)?.step ?? step }];
}

function branchBefore(timeline: Timeline, time: number): { step: number; statement: Statement } | undefined {
  const step = timeline.stepAt(timeline.events.previous.get(time));
  const statement = timeline.statementAt(step);
  return statement?.kind === 'branch' || statement?.kind === 'loop' ? { step, statement } : undefined;
}
