import { dirname } from 'node:path';
import { compile } from 'debugmcp-native';
import { DebugError, type Context, type Environment } from 'debugmcp-plugin-api';
import type { BuildRequest } from '../request.ts';
import type { Options } from '../options.ts';
import type { CargoTarget } from './targets.ts';

export interface Built {
  target: CargoTarget;
  executable: string;
  /** What Cargo would tell the program. */
  env: Environment;
}

interface Metadata {
  packages: {
    name: string;
    version: string;
    manifest_path: string;
    default_run: string | null;
    targets: { name: string; kind: string[]; src_path: string; test: boolean; 'required-features'?: string[] }[];
  }[];
}

interface Message {
  executable?: string | null;
  target?: { src_path: string };
  profile?: { test: boolean };
}

const KINDS = ['bin', 'example', 'test', 'bench'] as const;

/** Asks Cargo about a project, and has it build. */
export class Cargo {
  readonly #project: { cargo: string; manifest: string };
  readonly #request: BuildRequest;
  readonly #context: Context<Options>;

  constructor(project: { cargo: string; manifest: string }, request: BuildRequest, context: Context<Options>) {
    this.#project = project;
    this.#request = request;
    this.#context = context;
  }

  /** Those of the whole workspace. */
  async targets(): Promise<CargoTarget[]> {
    const { packages } = JSON.parse(await this.#run(['metadata', '--no-deps', '--format-version=1'])) as Metadata;
    return packages.flatMap((owner) =>
      owner.targets
        .filter(({ kind }) => !kind.includes('custom-build'))
        .map((target) => ({
          name: target.name,
          kind: KINDS.find((kind) => target.kind.includes(kind)) ?? 'lib',
          root: target.src_path,
          package: owner.name,
          version: owner.version,
          folder: dirname(owner.manifest_path),
          isDefault: target.name === owner.default_run,
          hasTests: target.test,
          requiredFeatures: target['required-features'] ?? [],
        })),
    );
  }

  /** Builds the programs, or their tests if the request is for a test. */
  async build(targets: CargoTarget[]): Promise<Built[]> {
    const { features = [], cargoFlags = [] } = this.#context.options;
    const isTest = Boolean(this.#request.test);
    const built: Built[] = [];
    for (const owner of new Set(targets.map((target) => target.package))) {
      const own = targets.filter((target) => target.package === owner);
      this.#context.progress(`Building ${owner} with Cargo`);
      const output = await this.#run([
        ...(isTest ? ['test', '--no-run'] : ['build']),
        '--message-format=json-render-diagnostics',
        `--package=${owner}`,
        ...own.map(({ kind, name }) => (kind === 'lib' ? '--lib' : `--${kind}=${name}`)),
        ...[...features, ...own.flatMap((target) => target.requiredFeatures)].map((name) => `--features=${name}`),
        ...cargoFlags,
      ]);
      const messages = output
        .split('\n')
        .flatMap((line) => (line.startsWith('{') ? [JSON.parse(line) as Message] : []));
      built.push(...own.map((target) => artefactOf(target, isTest, messages)));
    }
    return built;
  }

  #run([command = '', ...args]: string[]): Promise<string> {
    const { cargo, manifest } = this.#project;
    const options = {
      cwd: dirname(manifest),
      env: this.#request.env,
      diagnostics: (_: string, stderr: string) => stderr,
    };
    return compile(cargo, [command, '--quiet', '--color=never', ...args], options, this.#context);
  }
}

function artefactOf(target: CargoTarget, isTest: boolean, messages: Message[]): Built {
  const isIt = (each: Message): boolean => each.target?.src_path === target.root && each.profile?.test === isTest;
  const executable = messages.findLast((each) => each.executable && isIt(each))?.executable;
  if (!executable)
    throw new DebugError('launch_failed', `Cargo built no executable for ${target.name}`, `Choose another target.`);
  const env = { CARGO_MANIFEST_DIR: target.folder, CARGO_PKG_NAME: target.package, CARGO_PKG_VERSION: target.version };
  return { target, executable, env };
}
