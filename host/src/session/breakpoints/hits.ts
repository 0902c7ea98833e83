import { causeOf, isDebugError, picksHit, type Events } from 'debugmcp-plugin-api';
import { realPath } from '../../common/files.ts';
import { clip } from '../../common/text.ts';
import type { Operation } from '../operations/operation.ts';
import type { OutputLog } from '../output.ts';
import type { Frame } from '../stack.ts';
import type { Stop, StopCause } from '../stop.ts';
import { evaluate, previewExpression } from '../variables/evaluate.ts';
import type { Binder } from './binder.ts';
import type { Breakpoint } from './breakpoint.ts';
import { lastName } from './function-name.ts';
import { parseHitCondition } from './hit-condition.ts';
import { expressionsIn, LOGGED_LENGTH, parseLogMessage, renderLogMessage } from './log-message.ts';
import { observe } from './watchpoints.ts';

export interface Hit {
  /** Set when the agent should see the stop. */
  cause?: StopCause;
  /** The operation's breakpoints that are due to stop here. */
  temporary: Breakpoint[];
}

interface HitContext {
  binder: Binder;
  output: OutputLog;
}

const EVALUATION = { timeout: 5000, maxLength: LOGGED_LENGTH };

/**
 * Applies conditions, hit counts and log messages at a breakpoint stop, the same way for every engine. Where a trace
 * begins a call, the agent's breakpoints count and log, but do not stop.
 */
export async function applyHit(
  stop: Stop,
  event: Events['stopped'],
  context: HitContext,
  operation: Operation,
): Promise<Hit> {
  const engineIds = event.hitBreakpointIds;
  const frame = await stop.location();
  const reached = frame ? findReached(stop, frame, engineIds, context.binder) : [];
  if (!frame || reached.length === 0) {
    // With ids, the breakpoint was removed a moment ago. Without, the program itself asked to stop.
    return { cause: engineIds ? undefined : stop.cause, temporary: [] };
  }
  stop.enteredAs = reached.flatMap(({ functionName }) => functionName ?? []);

  const stopping: Breakpoint[] = [];
  const failures: string[] = [];
  const changes = new Map<Breakpoint, Partial<StopCause>>();
  for (const breakpoint of reached) {
    if (breakpoint.watchPlace) changes.set(breakpoint, observe(breakpoint, event, stop.engine.redactor));
    const outcome = await visit(breakpoint, stop, frame, event.ruled, context);
    if (outcome !== 'pass') stopping.push(breakpoint);
    if (outcome === 'failed') failures.push(describeFailure(breakpoint));
  }
  await context.binder.refreshRules(reached.filter(({ spec }) => spec.condition || spec.hitCondition));
  const temporary = stopping.filter(({ isTemporary }) => isTemporary);
  const isTraced = operation.passes?.(stop, frame, reached);
  const shown = stopping.filter(({ isTemporary, watchPlace }) => !isTemporary && (!isTraced || watchPlace));
  if (shown.length === 0 && failures.length === 0) return { temporary };
  const watchpoint = stopping.find(({ watchPlace }) => watchPlace);
  const reason = stopping.some(({ linePlace }) => linePlace) ? 'breakpoint' : 'function breakpoint';
  const cause: StopCause = {
    reason: watchpoint ? 'data breakpoint' : reason,
    threadId: stop.cause.threadId,
    breakpointIds: shown.map(({ id }) => id),
    ...(watchpoint && changes.get(watchpoint)),
    conditionError: failures.join(' ') || undefined,
  };
  return { cause, temporary };
}

function findReached(stop: Stop, { raw }: Frame, engineIds: number[] | undefined, binder: Binder): Breakpoint[] {
  const file = raw.source?.path && realPath(raw.source.path);
  const isEntry = stop.cause.reason === 'function breakpoint';
  return binder.active.filter((breakpoint) => {
    if (engineIds && binder.isAmong(breakpoint, engineIds)) return true;
    if (stop.cause.reason === 'data breakpoint') return !engineIds && breakpoint.watchPlace !== undefined;
    // An engine names one breakpoint of several on a line, or an id from before the list was last sent.
    const { linePlace, functionName = '' } = breakpoint;
    if (linePlace) return !isEntry && linePlace.file === file && binder.lineOf(breakpoint) === raw.line;
    return isEntry && !engineIds && lastName(raw.name) === lastName(functionName);
  });
}

async function visit(
  breakpoint: Breakpoint,
  stop: Stop,
  frame: Frame,
  ruled: string[] | undefined,
  { binder, output }: HitContext,
): Promise<'stop' | 'pass' | 'failed'> {
  const { condition, hitCondition, logMessage } = breakpoint.spec;
  const { status } = breakpoint;
  const verdict = binder.rules.verdictOn(breakpoint, ruled);
  status.reach(verdict ? 0 : 1);
  if (verdict === 'stop') {
    status.fire();
    return 'stop';
  }
  try {
    if (!verdict && condition && !(await holds(condition, stop, frame))) {
      await binder.prefilter(breakpoint);
      return 'pass';
    }
  } catch (error) {
    if (isDebugError(error, 'engine_lost')) throw error;
    if (status.facts.conditionError) return 'pass';
    status.failCondition(clip(causeOf(error), 400));
    return 'failed';
  }

  status.addHits(1);
  binder.rules.noteHostHit(breakpoint);
  if (hitCondition && !picksHit(parseHitCondition(hitCondition), status.facts.hits)) return 'pass';
  status.fire();
  if (!logMessage) return 'stop';
  output.append('console', await render(logMessage, stop, frame));
  return 'pass';
}

function describeFailure({ id, status }: Breakpoint): string {
  return `The condition of ${id} failed: ${status.facts.conditionError}. Later failures will not stop the program.`;
}

export async function holds(condition: string, { engine }: Stop, frame: Frame): Promise<boolean> {
  const test = engine.hooks.callSync('conditions', () => engine.plan.conditions?.toBoolean?.(condition)) ?? condition;
  const { value } = await evaluate(engine, frame, test, EVALUATION);
  if (/^(true|-?[1-9]\d*)$/i.test(value)) return true;
  if (/^(false|0)$/i.test(value)) return false;
  throw new Error(`it gave ${value}, which is neither true nor false`);
}

async function render(logMessage: string, { engine }: Stop, frame: Frame): Promise<string> {
  const parts = parseLogMessage(logMessage);
  const values: string[] = [];
  for (const expression of expressionsIn(parts)) {
    values.push(await previewExpression(engine, frame, expression, EVALUATION));
  }
  return renderLogMessage(parts, values);
}
