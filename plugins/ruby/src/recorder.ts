import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DebugError, type Context, type Environment, type Recorder } from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { LIBRARY } from './plan.ts';
import { requireHook } from './runtime.ts';
import { commandFor, complaintIn, gemfileFor, testOf } from './script.ts';
import { findRuby } from './toolchain.ts';

export const recorder: Recorder<Options> = {
  async prepare({ folder, maxBytes, roots, include, exclude }, context) {
    const settings = {
      folder: [folder],
      maxBytes: [String(maxBytes)],
      library: [LIBRARY.source],
      root: roots.map((root) => join(root, '/').replaceAll('\\', '/')),
      include,
      exclude,
    };
    const fields = Object.entries(settings).flatMap(([key, values]) => values.flatMap((value) => [key, value]));
    const path = join(await context.tempDir(), 'ruby-recorder');
    await writeFile(path, fields.join('\0'));
    return { set: { DEBUGMCP_RUBY_RECORD: path }, prepend: await requireHook('record', context) };
  },

  async command(request, context) {
    const { program: script, cwd, env } = request;
    if (!script) throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
    const ruby = await findRuby(request, context);
    const test = testOf(script, request.test);
    const gemfile = await usableGemfile(ruby, script, cwd, env, context);
    return {
      argv: [ruby, ...(gemfile ? ['-r', 'bundler/setup'] : []), ...commandFor(script, test?.runner), ...request.args],
      env: {
        ...(gemfile && { BUNDLE_GEMFILE: gemfile }),
        ...(test && { DEBUGMCP_RUBY_TEST: `${test.runner} ${test.name}` }),
      },
    };
  },
};

/** As in a launch, a script does without a bundle that nobody asked for and that cannot be set up. */
async function usableGemfile(
  ruby: string,
  script: string,
  cwd: string,
  env: Environment,
  context: Context<Options>,
): Promise<string | undefined> {
  const { bundler } = context.options;
  const gemfile = bundler === false ? undefined : (env.BUNDLE_GEMFILE ?? gemfileFor(script, cwd));
  if (!gemfile || bundler || env.BUNDLE_GEMFILE) return gemfile;
  const trial = { cwd, env: { ...env, BUNDLE_GEMFILE: gemfile }, timeout: 60_000 };
  const { exitCode, stderr } = await context.run(ruby, ['-r', 'bundler/setup', '-e', ''], trial);
  if (exitCode === 0) return gemfile;
  context.warn(`It runs without Bundler, which could not set up ${gemfile}: ${complaintIn(stderr)}`);
  return undefined;
}
