import { randomUUID } from 'node:crypto';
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
  type EnvironmentHook,
  type Recorder,
  type RecordRequest,
} from 'debugmcp-plugin-api';
import { roleOf } from '../command/build-tools.ts';
import { hookLaunchers, withoutHooks, type Launcher, type LauncherChanges } from '../command/hook.ts';
import { parseInvocation, type Invocation } from '../command/invocation.ts';
import { requireSignOfJava, toolOptions } from '../command/tool-options.ts';
import { findUserCode } from '../command/user-code.ts';
import { buildEnvironment, STREAM_ARGS, withUtf8 } from '../launch/build-context.ts';
import { QUICK_START } from '../launch/compile.ts';
import { programFor } from '../launch/program.ts';
import { RUNTIME } from '../launch/project.ts';
import { remember } from '../lazy.ts';
import type { Options } from '../options.ts';
import { INSTALL, resolveToolchain, type Jdk } from '../toolchain.ts';
import { AGENT_FLAGS, OLDEST } from './agent-flags.ts';
import type { Subject } from './class-server.ts';

/** Recorded methods have larger frames and more code. An option of the user's comes later, and wins. */
const VM_ARGS = ['-Xss8m', '-XX:-DontCompileHugeMethods'];

/** The `java` of a run that is of a program, not of a command. */
const launched = new WeakMap<AbortSignal, string>();

export const recorder: Recorder<Options> = {
  async prepare(request, context) {
    const agents = new Agents(request, context);
    const java = launched.get(context.signal);
    if (process.platform === 'win32') return agents.hookAll(java);
    const hook = await hookLaunchers(request.env, context, (launcher) => agents.answer(launcher));
    // A shim on the PATH would miss a `java` that is started by its whole path.
    return java && !hook.prepend?.some(({ name }) => name === 'LD_PRELOAD') ? agents.hookAll(java) : hook;
  },

  async command(request, context) {
    const jdk = await resolveToolchain({ ...request, mode: 'launch' }, context);
    launched.set(context.signal, jdk.java);
    const { args } = await programFor(request, jdk, context);
    return { argv: [jdk.java, ...STREAM_ARGS, ...args], env: withUtf8(request.env) };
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

  /** Each JVM gets the agent, which first asks for an address of its own. */
  async hookAll(java: string | undefined): Promise<EnvironmentHook> {
    const [request, context] = [this.#request, this.#context];
    const { cwd, env } = request;
    await requireSignOfJava(request, java !== undefined);
    const executable = java ?? (await resolveToolchain({ mode: 'launch', cwd, env }, context)).java;
    const [folder, { serveAddresses }] = await Promise.all([
      this.#build({ executable, cwd }),
      import('./class-server.ts'),
    ]);
    const address = await this.#newAddress();
    await serveAddresses(address, context.signal, async ({ pid, cwd: own, args }) => {
      const invocation = parseInvocation({ args, cwd: own, env });
      const role = invocation && (await roleOf(invocation, own));
      const code = role?.kind === 'program' && invocation && (await this.#userCodeOf(invocation, own));
      return code ? this.#serve(await this.#newAddress(), { name: role.name, pid, ...code }) : '';
    });
    return toolOptions([...VM_ARGS, ...agentWords(folder, `?${address}`)]);
  }

  /** Nothing for a JVM that is not to be recorded. */
  async #userCodeOf(invocation: Invocation, cwd: string): Promise<Pick<Subject, 'code'> | undefined> {
    const { roots, include } = this.#request;
    const code = await findUserCode(invocation, cwd, { roots, breakpointFiles: () => [] });
    return code || include.length > 0 ? { code } : undefined;
  }

  async #newAddress(): Promise<string> {
    // Node has no Unix sockets on Windows.
    if (process.platform === 'win32') return `\\\\.\\pipe\\debugmcp-${randomUUID()}`;
    return join(await this.#context.tempDir(), `java-${++this.#count}.sock`);
  }

  async #serve(address: string, subject: Subject): Promise<string> {
    const { serveClasses } = await import('./class-server.ts');
    await serveClasses(address, subject, this.#request, this.#context.signal);
    return address;
  }

  async #changesFor(launcher: Launcher): Promise<LauncherChanges> {
    const invocation = parseInvocation(launcher);
    if (!invocation) return {};
    const { name, kind, changes = {} } = await roleOf(invocation, launcher.cwd);
    if (kind !== 'program')
      return kind === 'daemon' ? { restartWith: withoutHooks(launcher.env, this.#request.env) } : changes;
    const code = await this.#userCodeOf(invocation, launcher.cwd);
    if (!code) return {};

    const socket = await this.#newAddress();
    const [folder] = await Promise.all([
      remember(this.#builds, launcher.executable, () => this.#build(launcher)),
      this.#serve(socket, { name, pid: launcher.pid, ...code }),
    ]);
    const agent = agentWords(folder, socket);
    for (const word of agent) this.#given.add(word);
    return { add: [...VM_ARGS, ...agent] };
  }

  async #build({ executable, cwd }: Pick<Launcher, 'executable' | 'cwd'>): Promise<string> {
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

function agentWords(folder: string, address: string): string[] {
  return [`-Xbootclasspath/a:${join(folder, 'classes')}`, `-javaagent:${join(folder, 'agent.jar')}=${address}`];
}

/** The classes go on the boot class path, where every loader sees them. The jar has only a manifest. */
async function buildAgent(jdk: Jdk, context: Context, { cwd, env }: RecordRequest): Promise<string> {
  const { javac } = jdk;
  if (!javac) throw missingToolchain({ what: 'javac', lookedIn: [dirname(jdk.java)], install: INSTALL });
  const sources = join(RUNTIME, 'recorder', 'debugmcp');
  const files = (await readdir(sources)).map((name) => join(sources, name));
  const { folder } = await cachedBuild(
    {
      key: digest('recorder', ...(await Promise.all(files.map((file) => readFile(file))))),
      async build(output) {
        context.progress('Building the recorder');
        const args = [...QUICK_START, ...AGENT_FLAGS, '-d', join(output, 'classes'), ...files];
        const { exitCode, stderr } = await context.run(javac, args, {
          cwd,
          env: buildEnvironment({ jdk, context, cwd, env }),
        });
        if (exitCode !== 0) throw buildFailure('javac could not build the recorder', stderr);
        await writeFile(join(output, 'agent.jar'), (await import('./agent-jar.ts')).agentJar());
        return { inputs: [] };
      },
    },
    context,
  );
  return folder;
}
