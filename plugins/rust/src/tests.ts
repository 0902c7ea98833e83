import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compile } from 'debugmcp-native';
import { DebugError, noSuchTest, type Context, type Environment } from 'debugmcp-plugin-api';
import type { BuildRequest } from './request.ts';

/** An executable of libtest's. */
export interface Harness {
  executable: string;
  /** The source file that its crate starts from. */
  root?: string;
  cwd?: string;
  env?: Environment;
}

interface Test {
  name: string;
  harness: Harness;
}

/** The output is not captured, so a panic's message is there at its stop. */
const RUN = ['--exact', '--nocapture', '--test-threads=1', '--color=never'];

/** The changes to a request that run its `test`, and no other. */
export async function chooseTests(
  request: BuildRequest,
  harnesses: Harness[],
  context: Context,
): Promise<Partial<BuildRequest>> {
  const { program = '', test: wanted = '*' } = request;
  const all = (await Promise.all(harnesses.map((harness) => testsOf(harness, request, context)))).flat();
  const here = program.endsWith('.rs') ? all.filter((test) => fileOf(test) === program) : all;
  const exact = wanted === '*' ? [] : named(wanted, here, all);
  const chosen = wanted === '*' ? here : exact.length > 0 ? exact : inModule(wanted, here, all);
  const [first] = chosen;
  if (!first)
    throw noSuchTest(
      wanted,
      all.map(({ name }) => name),
    );
  if (chosen.some(({ harness }) => harness !== first.harness)) {
    const roots = [...new Set(chosen.map(({ harness }) => harness.root))].join(', ');
    throw new DebugError(
      'invalid_argument',
      `These tests are in several programs`,
      `Give one of these as \`scriptPath\`: ${roots}.`,
    );
  }
  if (exact.length > 1) {
    const names = chosen.map(({ name }) => name).join(', ');
    throw new DebugError('invalid_argument', `Several tests are called ${wanted}`, `Give one of: ${names}.`);
  }
  const { executable, cwd = request.cwd, env = request.env } = first.harness;
  // A test that is asked for by name runs even if it is marked `#[ignore]`.
  const ignored = exact.length > 0 ? ['--include-ignored'] : [];
  return {
    program: executable,
    cwd,
    env,
    args: [...chosen.map(({ name }) => name), ...RUN, ...ignored, ...request.args],
  };
}

/** A name is a test's whole path, or the end of it. The file's own tests come first. */
function named(wanted: string, here: Test[], all: Test[]): Test[] {
  const matches = [here, all].flatMap((tests) => [
    tests.filter(({ name }) => name === wanted),
    tests.filter(({ name }) => name.endsWith(`::${wanted}`)),
  ]);
  return matches.find((tests) => tests.length > 0) ?? [];
}

function inModule(wanted: string, here: Test[], all: Test[]): Test[] {
  const matches = [here, all].map((tests) => tests.filter(({ name }) => `::${name}`.includes(`::${wanted}::`)));
  return matches.find((tests) => tests.length > 0) ?? [];
}

async function testsOf(harness: Harness, request: BuildRequest, context: Context): Promise<Test[]> {
  const { executable, cwd = request.cwd, env = request.env } = harness;
  const listing = await compile(executable, ['--list', '--format=terse'], { cwd, env, timeout: 30_000 }, context);
  return [...listing.matchAll(/^(.+): test\r?$/gm)].map(([, name = '']) => ({ name, harness }));
}

/** The file of the innermost module that has one of its own. */
function fileOf({ name, harness: { root = '' } }: Test): string {
  const modules = name
    .split('::')
    .slice(0, -1)
    .map((module) => module.replace(/^r#/, ''));
  const paths = modules.map((_, index) => join(dirname(root), ...modules.slice(0, index + 1)));
  return paths.flatMap((path) => [`${path}.rs`, join(path, 'mod.rs')]).findLast((file) => existsSync(file)) ?? root;
}
