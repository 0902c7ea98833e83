import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, extname, join, parse, resolve } from 'node:path';
import { compile, type Tool } from 'debugmcp-native';
import { causeOf, DebugError, isDebugError, messageOf, type Context, type Environment } from 'debugmcp-plugin-api';
import { readUnit, withoutProbes, type Unit } from '../generated/unit.ts';
import type { Options } from '../options.ts';
import { withProbes, type Probes } from '../probes/insert.ts';
import { stubSource } from '../probes/plan.ts';
import { asPlainBuild, CHECKS_HEADER, CHECKS_SOURCE, checksAbsentFrom, flagsFor } from './checks.ts';
import { detectFormat } from './source-format.ts';

/** All that a program needs to be debugged. The dump lists its data; the variable adds REDEFINES and RENAMES to it. */
export const DEBUG_FLAGS = ['-g', '-fno-gen-c-line-directives', '-fdump=ALL'];
export const DEBUG_ENV = { COBC_GEN_DUMP_COMMENTS: '1' };

/** A newer gcc takes the way that cobc calls a nested program for an error. */
const C_FLAGS = ['-O0', '-Wno-incompatible-pointer-types'];

const HAS_PROBES = process.platform === 'linux';

/** The folder for what cobc makes of a source without our flags. */
const PLAIN = 'plain';

/** Runs cobc in a build folder, where it leaves its C. */
export class Cobc {
  readonly #path: string;
  readonly #where: { cwd: string; env: Environment };
  /** The program's working directory, which relative paths start from. */
  readonly #root: string;
  readonly #context: Context<Options>;

  static async open(
    tool: Tool,
    folder: string,
    run: { cwd: string; env: Environment },
    context: Context<Options>,
  ): Promise<Cobc> {
    const env = {
      ...run.env,
      ...DEBUG_ENV,
      COB_CC: run.env.COB_CC ?? (await replacementCompiler(tool, run.env, context)),
    };
    await writeFile(join(folder, CHECKS_HEADER), CHECKS_SOURCE + (HAS_PROBES ? await stubSource() : ''));
    return new Cobc(tool.path, { cwd: folder, env }, run.cwd, context);
  }

  private constructor(path: string, where: { cwd: string; env: Environment }, root: string, context: Context<Options>) {
    this.#path = path;
    this.#where = where;
    this.#root = root;
    this.#context = context;
  }

  /** Turns a source into C. Each is translated by itself, since each has a format of its own. */
  async translate(source: string, isMain: boolean, probes: Probes): Promise<Unit> {
    const { format, std, runtimeChecks = true, copybookPaths = [] } = this.#context.options;
    const folders = [...copybookPaths, dirname(source), '.'].map((folder) => resolve(this.#root, folder));
    const args = [
      ...(isMain ? ['-C', '-x'] : ['-C']),
      ...(std ? [`-std=${std}`] : []),
      `-${format ?? detectFormat(await readFile(source, 'utf8'))}`,
      ...folders.flatMap((folder) => ['-I', folder]),
      source,
    ];
    const plainFolder = join(this.#where.cwd, PLAIN);
    await mkdir(plainFolder);
    await this.#run(args, plainFolder).catch((error: unknown) => this.#explainCopybooks(error, folders));
    const plainC = await readFile(generatedFile(plainFolder, source), 'latin1');
    await rm(plainFolder, { recursive: true });

    const checks = runtimeChecks ? checksAbsentFrom(plainC) : [];
    await this.#run([...DEBUG_FLAGS, ...flagsFor(checks), ...args]);
    const cPath = generatedFile(this.#where.cwd, source);
    const unit = await readUnit(cPath);
    const c = asPlainBuild(withDumpDisarmed(await readFile(cPath, 'latin1'), unit), plainC, checks);
    await writeFile(cPath, HAS_PROBES ? withProbes(c, unit, probes) : c, 'latin1');
    return { ...unit, isProbed: HAS_PROBES };
  }

  /** cobc names a copybook that it lacks, but not where it looked. */
  #explainCopybooks(error: unknown, folders: string[]): never {
    if (!isDebugError(error) || !/error: .*: No such file or directory/.test(error.message)) throw error;
    const places = [...new Set(folders)].map((each) => (existsSync(each) ? each : `${each} (which does not exist)`));
    throw new DebugError(
      error.code,
      `${causeOf(error)}\nCOPY looked in ${places.join(', ')}.`,
      `Name the copybook's folder in the copybookPaths option. A relative path starts from ${this.#root}.`,
    );
  }

  /** Makes an executable or a module of sources that are C, or have been translated. */
  async compile(sources: string[], mode: string[], units: Unit[]): Promise<void> {
    const files = sources.map((source) => (isCobol(source) ? generatedFile('.', source) : source));
    const args = [...mode, ...C_FLAGS.flatMap((flag) => ['-A', flag]), ...files];
    await this.#run(HAS_PROBES ? [...args, '-ldl'] : args).catch(async (error: unknown) => {
      // A probe must not be why a program does not build.
      const blamed = units.filter(({ name, isProbed }) => isProbed && messageOf(error).includes(`${name}:`));
      if (blamed.length === 0) throw error;
      this.#context.log(messageOf(error));
      for (const unit of blamed) {
        const path = join(unit.folder, unit.name);
        await writeFile(path, withoutProbes(await readFile(path, 'latin1')), 'latin1');
        unit.isProbed = false;
      }
      await this.compile(sources, mode, units);
    });
  }

  async #run(args: string[], cwd = this.#where.cwd): Promise<void> {
    // An optimised program has no PERFORM stack to read.
    const flags = (this.#context.options.cobcFlags ?? []).filter((flag) => !flag.startsWith('-O'));
    // Only a failure is reported, and warnings would bury its errors.
    await compile(this.#path, ['-w', ...args, ...flags], { ...this.#where, cwd }, this.#context);
  }
}

/**
 * The dump is there to be read by us. If libcob ran it after an error, it would print every item, or crash on
 * LOCAL-STORAGE. For an EXTERNAL file it also names variables that do not exist. No line may move.
 */
function withDumpDisarmed(c: string, { recordAreas }: Unit): string {
  return c
    .replaceAll('module->flag_dump_ready = 1;', 'module->flag_dump_ready = 0;')
    .replace(/cob_dump_field_ext.*/g, (line) => line.replace(/\bb_\d+/g, (name) => recordAreas.get(name) ?? name));
}

export function isCobol(source: string): boolean {
  return !['.c', '.o', '.a'].includes(extname(source));
}

export function generatedFile(folder: string, source: string): string {
  return join(folder, `${parse(source).name}.c`);
}

/** conda-forge's cobc names the C compiler of the machine that built it. */
async function replacementCompiler({ path }: Tool, env: Environment, context: Context): Promise<string | undefined> {
  const { stdout } = await context.run(path, ['--info'], { env });
  const [, named] = /^COB_CC\s*:\s*(\S+)/m.exec(stdout) ?? [];
  if (!named || (await context.which(named, env)).length > 0) return undefined;
  const nearby = { ...env, PATH: [dirname(path), env.PATH].join(delimiter) };
  for (const name of ['gcc', 'cc', 'clang', parse(named).base]) {
    const [found] = await context.which(name, nearby);
    if (found) return found;
  }
  return undefined;
}
