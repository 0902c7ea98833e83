import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { prune, type Context } from 'debugmcp-plugin-api';
import { buildOwn } from '../own-project.ts';
import type { BuiltInTools } from '../toolchain.ts';

const ENGINE = {
  name: 'engine',
  title: '.NET debug engine',
  advice: 'Repair the SDK, or install netcoredbg and set the option engine to "netcoredbg".',
};
const PROFILES_KEPT = 8;

export interface BuiltEngine {
  assembly: string;
  /** Where it records the methods that it ran, for the runtime to compile ahead. */
  profile?: string;
}

export async function builtEngine(tools: BuiltInTools, context: Context): Promise<BuiltEngine> {
  const { assembly, key } = await buildOwn(ENGINE, tools, context);
  // Without a profile, the engine only starts more slowly.
  return { assembly, profile: await profileFor(key, context).catch(() => undefined) };
}

async function profileFor(key: string, context: Context): Promise<string> {
  const folder = join(await context.cacheDir(), 'jit-profiles');
  await mkdir(folder, { recursive: true });
  await prune(folder, { count: PROFILES_KEPT });
  return join(folder, key);
}
