import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { missingToolchain, noSuchTest } from 'debugmcp-plugin-api';
import { unescape } from '../expressions/literals.ts';
import type { DeclaredMethod } from '../sources/outline.ts';
import { declaredPackage, readSource } from '../sources/source-text.ts';
import { readOutline } from '../sources/sources.ts';
import { compile } from './compile.ts';
import { RUNTIME, runTool, type Project } from './project.ts';
import type { BuildContext } from './build-context.ts';

export interface Tests {
  framework: 'Jupiter' | 'JUnit4';
  /** With the JVM's names for their classes. */
  methods: { className: string; name: string }[];
  /** For `*` or a class: whole classes run, with the tests that they inherit. */
  isWholeClass: boolean;
}

const TEST_ANNOTATIONS = ['Test', 'ParameterizedTest', 'RepeatedTest', 'TestFactory', 'TestTemplate'];

/** Where Debian's packages put JUnit. */
const SYSTEM_FOLDER = '/usr/share/java';
const SYSTEM_JARS = {
  JUnit4: ['junit4', 'hamcrest', 'hamcrest-core'],
  Jupiter: [
    ...['api', 'engine', 'params'].map((part) => `junit-jupiter-${part}`),
    ...['commons', 'engine', 'launcher'].map((part) => `junit-platform-${part}`),
    ...['events', 'schema'].map((part) => `open-test-reporting-${part}`),
    'opentest4j',
    'apiguardian-api',
    'univocity-parsers',
  ],
};

/** Finds the tests in a file that a name means: `method`, `Class.method`, `Class#method`, a display name, a class or `*`. */
export async function selectTests(file: string, wanted: string): Promise<Tests> {
  const text = readSource(file) ?? '';
  const all = ((await readOutline(file))?.methods ?? []).filter(({ annotations }) =>
    TEST_ANNOTATIONS.some((name) => annotations.has(name)),
  );
  const prefix = declaredPackage(text).replace(/.$/, '$&.');
  const named = all.filter((method) => namesOf(method, prefix).includes(wanted));
  const isInSuite = ({ classes }: DeclaredMethod): boolean =>
    classes.some((_, depth) => classNames(classes.slice(0, depth + 1), prefix).includes(wanted));
  const chosen = named.length > 0 ? named : all.filter((method) => wanted === '*' || isInSuite(method));
  if (chosen.length === 0)
    throw noSuchTest(wanted, [
      ...new Set(all.flatMap((method) => [method.name, ...displayName(method), ...method.classes])),
    ]);
  return {
    framework: text.includes('org.junit.jupiter') ? 'Jupiter' : 'JUnit4',
    methods: chosen.map(({ classes, name }) => ({ className: prefix + classes.join('$'), name })),
    isWholeClass: named.length === 0,
  };
}

/** For a test that belongs to no project, and was given no class path. */
export function systemJUnit({ framework }: Tests): string[] {
  const jars = SYSTEM_JARS[framework].map((name) => join(SYSTEM_FOLDER, `${name}.jar`));
  if (existsSync(jars[0] ?? '')) return jars.filter((jar) => existsSync(jar));
  const install = `Give JUnit's jars as classpath in adapterLaunchConfig, or on Debian: apt-get install ${framework === 'Jupiter' ? 'junit5' : 'junit4'}`;
  throw missingToolchain({
    what: 'JUnit',
    lookedIn: ['a Maven or Gradle project', 'CLASSPATH', SYSTEM_FOLDER],
    install,
  });
}

/** Adds our runner to the tests' class path, compiled against their own JUnit. */
export async function prepareTests(
  { framework, methods, isWholeClass }: Tests,
  built: { classpath: string[]; project: Project | undefined },
  builder: BuildContext,
): Promise<{ classpath: string[]; args: string[] }> {
  const launcher = framework === 'Jupiter' ? await missingLauncher(built.classpath, built.project, builder) : [];
  const classpath = [...built.classpath, ...launcher];
  const jars = classpath.filter((entry) => /(\.jar|\*)$/i.test(entry));
  const file = join(RUNTIME, 'debugmcp', `${framework}Runner.java`);
  const runner = await compile({ file, classpath: jars, flags: ['-proc:none'] }, builder);
  const selectors = methods.map(({ className, name }) => (isWholeClass ? className : `${className}#${name}`));
  return { classpath: [...classpath, runner.classes], args: [`debugmcp.${framework}Runner`, ...new Set(selectors)] };
}

/** Projects seldom name the launcher, because Maven fetches the one that fits when it runs their tests. */
async function missingLauncher(
  classpath: string[],
  project: Project | undefined,
  builder: BuildContext,
): Promise<string[]> {
  const commons = classpath.find((entry) => basename(entry).startsWith('junit-platform-commons'));
  if (!commons || classpath.some((entry) => basename(entry).startsWith('junit-platform-launcher'))) return [];
  const version = /-(\d.*|debian)\.jar$/.exec(basename(commons))?.[1];
  const needsEngine = !classpath.some((entry) => basename(entry).startsWith('junit-jupiter-engine'));
  const beside = commons.replaceAll('junit-platform-commons', 'junit-platform-launcher');
  if (!existsSync(beside) && project?.tool === 'Maven' && !needsEngine) {
    const artifact = `-Dartifact=org.junit.platform:junit-platform-launcher:${version}`;
    await runTool(project, ['--batch-mode', '--quiet', '--non-recursive', 'dependency:get', artifact], builder);
  }
  if (existsSync(beside) && !needsEngine) return [beside];
  const what = needsEngine ? 'org.junit.jupiter:junit-jupiter-engine' : 'org.junit.platform:junit-platform-launcher';
  throw missingToolchain({ what, lookedIn: ["the tests' class path"], install: "Add it to the tests' dependencies." });
}

function displayName({ annotations }: DeclaredMethod): string[] {
  const literal = /^"(.*)"$/s.exec(annotations.get('DisplayName') ?? '')?.[1];
  return literal ? [unescape(literal)] : [];
}

function classNames(classes: string[], packagePrefix: string): string[] {
  const nested = [classes.join('.'), classes.join('$')];
  return [...classes.slice(-1), ...nested, ...nested.map((each) => packagePrefix + each)];
}

function namesOf(method: DeclaredMethod, packagePrefix: string): string[] {
  const { classes, name } = method;
  const owners = classNames(classes, packagePrefix);
  const names = [name, ...owners.flatMap((owner) => [`${owner}.${name}`, `${owner}#${name}`])];
  return [...names, ...names.map((each) => `${each}()`), ...displayName(method)];
}
