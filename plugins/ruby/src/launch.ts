import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  connectDap,
  DebugError,
  EventChannel,
  messageOf,
  upwardsFrom,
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
import type { RubyToolchain } from './toolchain.ts';

type Runner = 'rspec' | 'minitest';

export async function launch(
  request: LaunchRequest,
  { local }: RubyToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const { program: script, cwd, stopOnEntry, justMyCode } = request;
  if (!script || !local) throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
  const name = request.test ?? (script.endsWith('_spec.rb') ? '*' : undefined);
  const test = name ? { name, runner: runnerOf(script) } : undefined;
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

/** Bundler's message, without its backtrace. */
function complaintIn(stderr: string): string {
  const [first = ''] = stderr.split('\n').filter((line) => line.trim() && !/^\s+from /.test(line));
  return first.replace(/^.*?:\d+:in [`'].*?': /, '').slice(0, 300);
}

function runnerOf(script: string): Runner {
  const source = readFileSync(script, 'utf8');
  if (/\bminitest\b/i.test(source)) return 'minitest';
  return script.endsWith('_spec.rb') || /\bRSpec\b/.test(source) ? 'rspec' : 'minitest';
}

/** With the load path that `rake test` or `rspec` would have in the project's root. */
function commandFor(script: string, runner: Runner | undefined): string[] {
  if (!runner && !/(_test|[\\/]test_\w+)\.rb$/.test(script)) return [script];
  const tests = upwardsFrom(dirname(script)).find((folder) => /[\\/](test|spec)$/.test(folder));
  const includes = (tests ? [join(dirname(tests), 'lib'), tests] : []).flatMap((folder) => ['-I', folder]);
  return runner === 'rspec' ? [...includes, '-e', 'RSpec::Core::Runner.invoke', '--', script] : [...includes, script];
}

/** As Bundler looks for it, but from the script as well as from the working directory. */
function gemfileFor(script: string, cwd: string): string | undefined {
  return [...upwardsFrom(dirname(script)), ...upwardsFrom(cwd)]
    .flatMap((folder) => [join(folder, 'gems.rb'), join(folder, 'Gemfile')])
    .find((path) => existsSync(path));
}
