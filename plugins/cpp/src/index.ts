import {
  attachBinary,
  catchBinaries,
  findEngine,
  isExecutable,
  launchBinary,
  recordBinaries,
  recordable,
  translateNativeEntry,
  type Engine,
} from 'debugmcp-native';
import { definePlugin, type Toolchain } from 'debugmcp-plugin-api';
import { build, findCompiler, isSource, type Compiler } from './build.ts';
import { dialect } from './dialect.ts';
import type { Options } from './options.ts';
import { routineOutput } from './routine-output.ts';

interface CppToolchain extends Toolchain {
  engine: Engine;
  /** Only for a source file. */
  compiler?: Compiler;
}

export default definePlugin<Options, CppToolchain>({
  routineOutput,
  async resolveToolchain(target, context) {
    const compiler = target.program && isSource(target.program) ? await findCompiler(target, context) : undefined;
    const engine = await findEngine(target, context);
    return { engine, compiler, description: [compiler?.version, engine.description].filter(Boolean).join(' with ') };
  },

  async launch(request, { engine, compiler }, context) {
    const program = compiler ? await build(request, compiler, context) : request.program;
    return launchBinary({ ...request, program }, engine, context, dialect);
  },

  translateLaunchEntry: translateNativeEntry,

  attach: (request, { engine }, context) => attachBinary(request, engine, context, dialect),

  catchProcesses: (request, context) =>
    catchBinaries(request, context, { language: 'cpp', dialect, sources: /\.[ch](c|h|pp|xx|\+\+)?$/i }),

  recorder: {
    prepare: (request, context) => recordBinaries(request, context, { language: 'cpp' }),
    async command(request, context) {
      const { program = '', args } = request;
      const built = isSource(program) && (await build(request, await findCompiler(request, context), context));
      return { argv: [recordable(built || request.program), ...args] };
    },
  },

  // Any language may have made it, and one that knows its own is asked too.
  recognize: async (path) => (isExecutable(path) ? 'possible' : undefined),
});
