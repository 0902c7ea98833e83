import { existsSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { DebugError, type Editor, type LaunchEntry } from 'debugmcp-plugin-api';

interface Profile {
  commandName?: string;
  commandLineArgs?: string;
  applicationUrl?: string;
  workingDirectory?: string;
  environmentVariables?: Record<string, unknown>;
}

/** As the C# extension reads a `coreclr` entry, and the C# Dev Kit a `dotnet` one, which names a project. */
export function translateLaunchEntry(written: LaunchEntry, workspace: string, editor: Editor): LaunchEntry {
  if (written.request === 'attach') return written;
  const { launchSettingsFilePath, launchSettingsProfile, launchConfigurationId, projectPath, ...entry } = written;
  const project = typeof projectPath === 'string' ? resolve(workspace, projectPath) : undefined;
  const home = project && extname(project).endsWith('proj') ? dirname(project) : project;
  const folder = resolve(workspace, textOf(entry.cwd) || home || '.');
  // The Dev Kit's id reads `TargetFramework=net8.0;https`.
  const [, framework, chosen] = /^TargetFramework=([^;]*);(.*)$/.exec(textOf(launchConfigurationId)) ?? [];
  const file = resolve(
    workspace,
    textOf(launchSettingsFilePath) || join(home ?? folder, 'Properties/launchSettings.json'),
  );
  const profile = profileIn(
    file,
    launchSettingsProfile === undefined ? chosen || undefined : launchSettingsProfile,
    editor,
  );

  const hasArgs = Array.isArray(entry.args) ? entry.args.length > 0 : Boolean(entry.args);
  const args = hasArgs ? entry.args : (profile.commandLineArgs ?? entry.args);
  const urls = profile.applicationUrl ? { ASPNETCORE_URLS: profile.applicationUrl } : {};
  const own =
    home && profile.workingDirectory?.replace(/^\$\((MSBuild)?ProjectDir(ectory)?\)/, './').replaceAll('\\', '/');
  const common = {
    ...entry,
    cwd: entry.cwd || (home && resolve(home, own ?? '.')),
    defaultEnv: { ...urls, ...profile.environmentVariables },
    framework: framework || entry.framework,
  };
  const program = textOf(entry.program);
  if (!project && /^dotnet(\.exe)?$/.test(basename(program))) {
    const command = typeof args === 'string' ? `dotnet ${args}` : [program, args ?? []].flat();
    return { ...common, program: undefined, args: undefined, command };
  }
  return { ...common, args, program: project ?? (program ? assemblyOf(program, [folder, workspace]) : undefined) };
}

/** With no name, the first profile that runs the project. An empty name or a `null` asks for none. */
function profileIn(file: string, name: unknown, editor: Editor): Profile {
  if (name === null || name === '') return {};
  const { profiles } = editor.readJson(file);
  if (!profiles) return {};
  const usable = Object.entries(profiles as Record<string, Profile | null>).filter(
    ([, profile]) => profile?.commandName === 'Project',
  );
  const found = usable.find(([each]) => name === undefined || each === name);
  if (found || name === undefined) return found?.[1] ?? {};
  const known = usable.map(([each]) => JSON.stringify(each)).join(', ') || 'none';
  throw new DebugError(
    'invalid_config',
    `${file} has no "Project" profile ${JSON.stringify(name)}`,
    `It has: ${known}.`,
  );
}

/** A program's own executable only starts the assembly beside it. */
function assemblyOf(program: string, folders: string[]): string {
  const paths = folders.map((folder) => resolve(folder, program));
  return (
    paths.flatMap((path) => [`${path.replace(/\.exe$/, '')}.dll`, path]).find((path) => existsSync(path)) ?? program
  );
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
