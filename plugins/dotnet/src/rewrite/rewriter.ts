// The rewriter compiles an assembly again, from the sources and settings that its PDB names. So the user's own build is
// never touched, and need not be part of the command.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import {
  cachedBuild,
  digest,
  stampOf,
  type BuildOutcome,
  type Context,
  type Environment,
  type NoticeFacts,
} from 'debugmcp-plugin-api';
import { BUILDS_KEPT } from '../msbuild.ts';
import { buildOwn, readSources, sourceFolder } from '../own-project.ts';
import type { BuiltInTools } from '../toolchain.ts';
import type { LineRule } from './rules.ts';

/** What the inserted code is for, as rewriter/Job.cs takes it. */
export type Purpose = { record: { roots: string[]; include: string[]; exclude: string[] } } | { rules: LineRule[] };

export interface Rewritten {
  folder: string;
  /** The file names of those that are in the folder. */
  assemblies: string[];
  notices: NoticeFacts[];
  /** The places in their list of the rules that were compiled in. */
  slots: number[];
}

type Outcome = Omit<Rewritten, 'folder'> & { sources: string[] };

const REWRITER = { name: 'rewriter', title: '.NET rewriter', advice: 'Repair the SDK.' };
const RUNTIME = 'debugmcp-dotnet-runtime.dll';

/** For one run. It is built only if something must be rewritten that the cache lacks. */
export class Rewriter {
  readonly #tools: BuiltInTools;
  readonly #context: Context;
  readonly #version: string;
  #built?: Promise<{ assembly: string }>;

  constructor(tools: BuiltInTools, context: Context) {
    this.#tools = tools;
    this.#context = context;
    this.#version = digest(tools.sdk, [...readSources('rewriter')], [...readSources('runtime')]);
  }

  /** The assembly that rewritten code calls, built for the framework in that folder. */
  async runtimeFor(framework: string): Promise<string> {
    const build = (folder: string): Promise<{ inputs: [] }> =>
      this.#run(['runtime', sourceFolder('runtime'), framework, folder]).then(() => ({ inputs: [] }));
    const { folder } = await cachedBuild({ key: [this.#version, framework], keep: BUILDS_KEPT, build }, this.#context);
    return join(folder, RUNTIME);
  }

  async rewrite(assemblies: string[], purpose: Purpose, env: Environment): Promise<Rewritten> {
    const packages = env.NUGET_PACKAGES ?? join(env.HOME ?? homedir(), '.nuget/packages');
    const job = {
      assemblies,
      packages,
      packFolders: [join(dirname(dirname(this.#tools.sdk.folder)), 'packs')],
      ...purpose,
    };
    const stamps = digest(assemblies.map(stampOf));
    const build = async (output: string): Promise<BuildOutcome<Outcome>> => {
      this.#context.progress('Rewriting the .NET assemblies');
      const file = join(await this.#context.tempDir(), `${randomUUID()}.json`);
      await writeFile(file, JSON.stringify({ ...job, output }));
      const result = JSON.parse(await this.#run([file])) as Outcome;
      // What kept an assembly from being rewritten may be mended without changing it.
      const isWhole = result.notices.every(({ path = '' }) => !assemblies.includes(path));
      return { inputs: isWhole ? [] : undefined, result };
    };
    const fingerprint = ({ sources }: Outcome): string => digest(stamps, sources.map(stampOf));
    const recipe = { key: [this.#version, job], keep: BUILDS_KEPT, build, fingerprint };
    const { folder, result } = await cachedBuild(recipe, this.#context);
    return { ...result, folder };
  }

  async #run(args: string[]): Promise<string> {
    const { assembly } = await (this.#built ??= buildOwn(REWRITER, this.#tools, this.#context));
    const env = { ...process.env, DOTNET_EnableDiagnostics: '0' };
    const { exitCode, stdout, stderr } = await this.#context.run(this.#tools.dotnet, [assembly, ...args], { env });
    if (exitCode !== 0) throw new Error(`The .NET rewriter failed: ${stderr.slice(0, 2000)}`);
    return stdout;
  }
}
