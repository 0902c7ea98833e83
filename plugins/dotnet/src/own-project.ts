// The engine and the rewriter ship as C# source, which the user's SDK builds.
import { readdirSync, readFileSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { cachedBuild, DebugError, digest, type Context } from 'debugmcp-plugin-api';
import { buildErrors, BUILDS_KEPT, dotnetBuild, ONE_PROCESS } from './msbuild.ts';
import type { BuiltInTools } from './toolchain.ts';

export interface OwnProject {
  /** Its folder in the package. */
  name: string;
  title: string;
  advice: string;
}

/** Whatever lies above the temporary folder has no say in the build. */
const ISOLATED = ['ImportDirectoryBuildProps', 'ImportDirectoryBuildTargets', 'ImportDirectoryPackagesProps'];
const WAIT_FOR_OTHER_MS = 20_000;

/** This server's builds, by their key. */
const underWay = new Map<string, Promise<unknown>>();

/** It is built once for each version of its source and of the SDK. */
export async function buildOwn(
  project: OwnProject,
  tools: BuiltInTools,
  context: Context,
): Promise<{ assembly: string; key: string }> {
  const sources = readSources(project.name);
  const key = digest(project.name, tools.sdk, [...sources]);
  // Another session's build may end with that session, or outlast the time that we may idle.
  const others = underWay.get(key)?.catch(() => {});
  if (others) await Promise.race([others, setTimeout(WAIT_FOR_OTHER_MS, undefined, { ref: false })]);
  const own = cachedBuild(
    {
      key,
      keep: BUILDS_KEPT,
      build: (folder) => build(project, sources, folder, tools, context).then(() => ({ inputs: [] })),
    },
    context,
  );
  underWay.set(key, own);
  const { folder } = await own.finally(() => underWay.delete(key));
  return { assembly: join(folder, `debugmcp-dotnet-${project.name}.dll`), key };
}

/** Relative to the bundle. */
export function sourceFolder(name: string): string {
  return fileURLToPath(new URL(`../${name}`, import.meta.url));
}

export function readSources(name: string): Map<string, string> {
  const folder = sourceFolder(name);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(cs|csproj|config)$/.test(file) && !/^(bin|obj)\//.test(file))
    .sort();
  return new Map(files.map((file) => [file, readFileSync(join(folder, file), 'utf8')]));
}

async function build(
  { name: project, title, advice }: OwnProject,
  sources: Map<string, string>,
  folder: string,
  tools: BuiltInTools,
  context: Context,
): Promise<void> {
  context.progress(`Building the ${title} with SDK ${tools.sdk.version}, which happens once`);
  const cwd = join(await context.tempDir(), project);
  const pinned = JSON.stringify({ sdk: { version: tools.sdk.version } });
  for (const [name, text] of new Map(sources).set('global.json', pinned)) {
    await mkdir(dirname(join(cwd, name)), { recursive: true });
    await writeFile(join(cwd, name), text);
  }
  const args = ['--configuration', 'Release', '--output', 'bin', ...ISOLATED.map((name) => `-property:${name}=false`)];
  const result = await dotnetBuild(tools.dotnet, [...args, ONE_PROCESS], { cwd, env: process.env }, context);
  if (result.exitCode !== 0) {
    const cause = `The ${title} did not build with SDK ${tools.sdk.version}:\n${buildErrors(result)}`;
    throw new DebugError('missing_toolchain', cause, advice);
  }
  await cp(join(cwd, 'bin'), folder, { recursive: true });
}
