import assert from 'node:assert/strict';
import { after, afterEach, before } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Sample, TestHost, type Reply } from 'debugmcp-plugin-api/testing';

export const pluginFolder = fileURLToPath(new URL('..', import.meta.url));

export function valuesOf(variables: Reply[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

export function startHost(env: Record<string, string | undefined>): Promise<TestHost> {
  return TestHost.start({ config: { plugins: [{ package: pluginFolder, options: { engine: 'builtin' } }] }, env });
}

/** One server and one copy of a fixture for a whole suite, so that the project is built once. Make it inside `describe`. */
export class Workbench {
  host!: TestHost;
  sample!: Sample;

  constructor(fixture: string, env: Record<string, string>) {
    before(async () => {
      this.host = await startHost(env);
      this.sample = new Sample(new URL(fixture, import.meta.url), this.host.folder);
    });
    afterEach(() => this.host.call('close_debug_session', { all: true }));
    after(() => this.host.close());
  }

  /** Launches with one argument, and with breakpoints that are marks or `set_breakpoint`'s arguments. */
  start(mode: string, breakpoints: (string | object)[] = [], rest: object = {}): Promise<Reply> {
    return this.host.move('start_debugging', {
      scriptPath: this.sample.path('Program.cs'),
      args: [mode],
      breakpoints: breakpoints.map((each) => (typeof each === 'string' ? this.sample.at(each) : each)),
      ...rest,
    });
  }

  /** Moves, and checks where to. */
  async moveTo(tool: string, mark: string): Promise<Reply> {
    const stop = await this.host.move(tool);
    this.sample.assertAt(stop, mark);
    return stop;
  }

  /** Evaluates each key in turn. A pattern is for an error. */
  async assertResults(expected: Record<string, string | RegExp>): Promise<void> {
    const wrong = [];
    for (const [expression, wanted] of Object.entries(expected)) {
      const { result, error } = await this.host.attempt('evaluate_expression', { expression, timeout: 60_000 });
      const isRight = wanted instanceof RegExp ? wanted.test(error ?? '') : result === wanted;
      if (!isRight) wrong.push(`${expression} gave ${result ?? error}, not ${wanted}`);
    }
    assert.equal(wrong.length, 0, wrong.join('\n'));
  }
}
