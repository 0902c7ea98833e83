import { findEngine, findTool, isExecutable, type Engine, type Tool } from 'debugmcp-native';
import { DebugError, type Context, type Target, type Toolchain } from 'debugmcp-plugin-api';
import type { Options } from './options.ts';

export interface CobolToolchain extends Toolchain {
  engine: Engine;
  /** Absent when there is nothing to compile. */
  cobc?: Tool;
}

const INSTALL =
  'Install GnuCOBOL 3.1 or later: apt install gnucobol3, brew install gnucobol, or gnucobol from conda-forge.';

export async function resolveToolchain(target: Target, context: Context<Options>): Promise<CobolToolchain> {
  const isBuilt = target.mode === 'attach' || (target.program !== undefined && isExecutable(target.program));
  const compiles = !isBuilt || (target.mode === 'launch' && context.options.modules?.some((each) => !isLibrary(each)));
  const cobc = compiles ? await findCobc(target, context) : undefined;
  const engine = await findEngine(target, context);
  return {
    engine,
    cobc,
    description: cobc ? `${cobc.version} (${cobc.path}) with ${engine.description}` : engine.description,
  };
}

export function isLibrary(path: string): boolean {
  return /\.(so|dylib|dll)$/i.test(path);
}

export async function findCobc(
  { executablePath, env }: Pick<Target, 'executablePath' | 'env'>,
  context: Context<Options>,
): Promise<Tool> {
  const cobc = await findTool(
    { what: "GnuCOBOL's cobc", names: [executablePath ?? 'cobc'], install: INSTALL, env },
    context,
  );
  if (/ ([12]\.\d|3\.0)/.test(cobc.version)) {
    throw new DebugError('missing_toolchain', `${cobc.path} is ${cobc.version}, which is too old`, INSTALL);
  }
  return cobc;
}
