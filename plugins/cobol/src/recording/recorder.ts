import { basename } from 'node:path';
import { Elf, examineWaiting, isExecutable, languageOf, serveHook, type WaitingProcess } from 'debugmcp-native';
import { causeOf, DebugError, isDebugError, messageOf, type Context, type Recorder } from 'debugmcp-plugin-api';
import type { Build } from '../build/build.ts';
import { DebugBuilds, type Replacement } from '../command/debug-builds.ts';
import type { Options } from '../options.ts';
import { buildProgram } from '../start.ts';
import { findCobc } from '../toolchain.ts';
import type { Recording } from './recording.ts';

/** By the signal that all hooks of one run share. */
const programs = new WeakMap<AbortSignal, Build>();
const recordings = new WeakMap<AbortSignal, Promise<Recording>>();

/** A program that a command compiles is replaced, as it starts, by a build with probes. */
export const recorder: Recorder<Options> = {
  async command({ program, args, cwd, env, test, executablePath }, context) {
    if (test)
      throw new DebugError('unsupported', 'COBOL has no test runner that `test` could ask', 'Give a `command`.');
    if (!program || isExecutable(program)) {
      const advice = 'Give its source as `scriptPath`, or a `command` that compiles and runs it.';
      throw new DebugError('invalid_argument', 'A COBOL program is recorded from its source', advice);
    }
    const cobc = await findCobc({ executablePath, env }, context);
    const { built, ...run } = await buildProgram({ program, cwd, env }, cobc, plainly(context), 'all');
    if (built) programs.set(context.signal, built);
    return { argv: [run.executable, ...args], env: run.env };
  },

  async prepare(request, context) {
    if (process.platform !== 'linux')
      throw new DebugError('unsupported', 'COBOL is recorded only on Linux', 'Use start_debugging.');
    // Most commands run no COBOL, and need not load this.
    async function arm(build: Build): Promise<void> {
      const load = async (): Promise<Recording> => new (await import('./recording.ts')).Recording(request, context);
      const recording = recordings.get(context.signal) ?? load();
      recordings.set(context.signal, recording);
      await (await recording).arm(build);
    }

    const program = programs.get(context.signal);
    if (program) await arm(program);
    const builds = new DebugBuilds(request.env, plainly(context), 'all');

    async function replace(process: WaitingProcess): Promise<Replacement['restart']> {
      const { executable } = process;
      if (basename(executable) === 'cobc') {
        builds.note(process);
        return undefined;
      }
      const { restart, used } = await builds.replace(process);
      await Promise.all(used.map(arm));
      if (used.length === 0 && executable !== program?.executable)
        context.warn(
          `${basename(executable)} ran unrecorded, as this command did not compile it. Have it compiled again, as \`make -B\` does.`,
        );
      return restart;
    }

    const hook = await serveHook(
      'cobol',
      async ({ kind, pid, executable }) => {
        if (kind !== 'start' || languageOf(new Elf(executable)) !== 'cobol') return {};
        const restart = await replace(examineWaiting(pid)).catch((error: unknown) =>
          context.warn(
            `${basename(executable)} ran unrecorded. ${isDebugError(error) ? causeOf(error) : messageOf(error)}`,
          ),
        );
        return restart ? { restart } : {};
      },
      context,
    );
    return hook ? { set: hook.variables, prepend: [{ name: 'LD_PRELOAD', value: hook.library, separator: ':' }] } : {};
  },

  finish: async (_, { signal }) => (await recordings.get(signal))?.finish(),
};

/** The debugger's checks have nowhere to pause. */
function plainly(context: Context<Options>): Context<Options> {
  return { ...context, options: { ...context.options, runtimeChecks: false } };
}
