import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  connectDap,
  DebugError,
  upwardsFrom,
  whileAlive,
  type Context,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { planFor } from './plan.ts';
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
  const gemfile =
    context.options.bundler === false ? undefined : (request.env.BUNDLE_GEMFILE ?? gemfileFor(script, cwd));

  const { port, connection } = await context.listen();
  const env = {
    ...request.env,
    ...(gemfile && { BUNDLE_GEMFILE: gemfile }),
    DEBUGMCP_RUBY: [port, ENGINE_PARTS.join(' '), ...local.gemPaths].join('\n'),
  };
  const preloads = [...(gemfile ? ['bundler/setup'] : []), runtimePath('launch')].flatMap((path) => ['-r', path]);
  const args = [...preloads, ...commandFor(script, test?.runner), ...request.args];
  const program = await context.spawn(local.ruby, args, { cwd, env });
  const socket = await whileAlive(program, connection);
  return { ...planFor(connectDap(socket, socket), { program: script, stopOnEntry, justMyCode, test }), program };
}

function runnerOf(script: string): Runner {
  const text = readFileSync(script, 'utf8');
  if (/\bminitest\b/i.test(text)) return 'minitest';
  return script.endsWith('_spec.rb') || /\bRSpec\b/.test(text) ? 'rspec' : 'minitest';
}

/** With the load path that `rake test` or `rspec` would have in the project's root. */
function commandFor(script: string, runner: Runner | undefined): string[] {
  if (!runner) return [script];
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
