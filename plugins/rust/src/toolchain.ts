import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { findEngine, isExecutable, type Engine } from 'debugmcp-native';
import { findExecutable, upwardsFrom, type Context, type Target, type Toolchain } from 'debugmcp-plugin-api';
import type { Options } from './options.ts';

export interface RustToolchain extends Toolchain, Builders {
  engine: Engine;
}

type Wanted = Pick<Target, 'program' | 'executablePath' | 'env'>;

export interface Builders {
  /** Absent when there is nothing to build. */
  rustc?: string;
  /** Set when the program lies in or under a Cargo project. */
  project?: { cargo: string; manifest: string };
}

export async function resolveToolchain(target: Target, context: Context<Options>): Promise<RustToolchain> {
  const { rustc, project } = await findBuilders(target, context);
  const engine = await findEngine(target, context);
  const description = [project?.cargo ?? rustc, engine.description].filter(Boolean).join(' with ');
  return { engine, rustc, project, description };
}

export async function findBuilders(target: Wanted, context: Context): Promise<Builders> {
  const { program } = target;
  const isSource = program !== undefined && !isExecutable(program);
  const manifest = isSource ? manifestAbove(program) : undefined;
  const rustc = isSource ? await find('rustc', target, context) : undefined;
  const project = manifest ? { manifest, cargo: await find('cargo', target, context) } : undefined;
  return { rustc, project };
}

/** `executablePath` may name either of the two, and the other lies beside it. */
function find(name: 'cargo' | 'rustc', { executablePath: chosen, env }: Wanted, context: Context): Promise<string> {
  const rustups = join(env.CARGO_HOME ?? join(homedir(), '.cargo'), 'bin', name);
  const candidates = chosen
    ? [basename(chosen).startsWith(name) ? chosen : join(dirname(chosen), name)]
    : [name, rustups];
  const install = 'Install Rust with rustup, or give a built executable as `scriptPath`.';
  return findExecutable({ what: name, candidates, env, install }, context);
}

function manifestAbove(path: string): string | undefined {
  return upwardsFrom(path)
    .map((folder) => join(folder, 'Cargo.toml'))
    .find((manifest) => existsSync(manifest));
}
