import { basename } from 'node:path';
import { causeOf, DebugError, isDebugError, type TracedValue } from 'debugmcp-plugin-api';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import { holds } from '../breakpoints/hits.ts';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';
import { previewExpression } from '../variables/evaluate.ts';
import { PREVIEW_LIMIT } from '../variables/show.ts';
import { isSpecial, readLocals } from '../variables/scopes.ts';
import type { TracedCall, Values } from './record.ts';

/** All of a frame's variables, and those that are not known to be other than arguments. */
export async function valuesAt(stop: Stop, frame: Frame): Promise<{ locals: Values; args: Values }> {
  const { engine } = stop;
  const shown = (await readLocals(stop, frame)).variables.filter((each) => !isSpecial(each));
  return {
    locals: previews(shown, engine.redactor),
    args: previews(
      shown.filter(({ isArgument }) => isArgument !== false),
      engine.redactor,
    ),
  };
}

/** What a call's last line left behind, in a language that can say. */
export async function valuesLeft({ engine: { plan, hooks, redactor } }: Stop): Promise<Values> {
  return previews((await hooks.call('variablesLeft', () => plan.variablesLeft?.())) ?? [], redactor);
}

export function previews(variables: TracedValue[], redactor: Redactor): Values {
  return Object.fromEntries(variables.map((each) => [each.name, redactor.value(each, PREVIEW_LIMIT)]));
}

/** Whether a trace's condition picks this call or pass. */
export async function isPicked(condition: string | undefined, stop: Stop, frame: Frame): Promise<boolean> {
  try {
    return !condition || (await holds(condition, stop, frame));
  } catch (error) {
    if (isDebugError(error, 'engine_lost')) throw error;
    throw conditionFailure(causeOf(error));
  }
}

export function conditionFailure(cause: string): DebugError {
  return new DebugError('evaluation_failed', `The trace's condition failed: ${cause}`, 'Fix the condition.');
}

/** The start of a record: where the program is, who called, and what the expressions give. */
export async function beginRecord(stop: Stop, frame: Frame, expressions: string[], depth: number): Promise<TracedCall> {
  const caller = (await stop.stack().top()).slice(frame.index + 1).find(({ kind }) => kind !== 'internal')?.raw;
  const values: Values = {};
  for (const name of expressions) {
    values[name] = await previewExpression(stop.engine, frame, name, { timeout: 5000, maxLength: PREVIEW_LIMIT });
  }
  return {
    depth,
    threadId: stop.cause.threadId,
    function: frame.raw.name,
    file: frame.raw.source?.path,
    caller: caller && `${caller.name} ${basename(caller.source?.path ?? '')}:${caller.line}`,
    values: expressions.length > 0 ? values : undefined,
  };
}
