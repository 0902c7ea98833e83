// Stops on each line of a program, and evaluates that line's own sub-expressions.
import assert from 'node:assert/strict';
import type { Reply, TestHost } from 'debugmcp-plugin-api/testing';

/** The sub-expressions of one line that have no side effect, and that are valid before the line has run. */
export interface Site {
  file: string;
  line: number;
  expressions: string[];
}

export interface Sweep {
  /** The arguments of start_debugging, without breakpoints. */
  launch: object;
  sites: Site[];
  /**
   * Whether a failure is what the program itself would get, such as a null that the line tests for first. Such an
   * expression is counted apart. A name or a form that the debugger does not know is never one.
   */
  isProgramsOwn?: (error: string, expression: string) => boolean;
  /** With `seed`, it picks so many of the sites. */
  limit?: number;
  seed?: number;
}

export interface SweepResult {
  lines: number;
  evaluated: number;
  programsOwn: number;
  failures: { place: string; expression: string; error: string }[];
  /** Evaluated, of those that the program could evaluate. */
  share: number;
}

const MAX_BREAKPOINTS = 1000;

export async function sweep(host: TestHost, plan: Sweep): Promise<SweepResult> {
  const { launch, isProgramsOwn, limit = MAX_BREAKPOINTS, seed = 1 } = plan;
  const sites = pick(
    plan.sites.filter(({ expressions }) => expressions.length > 0),
    limit,
    seed,
  );
  const breakpoints = sites.map(({ file, line }) => ({ file, line }));
  const result: SweepResult = { lines: 0, evaluated: 0, programsOwn: 0, failures: [], share: 0 };
  const move = (tool: string, args?: object): Promise<Reply> => host.move(tool, { detail: 'brief', ...args });

  let stop = await move('start_debugging', { ...launch, breakpoints, breakOnExceptions: 'none', timeout: 170_000 });
  for (; stop.state === 'paused'; stop = await move('continue_execution')) {
    for (const breakpointId of stop.lastStop.breakpointIds ?? []) {
      await host.call('remove_breakpoint', { breakpointId });
      const { file, line, expressions } = sites[Number(breakpointId.slice(1)) - 1];
      // The engine moved it to another line, where other names may be in scope.
      if (stop.location.line !== line) continue;
      result.lines++;
      for (const expression of new Set(expressions)) {
        const { success, error } = await host.attempt('evaluate_expression', { expression, timeout: 20_000 });
        if (success) result.evaluated++;
        else if (isProgramsOwn?.(error, expression)) result.programsOwn++;
        else result.failures.push({ place: `${file}:${line}`, expression, error });
      }
    }
  }
  assert.equal(stop.state, 'stopped', JSON.stringify(stop));
  await host.call('close_debug_session', { all: true });
  return { ...result, share: result.evaluated / (result.evaluated + result.failures.length) };
}

function pick<Item>(items: Item[], limit: number, seed: number): Item[] {
  const next = (): number => (seed = (Math.imul(seed, 1_103_515_245) + 12_345) >>> 0);
  const keyed = items.map((item) => ({ item, key: next() }));
  return keyed
    .sort((a, b) => a.key - b.key)
    .slice(0, limit)
    .map(({ item }) => item);
}
