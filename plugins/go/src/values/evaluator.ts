import { isDebugError, messageOf, type Variable } from 'debugmcp-plugin-api';
import { Kind, SHADOWED, type Scope, type Value } from '../delve/api.ts';
import { SHALLOW, type Delve } from '../delve/client.ts';
import type { Frame } from '../engine/goroutines.ts';
import type { Runner } from '../engine/runner.ts';
import type { Interpreter, Outcome } from '../expressions/interpreter.ts';
import { parseExpression } from '../source/parser.ts';
import type { Node } from '../source/syntax.ts';
import { PREVIEW } from './preview.ts';
import type { Values } from './values.ts';

interface Bounds {
  maxLength?: number;
  timeout?: number;
}

/** How Delve refuses what it can only do by running the program. */
const NEEDS_CALL = /without using 'call'/;
const TIMEOUT_MS = 15_000;
const MAX_BYTES_PER_CHARACTER = 4;

/**
 * Delve reads a variable and its parts, the interpreter evaluates any other Go, and Delve gets what is left: its own
 * forms such as registers, and everything if the binary is on another machine.
 */
export class Evaluator {
  readonly #delve: Delve;
  readonly #runner: Runner;
  readonly #values: Values;
  readonly #interpreter: () => Promise<Interpreter | undefined>;

  constructor(delve: Delve, runner: Runner, values: Values, interpreter: () => Promise<Interpreter | undefined>) {
    this.#delve = delve;
    this.#runner = runner;
    this.#values = values;
    this.#interpreter = interpreter;
  }

  async evaluate(expression: string, frame: Frame, bounds: Bounds): Promise<Variable> {
    const { maxLength = PREVIEW.MaxStringLen, timeout = TIMEOUT_MS } = bounds;
    const { scope } = frame;
    const describe = async (results: Value[]): Promise<Variable> =>
      (await this.#values.describeResults(results, scope, maxLength)) ?? {
        name: expression,
        value: '()',
        variablesReference: 0,
      };
    const node = tryToParse(expression);
    const variables = await this.#delve.variables(scope, SHALLOW);
    const path = !(node instanceof Error) && spellPath(node, variables);
    const part = path ? await this.#delve.evaluate(scope, path, PREVIEW).catch(unlessFatal) : undefined;
    if (path && part && !part.unreadable && part.kind !== Kind.func)
      return this.#values.describe(expression, { value: part, scope, expression: path }, maxLength);

    const outcome =
      node instanceof Error
        ? undefined
        : await (await this.#interpreter())?.evaluate(node, { frame, variables, timeout });
    if (outcome && !('isForDelve' in outcome)) return describe(await this.#resultsOf(outcome, scope));
    const ownError = node instanceof Error ? node : outcome?.error;
    const config = { ...PREVIEW, MaxStringLen: maxLength * MAX_BYTES_PER_CHARACTER };
    try {
      const value = await this.#delve.evaluate(scope, expression, config);
      return await this.#values.describe(expression, { value, scope, expression }, maxLength);
    } catch (error) {
      if (ownError || !NEEDS_CALL.test(messageOf(error))) throw isDebugError(error) ? error : (ownError ?? error);
    }
    return describe(await this.#call(expression, scope, timeout));
  }

  async assign(name: string, text: string, frame: Frame): Promise<Variable> {
    const { scope } = frame;
    const node = tryToParse(text);
    let outcome: Outcome | undefined;
    if (!(node instanceof Error) && !/^(-?\d+|true|false|nil)$/.test(text)) {
      const place = await this.#delve.evaluate(scope, name, SHALLOW);
      const request = { frame, variables: await this.#delve.variables(scope, SHALLOW), timeout: TIMEOUT_MS };
      outcome = await (await this.#interpreter())?.assign(place, node, request);
    }
    if (outcome && !('isForDelve' in outcome)) await this.#resultsOf(outcome, scope);
    else {
      const ownError = outcome?.error;
      await this.#delve.call('Set', { Scope: scope, Symbol: name, Value: text }).catch((error: unknown) => {
        if (ownError || !NEEDS_CALL.test(messageOf(error))) throw ownError ?? error;
        return this.#call(`${name} = ${text}`, scope, TIMEOUT_MS);
      });
    }
    return this.evaluate(name, frame, {});
  }

  async #call(expression: string, scope: Scope, timeout: number): Promise<Value[]> {
    if (scope.Frame > 0) {
      throw new Error('Go can call a function, or make a new string, only in the innermost frame of a goroutine');
    }
    const command = { name: 'call', expr: expression, goroutineID: scope.GoroutineID, ReturnInfoLoadConfig: PREVIEW };
    const results = await this.#runner.call(command, timeout);
    const panic = results.find(({ name }) => name === '~panic');
    return this.#resultsOf(panic ? { panic } : { results }, scope);
  }

  async #resultsOf(outcome: { results: Value[] } | { panic: Value }, scope: Scope): Promise<Value[]> {
    if ('results' in outcome) return outcome.results;
    throw new Error(`The call panicked: ${(await this.#values.describe('', { value: outcome.panic, scope })).value}`);
  }
}

function tryToParse(expression: string): Node | Error {
  try {
    return parseExpression(expression);
  } catch (error) {
    return error as Error;
  }
}

/** A variable of the frame, or a field or an item of one, for Delve. In parentheses, it cannot be taken for a package. */
function spellPath(node: Node, variables: Value[]): string | undefined {
  if (node.is === 'name')
    return variables.some(({ name, flags }) => name === node.name && !(flags & SHADOWED)) ? node.name : undefined;
  const owner = (node.is === 'select' || node.is === 'index' || node.is === 'unary') && spellPath(node.of, variables);
  if (!owner) return undefined;
  if (node.is === 'select') return `(${owner}).${node.name}`;
  if (node.is === 'unary') return node.operator === '*' ? `*(${owner})` : undefined;
  const [item] = node.items;
  const index = item && (/^(\d+|"[^"]*")$/.test(item.text) ? item.text : spellPath(item, variables));
  return index && node.items.length === 1 ? `(${owner})[${index}]` : undefined;
}

function unlessFatal(error: unknown): undefined {
  if (isDebugError(error)) throw error;
  return undefined;
}
