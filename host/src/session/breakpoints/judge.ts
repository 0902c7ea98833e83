import { isDebugError, messageOf, type Events } from 'debugmcp-plugin-api';
import { realPath } from '../../common/files.ts';
import { clip } from '../../common/text.ts';
import type { OutputLog } from '../output.ts';
import type { Frame } from '../stack.ts';
import type { Stop, StopCause } from '../stop.ts';
import { evaluateRaw } from '../variables/evaluate.ts';
import type { Binder } from './binder.ts';
import type { Breakpoint } from './breakpoint.ts';
import { parseHitCondition } from './hit-condition.ts';
import { parseLogMessage } from './log-message.ts';
import { observe } from './watchpoints.ts';

export interface Verdict {
  /** Set when the agent should see the stop. */
  cause?: StopCause;
  /** The host's own breakpoints that are due to stop here. */
  temporary: Breakpoint[];
}

interface Court {
  binder: Binder;
  output: OutputLog;
}

const EVALUATION = { timeout: 5000, maxLength: 1024 };

/** Applies conditions, hit counts and log messages at a breakpoint stop, the same way for every engine. */
export async function judge(stop: Stop, event: Events['stopped'], court: Court): Promise<Verdict> {
  const engineIds = event.hitBreakpointIds;
  const frame = await stop.location();
  const reached = frame ? findReached(stop, frame, engineIds, court.binder) : [];
  if (!frame || reached.length === 0) {
    // With ids, the breakpoint was removed a moment ago. Without, the program itself asked to stop.
    return { cause: engineIds ? undefined : stop.cause, temporary: [] };
  }

  const stopping: Breakpoint[] = [];
  const failures: string[] = [];
  const changes = new Map<Breakpoint, Partial<StopCause>>();
  for (const breakpoint of reached) {
    if (breakpoint.watchPlace) changes.set(breakpoint, observe(breakpoint, event, stop.engine.redactor));
    const outcome = await visit(breakpoint, stop, frame, court);
    if (outcome !== 'pass') stopping.push(breakpoint);
    if (outcome === 'failed') failures.push(describeFailure(breakpoint));
  }
  const shown = stopping.filter(({ isTemporary }) => !isTemporary);
  const temporary = stopping.filter(({ isTemporary }) => isTemporary);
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
    if (breakpoint.linePlace) return !isEntry && breakpoint.linePlace.file === file && breakpoint.line === raw.line;
    return isEntry && !engineIds && lastName(raw.name) === lastName(breakpoint.functionName ?? '');
  });
}

function lastName(qualified: string): string | undefined {
  return qualified.replace(/\(.*/s, '').split(/[.:#]/).at(-1);
}

async function visit(
  breakpoint: Breakpoint,
  stop: Stop,
  frame: Frame,
  { binder, output }: Court,
): Promise<'stop' | 'pass' | 'failed'> {
  const { condition, hitCondition, logMessage } = breakpoint.spec;
  const { evidence } = breakpoint;
  Object.assign(evidence, { reached: true, verified: true, message: undefined });
  try {
    if (condition && !(await holds(condition, stop, frame))) {
      await binder.prefilter(breakpoint);
      return 'pass';
    }
  } catch (error) {
    if (isDebugError(error, 'engine_lost')) throw error;
    if (evidence.conditionError) return 'pass';
    evidence.conditionError = clip(messageOf(error), 400);
    breakpoint.note(`condition failed: ${evidence.conditionError}`);
    return 'failed';
  }

  breakpoint.note(`hit ${++evidence.hits}`);
  if (hitCondition && !parseHitCondition(hitCondition)(evidence.hits)) return 'pass';
  evidence.fired = true;
  if (!logMessage) return 'stop';
  output.append('console', `${await render(logMessage, stop, frame)}\n`);
  return 'pass';
}

function describeFailure({ id, evidence }: Breakpoint): string {
  return `The condition of ${id} failed: ${evidence.conditionError}. Later failures will not stop the program.`;
}

export async function holds(condition: string, { engine }: Stop, frame: Frame): Promise<boolean> {
  const test = engine.hooks.callSync('conditions', () => engine.plan.conditions?.toBoolean?.(condition)) ?? condition;
  const { result } = await evaluateRaw(engine, frame, test, EVALUATION);
  if (/^(true|-?[1-9]\d*)$/i.test(result)) return true;
  if (/^(false|0)$/i.test(result)) return false;
  throw new Error(`it gave ${result}, which is neither true nor false`);
}

async function render(logMessage: string, { engine }: Stop, frame: Frame): Promise<string> {
  let line = '';
  for (const part of parseLogMessage(logMessage)) {
    if ('text' in part) line += part.text;
    else {
      line += await evaluateRaw(engine, frame, part.expression, EVALUATION).then(
        ({ result }) =>
          engine.redactor
            .value({ name: part.expression, value: result }, EVALUATION.maxLength)
            .replace(/^(["'])(.*)\1$/s, '$2'),
        (error: unknown) => `<${clip(messageOf(error), 200)}>`,
      );
    }
  }
  return line;
}
