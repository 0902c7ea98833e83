import { delimiter, resolve } from 'node:path';
import { findTool, type WaitingProcess } from 'debugmcp-native';
import type { Context, Environment } from 'debugmcp-plugin-api';
import { build, type Build } from '../build/build.ts';
import type { Options } from '../options.ts';
import { productsOf, type Product } from './cobc-line.ts';

interface Compiled extends Product {
  cobc: WaitingProcess;
  build?: Promise<Build>;
}

/** What a command's runs of cobc have made. Each is built again outside the user's tree, when it is first needed. */
export class DebugBuilds {
  readonly #compiled = new Map<string, Compiled>();
  readonly #plainEnv: Environment;
  readonly #context: Context<Options>;

  constructor(plainEnv: Environment, context: Context<Options>) {
    this.#plainEnv = plainEnv;
    this.#context = context;
  }

  note(cobc: WaitingProcess): void {
    for (const product of productsOf(cobc.args, cobc.cwd)) this.#compiled.set(product.path, { ...product, cobc });
  }

  /** Nothing, if the command has not compiled that file. */
  of(path: string): Promise<Build> | undefined {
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
    return build(parts, tool, { cwd: cobc.cwd, env }, { ...this.#context, options });
  }
}

function copybookFolders({ env, cwd }: WaitingProcess): string[] {
  return [env.COB_COPY_DIR, env.COBCPY]
    .flatMap((list) => list?.split(delimiter) ?? [])
    .map((each) => resolve(cwd, each));
}
