import type { Context, Environment, RunResult } from 'debugmcp-plugin-api';

/** A project's entry in the cache only says where its dll is. */
export const BUILDS_KEPT = 64;

export const ONE_PROCESS = '-maxCpuCount:1';

const MAX_ERRORS = 10;
const MAX_LENGTH = 3000;

/** Runs `dotnet build` so that no server outlives it, and its temporary files go with the run. */
export async function dotnetBuild(
  dotnet: string,
  args: string[],
  where: { cwd: string; env: Environment },
  context: Context,
): Promise<RunResult> {
  const env = {
    ...where.env,
    TMPDIR: await context.tempDir(),
    DOTNET_NOLOGO: '1',
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
    DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
    MSBUILDTERMINALLOGGER: 'off',
    // A short build ends before optimising MSBuild and the compiler pays. The delay is in hex.
    DOTNET_TieredPGO: '0',
    DOTNET_TC_CallCountingDelayMs: '400',
  };
  return context.run(dotnet, ['build', ...args, '--disable-build-servers'], { cwd: where.cwd, env });
}

/** The errors of a failed build, once each, or else the end of what it printed. */
export function buildErrors({ stdout, stderr }: Pick<RunResult, 'stdout' | 'stderr'>): string {
  const output = `${stdout}\n${stderr}`;
  const lines = output.split(/\r?\n/).filter((line) => /\berror\b ?\w*:/.test(line));
  const errors = [...new Set(lines.map((line) => line.replace(/ \[[^[]*proj(::[^\]]*)?\]$/, '').trim()))];
  if (errors.length === 0) return output.trim().slice(-MAX_LENGTH);
  const more = errors.length > MAX_ERRORS ? `\n… and ${errors.length - MAX_ERRORS} more.` : '';
  return errors.slice(0, MAX_ERRORS).join('\n').slice(0, MAX_LENGTH) + more;
}
