import { text } from 'node:stream/consumers';
import {
  connectDap,
  DebugError,
  EventChannel,
  messageOf,
  whileAlive,
  type Child,
  type Context,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { planFor } from './plan.ts';
import { forkOf, serveProcesses, type Caller } from './process-server.ts';
import { ENGINE_PARTS, runtimePath } from './runtime.ts';
import { commandFor, complaintIn, gemfileFor, testOf } from './script.ts';
import type { RubyToolchain } from './toolchain.ts';

export async function launch(
  request: LaunchRequest,
  { local }: RubyToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const { program: script, cwd, stopOnEntry, justMyCode } = request;
  if (!script || !local) throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
  const test = testOf(script, request.test);
  const { bundler } = context.options;
  const gemfile = bundler === false ? undefined : (request.env.BUNDLE_GEMFILE ?? gemfileFor(script, cwd));

  const events = new EventChannel();
  const onFork = (caller: Caller): void => events.emit({ event: 'child', body: forkOf(caller, justMyCode) });
  const [{ port, connection }, forks] = await Promise.all([context.listen(), listenForForks(context, onFork)]);
  const spawn = (bundle: string | undefined): Promise<Child> => {
    const env = {
      ...request.env,
      ...(bundle && { BUNDLE_GEMFILE: bundle }),
      DEBUGMCP_RUBY: [port, forks, ENGINE_PARTS.join(' '), ...local.gemPaths].join('\n'),
    };
    const preloads = [...(bundle ? ['bundler/setup'] : []), runtimePath('launch')].flatMap((path) => ['-r', path]);
    const args = [...preloads, ...commandFor(script, test?.runner), ...request.args];
    return context.spawn(local.ruby, args, { cwd, env });
  };

  let program = await spawn(gemfile);
  const socket = await whileAlive(program, connection).catch(async (error: unknown) => {
    if (!gemfile || bundler || request.env.BUNDLE_GEMFILE) throw error;
    // Nobody asked for the bundle, and a plain `ruby` may do without it.
    const complaint = complaintIn(await text(program.stderr));
    program = await spawn(undefined);
    const unbundled = await whileAlive(program, connection);
    context.warn(`It runs without Bundler, which could not set up ${gemfile}: ${complaint}`);
    return unbundled;
  });
  const engine = connectDap(socket, socket);
  engine.onEvent(events.emit);
  const dap = { request: engine.request.bind(engine), close: () => engine.close(), onEvent: events.listen };
  return { ...planFor(dap, { program: script, stopOnEntry, justMyCode, test }), program };
}

/** An empty address leaves forks alone. */
async function listenForForks(context: Context, onFork: (caller: Caller) => void): Promise<string> {
  if (process.platform === 'win32') return '';
  return serveProcesses(context, onFork).catch((error: unknown) => {
    context.warn(`A forked child will run without the debugger: ${messageOf(error)}`);
    return '';
  });
}
