import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, afterEach, before, describe } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Sample, TestHost, type Reply, type Setting } from 'debugmcp-plugin-api/testing';

/** A server with one plugin on one engine, and a copy of a folder of programs. */
export class Suite {
  host!: TestHost;
  sample!: Sample;
  readonly setting: Setting;

  constructor(setting: Setting) {
    this.setting = setting;
  }

  /** Launches a file of the sample, with breakpoints on these marks. */
  start(program: string, marks: (string | object)[] = [], rest: object = {}): Promise<Reply> {
    const breakpoints = marks.map((mark) => (typeof mark === 'string' ? this.sample.at(mark) : mark));
    return this.host.move('start_debugging', { scriptPath: this.sample.path(program), breakpoints, ...rest });
  }

  /** Runs a shell line in the sample's folder, with breakpoints on these marks. */
  command(command: string, marks: string[] = [], rest: object = {}): Promise<Reply> {
    const breakpoints = marks.map((mark) => this.sample.at(mark));
    return this.host.move('start_debugging', {
      command,
      cwd: this.sample.folder,
      breakpoints,
      timeout: 120_000,
      ...rest,
    });
  }

  /** Runs a tool of the toolchain in the sample's folder. */
  run(command: string, ...args: string[]): string {
    const env = { ...process.env, ...this.setting.env };
    return execFileSync(command, args, { cwd: this.sample.folder, env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Runs a program to its end with a logpoint on each mark, and counts their hits. */
  async countHits(program: string, marks: string[]): Promise<Record<string, number>> {
    const logpoints = marks.map((mark) => ({ ...this.sample.at(mark), logMessage: mark }));
    assert.equal((await this.start(program, logpoints)).exitCode, 0);
    const hits = (await this.host.output('console')).split('\n');
    return Object.fromEntries(marks.map((mark) => [mark, hits.filter((each) => each === mark).length]));
  }

  async evaluate(expression: string): Promise<string> {
    return (await this.host.call('evaluate_expression', { expression })).result;
  }

  async assertResults(expected: Record<string, string>): Promise<void> {
    const actual: Record<string, string> = {};
    for (const expression of Object.keys(expected)) {
      const { result, error } = await this.host.attempt('evaluate_expression', { expression });
      actual[expression] = withoutAddresses(result ?? error);
    }
    assert.deepEqual(actual, expected);
  }
}

export function withoutAddresses(text: string): string {
  return text.replaceAll(/0x[\da-f]{6,}/g, 'ADDRESS');
}

export function valuesOf(variables: Reply[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, withoutAddresses(value)]));
}

/** Registers the same tests for each setting. */
export function onEachEngine(
  settings: Setting[],
  where: { plugin: URL; programs: URL },
  register: (suite: Suite) => void,
): void {
  for (const setting of settings) {
    void describe(setting.title, { skip: setting.skip }, () => {
      const suite = new Suite(setting);
      before(async () => {
        const config = { plugins: [{ package: fileURLToPath(where.plugin), options: setting.options }] };
        suite.host = await TestHost.start({ config, env: setting.env });
        suite.sample = new Sample(where.programs, suite.host.folder);
      });
      afterEach(() => suite.host.call('close_debug_session', { all: true }));
      after(() => suite.host.close());
      register(suite);
    });
  }
}
