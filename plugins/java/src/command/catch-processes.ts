import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { DebugError, messageOf, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import { JavaEngine } from '../engine.ts';
import { agentOption } from '../launch/agent.ts';
import type { Options } from '../options.ts';
import { Sources } from '../sources/sources.ts';
import { isJavaFile } from '../sources/tree.ts';
import { Connection } from '../wire/connection.ts';
import { roleOf } from './build-tools.ts';
import { hookLaunchers, withoutHooks, type Launcher, type LauncherChanges } from './hook.ts';
import { parseInvocation, type Invocation } from './invocation.ts';
import { listenForJvms, requireSignOfJava, toolOptions } from './tool-options.ts';
import { findUserCode, type UserCode } from './user-code.ts';

const BUILD_TOOL = 'it is a build tool';
const BUILD_TOOL_WITH_SHIM = `${BUILD_TOOL}, and some JVMs that it starts are reached only on Linux with a C compiler (cc)`;
const NO_USER_CODE = 'it ran no class whose source is under the workspace or `cwd`';
const OWN_AGENT = 'it has a JDWP agent of its own, and a JVM takes only one; remove that, or use attach_to_process';
const HAS_AGENT = /-agentlib:jdwp|-Xrunjdwp|-agentpath:\S*libjdwp/;
const NO_AGENT = 'its Java runtime lacks the module jdk.jdwp.agent';

export function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const catcher = new JvmCatcher(request, context);
  if (process.platform === 'win32') return catcher.hookAll();
  return hookLaunchers(request.env, context, (launcher, usesShim) => catcher.answer(launcher, usesShim));
}

/** Gives the debug agent to each JVM that may run the user's code, and offers it once it does. */
class JvmCatcher {
  readonly #request: CatchRequest;
  readonly #context: Context<Options>;
  /** A JVM may pass its own options on to one that it starts, but each port serves once. */
  readonly #agents: string[] = [];

  constructor(request: CatchRequest, context: Context<Options>) {
    this.#request = request;
    this.#context = context;
  }

  async answer(launcher: Launcher, usesShim: boolean): Promise<LauncherChanges> {
    const remove = launcher.args.filter((word) => this.#agents.includes(word));
    const invocation = parseInvocation({ ...launcher, args: launcher.args.filter((word) => !remove.includes(word)) });
    const changes = invocation
      ? await this.#changesFor(launcher, invocation, usesShim).catch((error: unknown) =>
          this.#skip(invocation.main, launcher, `the debugger could not start: ${messageOf(error)}`),
        )
      : undefined;
    return { ...changes, remove: [...remove, ...(changes?.remove ?? [])] };
  }

  /** Each JVM gets the agent, and nothing is known of one but the classes that it loads. */
  async hookAll(): Promise<EnvironmentHook> {
    const request = this.#request;
    await requireSignOfJava(request, request.breakpointFiles().some(isJavaFile));
    if (HAS_AGENT.test(`${request.env.JAVA_TOOL_OPTIONS} ${request.env._JAVA_OPTIONS}`))
      throw new DebugError('launch_failed', `Every JVM would fail, as ${OWN_AGENT}.`);
    const invocation = { main: 'java', classpath: [], vmArgs: [], programArgs: [] };
    const follow = async (socket: Socket): Promise<void> => {
      // A JVM without any of the user's code still has to be let go.
      const code = (await findUserCode(invocation, request.cwd, request)) ?? {
        sources: new Sources([], []),
        packages: [],
      };
      await this.#follow(socket, { name: 'java', launcher: { cwd: request.cwd }, invocation, code });
    };
    const onJvm = (socket: Socket): void =>
      void follow(socket).catch((error: unknown) =>
        request.skip({ name: 'java', reason: `the debugger could not start: ${messageOf(error)}` }),
      );
    return toolOptions([agentOption(await listenForJvms(onJvm, this.#context.signal))]);
  }

  async #changesFor(launcher: Launcher, invocation: Invocation, usesShim: boolean): Promise<LauncherChanges> {
    const { name, kind, changes = {} } = await roleOf(invocation, launcher.cwd);
    if (kind !== 'program') {
      if (usesShim) return this.#skip(name, launcher, BUILD_TOOL_WITH_SHIM);
      this.#skip(name, launcher, BUILD_TOOL);
      return kind === 'daemon' ? { restartWith: withoutHooks(launcher.env, this.#request.env) } : changes;
    }
    const code = await findUserCode(invocation, launcher.cwd, this.#request);
    if (!code) return this.#skip(name, launcher, NO_USER_CODE);
    const obstacle = obstacleTo(launcher, invocation);
    if (obstacle) return this.#skip(name, launcher, obstacle);

    const { port, connection } = await this.#context.listen();
    // This holds until the JVM is offered.
    this.#skip(name, launcher, NO_USER_CODE);
    connection
      .then((socket) => this.#follow(socket, { name, launcher, invocation, code }))
      .catch((error: unknown) => this.#skip(name, launcher, `the debugger could not start: ${messageOf(error)}`));
    this.#agents.push(agentOption(port));
    return { add: [agentOption(port)] };
  }

  async #follow(
    socket: Socket,
    {
      name,
      launcher,
      invocation,
      code,
    }: { name: string; launcher: Partial<Launcher> & { cwd: string }; invocation: Invocation; code: UserCode },
  ): Promise<void> {
    const request = this.#request;
    const options = {
      sources: code.sources,
      pathMappings: [],
      justMyCode: request.justMyCode,
      stopOnEntry: false,
      cwd: launcher.cwd,
      jdk: { cwd: launcher.cwd, env: request.env, executablePath: launcher.executable },
      isSourceMode: invocation.sourceFile !== undefined,
      isUnderCommand: true,
    };
    try {
      const engine = new JavaEngine(await Connection.open(socket), options, this.#context);
      if (!(await engine.runToUserCode(code.packages))) return;
      options.stopOnEntry = request.stopOnEntry;
      request.offer({ name, pid: launcher.pid, plan: engine.plan });
    } catch (error) {
      // The agent lets the JVM run on.
      socket.destroy();
      throw error;
    }
  }

  #skip(name: string, { pid }: Launcher, reason: string): LauncherChanges {
    this.#request.skip({ name, pid, reason });
    return {};
  }
}

/** Why the JVM would refuse to start with our agent. */
function obstacleTo({ executable, env }: Launcher, { vmArgs }: Invocation): string | undefined {
  const options = [...vmArgs, env.JAVA_TOOL_OPTIONS, env._JAVA_OPTIONS].join(' ');
  if (HAS_AGENT.test(options)) return OWN_AGENT;
  const lib = join(dirname(dirname(executable)), 'lib');
  const hasLibrary = ['libjdwp.so', 'libjdwp.dylib'].some((name) => existsSync(join(lib, name)));
  return existsSync(join(lib, 'modules')) && !hasLibrary ? NO_AGENT : undefined;
}
