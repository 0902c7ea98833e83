import type { Variable } from 'debugmcp-plugin-api';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';

type Values = Map<string, string>;

/** Remembers each function's locals from the last stop that was reported in it. */
export class ChangeTracker {
  readonly #latest = new Map<string, Values>();
  /** So that a second report of one stop compares with the same past. */
  readonly #baselines = new WeakMap<Stop, Values | undefined>();

  changedNames(stop: Stop, { raw }: Frame, variables: Variable[]): Set<string> {
    const key = `${raw.source?.path}\0${raw.name}`;
    if (!this.#baselines.has(stop)) this.#baselines.set(stop, this.#latest.get(key));
    const baseline = this.#baselines.get(stop);
    this.#latest.set(key, new Map(variables.map((variable) => [variable.name, stateOf(variable)])));
    const changed = baseline ? variables.filter((each) => baseline.get(each.name) !== stateOf(each)) : [];
    return new Set(changed.map(({ name }) => name));
  }
}

function stateOf({ value, digest = '' }: Variable): string {
  return `${value}\0${digest}`;
}
