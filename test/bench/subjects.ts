import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Sample } from 'debugmcp-plugin-api/testing';
import * as cobol from '../../plugins/cobol/test/toolchains.ts';
import { dotnetSdk } from '../../plugins/dotnet/test/toolchains.ts';
import { goToolchain } from '../../plugins/go/test/toolchains.ts';
import { jdk25 } from '../../plugins/java/test/toolchains.ts';
import { gdb } from '../../plugins/native/test/toolchains.ts';
import * as python from '../../plugins/python/test/toolchains.ts';
import * as ruby from '../../plugins/ruby/test/toolchains.ts';
import { rust } from '../../plugins/rust/test/toolchains.ts';
import { NODE } from './servers.ts';

/** A language's program, built, as each server is told to launch it. */
export interface Subject {
  language: string;
  sample: Sample;
  env: Record<string, string>;
  launch: { scriptPath: string; adapterLaunchConfig?: object };
  /** What the peer needs beyond that, or null where it is not compared. */
  peer: object | null;
}

type Run = (command: string, ...args: string[]) => void;
interface Recipe {
  env: () => Promise<Record<string, string>>;
  program: string;
  build?: (run: Run, sample: Sample, env: object) => void;
  options?: (sample: Sample) => object;
  peer?: (sample: Sample) => object | null;
}

const onPath = (...toolchains: { prefix: string }[]) => ({
  PATH: [...toolchains.map(({ prefix }) => join(prefix, 'bin')), process.env.PATH].join(delimiter),
});
const javaOptions = ({ folder }: Sample) => ({ mainClass: 'Main', classpath: folder });

const RECIPES: Record<string, Recipe> = {
  python: { env: async () => (await python.newest()).env, program: 'main.py' },
  javascript: { env: async () => NODE.env, program: 'main.cjs' },
  ruby: { env: async () => (await ruby.newest()).env, program: 'main.rb' },
  go: {
    env: async () => (await goToolchain()).env,
    program: 'main',
    build: (run) => run('go', 'build', '-gcflags=all=-N -l', '-o', 'main'),
    peer: () => ({ adapterLaunchConfig: { mode: 'exec' } }),
  },
  cpp: {
    env: async () => onPath(await gdb()),
    program: 'main',
    build: (run, sample) => run('g++', '-g', '-pthread', sample.path('main.cpp'), '-o', 'main'),
  },
  rust: {
    env: async () => onPath(await gdb(), await rust()),
    program: 'main',
    build: (run, sample) => run('rustc', '-g', '--edition=2021', sample.path('main.rs')),
  },
  java: {
    env: async () => (await jdk25()).env,
    program: 'Main.java',
    build: (run, _sample, { JAVA_HOME }) => run(join(JAVA_HOME, 'bin', 'javac'), '-g', 'Main.java'),
    options: javaOptions,
    peer: (sample) => ({ dapLaunchArgs: javaOptions(sample) }),
  },
  dotnet: {
    env: async () => (await dotnetSdk()).env,
    program: 'out/Bench.dll',
    build: (run) => run('dotnet', 'build', '--disable-build-servers', '-o', 'out'),
    peer: () => null,
  },
  cobol: {
    env: async () => onPath(await cobol.newest(), await gdb()),
    program: 'main',
    build: (_run, sample, env) => cobol.cobc(['-x', '-free', sample.path('main.cob')], sample.folder, env),
    peer: () => null,
  },
};

export const LANGUAGES = Object.keys(RECIPES);

/** `edit` may change the copy of the program before it is built. `fixtures` is a folder of other programs. */
export async function prepare(
  language: string,
  scratch: string,
  { edit, fixtures = '' }: { edit?: (sample: Sample) => void; fixtures?: string } = {},
): Promise<Subject> {
  const { env: findEnv, program, build, options, peer = () => ({}) } = RECIPES[language];
  const env = { LC_ALL: 'C.UTF-8', ...(await findEnv()) };
  const sample = new Sample(new URL(`fixtures/${fixtures}${language}`, import.meta.url), scratch, 'plain');
  edit?.(sample);
  const run: Run = (command, ...args) =>
    void execFileSync(command, args, { cwd: sample.folder, env: { ...process.env, ...env } });
  build?.(run, sample, env);
  return {
    language,
    sample,
    env,
    launch: { scriptPath: sample.path(program), adapterLaunchConfig: options?.(sample) },
    peer: peer(sample),
  };
}

/** Our .NET engine, as a first launch has left it in the cache. */
export function builtEngineIn(cache: string): string {
  const files = readdirSync(cache, { recursive: true, encoding: 'utf8' });
  return join(
    cache,
    files.find((file) => file.endsWith('engine.runtimeconfig.json')).replace('.runtimeconfig.json', '.dll'),
  );
}
