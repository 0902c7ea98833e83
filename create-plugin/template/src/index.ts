import { fileURLToPath } from 'node:url';
import { connectDap, DebugError, definePlugin, missingToolchain, type Toolchain } from 'debugmcp-plugin-api';

/** The host checks these against options.schema.json. */
interface Options {
  engineArgs?: string[];
}

interface Tools extends Toolchain {
  executable: string;
}

// The stand-in engine is a script that Node runs. Put your debug adapter's command and arguments here.
const COMMAND = 'node';
const ARGS = [fileURLToPath(new URL('../engine/main.js', import.meta.url))];
/** Runs a program with no debugger. */
const RUNNER = fileURLToPath(new URL('../engine/run.js', import.meta.url));
const HOW_TO_INSTALL = 'Install Node.js, or give `executablePath`.';

export default definePlugin<Options, Tools>({
  // 1. Toolchain: find what a run needs, or say what is missing and how to get it.
  async resolveToolchain({ executablePath, env }, context) {
    const [executable] = await context.which(executablePath ?? COMMAND, env);
    if (!executable) {
      throw missingToolchain({ what: COMMAND, lookedIn: [executablePath ?? 'PATH'], install: HOW_TO_INSTALL });
    }
    const { stdout } = await context.run(executable, ['--version'], { env });
    return { executable, description: `${COMMAND} ${stdout.trim()} (${executable})` };
  },

  async launch({ program, args, cwd, env, stdin, stopOnEntry }, { executable }, context) {
    if (!program) throw new DebugError('invalid_argument', 'There is no program to run. Give `scriptPath`.');
    const engine = await context.spawn(executable, [...ARGS, ...(context.options.engineArgs ?? [])], { cwd, env });
    return {
      dap: connectDap(engine.stdout, engine.stdin),

      // 2. Config: the arguments of your engine's `launch` request, and its names for exception filters.
      config: { program, args, stdin, stopOnEntry },
      exceptionFilters: { uncaught: ['uncaught'], all: ['uncaught'] },

      // 3. Variables (optional): drop or rewrite what an agent should not have to read.
      mapVariables: { each: (variable) => (variable.name.startsWith('__') ? undefined : variable) },

      // 4. Steps (optional): leave code that nobody wants to stop in. `stock` is what the host would do.
      step: ({ moves, current, stock }) =>
        moves > 0 && current.frame.name.startsWith('__') ? { action: 'step', direction: 'out' } : stock,
    };
  },

  // 5. Recording (optional): get into the language's processes through the environment. Each writes an event file.
  recorder: {
    prepare: async ({ folder, exclude, maxBytes }) => ({
      set: { TOY_RECORDER: JSON.stringify({ folder, exclude, maxBytes }) },
    }),
    command: async ({ program = '', args, executablePath = COMMAND }) => ({
      argv: [executablePath, RUNNER, program, ...args],
    }),
  },
});
