import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { DebugError, fileContains, upwardsFrom, type Context, type ProgramRequest } from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import { buildProject } from './project.ts';

/** Where a managed assembly's metadata begins. */
const METADATA_SIGNATURE = 'BSJB';
/** A project's files may have neither a shebang nor a directive. */
const SINGLE_FILE = /^\uFEFF?(?:\s|\/\/.*\n)*#(!.*\bdotnet\b|:\w)/;
const WHAT_TO_GIVE = 'Give a .csproj, a .cs file, or a built .dll as scriptPath.';

export async function recognize(path: string): Promise<'certain' | undefined> {
  const isOurs =
    extname(path) === '.dll' ? await fileContains(path, [METADATA_SIGNATURE]) : projectsIn(path).length > 0;
  return isOurs ? 'certain' : undefined;
}

/** The dll to run, built first if the request names its source. */
export async function assemblyFor(
  request: Pick<ProgramRequest, 'program' | 'env'>,
  dotnet: string,
  context: Context<Options>,
): Promise<string> {
  const { program, env } = request;
  if (!program) throw new DebugError('invalid_argument', 'Nothing says what to run', WHAT_TO_GIVE);
  const isBuilt = extname(program) === '.dll';
  const assembly = isBuilt ? program : await buildProject(projectOf(program), { dotnet, env }, context);
  if (existsSync(assembly.replace(/\.\w+$/, '.runtimeconfig.json'))) return assembly;
  const cause = `${basename(assembly)} has no runtimeconfig.json beside it, so it is a library or was copied alone`;
  const next = 'Launch the program that uses it; breakpoints in the library work from there.';
  throw new DebugError('launch_failed', cause, next);
}

/** A file that belongs to no project is its own. */
function projectOf(program: string): string {
  if (extname(program) === '.csproj') return program;
  const isFolder = statSync(program).isDirectory();
  if (!isFolder && SINGLE_FILE.test(readFileSync(program, 'utf8'))) return program;
  if (!isFolder && extname(program) !== '.cs') {
    throw new DebugError('invalid_argument', `${program} is not a .NET program`, WHAT_TO_GIVE);
  }
  for (const folder of isFolder ? [program] : upwardsFrom(dirname(program))) {
    const [project, ...others] = projectsIn(folder);
    if (!project) continue;
    if (others.length === 0) return project;
    const names = [project, ...others].map((each) => basename(each)).join(', ');
    throw new DebugError('invalid_argument', `${folder} has several projects (${names})`, 'Give one as scriptPath.');
  }
  if (!isFolder) return program;
  throw new DebugError('invalid_argument', `${program} has no project`, WHAT_TO_GIVE);
}

function projectsIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (name.endsWith('.csproj') ? [join(folder, name)] : []));
  } catch {
    // It is a file, or a folder that we may not list.
    return [];
  }
}
