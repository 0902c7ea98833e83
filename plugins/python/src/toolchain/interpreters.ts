import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  DebugError,
  findExecutable,
  stampOf,
  upwardsFrom,
  type Context,
  type Environment,
  type Target,
} from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import { runtimeText } from '../runtime.ts';

export interface Interpreter {
  executable: string;
  version: [major: number, minor: number, patch: number];
  debugpy: { home: string; version: string } | null;
}

const IS_WINDOWS = process.platform === 'win32';
const INSTALL_PYTHON = 'Install Python 3.8 or later, or name one in `executablePath` of create_debug_session.';

/** Only answers that found debugpy are kept, since a user who lacks it is about to install it. */
const known = new Map<string, Interpreter>();

/** The interpreter that the project would be run with. */
export async function chooseInterpreter(target: Target, context: Context<Options>): Promise<Interpreter> {
  const { env } = target;
  const named = target.executablePath ?? context.options.python ?? env.PYTHON_PATH;
  const usual = [...environmentsOf(target).map(interpreterIn), ...(await pythonsOnPath(env, context))];
  const candidates = named ? [named] : [...(await fromShebang(target, context)), ...usual];
  const lookedIn = named ? [named] : ['VIRTUAL_ENV', `.venv and venv from ${target.cwd} up`, 'CONDA_PREFIX', 'PATH'];
  const path = await findExecutable({ what: 'Python', candidates, env, lookedIn, install: INSTALL_PYTHON }, context);
  return inspect(path, target, context);
}

/** On Windows, Python's pipes would get an old code page, where a terminal takes any character. */
export function withUtf8Streams(env: Environment): Environment {
  return IS_WINDOWS ? { PYTHONIOENCODING: 'utf-8', ...env } : env;
}

/** An interpreter that the user chose overrules the program's `#!` line. */
export function usesShebang({ shebang, executablePath, env }: Target, options: Options): boolean {
  return !(executablePath ?? options.python ?? env.PYTHON_PATH) && /^python[\d.]*$/.test(basename(shebang?.[0] ?? ''));
}

/** A name without a folder is looked up as if the project's environment were active. */
async function fromShebang(target: Target, context: Context<Options>): Promise<string[]> {
  const [name] = target.shebang ?? [];
  // On Windows, `python3` is the Store's, and a path such as /usr/bin/python3 was meant for another system.
  if (!name || IS_WINDOWS || !usesShebang(target, context.options)) return [];
  const inEnvironments = environmentsOf(target).map((each) => join(dirname(interpreterIn(each)), name));
  const candidates = name === basename(name) ? [...inEnvironments, name] : [name];
  const found = (await Promise.all(candidates.map((each) => context.which(each, target.env)))).flat();
  if (found.length === 0)
    context.warn(`The program's first line names ${name}, which was not found, so another Python runs it.`);
  return found;
}

/** Every interpreter within reach, for borrowing debugpy from. */
export async function allInterpreters(target: Target, context: Context): Promise<Interpreter[]> {
  const search = (env: Environment): Promise<string[]>[] =>
    [...environmentsOf({ ...target, env }).map(interpreterIn), ...namesOnPath()].map((name) =>
      context.which(name, env),
    );
  const paths = new Set((await Promise.all([...search(target.env), ...search(process.env)])).flat());
  const answers = await Promise.allSettled([...paths].map((path) => inspect(path, target, context)));
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
}

function environmentsOf({ env, program, cwd }: Target): string[] {
  const folders = [...(program ? upwardsFrom(dirname(program)) : []), ...upwardsFrom(cwd)];
  const local = folders.flatMap((folder) => [join(folder, '.venv'), join(folder, 'venv')]).filter(isOwnEnvironment);
  return [env.VIRTUAL_ENV, ...local, env.CONDA_PREFIX].flatMap((folder) => folder || []);
}

/** The search goes up through shared folders such as /tmp, where anyone could plant one. */
function isOwnEnvironment(folder: string): boolean {
  if (!existsSync(join(folder, 'pyvenv.cfg')) && !existsSync(join(folder, 'conda-meta'))) return false;
  const { uid } = statSync(folder);
  const isShared = !IS_WINDOWS && (statSync(dirname(folder)).mode & 0o002) !== 0;
  return !isShared || uid === process.getuid?.();
}

function interpreterIn(environment: string): string {
  if (!IS_WINDOWS) return join(environment, 'bin', 'python');
  return join(environment, existsSync(join(environment, 'conda-meta')) ? '' : 'Scripts', 'python.exe');
}

/** Windows comes with a `python` that only opens its Store, unless Python was installed from there. So that one is last. */
async function pythonsOnPath(env: Environment, context: Context): Promise<string[]> {
  if (!IS_WINDOWS) return namesOnPath();
  const paths = (await Promise.all(namesOnPath().map((name) => context.which(name, env)))).flat();
  const isOfStore = (path: string): number => Number(/\\WindowsApps\\/i.test(path));
  return paths.toSorted((a, b) => isOfStore(a) - isOfStore(b));
}

function namesOnPath(): string[] {
  return IS_WINDOWS ? ['python', 'py'] : ['python3', 'python'];
}

async function inspect(path: string, { cwd, env }: Target, context: Context): Promise<Interpreter> {
  // A version manager's shim picks its interpreter by folder and environment.
  const key = JSON.stringify([path, stampOf(path), cwd, env]);
  const cached = known.get(key);
  if (cached?.debugpy && existsSync(join(cached.debugpy.home, 'debugpy'))) return cached;

  const { stdout, stderr } = await context.run(path, ['-c', runtimeText('probe')], { cwd, env, timeout: 30_000 });
  const answer = stdout.split('\n').findLast((line) => line.startsWith('{"executable"'));
  const interpreter = answer ? (JSON.parse(answer) as Interpreter) : undefined;
  if (!interpreter || interpreter.version[1] < 8) {
    const cause = interpreter
      ? `is Python ${interpreter.version.join('.')}`
      : `did not run as Python 3: ${stderr.trim().slice(-300)}`;
    throw new DebugError('missing_toolchain', `${path} ${cause}`, INSTALL_PYTHON);
  }
  if (known.size > 100) known.clear();
  known.set(key, interpreter);
  return interpreter;
}
