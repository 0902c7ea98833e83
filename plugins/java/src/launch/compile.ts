import { isUtf8 } from 'node:buffer';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import {
  buildFailure,
  cachedBuild,
  DebugError,
  decodeText,
  digest,
  missingToolchain,
  type RunResult,
} from 'debugmcp-plugin-api';
import { parseClassFile, type ClassFile } from '../class-file.ts';
import { packageOf } from '../mirrors/type-names.ts';
import { sourceKey, withoutComments } from '../sources/source-text.ts';
import { filesUnder, isJavaFile, keyOfFile, sourceRootOf } from '../sources/tree.ts';
import { INSTALL } from '../toolchain.ts';
import { BUILDS_KEPT, stampsOf } from './cache.ts';
import { buildEnvironment, type BuildContext } from './build-context.ts';

export interface CompileJob {
  file: string;
  classpath: string[];
  flags?: string[];
}

export interface Compiled {
  classes: string;
  /** The file's class that has a `main`. */
  mainClass?: string;
  sources: string[];
}

/** What the cache keeps of a compile. Its paths are relative to the source root, so a copy of the tree finds it too. */
interface CachedCompile {
  mainClass?: string;
  sources: string[];
}

const UNMAPPABLE = 'unmappable character';
/** A compiler that runs for a second gains nothing from the optimising JIT or a parallel collector. */
export const QUICK_START = ['-J-XX:TieredStopAtLevel=1', '-J-XX:+UseSerialGC', '-J-XX:-UsePerfData'];

/** Compiles a file and the sources that it needs, outside the user's tree. Unchanged sources are compiled once. */
export async function compile(job: CompileJob, builder: BuildContext): Promise<Compiled> {
  const root = sourceRootOf(job.file);
  const { javac, version } = builder.jdk;
  const libraries = stampsOf(await filesOn(job.classpath));
  const pathsOf = ({ sources }: CachedCompile): string[] => sources.map((each) => join(root, each));
  const { folder, result } = await cachedBuild<CachedCompile>(
    {
      key: digest(javac, version, job.flags, relative(root, job.file), await readFile(job.file), libraries),
      keep: BUILDS_KEPT,
      async build(output) {
        const cached = await build(job, root, output, builder);
        return { result: cached, inputs: pathsOf(cached) };
      },
      fingerprint: (cached) => fingerprintOf(pathsOf(cached)),
    },
    builder.context,
  );
  return { classes: folder, mainClass: result.mainClass, sources: pathsOf(result) };
}

async function build(job: CompileJob, root: string, output: string, builder: BuildContext): Promise<CachedCompile> {
  builder.context.progress(`Compiling ${basename(job.file)}`);
  let originals = new Map([[keyOfFile(job.file) ?? '', job.file]]);
  let result = await runJavac({ ...job, root, output }, builder);
  const copy = isClean(result) ? undefined : await normalizedCopy(job.file, root, builder);
  if (copy) {
    originals = copy.originals;
    result = await runJavac({ ...job, ...copy, output }, builder);
    for (const [key, path] of originals) result.stderr = result.stderr.replaceAll(join(copy.root, key), path);
  }
  if (!isClean(result)) throw failureOf(result);

  const classes = await classesIn(output);
  const keyOf = ({ name, sourceFile = '' }: ClassFile): string => sourceKey(packageOf(name), sourceFile);
  const sources = [
    ...new Set([job.file, ...classes.map((each) => originals.get(keyOf(each)) ?? join(root, keyOf(each)))]),
  ];
  const own = classes.filter((each) => keyOf(each) === keyOfFile(job.file));
  const namesake = own.find(({ name }) => `.${name}.java`.endsWith(`.${basename(job.file)}`));
  const mainClass = [namesake, ...own].find((each) => each?.methods.some(({ name }) => name === 'main'))?.name;
  return { mainClass, sources: sources.map((path) => relative(root, path)) };
}

