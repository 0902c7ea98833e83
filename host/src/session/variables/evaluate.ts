import { causeOf, DebugError, isDebugError, type EvaluationFacts, type Variable } from 'debugmcp-plugin-api';
import { clip } from '../../common/text.ts';
import type { Engine } from '../engine.ts';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';

export interface Bounds {
  timeout: number;
  maxLength: number;
}

/** Time for an engine that interrupts an evaluation to say so. */
const INTERRUPT_GRACE_MS = 1000;
const ERROR_LIMIT = 2000;

export async function evaluate(
  engine: Engine,
  frame: Frame | undefined,
  expression: string,
  bounds: Bounds,
): Promise<Variable & EvaluationFacts> {
  const { result, ...rest } = await engine.request(
    'evaluate',
    // In the `repl` context some engines run their own commands.
    { expression, frameId: frame?.raw.id, context: 'watch', ...bounds },
    { timeout: bounds.timeout + INTERRUPT_GRACE_MS, refusal: badExpression },
  );
  return { ...rest, name: expression, value: result };
}

/** For a log message or a trace: the redacted value, or in angle brackets why there is none. */
export async function previewExpression(
  engine: Engine,
  frame: Frame,
  expression: string,
  bounds: Bounds,
): Promise<string> {
  try {
    return engine.redactor.value(await evaluate(engine, frame, expression, bounds), bounds.maxLength);
  } catch (error) {
    if (isDebugError(error, 'engine_lost')) throw error;
    return `<${clip(causeOf(error), 200)}>`;
  }
}

export async function assign({ engine }: Stop, frame: Frame, name: string, value: string): Promise<Variable> {
  engine.require('supportsSetExpression', 'cannot set variables', 'Try an assignment in evaluate_expression.');
  const args = { expression: name, value, frameId: frame.raw.id };
  const result = await engine.request('setExpression', args, { refusal: badExpression });
  return { ...result, name, variablesReference: result.variablesReference ?? 0 };
}

export function badExpression(message: string): DebugError {
  const advice = 'Fix the expression; get_local_variables lists the names in scope.';
  return new DebugError('evaluation_failed', clip(message, ERROR_LIMIT), advice);
}
