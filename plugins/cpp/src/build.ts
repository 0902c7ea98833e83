import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { cachedBuild, compile, findTool, inputsOf, type Tool } from 'debugmcp-native';
import { DebugError, type Context, type ProgramRequest, type Target } from 'debugmcp-plugin-api';
import type { Options } from './options.ts';

export type Compiler = Tool;

/** Flags that bring in no file and no search path, so that the compiler's own list of inputs is the whole. */
const SELF_CONTAINED = /^-([DUOg]|std=|W[^,]*$|f[\w-]+$|fsanitize=|pthread$|lm$|pedantic)/;
const SEARCH_PATHS = [
  'CPATH',
  'C_INCLUDE_PATH',
  'CPLUS_INCLUDE_PATH',
  'LIBRARY_PATH',
  'COMPILER_PATH',
  'GCC_EXEC_PREFIX',
];
const UNREPEATABLE = /__(DATE|TIME|TIMESTAMP)__|__has_include|\.incbin/;

export function isSource(path: string): boolean {
  return /\.(c|cc|cpp|cxx|c\+\+)$/i.test(path);
}

export function findCompiler(
  { program = '', executablePath, env }: Pick<Target, 'program' | 'executablePath' | 'env'>,
  context: Context<Options>,
): Promise<Compiler> {
  const isPlainC = [program, ...(context.options.sources ?? [])].every(isC);
  const chosen = executablePath ?? (isPlainC ? env.CC : env.CXX)?.match(/^\S+$/)?.[0];
  const names = chosen ? [chosen] : isPlainC ? ['cc', 'gcc', 'clang'] : ['c++', 'g++', 'clang++'];
  const install =
    'Install one (apt install g++, or xcode-select --install), or give a built executable as `scriptPath`.';
  return findTool({ what: `A ${isPlainC ? 'C' : 'C++'} compiler`, names, install, env }, context);
}

/** Compiles outside the user's tree, and returns the executable. */
export async function build(
  request: Omit<ProgramRequest, 'scope'>,
  compiler: Compiler,
  context: Context<Options>,
): Promise<string> {
  const { program = '', env } = request;
  const { compilerFlags = [] } = context.options;
  const cwd = dirname(program);
  const sources = [
    ...new Set([program, ...(context.options.sources ?? []).map((path) => findSource(path, [cwd, request.cwd]))]),
  ];
  // Clang otherwise leaves out the types that it expects the standard library to describe.
  const ofClang = /clang/i.test(compiler.version) ? ['-fstandalone-debug', '-fdebug-macro'] : [];
  const flags = ['-g3', '-O0', ...ofClang, ...compilerFlags];
  const name = `${parse(program).name}${process.platform === 'win32' ? '.exe' : ''}`;
  const run = (args: string[]): Promise<string> => compile(compiler.path, args, { cwd, env }, context);

  const folder = await cachedBuild(
    {
      // A new header beside a source could hide one of the system's.
      key: [compiler, sources, flags, sources.map((source) => headersBeside(source))],
      async build(into) {
        context.progress(`Compiling ${basename(program)}`);
        const objects = sources.map((source, index) => ({ source, object: join(into, `${index}.o`) }));
        for (const { source, object } of objects) {
          const own =
            isC(source) && !sources.every(isC)
              ? ['-x', 'c', ...flags.filter((flag) => !/^-std=.*\+\+/.test(flag))]
              : flags;
          await run([...own, '-MD', '-MF', `${object}.d`, '-c', source, '-o', object]);
        }
        await run([...objects.map(({ object }) => object), '-o', join(into, name), ...flags, '-pthread', '-lm']);
        // On macOS the debug information stays in the objects, which the executable names by their paths.
        if (process.platform === 'darwin') return undefined;
        const inputs = objects.flatMap(({ object }) => inputsOf(readFileSync(`${object}.d`, 'utf8'), cwd));
        for (const { object } of objects) rmSync(object);
        const isCertain =
          compilerFlags.every((flag) => SELF_CONTAINED.test(flag)) &&
          !SEARCH_PATHS.some((variable) => env[variable]) &&
          !inputs.some((path) => !/\/(usr|include)\//.test(path) && UNREPEATABLE.test(readFileSync(path, 'latin1')));
        return isCertain ? [compiler.path, ...inputs] : undefined;
      },
    },
    context,
  );
  return join(folder, name);
}

function isC(path: string): boolean {
  return path.endsWith('.c');
}

function headersBeside(source: string): string[] {
  return readdirSync(dirname(source)).filter((name) => /\.(h\w*|inc|gch)$|^[^.]+$/.test(name));
}

function findSource(given: string, folders: string[]): string {
  const path = folders.map((folder) => resolve(folder, given)).find((each) => existsSync(each));
  if (path) return path;
  throw new DebugError('file_not_found', `${given} is not in ${[...new Set(folders)].join(' or ')}`, 'Fix `sources`.');
}
