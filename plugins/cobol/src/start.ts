import { readFile } from 'node:fs/promises';
import { delimiter, dirname, resolve } from 'node:path';
import { attachBinary, isExecutable, launchBinary, type Dialect, type Tool } from 'debugmcp-native';
import {
  DebugError,
  type AttachRequest,
  type Context,
  type Environment,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import { build, pathsIn, type Build } from './build/build.ts';
import { CHECK_FUNCTION } from './build/checks.ts';
import { librariesInReach, readLibraries } from './build/libraries.ts';
import { isFromCobc, readBinary, REBUILD, type Search } from './build/prebuilt.ts';
import { Catalog, entryOf } from './catalog.ts';
import { CobolRun } from './engine/cobol-run.ts';
import { ProgramRules } from './engine/program-rules.ts';
import { ERROR_FUNCTION } from './engine/runtime-error.ts';
import type { Options } from './options.ts';
import type { Probes } from './probes/insert.ts';
import { examine } from './process.ts';
import { isLibrary, type CobolToolchain } from './toolchain.ts';

export const DIALECT: Dialect = {
  rebuild: REBUILD,
  loadsRelativeLibraries: true,
  traps: { uncaught: [ERROR_FUNCTION, CHECK_FUNCTION] },
};

export async function launch(
  request: LaunchRequest,
  { engine, cobc }: CobolToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const { program, cwd } = request;
  if (!program) throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
  const { built, libraries, executable, env } = await buildProgram(
    { ...request, program },
    cobc,
    context,
    'statements',
  );
  const native = await launchBinary(
    { ...request, program: executable, env, stopOnEntry: false },
    engine,
    context,
    DIALECT,
  );

  // The programs are read while the engine starts.
  const search = searchFrom(cwd, [], context);
  const units = await Promise.all([
    built?.readUnits() ?? [],
    ...[...(executable === program ? [program] : []), ...libraries].map((path) => readBinary(path, search)),
    librariesInReach(cwd, request.env).then((paths) => readLibraries(paths, search)),
  ]);
  const catalog = new Catalog(units.flat());
  const entry = request.stopOnEntry && catalog.main ? entryOf(catalog.main)?.first : undefined;
  return new CobolRun(native, catalog, new ProgramRules(catalog.units, context), context, entry).plan;
}

/** Builds what the options name with a program, and the program unless it is an executable. */
export async function buildProgram(
  request: { program: string; cwd: string; env: Environment },
  cobc: Tool | undefined,
  context: Context<Options>,
  probes: Probes,
): Promise<{ built?: Build; libraries: string[]; executable: string; env: Environment }> {
  const { program, cwd } = request;
  const isBuilt = isExecutable(program);
  const others = pathsIn('sources', cwd, context).filter((source) => source !== program);
  if (isBuilt && others.length > 0) {
    throw new DebugError(
      'invalid_argument',
      `${program} is built already, so \`sources\` cannot be linked in`,
      'Use `modules`.',
    );
  }
  const modules = pathsIn('modules', cwd, context);
  const libraries = modules.filter(isLibrary);
  const sources = { linked: isBuilt ? [] : [program, ...others], modules: modules.filter((each) => !isLibrary(each)) };
  const built = cobc && (await build(sources, cobc, request, context, probes));
  const folders = [...(built && sources.modules.length > 0 ? [built.moduleFolder] : []), ...libraries.map(dirname)];
  const executable = isBuilt || !built ? program : built.executable;
  return { built, libraries, executable, env: withLibraryPath(request.env, folders) };
}

export async function attach(
  request: AttachRequest,
  { engine }: CobolToolchain,
  context: Context<Options>,
): Promise<Plan> {
  const { processId, sourcePaths } = request;
  if (!processId)
    throw new DebugError('unsupported', 'A COBOL program is attached to by its process id', 'Give `processId`.');
  const { root, cwd, env, executable, libraries: loaded } = await examine(processId);
  const search = { ...searchFrom(cwd, sourcePaths, context), root };
  const libraries = [...pathsIn('modules', cwd, context), ...loaded, ...(await librariesInReach(cwd, env, root))];
  const modules = await readLibraries(libraries, search);
  // cobcrun, or a main program in C, has only modules.
  const isHost = modules.length > 0 && !isFromCobc(await readFile(executable));
  const catalog = new Catalog([...(isHost ? [] : await readBinary(executable, search)), ...modules]);
  // gdb cannot run in a working directory that lies outside its own mounts.
  const dialect = { ...DIALECT, loadsRelativeLibraries: !root };
  const native = await attachBinary(request, engine, context, dialect);
  return new CobolRun(native, catalog, new ProgramRules([], context), context).plan;
}

export function searchFrom(cwd: string, sourcePaths: string[], context: Context<Options>): Search {
  const given = (context.options.generatedPaths ?? []).map((folder) => resolve(cwd, folder));
  return {
    folders: [...given, ...sourcePaths, cwd],
    sourcePaths: [...sourcePaths, cwd],
    warn: (text) => context.warn(text),
  };
}

function withLibraryPath(env: Environment, folders: string[]): Environment {
  if (folders.length === 0) return env;
  return { ...env, COB_LIBRARY_PATH: [...folders, env.COB_LIBRARY_PATH].filter(Boolean).join(delimiter) };
}
