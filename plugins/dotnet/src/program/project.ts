import { basename, dirname } from 'node:path';
import { buildFailure, cachedBuild, DebugError, digest, type Context, type Environment } from 'debugmcp-plugin-api';
import { buildErrors, BUILDS_KEPT, dotnetBuild, ONE_PROCESS } from '../msbuild.ts';
import type { Options } from '../options.ts';
import { fingerprintInputs, fingerprintOutputs } from './fingerprint.ts';

interface Builder {
  dotnet: string;
  env: Environment;
}

/** Builds a project, or a single file, and gives its dll. MSBuild takes seconds to find nothing to do, so an unchanged one is not handed to it. */
export async function buildProject(project: string, builder: Builder, context: Context<Options>): Promise<string> {
  const { buildConfiguration = 'Debug', framework } = context.options;
  const args = [project, '--configuration', buildConfiguration, ...(framework ? ['--framework', framework] : [])];

  // Taken before the build, so that an edit made during it counts as new.
  const inputs = fingerprintInputs(project, [builder.dotnet, ...args], builder.env);
  const { result } = await cachedBuild<string>(
    {
      key: ['project', builder.dotnet, args],
      keep: BUILDS_KEPT,
      build: async () => ({ inputs: inputs ? [] : undefined, result: await build(project, args, builder, context) }),
      fingerprint: (assembly) => digest(inputs ?? '', fingerprintOutputs(assembly)),
    },
    context,
  );
  return result;
}

async function build(project: string, args: string[], { dotnet, env }: Builder, context: Context): Promise<string> {
  context.progress(`Building ${basename(project)}`);
  const asked = ['-target:Build', '-getProperty:TargetPath,TargetFrameworks'];
  // With this switch, the SDK would take a single file for a project.
  if (project.endsWith('.csproj')) asked.push(ONE_PROCESS);
  const result = await dotnetBuild(dotnet, [...args, ...asked], { cwd: dirname(project), env }, context);
  if (result.exitCode !== 0 && !project.endsWith('.csproj') && buildErrors(result).includes('MSB4025')) {
    const cause = `${project} is in no project, and only SDK 10 or later runs a single file`;
    throw new DebugError('invalid_argument', cause, 'Install a newer SDK, or make a project with dotnet new console.');
  }
  if (result.exitCode !== 0) throw buildFailure(`${basename(project)} did not build`, buildErrors(result));
  const answer = result.stdout.slice(result.stdout.lastIndexOf('{', result.stdout.indexOf('"Properties"')));
  const { TargetPath, TargetFrameworks } = (JSON.parse(answer) as { Properties: Record<string, string> }).Properties;
  if (TargetPath) return TargetPath;
  const cause = `${basename(project)} has the target frameworks ${TargetFrameworks}`;
  throw new DebugError('invalid_argument', cause, 'Choose one with adapterLaunchConfig.framework.');
}
