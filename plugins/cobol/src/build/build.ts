import { existsSync, readdirSync } from 'node:fs';
import { mkdir, readdir, rename } from 'node:fs/promises';
import { basename, extname, join, parse, resolve } from 'node:path';
import type { Tool } from 'debugmcp-native';
import { cachedBuild, DebugError, type BuildOutcome, type Context, type LaunchRequest } from 'debugmcp-plugin-api';
import { entryOf } from '../catalog.ts';
import { readUnit, type Unit } from '../generated/unit.ts';
import type { Options } from '../options.ts';
import type { Probes } from '../probes/insert.ts';
import { pointAt, stubSource } from '../probes/plan.ts';
import { isLibrary } from '../toolchain.ts';
import { CHECKS_SOURCE } from './checks.ts';
import { Cobc, generatedFile, isCobol } from './cobc.ts';

export interface Sources {
  /** The main program first, or none if the executable is built already. */
  linked: string[];
  modules: string[];
}

export interface Build {
  executable: string;
  moduleFolder: string;
  /** A build from the cache has to be read first. */
  readUnits(): Promise<Unit[]>;
}

const MODULES = 'modules';
const BIN = 'bin';

/** Compiles outside the user's tree. */
export async function build(
  sources: Sources,
  tool: Tool,
  request: Pick<LaunchRequest, 'cwd' | 'env'>,
  context: Context<Options>,
  probes: Probes,
): Promise<Build> {
  const { linked, modules } = sources;
  const all = [...linked, ...modules];
  requireDistinctNames(all);
  const name = parse(linked[0] ?? '').name;
  const translated = new Map<string, Unit>();

  async function buildIn(folder: string): Promise<BuildOutcome> {
    context.progress(`Compiling ${all.map((source) => basename(source)).join(', ')}`);
    const cobc = await Cobc.open(tool, folder, request, context);
    for (const source of all.filter(isCobol))
      translated.set(source, await cobc.translate(source, source === linked[0], probes));
    const units = [...translated.values()];
    // A recording needs no debug information, which takes time to make.
    const flags = probes === 'all' ? [] : ['-g'];
    await Promise.all([MODULES, BIN].map((each) => mkdir(join(folder, each))));
    for (const source of modules) {
      await cobc.compile([source], ['-m', ...flags], units);
      await moveModule(folder, moduleName(source, translated.get(source)));
    }
    if (linked.length > 0) await cobc.compile(linked, ['-x', '-o', join(BIN, name), ...flags], units);
    // What C includes, and which files more flags bring in, is not known.
    const readsMore = !all.every(isCobol) || context.options.cobcFlags?.some((flag) => !flag.startsWith('-f'));
    return readsMore ? {} : { inputs: [tool.path, ...units.flatMap(({ files }) => files)] };
  }

  const settings = Object.entries(request.env).filter(([variable]) => variable.startsWith('COB'));
  const key = [
    'cobol',
    tool,
    sources,
    request.cwd,
    context.options,
    settings,
    CHECKS_SOURCE,
    probes,
    await stubSource(),
  ];
  const { folder } = await cachedBuild({ key, build: buildIn }, context);
  for (const each of [BIN, MODULES])
    for (const binary of readdirSync(join(folder, each))) pointAt(folder, join(folder, each, binary));
  let units: Promise<Unit[]> | undefined;
  const unitOf = async (source: string): Promise<Unit> =>
    translated.get(source) ?? readUnit(generatedFile(folder, source));
  return {
    executable: join(folder, BIN, name),
    moduleFolder: join(folder, MODULES),
    readUnits: () => (units ??= Promise.all(all.filter(isCobol).map(unitOf))),
  };
}

/** The paths that an option names, which must exist. */
export function pathsIn(option: 'sources' | 'modules', cwd: string, { options }: Context<Options>): string[] {
  const paths = (options[option] ?? []).map((path) => resolve(cwd, path));
  const missing = paths.find((path) => !existsSync(path));
  if (missing) throw new DebugError('file_not_found', `${missing} does not exist`, `Fix the \`${option}\` option.`);
  return [...new Set(paths)];
}

/** A CALL looks for a library that has the name of the program, whatever its source is called. */
function moduleName(source: string, unit: Unit | undefined): string {
  const program = unit?.programs[0];
  return (program && entryOf(program)?.name) ?? parse(source).name;
}

/** cobc chooses the ending, which differs between systems. */
async function moveModule(folder: string, name: string): Promise<void> {
  for (const library of (await readdir(folder)).filter(isLibrary)) {
    await rename(join(folder, library), join(folder, MODULES, name + extname(library)));
  }
}

function requireDistinctNames(sources: string[]): void {
  const names = sources.map((source) => parse(source).name);
  const clash = sources.filter(
    (_, index) => names.indexOf(names[index] ?? '') !== names.lastIndexOf(names[index] ?? ''),
  );
  if (clash.length === 0) return;
  throw new DebugError(
    'invalid_argument',
    `${clash.join(' and ')} have the same base name, which cobc cannot take`,
    'Rename one.',
  );
}
