import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DebugError, type Context, type Environment, type ProgramRequest } from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import type { NodeToolchain } from '../toolchain.ts';
import { compilerFlags } from './compiler.ts';
import { preloadFlags } from './packages.ts';

export interface Command {
  command: string;
  args: string[];
  env: Environment;
  /** After the end: what was wrong with the request, if only the run could show it. */
  errorAfterExit?: () => DebugError | undefined;
}

const INSPECT = /(?<=^|\s)--inspect(-brk|-wait|-port)?(=\S*)?(?=\s|$)/g;

export async function commandFor(
  request: Omit<ProgramRequest, 'scope'>,
  { runtime, isNode, args: shebangArgs = [] }: NodeToolchain,
  context: Context<Options>,
): Promise<Command> {
  const { program, test, cwd } = request;
  const { options } = context;
  const hasWork = !isNode || options.runtimeArgs?.length || request.args.length > 0;
  if (!program && (test || !hasWork)) {
    throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
  }
  if (test && !isNode) {
    throw new DebugError(
      'invalid_argument',
      '`test` starts the runner with Node itself',
      'Leave out `runtimeExecutable`.',
    );
  }
  const withoutInspect = (text: string): string =>
    text.replace(INSPECT, (flag) => {
      context.warn(`${flag} was left out: the debugger opens an inspector of its own, on loopback.`);
      return '';
    });
  const runtimeArgs = [...shebangArgs, ...(options.runtimeArgs ?? [])].filter(
    (each) => !/^--inspect\S*$/.test(each) || withoutInspect(each),
  );
  const { NODE_OPTIONS } = request.env;
  const env = { ...request.env, NODE_OPTIONS: NODE_OPTIONS && withoutInspect(NODE_OPTIONS) };
  const preloads = preloadFlags(options, program && existsSync(program) ? program : join(cwd, 'package.json'), cwd);

  if (!isNode) {
    // A launcher such as npm does not take Node's flags.
    const quoted = preloads.map((each) => JSON.stringify(each));
    if (quoted.length > 0) env.NODE_OPTIONS = [env.NODE_OPTIONS ?? [], quoted].flat().join(' ');
    return { command: runtime, args: [...runtimeArgs, ...(program ? [program] : []), ...request.args], env };
  }
  const given = [...runtimeArgs, ...preloads];
  const compiler = program ? compilerFlags(program, [...given, env.NODE_OPTIONS ?? ''], options, cwd) : [];
  if (!program || !test) {
    return { command: runtime, args: [...compiler, ...given, ...(program ? [program] : []), ...request.args], env };
  }
  const { testRun } = await import('../tests/runners.ts');
  const forcesColor = request.env.FORCE_COLOR !== undefined;
  const run = testRun(
    { file: program, name: test, compiler, forcesColor, folder: await context.tempDir() },
    options.testRunner,
  );
  return {
    command: runtime,
    args: [...given, ...run.args, ...request.args],
    env: { ...env, ...run.env },
    errorAfterExit: run.errorAfterExit,
  };
}
