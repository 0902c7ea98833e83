import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { after, before } from 'node:test';
import { Sample, TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import type { Pair } from './toolchains.ts';

/** A server on one compiler and engine, and a copy of a folder of programs, for the tests of one `describe`. */
export class Workbench {
  host!: TestHost;
  sample!: Sample;

  constructor(pair: Pair, fixture: string) {
    before(async () => {
      const plugin = { package: fileURLToPath(new URL('..', import.meta.url)), options: pair.options };
      this.host = await TestHost.start({ config: { plugins: [plugin] }, env: pair.env });
      this.sample = new Sample(new URL(fixture, import.meta.url), this.host.folder);
    });
    after(() => this.host.close());
  }

  /** Ends the session before, and launches. A breakpoint is a mark, `file:line`, or `set_breakpoint`'s arguments. */
  async start(program: string, breakpoints: (string | object)[] = [], rest: object = {}) {
    await this.host.call('close_debug_session', { all: true });
    return this.move('start_debugging', {
      ...this.launchOf(program),
      breakpoints: breakpoints.map((each) => this.place(each)),
      ...rest,
    });
  }

  launchOf(program: string) {
    return { scriptPath: this.sample.path(program), cwd: this.sample.folder };
  }

  place(where: string | object): object {
    if (typeof where !== 'string') return where;
    const [file = '', line] = where.split(':');
    return line ? { file: this.sample.path(file), line: Number(line) } : this.sample.at(where);
  }

  /** Also checks that the reply shows no C. */
  async move(tool: string, args: object = {}) {
    const reply = await this.host.move(tool, args);
    assert.doesNotMatch(JSON.stringify(reply), /\.c\b|\bb_\d|\bcob_\w|frame_ptr/);
    return reply;
  }

  runTo(where: string | object) {
    return this.move('continue_execution', { to: this.place(where) });
  }

  async evaluate(expression: string): Promise<string> {
    return (await this.host.call('evaluate_expression', { expression })).result;
  }

  /** Checks the result of each expression. */
  async expect(results: Record<string, string>) {
    const actual: Record<string, string> = {};
    for (const expression of Object.keys(results)) {
      const { result, error } = await this.host.attempt('evaluate_expression', { expression });
      actual[expression] = result ?? error;
    }
    assert.deepEqual(actual, results);
  }

  /** Every variable under a reference, at any depth, by its name. */
  async tree(scope: number): Promise<Record<string, Reply>> {
    const all: Record<string, Reply> = {};
    for (const variable of (await this.host.call('get_variables', { scope, count: 200 })).variables) {
      Object.assign(
        all,
        { [variable.name]: variable },
        variable.expandable && (await this.tree(variable.variablesReference)),
      );
    }
    return all;
  }

  async scope(name: string) {
    const { scopes } = await this.host.call('get_scopes');
    return this.tree(scopes.find((scope: Reply) => scope.name === name).variablesReference);
  }
}

/** A frame as `file:line`. */
export const lineOf = ({ file, line }: Reply) => `${basename(file)}:${line}`;

/** Where a stop report is, or `exit`. */
export const stopOf = (report: Reply) =>
  report.state === 'stopped' ? 'exit' : lineOf(report.location ?? assert.fail(JSON.stringify(report)));
