import { existsSync } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  buildFailure,
  cachedBuild,
  digest,
  messageOf,
  missingToolchain,
  type Context,
  type Recorder,
  type RecordRequest,
} from 'debugmcp-plugin-api';
import { roleOf } from '../command/build-tools.ts';
import { hookLaunchers, withoutHooks, type Launcher, type LauncherChanges } from '../command/hook.ts';
import { parseInvocation } from '../command/invocation.ts';
import { findUserCode } from '../command/user-code.ts';
import { buildEnvironment, withUtf8 } from '../launch/build-context.ts';
import { QUICK_START } from '../launch/compile.ts';
import { programFor } from '../launch/program.ts';
import { RUNTIME } from '../launch/project.ts';
import { remember } from '../lazy.ts';
import type { Options } from '../options.ts';
import { INSTALL, resolveToolchain, type Jdk } from '../toolchain.ts';
import { AGENT_FLAGS, OLDEST } from './agent-flags.ts';

/** Recorded methods have larger frames and more code. An option of the user's comes later, and wins. */
const VM_ARGS = ['-Xss8m', '-XX:-DontCompileHugeMethods'];

export const recorder: Recorder<Options> = {
  prepare(request, context) {
    const agents = new Agents(request, context);
    return hookLaunchers(request.env, context, (launcher) => agents.answer(launcher));
  },

  async command(request, context) {
    const jdk = await resolveToolchain({ ...request, mode: 'launch' }, context);
    const { args } = await programFor(request, jdk, context);
    return { argv: [jdk.java, ...args], env: withUtf8(request.env) };
  },
};

/** Gives the recording agent to each JVM that may run the user's code. */
class Agents {
  readonly #request: RecordRequest;
  readonly #context: Context<Options>;
  /** By `java`. */
  readonly #builds = new Map<string, Promise<string>>();
  /** A JVM may pass its own options on to one that it starts. */
  readonly #given = new Set<string>();
  #count = 0;

  constructor(request: RecordRequest, context: Context<Options>) {
    this.#request = request;
    this.#context = context;
  }

  async answer(launcher: Launcher): Promise<LauncherChanges> {
    const remove = launcher.args.filter((word) => this.#given.has(word));
    const changes = await this.#changesFor(launcher).catch((error: unknown) =>
      this.#context.warn(`Java process ${launcher.pid} ran unrecorded. ${messageOf(error)}`),
    );
    return { ...changes, remove: [...remove, ...(changes?.remove ?? [])] };
  }

  async #changesFor(launcher: Launcher): Promise<LauncherChanges> {
    const [request, context] = [this.#request, this.#context];
    const invocation = parseInvocation(launcher);
    if (!invocation) return {};
    const { name, kind, changes = {} } = await roleOf(invocation, launcher.cwd);
    if (kind !== 'program')
      return kind === 'daemon' ? { restartWith: withoutHooks(launcher.env, request.env) } : changes;
    const code = await findUserCode(invocation, launcher.cwd, { roots: request.roots, breakpointFiles: () => [] });
    if (!code && request.include.length === 0) return {};

    const socket = join(await context.tempDir(), `java-${++this.#count}.sock`);
    const [folder, { serveClasses }] = await Promise.all([
      remember(this.#builds, launcher.executable, () => this.#build(launcher)),
      import('./class-server.ts'),
    ]);
    await serveClasses(socket, { name, pid: launcher.pid, code }, request, context.signal);
    const agent = [`-Xbootclasspath/a:${join(folder, 'classes')}`, `-javaagent:${join(folder, 'agent.jar')}=${socket}`];
    for (const word of agent) this.#given.add(word);
    return { add: [...VM_ARGS, ...agent] };
  }

  async #build({ executable, cwd }: Launcher): Promise<string> {
    const context = this.#context;
    const target = { mode: 'launch', cwd, env: this.#request.env } as const;
    const own = await resolveToolchain({ ...target, executablePath: executable }, context);
    const lib = join(dirname(dirname(executable)), 'lib');
    if (parseInt(own.version) < OLDEST)
      throw new Error(`Recording needs Java ${OLDEST} or later, and it is ${own.version}`);
    if (existsSync(join(lib, 'libjava.so')) && !existsSync(join(lib, 'libinstrument.so')))
      throw new Error('Its Java runtime lacks the module java.instrument');
    return buildAgent(own.javac ? own : await resolveToolchain(target, context), context, this.#request);
  }
}

/** The classes go on the boot class path, where every loader sees them. The jar has only a manifest. */
async function buildAgent(jdk: Jdk, context: Context, { cwd, env }: RecordRequest): Promise<string> {
  const { javac } = jdk;
  if (!javac) throw missingToolchain({ what: 'javac', lookedIn: [dirname(jdk.java)], install: INSTALL });
  const sources = join(RUNTIME, 'recorder', 'debugmcp');
  const files = (await readdir(sources)).map((name) => join(sources, name));
  const run = async (tool: string, args: string[]): Promise<void> => {
    const options = { cwd, env: buildEnvironment({ jdk, context, cwd, env }) };
    const { exitCode, stderr } = await context.run(join(dirname(javac), tool), [...QUICK_START, ...args], options);
    if (exitCode !== 0) throw buildFailure(`${tool} could not build the recorder`, stderr);
  };
  const { folder } = await cachedBuild(
    {
      key: digest('recorder', ...(await Promise.all(files.map((file) => readFile(file))))),
      async build(output) {
        context.progress('Building the recorder');
        const manifest = join(output, 'manifest');
        await writeFile(manifest, 'Premain-Class: debugmcp.Agent\nCan-Retransform-Classes: true\n');
        await Promise.all([
          run('javac', [...AGENT_FLAGS, '-d', join(output, 'classes'), ...files]),
          run('jar', ['--create', '--file', join(output, 'agent.jar'), '--manifest', manifest]),
        ]);
        return { inputs: [] };
      },
    },
    context,
  );
  return folder;
}
