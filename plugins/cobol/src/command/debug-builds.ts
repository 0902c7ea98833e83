import { readdirSync } from 'node:fs';
import { delimiter, join, parse, resolve } from 'node:path';
import { findTool, type WaitingProcess } from 'debugmcp-native';
import type { Context, Environment } from 'debugmcp-plugin-api';
import { build, type Build } from '../build/build.ts';
import { librariesInReach } from '../build/libraries.ts';
import type { Options } from '../options.ts';
import type { Probes } from '../probes/insert.ts';
import { productsOf, type Product } from './cobc-line.ts';

interface Compiled extends Product {
  cobc: WaitingProcess;
  build?: Promise<Build>;
}

export interface Replacement {
  /** How the process must start again to run the builds. Absent once it does. */
  restart?: { executable: string; env: Record<string, string> };
  /** The builds that it runs, or may load. */
  used: Build[];
  /** The other libraries that it may load. */
  prebuilt: string[];
}

/** What a command's runs of cobc have made. Each is built again outside the user's tree, when it is first needed. */
export class DebugBuilds {
  readonly #compiled = new Map<string, Compiled>();
  readonly #plainEnv: Environment;
  readonly #context: Context<Options>;
  readonly #probes: Probes;
  readonly #byExecutable = new Map<string, Build>();

  constructor(plainEnv: Environment, context: Context<Options>, probes: Probes) {
    this.#probes = probes;
    this.#plainEnv = plainEnv;
    this.#context = context;
  }

  note(cobc: WaitingProcess): void {
    for (const product of productsOf(cobc.args, cobc.cwd)) this.#compiled.set(product.path, { ...product, cobc });
  }

  async replace({ executable, cwd, env }: WaitingProcess): Promise<Replacement> {
    const libraries = await librariesInReach(cwd, env);
    const modules = (await Promise.all(libraries.map((path) => this.#moduleFor(path, env)))).flat();
    const main = await this.#of(executable);
    if (main) this.#byExecutable.set(main.executable, main);
    const own = main ?? this.#byExecutable.get(executable);
    // libcob would find the plain module in the working directory before any on its search path.
    const preloaded = env.COB_PRE_LOAD?.split(delimiter) ?? [];
    const missing = modules.flatMap(filesOf).filter((file) => !preloaded.includes(file));
    const changes = missing.length > 0 && { COB_PRE_LOAD: [...missing, ...preloaded].join(delimiter) };
    return {
      restart: main || changes ? { executable: main?.executable ?? executable, env: { ...changes } } : undefined,
      used: own ? [own, ...modules] : modules,
      prebuilt: libraries.filter((library) => !this.#compiled.has(library)),
    };
  }

  /** A preloaded module is found whatever its file is called, so one that a plain run cannot find is left alone. */
  async #moduleFor(path: string, env: Environment): Promise<Build[]> {
    const built = await this.#of(path);
    if (!built) return [];
    const { name } = parse(path);
    const procedures = (await built.readUnits()).flatMap(({ programs }) =>
      programs.flatMap(({ code }) => code.procedures),
    );
    const entries = procedures.filter(({ kind }) => kind === 'Entry');
    const folds = this.#compiled.get(path)?.options.cobcFlags.some((flag) => flag.startsWith('-ffold-call'));
    const isConfigured = folds || env.COB_LOAD_CASE || env.COB_RUNTIME_CONFIG || env.COB_PRE_LOAD?.includes(name);
    return isConfigured || entries.some((entry) => entry.name === name) ? [built] : [];
  }

  /** Nothing, if the command has not compiled that file. */
  #of(path: string): Promise<Build> | undefined {
    const compiled = this.#compiled.get(path);
    return compiled && (compiled.build ??= this.#build(compiled));
  }

  async #build(compiled: Compiled): Promise<Build> {
    const { kind, inputs, cobc } = compiled;
    const objects = inputs.flatMap((input) => this.#compiled.get(input) ?? []);
    const main = objects.find(({ isMain }) => isMain)?.inputs ?? [];
    const sources = [...new Set([...main, ...inputs.flatMap((input) => this.#compiled.get(input)?.inputs ?? input)])];
    const all = [...objects, compiled].map(({ options }) => options);
    const options: Options = {
      runtimeChecks: this.#context.options.runtimeChecks,
      format: all.every(({ format }) => !format || format === all[0]?.format) ? all[0]?.format : undefined,
      std: all.find(({ std }) => std)?.std,
      copybookPaths: [...all.flatMap(({ copybookPaths }) => copybookPaths), ...copybookFolders(cobc)],
      cobcFlags: all.flatMap(({ cobcFlags }) => cobcFlags),
    };
    const own = Object.entries(cobc.env).filter(([name]) => name.startsWith('COB'));
    const env = { ...this.#plainEnv, ...Object.fromEntries(own) };
    const tool = await findTool({ what: 'cobc', names: [cobc.executable], install: '', env }, this.#context);
    const parts = kind === 'module' ? { linked: [], modules: sources } : { linked: sources, modules: [] };
    return build(parts, tool, { cwd: cobc.cwd, env }, { ...this.#context, options }, this.#probes);
  }
}

function filesOf({ moduleFolder }: Build): string[] {
  return readdirSync(moduleFolder).map((name) => join(moduleFolder, name));
}

function copybookFolders({ env, cwd }: WaitingProcess): string[] {
  return [env.COB_COPY_DIR, env.COBCPY]
    .flatMap((list) => list?.split(delimiter) ?? [])
    .map((each) => resolve(cwd, each));
}