async function runJavac(job: CompileJob & { root: string; output: string }, builder: BuildContext): Promise<RunResult> {
  const { jdk, context, cwd } = builder;
  if (!jdk.javac) throw missingToolchain({ what: 'javac', lookedIn: [dirname(jdk.java)], install: INSTALL });
  const classpath = [...job.classpath, job.output].join(delimiter);
  const paths = ['-d', job.output, '-sourcepath', job.root, '-cp', classpath];
  const args = [
    ...QUICK_START,
    '-g',
    '-nowarn',
    '-encoding',
    'UTF-8',
    '-Xprefer:source',
    ...(job.flags ?? []),
    ...paths,
    job.file,
  ];
  // Searching for annotation processors takes time, and without libraries there are none.
  if (job.classpath.length === 0) args.unshift('-proc:none');
  return context.run(jdk.javac, args, { cwd, env: buildEnvironment(builder) });
}

function failureOf({ stdout, stderr }: RunResult): DebugError {
  const failure = buildFailure('javac failed', stdout + stderr);
  if (!stderr.includes(UNMAPPABLE)) return failure;
  const advice =
    'Save that file as UTF-8, or compile it yourself and give mainClass and classpath in adapterLaunchConfig.';
  return new DebugError(failure.code, failure.cause, advice);
}

/** Some versions report a character that they cannot decode as an error, and succeed all the same. */
function isClean({ exitCode, stderr }: RunResult): boolean {
  return exitCode === 0 && !stderr.includes(UNMAPPABLE);
}

/**
 * javac takes no byte order mark, one encoding for all files, and only files that lie where their packages say. This
 * makes such a copy of the sources, or nothing if they are like that already.
 */
async function normalizedCopy(
  file: string,
  original: string,
  { context }: BuildContext,
): Promise<{ root: string; file: string; originals: Map<string, string> } | undefined> {
  // Where two files claim one place, the nearer wins.
  const paths = [file, ...(await filesUnder([original], isJavaFile))].reverse();
  const originals = new Map(paths.map((path) => [keyOfFile(path) ?? '', path]));
  originals.delete('');
  const files = [];
  for (const [key, path] of originals) files.push({ key, path, bytes: await readFile(path) });
  const isNormal = files.every(
    ({ key, path, bytes }) => path === join(original, key) && isUtf8(bytes) && bytes[0] !== 0xef,
  );
  if (isNormal) return undefined;

  const root = join(await context.tempDir(), 'sources');
  for (const { key, bytes } of files) {
    await mkdir(dirname(join(root, key)), { recursive: true });
    const text = decodeText(bytes);
    // Bytes that are not UTF-8 do no harm in a comment. Elsewhere they stay, for javac to report.
    const isLossy = !isUtf8(bytes) && withoutComments(text).includes('\ufffd');
    await writeFile(join(root, key), isLossy ? bytes : text);
  }
  return { root, file: join(root, keyOfFile(file) ?? ''), originals };
}

async function classesIn(folder: string): Promise<ClassFile[]> {
  const paths = await filesUnder([folder], (name) => name.endsWith('.class'));
  const classes = await Promise.all(paths.sort().map(async (path) => parseClassFile(await readFile(path))));
  return classes.filter((each) => each !== undefined);
}

/** The sources' contents, and their neighbours' names, since a new class can hide an imported one. */
async function fingerprintOf(paths: string[]): Promise<string> {
  const listings = [...new Set(paths.map(dirname))].map(async (folder) =>
    (await readdir(folder).catch(() => [])).filter(isJavaFile).sort(),
  );
  return digest(...(await Promise.all([...paths.map((path) => readFile(path).catch(() => 'gone')), ...listings])));
}

/** The compiler copies constants out of libraries, so a change there counts too. */
async function filesOn(classpath: string[]): Promise<string[]> {
  const isCode = (name: string): boolean => /\.(class|jar)$/i.test(name);
  const folders = classpath.map((entry) => entry.replace(/\*$/, ''));
  return [...classpath.filter(isCode), ...(await filesUnder(folders, isCode))];
}
