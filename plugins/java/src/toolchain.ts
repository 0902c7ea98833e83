import { realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { DebugError, findExecutable, type Context, type Target, type Toolchain } from 'debugmcp-plugin-api';
import type { Options } from './options.ts';

export interface Jdk extends Toolchain {
  java: string;
  /** A runtime alone runs jars and classes, but compiles nothing. */
  javac?: string;
  /** Absent behind a wrapper script. */
  home?: string;
  version: string;
  /** The options on a script's `#!` line. */
  scriptArgs?: string[];
  cwd: string;
  /** What it was looked for by. An attach looks only once an expression takes a compiler. */
  search: JdkSearch;
}

export type JdkSearch = Pick<Target, 'cwd' | 'env' | 'executablePath'>;

export const INSTALL =
  'Install a JDK, 17 or later (on Debian: apt-get install default-jdk-headless), or set JAVA_HOME.';

/** The JDK that the user named, else the one in JAVA_HOME, else the one on the PATH. */
export async function resolveToolchain(target: Target, context: Context<Options>): Promise<Jdk> {
  const { cwd, env, executablePath } = target;
  const search = { cwd, env, executablePath };
  if (target.mode === 'attach')
    return { description: "The target's own JDWP agent", java: '', version: '', cwd, search };
  const [interpreter = '', ...scriptArgs] = target.shebang ?? [];
  const isScript = basename(interpreter) === 'java';
  const named = executablePath ?? context.options.javaHome ?? (isScript ? interpreter : undefined);
  const inHome = (home: string | undefined): string[] => (home ? [join(home, 'bin', 'java')] : []);
  const candidates = named ? [...inHome(named), named] : [...inHome(env.JAVA_HOME), 'java'];
  const lookedIn = named ? [named] : [`JAVA_HOME (${env.JAVA_HOME ?? 'not set'})`, 'the PATH'];
  const found = await findExecutable({ what: 'Java', candidates, env, lookedIn, install: INSTALL }, context);

  const bin = dirname(realpathSync(found));
  const [[javac], release] = await Promise.all([
    context.which(join(bin, 'javac'), env),
    readFile(join(dirname(bin), 'release'), 'utf8').catch(() => ''),
  ]);
  // Asking `java -version` would cost the start of a JVM.
  const released = /^JAVA_VERSION="(.+)"/m.exec(release)?.[1];
  const version = released ?? (await askVersion(found, target, context));
  const description = `Java ${version} (${found})${javac ? '' : ', without javac'}`;
  return {
    description,
    java: found,
    javac,
    home: released && dirname(bin),
    version,
    cwd,
    search,
    scriptArgs: isScript ? scriptArgs : undefined,
  };
}

async function askVersion(java: string, { cwd, env }: Target, context: Context): Promise<string> {
  const { stdout, stderr } = await context.run(java, ['-version'], { cwd, env, timeout: 30_000 });
  const version = /version "([^"]+)"/.exec(stderr)?.[1];
  if (version) return version;
  const words = (stderr || stdout).trim().slice(0, 300);
  throw new DebugError('missing_toolchain', `${java} is not Java: to -version it said "${words}"`, INSTALL);
}
