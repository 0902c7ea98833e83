import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import {
  buildFailure,
  cachedBuild,
  DebugError,
  type Context,
  type Environment,
  type KnownBreakpoint,
} from 'debugmcp-plugin-api';
import { parseArgsStringToArgv } from 'string-argv';
import { parseGoLine } from '../command/go-line.ts';
import { readSettings } from '../command/settings.ts';
import type { Options } from '../options.ts';
import { isGoBinary } from '../recognize.ts';
import { CompiledRules } from '../rewriting/compiled-rules.ts';
import type { Found } from '../toolchain.ts';
import type { Sources } from './sources.ts';

interface Build extends Sources {
  go: Found;
  env: Environment;
  isTest: boolean;
  breakpoints?: KnownBreakpoint[];
  rules: CompiledRules;
}

/** Builds without optimisation, in the run's own folder, and returns the binary's path. */
export async function build(
  { go, env, folder, patterns, isTest, breakpoints = [], rules }: Build,
  context: Context<Options>,
): Promise<string> {
  const name = `${basename(folder)}${isTest ? '.test' : ''}${process.platform === 'win32' ? '.exe' : ''}`;
  const verb = isTest ? ['test', '-c', '-vet=off'] : ['build'];
  const flags = [`-gcflags=all=${compilerFlags(go)}`, '-trimpath=false', '-buildvcs=false', ...linkerFlags(env)];
  const given = [...flags, ...userFlags(context.options)];
  const call = { go: go.path, line: parseGoLine([...verb, ...given]), cwd: folder, env: { ...env, PWD: folder } };
  const settings = CompiledRules.canHave(breakpoints) ? await readSettings(call, context) : undefined;
  const guarded = settings && (await rules.plan(breakpoints, settings.given, settings));
  const args = [...given, ...(guarded?.flags ?? []).map(([name, value]) => `-${name}=${value}`), ...patterns];

  const binaryIn = (output: string): string => join(output, name || 'main');

  const run = async (output: string): Promise<object> => {
    const binary = binaryIn(output);
    context.progress(`Building ${folder}`);
    const result = await context.run(go.path, [...verb, '-o', binary, ...args], {
      cwd: folder,
      env: { ...call.env, ...guarded?.env },
    });
    if (result.exitCode !== 0) throw buildFailure(`The build failed, in ${folder}`, result.stderr + result.stdout);
    await assertProgram(binary, { folder, isTest });
    return {};
  };
  // Go does not link again when the output is there and current.
  const built = await cachedBuild(
    { key: [go.path, folder, verb, given, patterns, !guarded], incremental: true, build: run },
    context,
  );
  return binaryIn(built.folder);
}

export function userFlags({ buildFlags = [] }: Options): string[] {
  return Array.isArray(buildFlags) ? buildFlags : parseArgsStringToArgv(buildFlags);
}

export async function assertProgram(
  binary: string,
  { folder, isTest }: Pick<Build, 'folder' | 'isTest'>,
): Promise<void> {
  if (!existsSync(binary) || !(await isGoBinary(binary)) || (!isTest && !(await isExecutable(binary)))) {
    const advice = 'Give a file or the folder of a main package, or a _test.go file with `test`.';
    throw new DebugError('launch_failed', `The package in ${folder} is not a program`, advice);
  }
}

/** Since 1.25, even `-N` puts a literal in place of a variable that the source never changes, and a debugger may. */
export function compilerFlags({ minor }: Pick<Found, 'minor'>): string {
  return minor >= 25 ? '-N -l -d=literalallochash=qn' : '-N -l';
}

/** Debug information that is not compressed is quicker to write and to read. */
function linkerFlags(env: Environment): string[] {
  return env.GOFLAGS?.includes('-ldflags') ? [] : ['-ldflags=-compressdwarf=false'];
}

/** Any other package builds to an archive. */
async function isExecutable(path: string): Promise<boolean> {
  return process.platform === 'win32' || ((await stat(path)).mode & 0o100) !== 0;
}
