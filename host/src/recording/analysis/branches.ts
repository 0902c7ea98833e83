// Which branch made something happen, or kept it from happening.
import { countWhile } from '../events/int-list.ts';
import type { Call, Statement } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';

const SEARCHED_STEPS = 2000;

/** The branch that a step lies under, or else the last one whose other arm would have left before it. */
export function decidingBranch(timeline: Timeline, step: number): number | undefined {
  const statement = timeline.statementAt(step);
  if (!statement) return undefined;
  const guards = guardsOf(statement);
  const steps = timeline.stepsOf(timeline.callAt(step));
  const count = countWhile(steps, (each) => each < step);
  return steps.slice(Math.max(count - SEARCHED_STEPS, 0), count).findLast((each) => {
    const earlier = timeline.statementAt(each);
    return earlier !== undefined && guards.has(earlier);
  });
}

/** The branches that passed a statement by, within a stretch of a call: one for each pass of its loop. */
export function branchesPassing(timeline: Timeline, call: Call, target: Statement, from = 0, to = Infinity): number[] {
  const guards = guardsOf(target);
  const loop = ancestorsOf(target).find(({ kind }) => kind === 'loop');
  const steps = timeline.stepsOf(call);
  const end = countWhile(steps, (step) => step < to);
  const found: number[] = [];
  let [guard, hasRun, passes] = [-1, false, 0];
  const endPass = (): void => {
    if (guard >= 0 && !hasRun) found.push(guard);
    [guard, hasRun] = [-1, false];
  };
  for (const step of steps.slice(
    Math.max(
      countWhile(steps, (each) => each <= from),
      end - SEARCHED_STEPS,
    ),
    end,
  )) {
    const statement = timeline.statementAt(step);
    if (statement === target) hasRun = true;
    else if (statement === loop) {
      if (passes > 0) endPass();
      // A loop that ends at its first test is itself the reason.
      guard = passes++ === 0 ? step : -1;
    } else if (statement && guards.has(statement)) guard = step;
  }
  endPass();
  return found;
}

/** The branches that kept a call from writing or changing a path. */
export function branchesSkipping(timeline: Timeline, call: Call, path: string, from: number, to: number): number[] {
  const writers = call.fn.statements.filter(({ writes, changes }) => writes.includes(path) || changes.includes(path));
  const all = writers.slice(0, 8).flatMap((writer) => branchesPassing(timeline, call, writer, from, to));
  return [...new Set(all)].sort((a, b) => a - b);
}

const guardsByStatement = new WeakMap<Statement, Set<Statement>>();

/** The statements that it lies under, and the branches before it that can leave. */
function guardsOf(statement: Statement): Set<Statement> {
  let guards = guardsByStatement.get(statement);
  if (guards) return guards;
  const around = ancestorsOf(statement);
  guards = new Set(around);
  for (const exit of statement.fn.statements) {
    if (exit.line >= statement.line) continue;
    const loop = ancestorsOf(exit).find(({ kind }) => kind === 'loop');
    const leaves =
      exit.kind === 'return' || exit.kind === 'throw' || (exit.kind === 'jump' && loop && around.includes(loop));
    if (leaves) for (const each of ancestorsOf(exit)) if (each.kind === 'branch') guards.add(each);
  }
  guardsByStatement.set(statement, guards);
  return guards;
}

function ancestorsOf(statement: Statement): Statement[] {
  const found: Statement[] = [];
  for (let each = statement.parent; each; each = each.parent) found.push(each);
  return found;
}
