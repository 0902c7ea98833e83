import { readdirSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { catchBinaries, type Ownership, type Verdict, type WaitingProcess } from 'debugmcp-native';
import { isDebugError, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import type { Build } from '../build/build.ts';
import { librariesInReach, readLibraries } from '../build/libraries.ts';
import { readBinary } from '../build/prebuilt.ts';
import { Catalog, entryOf } from '../catalog.ts';
import { CobolRun } from '../engine/cobol-run.ts';
import type { Unit } from '../generated/unit.ts';
import type { Options } from '../options.ts';
import { DIALECT, searchFrom } from '../start.ts';
import { DebugBuilds } from './debug-builds.ts';

const NOT_COMPILED =
  'it has no debug information for COBOL, and this command did not compile it; have it compiled again, as `make -B` does';

/** A program that the command compiles is replaced, as it starts, by a debug build of the same sources. */
export function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const builds = new DebugBuilds(request.env, context);
  const byExecutable = new Map<string, Build>();

  async function judge(process: WaitingProcess, ownership: Ownership): Promise<Verdict> {
    const { executable, cwd, env } = process;
    if (basename(executable) === 'cobc') {
      builds.note(process);
      return undefined;
    }
    const libraries = await librariesInReach(cwd, env);
    const modules = await Promise.all(libraries.flatMap((path) => builds.of(path) ?? []));
    const main = await builds.of(executable);
    if (main) byExecutable.set(main.executable, main);
    // libcob would find the plain module in the working directory before any on its search path.
    const preloaded = env.COB_PRE_LOAD?.split(delimiter) ?? [];
    const missing = modules.flatMap(filesOf).filter((file) => !preloaded.includes(file));
    if (main || missing.length > 0) {
      const changes = missing.length > 0 && { COB_PRE_LOAD: [...missing, ...preloaded].join(delimiter) };
      return { restart: { executable: main?.executable ?? executable, env: { ...changes } } };
    }

    const search = searchFrom(cwd, request.roots, context);
    const own = byExecutable.get(executable)?.readUnits() ?? readBinary(executable, search).catch(noUnits);
    const prebuilt = libraries.filter((library) => !builds.of(library));
    const units = await Promise.all([own, ...modules.map((each) => each.readUnits()), readLibraries(prebuilt, search)]);
    const catalog = new Catalog(units.flat());
    if (catalog.programs.length === 0)
      return ownership === 'foreign' && basename(executable) !== 'cobcrun' ? undefined : { skip: NOT_COMPILED };
    const entry = catalog.main && entryOf(catalog.main)?.first;
    return { wrap: (plan, stopOnEntry) => new CobolRun(plan, catalog, context, stopOnEntry ? entry : undefined).plan };
  }

  return catchBinaries(request, context, {
    language: 'cobol',
    dialect: DIALECT,
    sources: /\.(cob|cbl|cobol|cpy)$/i,
    judge,
  });
}

function filesOf({ moduleFolder }: Build): string[] {
  return readdirSync(moduleFolder).map((name) => join(moduleFolder, name));
}

function noUnits(error: unknown): Unit[] {
  if (isDebugError(error)) return [];
  throw error;
}
