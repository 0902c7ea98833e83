import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Manifest } from '../manifest.ts';
import {
  expectedOf,
  namesOf,
  type Declaration,
  type Expected,
  type Feature,
  type Names,
  type Setting,
} from './declaration.ts';
import { TestHost, type Reply } from './host.ts';
import { assertGone, descendantsOf, freePort, Target } from './processes.ts';
import { Sample } from './sample.ts';

export type Way = 'port' | 'pid';

/** One check of the kit, by its title. */
export type Checks = Record<string, (bench: Bench) => Promise<void>>;

/** A server that has only the plugin under test, and a copy of its sample. */
export class Bench {
  readonly declaration: Declaration;
  readonly setting: Setting;
  readonly host: TestHost;
  readonly sample: Sample;
  readonly names: Names;
  readonly expected: Expected;
  readonly language: string;

  private constructor(declaration: Declaration, setting: Setting, host: TestHost, sample: Sample | undefined) {
    this.declaration = declaration;
    this.setting = setting;
    this.host = host;
    this.sample = sample ?? new Sample(declaration.sample, host.folder);
    this.names = namesOf(declaration);
    this.expected = expectedOf(declaration);
    this.language = manifestOf(declaration).language;
  }

  static async open(declaration: Declaration, setting: Setting, sample?: Sample): Promise<Bench> {
    const config = { plugins: [{ package: folderOf(declaration), options: setting.options }] };
    const host = await TestHost.start({ config, env: setting.env });
    try {
      return new Bench(declaration, setting, host, sample);
    } catch (error) {
      await host.close();
      throw error;
    }
  }

  /** For a check that needs a server of its own. */
  async withAnother(changes: Setting, use: (bench: Bench) => Promise<void>): Promise<void> {
    const { setting } = this;
    const merged = { env: { ...setting.env, ...changes.env }, options: { ...setting.options, ...changes.options } };
    const other = await Bench.open(this.declaration, { ...setting, ...changes, ...merged }, this.sample);
    try {
      await use(other);
    } finally {
      await other.host.close();
    }
  }

  can(feature: Feature): boolean {
    return !this.declaration.cannot.includes(feature);
  }

  async assertUnsupported(tool: string, args: object): Promise<void> {
    await this.host.refuse(tool, args, 'unsupported');
  }

  /** The arguments that start or attach in this setting. */
  async seat(): Promise<{ sessionId: string }> {
    const { executablePath } = this.setting;
    const { sessionId } = await this.host.call('create_debug_session', { language: this.language, executablePath });
    return { sessionId: sessionId as string };
  }

  /** Launches the sample with breakpoints, each a mark or `set_breakpoint`'s arguments, and waits for a stop. */
  async start(breakpoints: (string | object)[], rest: object = {}): Promise<Reply> {
    return this.host.move('start_debugging', await this.launchOf(breakpoints, rest));
  }

  async launchOf(breakpoints: (string | object)[], rest: object): Promise<object> {
    return {
      ...(await this.seat()),
      scriptPath: this.sample.path(this.declaration.program),
      stdin: 'hello\n',
      env: { KIT_GREETING: 'hi' },
      breakpoints: breakpoints.map((each) => (typeof each === 'string' ? this.sample.at(each) : each)),
      ...rest,
    };
  }

  /** Has the sample spin with no debugger. `use` gets the arguments that attach to it. */
  async withTarget(way: Way, use: (target: Target, address: object) => Promise<void>): Promise<void> {
    const { declaration, setting, sample } = this;
    assert.ok(declaration.target, 'Declare `target`, or list this way to attach in `cannot`.');
    const port = await freePort();
    const env = { ...process.env, ...setting.env };
    const command = await declaration.target({ way, port, folder: sample.folder, env });
    const target = new Target({ ...command, env: { ...setting.env, ...command.env } }, sample.folder);
    try {
      await target.prints(command.ready ?? /tick/);
      await use(target, { ...(way === 'port' ? { port } : { processId: target.pid }), sourcePaths: [sample.folder] });
    } finally {
      await target.kill();
    }
  }

  /** The arguments of `start` that choose another part of the sample. */
  mode(name: 'crash' | 'spin'): object {
    const program = this.declaration[`${name}Program`];
    return program ? { scriptPath: this.sample.path(program) } : { args: [name] };
  }

  async evaluate(expression: string, frameId?: number): Promise<string> {
    return (await this.host.call('evaluate_expression', { expression, frameId })).result as string;
  }

  /** Closes every session, and checks that nothing of them lives on. */
  async clear(): Promise<void> {
    const started = descendantsOf(this.host.pid);
    await this.host.call('close_debug_session', { all: true });
    await assertGone([...started, ...descendantsOf(this.host.pid)]);
    assert.deepEqual(this.host.protocolErrors, []);
  }
}

export function valueIn(variables: Reply[], name: string): string | undefined {
  return variables.find((variable) => variable.name === name)?.value as string | undefined;
}

export function folderOf({ plugin }: Pick<Declaration, 'plugin'>): string {
  return typeof plugin === 'string' ? resolve(plugin) : fileURLToPath(plugin);
}

export function manifestOf(declaration: Declaration): Manifest {
  const text = readFileSync(join(folderOf(declaration), 'package.json'), 'utf8');
  return (JSON.parse(text) as { debugmcp: Manifest }).debugmcp;
}
