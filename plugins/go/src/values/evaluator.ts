import { messageOf, type Variable } from 'debugmcp-plugin-api';
import { Kind, type Scope, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { Runner } from '../engine/runner.ts';
import { isCut, isNil, PREVIEW } from './preview.ts';
import { byAddress, type Values } from './values.ts';

interface Bounds {
  maxLength?: number;
  timeout?: number;
}

/** How Delve refuses what it can only do by running the program. */
export const NEEDS_CALL = /without using 'call'/;
const CALL_TIMEOUT_MS = 15_000;
const MAX_BYTES_PER_CHARACTER = 4;
const MAX_ITEMS = 200;

export class Evaluator {
  readonly #delve: Delve;
  readonly #runner: Runner;
  readonly #values: Values;

  constructor(delve: Delve, runner: Runner, values: Values) {
    this.#delve = delve;
    this.#runner = runner;
    this.#values = values;
  }

  async evaluate(expression: string, scope: Scope, bounds: Bounds): Promise<Variable> {
    const { maxLength = PREVIEW.MaxStringLen } = bounds;
    try {
      const value = await this.#load(expression, scope, maxLength);
      return this.#values.describe(expression, value, scope, expression);
    } catch (error) {
      if (!NEEDS_CALL.test(messageOf(error))) throw error;
    }
    const results = await this.#call(expression, scope, bounds);
    return this.#values.describeResults(results, scope) ?? { name: expression, value: '()', variablesReference: 0 };
  }

  async assign(name: string, value: string, scope: Scope): Promise<Variable> {
    try {
      await this.#delve.call('Set', { Scope: scope, Symbol: name, Value: value });
    } catch (error) {
      if (!NEEDS_CALL.test(messageOf(error))) throw error;
      await this.#call(`${name} = ${value}`, scope, {});
    }
    return this.evaluate(name, scope, {});
  }

  /** A preview first, since a string or a list is the only thing that is safe to load at length. */
  async #load(expression: string, scope: Scope, maxLength: number): Promise<Value> {
    const value = await this.#delve.evaluate(scope, expression, PREVIEW);
    // Delve does not follow a pointer that the expression has made.
    if (value.kind === Kind.pointer && value.children[0]?.onlyAddr && !isNil(value)) {
      return { ...value, children: [await this.#delve.evaluate(scope, byAddress(value.children[0]), PREVIEW)] };
    }
    const held = (value.kind === Kind.interface && value.children[0]) || value;
    if (isCut(held)) {
      return this.#delve.evaluate(scope, expression, { ...PREVIEW, MaxStringLen: maxLength * MAX_BYTES_PER_CHARACTER });
    }
    const isFlat = held.children.every(({ children }) => children.length === 0);
    if (held.kind === Kind.struct || held.children.length === 0 || held.len <= PREVIEW.MaxArrayValues || !isFlat)
      return value;
    const MaxArrayValues = Math.min(Math.ceil(maxLength / 8), MAX_ITEMS);
    return this.#delve.evaluate(scope, expression, { ...PREVIEW, MaxVariableRecurse: 1, MaxArrayValues });
  }

  async #call(
    expression: string,
    scope: Scope,
    { maxLength = 0, timeout = CALL_TIMEOUT_MS }: Bounds,
  ): Promise<Value[]> {
    if (scope.Frame > 0) {
      throw new Error('Go can call a function, or make a new string, only in the innermost frame of a goroutine');
    }
    const config = { ...PREVIEW, MaxStringLen: Math.max(maxLength, PREVIEW.MaxStringLen) };
    const command = { name: 'call', expr: expression, goroutineID: scope.GoroutineID, ReturnInfoLoadConfig: config };
    const results = await this.#runner.call(command, timeout);
    const panic = results.find(({ name }) => name === '~panic');
    if (panic) throw new Error(`The call panicked: ${this.#values.describe('', panic, scope).value}`);
    return results;
  }
}
