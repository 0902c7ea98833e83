import { after, afterEach, before, describe } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Sample, TestHost } from 'debugmcp-plugin-api/testing';
import { debians, newest } from './toolchains.ts';

export const rubies = [await newest(), await debians()];

export const startHost = (env: Record<string, string>) =>
  TestHost.start({ config: { plugins: [fileURLToPath(new URL('..', import.meta.url))] }, env });

/** One server, and a copy of a fixture, for the tests of a file on one Ruby. */
export class Bench {
  host: TestHost;
  sample: Sample;

  constructor(readonly env: Record<string, string>) {}

  start = (marks: string[], rest = {}) =>
    this.host.move('start_debugging', {
      scriptPath: this.sample.path('main.rb'),
      breakpoints: marks.map((mark) => this.sample.at(mark)),
      ...rest,
    });

  evaluate = async (expression: string, rest = {}) =>
    (await this.host.call('evaluate_expression', { expression, ...rest })).result;

  /** Moves the program, and checks where it stops. */
  reach = async (tool: string, mark: string, args = {}) => {
    const stop = await this.host.move(tool, args);
    this.sample.assertAt(stop, mark);
    return stop;
  };
}

export function onEach(fixture: string, define: (bench: Bench) => void, chosen = rubies): void {
  for (const { title, skip, env } of chosen) {
    void describe(title, { skip }, () => {
      const bench = new Bench(env);
      before(async () => {
        bench.host = await startHost(env);
        bench.sample = new Sample(new URL(`fixtures/${fixture}`, import.meta.url), bench.host.folder);
      });
      afterEach(() => bench.host.call('close_debug_session', { all: true }));
      after(() => bench.host.close());
      define(bench);
    });
  }
}
