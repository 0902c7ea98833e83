import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, type Context, type LaunchRequest } from 'debugmcp-plugin-api';
import type { BuiltInTools } from '../toolchain.ts';
import { hookToRun, makeCopy, OLDEST_RUNTIME } from './copy.ts';
import { rulesToCompile, shareRules, type CompiledRules } from './rules.ts';

export interface RuledProgram {
  assembly: string;
  /** Call before the process gets to run. */
  prepare(pid: number): CompiledRules | undefined;
}

interface RuntimeConfig {
  runtimeOptions: { tfm?: string; configProperties?: Record<string, unknown> };
}

/** The program with its breakpoints' rules compiled in, or as it is if none can be. */
export async function withRules(
  assembly: string,
  request: LaunchRequest,
  tools: BuiltInTools,
  context: Context,
): Promise<RuledProgram> {
  const plain = { assembly, prepare: () => undefined };
  const folders = [dirname(assembly)];
  const rules = await rulesToCompile(request.breakpoints ?? [], folders);
  if (rules.length === 0) return plain;
  try {
    const settings = `${basename(assembly, '.dll')}.runtimeconfig.json`;
    const config = JSON.parse(readFileSync(join(dirname(assembly), settings), 'utf8')) as RuntimeConfig;
    const framework = frameworkFor(config, tools);
    const copy = await makeCopy({ folders, framework, purpose: { rules }, env: request.env }, tools, context);
    if (copy.rewritten.slots.length === 0) return plain;
    const prepare = (pid: number): CompiledRules | undefined => {
      const compiled = shareRules(copy);
      // In the environment, the hook would reach the program's children.
      const STARTUP_HOOKS = hookToRun(copy, pid, ['rules', compiled?.file ?? '']);
      const { runtimeOptions } = config;
      const own = runtimeOptions.configProperties?.STARTUP_HOOKS;
      runtimeOptions.configProperties = {
        ...runtimeOptions.configProperties,
        STARTUP_HOOKS: typeof own === 'string' ? `${STARTUP_HOOKS}:${own}` : STARTUP_HOOKS,
        'System.StartupHookProvider.IsSupported': true,
      };
      writeFileSync(join(copy.folder, settings), JSON.stringify(config));
      return compiled;
    };
    return { assembly: join(copy.folder, basename(assembly)), prepare };
  } catch (error) {
    context.warn(`Conditions are judged in the debugger, which is slower: ${messageOf(error)}`);
    return plain;
  }
}

/** The oldest that can run it. */
function frameworkFor({ runtimeOptions }: RuntimeConfig, { sdk }: BuiltInTools): string {
  const wanted = Number(/\d+/.exec(runtimeOptions.tfm ?? '')?.[0] ?? 0);
  if (wanted < OLDEST_RUNTIME) throw new Error(`the program is not for .NET ${OLDEST_RUNTIME} or later`);
  const shared = join(dirname(dirname(sdk.folder)), 'shared/Microsoft.NETCore.App');
  const versions = readdirSync(shared).sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return join(shared, versions.find((version) => Number.parseInt(version) >= wanted) ?? '');
}
