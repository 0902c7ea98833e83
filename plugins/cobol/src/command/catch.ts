import { basename } from 'node:path';
import { catchBinaries, type Ownership, type Verdict, type WaitingProcess } from 'debugmcp-native';
import { isDebugError, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import { readLibraries } from '../build/libraries.ts';
import { readBinary } from '../build/prebuilt.ts';
import { Catalog, entryOf } from '../catalog.ts';
import { CobolRun } from '../engine/cobol-run.ts';
import { ProgramRules } from '../engine/program-rules.ts';
import type { Unit } from '../generated/unit.ts';
import type { Options } from '../options.ts';
import { DIALECT, searchFrom } from '../start.ts';
import { DebugBuilds } from './debug-builds.ts';

const NOT_COMPILED =
  'it has no debug information for COBOL, and this command did not compile it; have it compiled again, as `make -B` does';

/** A program that the command compiles is replaced, as it starts, by a debug build of the same sources. */
export function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const builds = new DebugBuilds(request.env, context, 'statements');

  async function judge(process: WaitingProcess, ownership: Ownership): Promise<Verdict> {
    const { executable, cwd, pid } = process;
    if (basename(executable) === 'cobc') {
      builds.note(process);
      return undefined;
    }
    const { restart, used, prebuilt } = await builds.replace(process);
    if (restart) return { restart };

    const search = searchFrom(cwd, request.roots, context);
    const isOurs = used.some((each) => each.executable === executable);
    const own = isOurs ? [] : readBinary(executable, search).catch(noUnits);
    const units = await Promise.all([own, ...used.map((each) => each.readUnits()), readLibraries(prebuilt, search)]);
    const catalog = new Catalog(units.flat());
    if (catalog.programs.length === 0)
      return ownership === 'foreign' && basename(executable) !== 'cobcrun' ? undefined : { skip: NOT_COMPILED };
    const entry = catalog.main && entryOf(catalog.main)?.first;
    return {
      wrap(plan, stopOnEntry, isFork) {
        // A fork has its parent's plans.
        const rules = new ProgramRules(isFork ? [] : catalog.units, context, pid);
        return new CobolRun(plan, catalog, rules, context, stopOnEntry ? entry : undefined).plan;
      },
    };
  }

  return catchBinaries(request, context, {
    language: 'cobol',
    dialect: DIALECT,
    sources: /\.(cob|cbl|cobol|cpy)$/i,
    judge,
  });
}

function noUnits(error: unknown): Unit[] {
  if (isDebugError(error)) return [];
  throw error;
}
