import { DebugError, messageOf, type Arguments, type Variable } from 'debugmcp-plugin-api';
import type { Cdp } from '../cdp/cdp.ts';
import { runInTarget } from '../cdp/evaluate.ts';
import type { RemoteHelper } from '../cdp/remote-helper.ts';
import type { Described } from '../in-target/viewer.ts';
import type { RemoteRules } from '../rules/remote-rules.ts';

/** Evaluates in the global scope, which needs no pause. The result has no children, as nothing would release them. */
export async function evaluateGlobally(
  cdp: Cdp,
  helper: RemoteHelper,
  rules: RemoteRules,
  args: Arguments<'evaluate'>,
): Promise<Variable> {
  const { expression, timeout, maxLength = null } = args;
  const plain = `(0, eval)(${JSON.stringify(asExpression(expression))})`;
  const result = rules.isInstalled ? `${rules.expression}.quietly(() => ${plain})` : plain;
  const code = `${helper.expression}.createViewer().describe('', ${result}, ${maxLength})`;
  await helper.install();
  const evaluation = runInTarget(cdp, code, { timeout, returnByValue: true });
  // An evaluation that is interrupted runs no `finally`.
  evaluation.catch(() => rules.unmuteIfRunning());
  const answer = await interruptible(evaluation, timeout, 'runs on');
  const { value, type, truncated } = answer.value as Described;
  return { name: '', value, type, truncated, variablesReference: 0 };
}

/** To V8, `{a: 1}` is a block. */
export function asExpression(code: string): string {
  const isObjectLiteral =
    /^\s*\{\s*(\}|\.\.\.|["'[]|[\w$]+\s*[:,}])/.test(code) && /\}\s*($|[.[]|as\s|satisfies\s)/.test(code);
  return isObjectLiteral ? `(${code})` : code;
}

export async function interruptible<T>(evaluation: Promise<T>, timeout: number | undefined, state: string): Promise<T> {
  try {
    return await evaluation;
  } catch (error) {
    if (messageOf(error) !== 'Execution was terminated') throw error;
    const cause = `The evaluation was interrupted after ${timeout} ms. The program ${state}`;
    throw new DebugError('timeout', cause, 'Evaluate less, or raise `timeout`.');
  }
}
