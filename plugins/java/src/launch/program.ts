import { existsSync, statSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { DebugError, type Context, type ProgramRequest } from 'debugmcp-plugin-api';
import { parseArgsStringToArgv } from 'string-argv';
import type { Options } from '../options.ts';
import { findSource } from '../sources/find-source.ts';
import { isJavaFile, keyOfFile, sourceRootOf } from '../sources/tree.ts';
import type { Jdk } from '../toolchain.ts';
import { compile } from './compile.ts';
import { prepareTests, selectTests, systemJUnit } from './junit.ts';
import { buildProject, findProject } from './project.ts';
import type { BuildContext } from './build-context.ts';

export interface Program {
  /** All of the `java` command's arguments, but for the debug agent. */
  args: string[];
  sourceFolders: string[];
  /** Sources that it is known to be made of. */
  sourceFiles: string[];
  testMethods?: string[];
  isSourceMode?: boolean;
}

interface RunSettings extends Pick<ProgramRequest, 'args' | 'test'> {
  classpath: string[];
  vmArgs: string[];
  /** The user has given the whole class path, so no build tool is asked for it. */
  skipsProject: boolean;
}

/** How launch.json asks for the class path of the project. */
const PROJECT_CLASSPATH = /^\$(Auto|Runtime|Test)$/;

/** Works out what to run, and builds it if need be. */
export async function programFor(
  request: Omit<ProgramRequest, 'scope'>,
  jdk: Jdk,
  context: Context<Options>,
): Promise<Program> {
  const { cwd, env, args, test } = request;
  const { classpath: entries = env.CLASSPATH ?? [], vmArgs: words = [], sourcePaths = [] } = context.options;
  const classpath = [entries]
    .flat()
    .flatMap((each) => each.split(delimiter))
    .filter((entry) => entry && !PROJECT_CLASSPATH.test(entry))
    .map((entry) => resolve(cwd, entry));
  const source = await sourceOfMainClass(request, context.options);
  const [path, mainClass] = source ? [source] : [request.program, context.options.mainClass];
  const vmArgs = typeof words === 'string' ? parseArgsStringToArgv(words) : words;
  const extraFolders = sourcePaths.map((folder) => resolve(cwd, folder));
  if (test && (mainClass || !path || !isJavaFile(path))) {
    throw new DebugError('invalid_argument', "`test` needs the test's .java file as `scriptPath`, and no mainClass.");
  }

  if (mainClass) {
    const jar = path && isJar(path) ? [path] : [];
    const all = [...jar, ...classpath];
    const sourceFiles = path && isJavaFile(path) ? [path] : [];
    return {
      args: [...vmArgs, ...(all.length > 0 ? ['-cp', all.join(delimiter)] : []), ...launcherWords(mainClass), ...args],
      sourceFolders: [...extraFolders, ...sourceFoldersNear(path ?? cwd), cwd],
      sourceFiles,
    };
  }
  if (path && isJar(path)) {
    if (context.options.classpath)
      context.warn('`classpath` is ignored with a jar, as by java -jar. Give mainClass too.');
    return {
      args: [...vmArgs, '-jar', path, ...args],
      sourceFolders: [...extraFolders, ...sourceFoldersNear(path), cwd],
      sourceFiles: [],
    };
  }
  if (path && jdk.scriptArgs && !isJavaFile(path)) {
    const libraries = context.options.classpath ? ['-cp', classpath.join(delimiter)] : [];
    return {
      args: [...vmArgs, ...libraries, ...jdk.scriptArgs, path, ...args],
      sourceFolders: extraFolders,
      sourceFiles: [path],
      isSourceMode: true,
    };
  }
  if (!path || !isJavaFile(path)) {
    const next = 'Give a .java file or a jar as `scriptPath`, or mainClass and classpath in adapterLaunchConfig.';
    throw new DebugError('invalid_argument', `${path ? `Java cannot run ${path}` : 'Nothing says what to run'}`, next);
  }
  const skipsProject = context.options.classpath !== undefined && classpath.length > 0 && !asksForProject(entries);
  const program = await fromSource(path, { classpath, vmArgs, args, test, skipsProject }, { jdk, context, cwd, env });
  return { ...program, sourceFolders: [...program.sourceFolders, ...extraFolders] };
}

function asksForProject(classpath: string | string[]): boolean {
  return [classpath].flat().some((entry) => PROJECT_CLASSPATH.test(entry));
}

/** launch.json names a main class, or its file, and leaves it to the editor to build that. */
async function sourceOfMainClass(
  { program, cwd, env }: Omit<ProgramRequest, 'scope'>,
  options: Options,
): Promise<string | undefined> {
  const { mainClass, classpath = env.CLASSPATH } = options;
  if (!mainClass || program || (classpath && !asksForProject(classpath))) return undefined;
  if (existsSync(resolve(cwd, `${mainClass.replaceAll('.', '/')}.class`))) return undefined;
  const found = isJavaFile(mainClass) ? resolve(cwd, mainClass) : await findSource(mainClass, [cwd]);
  return found && isJavaFile(found) && existsSync(found) ? found : undefined;
}

async function fromSource(file: string, settings: RunSettings, builder: BuildContext): Promise<Program> {
  const tests = settings.test ? await selectTests(file, settings.test) : undefined;
  const project = settings.skipsProject ? undefined : findProject(file);
  const libraries = tests && !project && settings.classpath.length === 0 ? systemJUnit(tests) : settings.classpath;
  const compiled = project
    ? undefined
    : await compile({ file, classpath: libraries, flags: compilerFlags(settings, builder) }, builder);
  const classpath = [
    ...(project ? await buildProject(project, builder) : []),
    ...(compiled ? [compiled.classes] : []),
    ...libraries,
  ];

  const className = (keyOfFile(file) ?? '').replace(/\.java$/, '').replaceAll('/', '.');
  const run = tests
    ? await prepareTests(tests, { classpath, project }, builder)
    : { classpath, args: [compiled?.mainClass ?? className, ...settings.args] };
  return {
    args: [...(tests ? ['-ea'] : []), ...settings.vmArgs, '-cp', run.classpath.join(delimiter), ...run.args],
    sourceFolders: [sourceRootOf(file), ...(project ? [project.module, project.root] : [])],
    sourceFiles: compiled?.sources ?? [file],
    testMethods: tests?.methods.map(({ name }) => name),
  };
}

/** A preview feature has to be switched on for the compiler too. */
function compilerFlags({ vmArgs }: RunSettings, { jdk }: BuildContext): string[] {
  return vmArgs.includes('--enable-preview') ? ['--enable-preview', '--release', String(parseInt(jdk.version))] : [];
}

/** `module/class` is how a class in a named module is written. */
function launcherWords(mainClass: string): string[] {
  if (/^[-@]/.test(mainClass))
    throw new DebugError('invalid_argument', `${mainClass} is not a class`, 'Give it in vmArgs.');
  return mainClass.includes('/') ? ['--module', mainClass] : [mainClass];
}

function sourceFoldersNear(path: string): string[] {
  if (statSync(path).isDirectory()) return [path];
  if (isJavaFile(path)) return [sourceRootOf(path)];
  // Maven and Gradle put a jar into a folder of the module that it was built from.
  return [dirname(path).replace(/[\\/](target|build[\\/]libs)$/, '')];
}

function isJar(path: string): boolean {
  return /\.jar$/i.test(path);
}
