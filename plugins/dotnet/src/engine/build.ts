import { readdirSync, readFileSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { cachedBuild, DebugError, digest, prune, type Context } from 'debugmcp-plugin-api';
import { buildErrors, BUILDS_KEPT, dotnetBuild, ONE_PROCESS } from '../msbuild.ts';
import type { BuiltInTools } from '../toolchain.ts';

/** Relative to the bundle. */
const SOURCE_FOLDER = fileURLToPath(new URL('../engine', import.meta.url));
const ASSEMBLY = 'debugmcp-dotnet-engine.dll';
/** Whatever lies above the temporary folder has no say in the build. */
const ISOLATED = ['ImportDirectoryBuildProps', 'ImportDirectoryBuildTargets', 'ImportDirectoryPackagesProps'];
const WAIT_FOR_OTHER_MS = 20_000;
const PROFILES_KEPT = 8;

export interface BuiltEngine {
  assembly: string;
  /** Where it records the methods that it ran, for the runtime to compile ahead. */
  profile?: string;
}

/** This server's builds, by their key. */
const underWay = new Map<string, Promise<unknown>>();

/** The engine, which is built once for each version of its source and of the SDK. */
export async function builtEngine(tools: BuiltInTools, context: Context): Promise<BuiltEngine> {
  const sources = readSources();
  const key = digest('engine', tools.sdk, [...sources]);
  // Another session's build may end with that session, or outlast the time that we may idle.
  const others = underWay.get(key)?.catch(() => {});
  if (others) await Promise.race([others, setTimeout(WAIT_FOR_OTHER_MS, undefined, { ref: false })]);
  const own = cachedBuild(
    { key, keep: BUILDS_KEPT, build: (folder) => build(sources, folder, tools, context).then(() => ({ inputs: [] })) },
    context,
  );
  underWay.set(key, own);
  const { folder } = await own.finally(() => underWay.delete(key));
  // Without a profile, the engine only starts more slowly.
  return { assembly: join(folder, ASSEMBLY), profile: await profileFor(key, context).catch(() => undefined) };
}

async function profileFor(key: string, context: Context): Promise<string> {
  const folder = join(await context.cacheDir(), 'jit-profiles');
  await mkdir(folder, { recursive: true });
  await prune(folder, { count: PROFILES_KEPT });
  return join(folder, key);
}

function readSources(): Map<string, string> {
  const names = readdirSync(SOURCE_FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(cs|csproj|config)$/.test(name) && !/^(bin|obj)\//.test(name))
    .sort();
  return new Map(names.map((name) => [name, readFileSync(join(SOURCE_FOLDER, name), 'utf8')]));
}

async function build(
  sources: Map<string, string>,
  folder: string,
  tools: BuiltInTools,
  context: Context,
): Promise<void> {
  context.progress(`Building the .NET debug engine with SDK ${tools.sdk.version}, which happens once`);
  const cwd = join(await context.tempDir(), 'engine');
  const pinned = JSON.stringify({ sdk: { version: tools.sdk.version } });
  for (const [name, text] of new Map(sources).set('global.json', pinned)) {
    await mkdir(dirname(join(cwd, name)), { recursive: true });
    await writeFile(join(cwd, name), text);
  }
  const args = ['--configuration', 'Release', '--output', 'bin', ...ISOLATED.map((name) => `-property:${name}=false`)];
  const result = await dotnetBuild(tools.dotnet, [...args, ONE_PROCESS], { cwd, env: process.env }, context);
  if (result.exitCode !== 0) {
    const cause = `The .NET debug engine did not build with SDK ${tools.sdk.version}:\n${buildErrors(result)}`;
    const advice = 'Repair the SDK, or install netcoredbg and set the option engine to "netcoredbg".';
    throw new DebugError('missing_toolchain', cause, advice);
  }
  await cp(join(cwd, 'bin'), folder, { recursive: true });
}
