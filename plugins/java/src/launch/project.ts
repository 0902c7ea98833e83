import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { delimiter, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { buildFailure, cachedBuild, DebugError, digest, findExecutable, upwardsFrom } from 'debugmcp-plugin-api';
import { filesUnder, sourceRootOf } from '../sources/tree.ts';
import { BUILDS_KEPT, stampsOf } from './cache.ts';
import { buildEnvironment, type BuildContext } from './build-context.ts';

export interface Project {
  tool: 'Maven' | 'Gradle';
  /** The folder of the nearest build file. */
  module: string;
  /** The top of the build that the module is part of. */
  root: string;
  /** `main`, `test`, or another of Gradle's. */
  sourceSet: string;
}

export const RUNTIME = fileURLToPath(new URL('../runtime/', import.meta.url));

const TOOLS = {
  Maven: { command: 'mvn', wrapper: 'mvnw', files: ['pom.xml'] },
  Gradle: { command: 'gradle', wrapper: 'gradlew', files: ['build.gradle', 'build.gradle.kts'] },
};
const GRADLE_SETTINGS = ['settings.gradle', 'settings.gradle.kts'];

/** The build that a file belongs to. A stray file that merely lies somewhere under a project has none. */
export function findProject(file: string): Project | undefined {
  const has = (folder: string, names: string[]): boolean => names.some((name) => existsSync(join(folder, name)));
  const module = upwardsFrom(sourceRootOf(file)).find((folder) =>
    has(folder, [...TOOLS.Maven.files, ...TOOLS.Gradle.files]),
  );
  const [top, name = 'main', language] = module ? relative(module, sourceRootOf(file)).split(sep) : [];
  if (!module || top !== 'src' || (language && language !== 'java')) return undefined;
  const sourceSet = language || name === 'test' ? name : 'main';
  const above = upwardsFrom(module);
  if (!has(module, TOOLS.Maven.files)) {
    return { tool: 'Gradle', module, sourceSet, root: above.find((folder) => has(folder, GRADLE_SETTINGS)) ?? module };
  }
  const outside = above.findIndex((folder) => !has(folder, TOOLS.Maven.files));
  return { tool: 'Maven', module, sourceSet, root: above.at(outside < 0 ? -1 : outside - 1) ?? module };
}

/** Has the project's own tool build it, and returns the class path. While nothing changes, the tool is not run again. */
export async function buildProject(project: Project, builder: BuildContext): Promise<string[]> {
  const inputs = await inputStamps(project);
  const { result } = await cachedBuild<string[]>(
    {
      key: [project, builder.jdk.java, builder.jdk.version],
      keep: BUILDS_KEPT,
      // The inputs were stamped before the build, so an edit made during it counts as new.
      build: async (folder) => ({ inputs: [], result: await build(project, join(folder, 'classpath.txt'), builder) }),
      fingerprint: async (classpath) =>
        digest(inputs, stampsOf([...classpath, ...(await filesUnder(classpath, () => true))])),
    },
    builder.context,
  );
  return result;
}

async function build(project: Project, listFile: string, builder: BuildContext): Promise<string[]> {
  builder.context.progress(`Building with ${project.tool}`);
  const { args, outputs } = project.tool === 'Maven' ? mavenBuild(project, listFile) : gradleBuild(project, listFile);
  await runTool(project, args, builder);
  const listed = (await readFile(listFile, 'utf8')).trim().split(delimiter);
  return [...outputs, ...listed.filter(Boolean)];
}

/** Runs the project's wrapper script, or else the tool on the PATH. */
export async function runTool({ tool, root }: Project, args: string[], builder: BuildContext): Promise<void> {
  const { context, env } = builder;
  const { command, wrapper } = TOOLS[tool];
  const install = `Install ${tool}, or build the project yourself and give mainClass and classpath in adapterLaunchConfig.`;
  const candidates = [join(root, wrapper), command];
  const path = await findExecutable({ what: `${tool}, which builds ${root},`, candidates, env, install }, context);
  const result = await context.run(path, args, { cwd: root, env: buildEnvironment(builder) });
  if (result.exitCode === 0) return;
  const { code, cause } = buildFailure(
    `${tool} failed`,
    stripVTControlCharacters(`${result.stdout}\n${result.stderr}`),
  );
  throw new DebugError(code, cause, `Fix that, or give classpath in adapterLaunchConfig to compile without ${tool}.`);
}

function mavenBuild({ module, root, sourceSet }: Project, listFile: string): { args: string[]; outputs: string[] } {
  const isTest = sourceSet !== 'main';
  // Each module writes the list in turn, and ours is built last.
  const selection = module === root ? [] : ['--projects', relative(root, module), '--also-make'];
  const goals = [isTest ? 'test-compile' : 'compile', 'dependency:build-classpath'];
  const properties = [`-Dmdep.outputFile=${listFile}`, '-Dmdep.regenerateFile=true', '-Dstyle.color=never'];
  const outputs = [...(isTest ? ['test-classes'] : []), 'classes'].map((name) => join(module, 'target', name));
  return { args: ['--batch-mode', '--quiet', ...selection, ...goals, ...properties], outputs };
}

function gradleBuild({ module, sourceSet }: Project, listFile: string): { args: string[]; outputs: string[] } {
  const properties = [
    `-Pdebugmcp.module=${module}`,
    `-Pdebugmcp.sourceSet=${sourceSet}`,
    `-Pdebugmcp.list=${listFile}`,
  ];
  // A daemon would outlive the session.
  const args = ['--quiet', '--no-daemon', '--init-script', join(RUNTIME, 'classpath.gradle'), ...properties];
  return { args: [...args, 'debugmcpClasspath'], outputs: [] };
}

/** Every file of the project but what the build itself writes. */
async function inputStamps({ root }: Project): Promise<string[]> {
  const isOutput = (path: string): boolean => {
    const first = relative(root, path)
      .split(sep)
      .find((part) => ['src', 'target', 'build'].includes(part));
    return first !== undefined && first !== 'src';
  };
  return stampsOf((await filesUnder([root], () => true)).filter((path) => !isOutput(path)));
}
