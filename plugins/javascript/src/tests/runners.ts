import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { DebugError, missingToolchain, noSuchTest, type Environment } from 'debugmcp-plugin-api';
import { MOCHA_VARIABLE, type MochaSelection } from '../injected/preload-config.ts';
import { injected } from '../launch/injected-files.ts';
import { findPackage, nearestPackage, readPackage } from '../launch/packages.ts';
import type { Options } from '../options.ts';
import { patternFor, testTitlesIn } from './titles.ts';

type RunnerName = NonNullable<Options['testRunner']>;

interface TestRequest {
  file: string;
  name: string;
  /** Node's flags that compile the file, for a runner that does not. */
  compiler: string[];
  folder: string;
  forcesColor: boolean;
}

interface Job extends TestRequest {
  /** Absent when all tests are wanted. */
  pattern?: string;
  report: string;
}

interface Runner {
  /** Node's arguments. No time limit is left on, since a test may stand still for long. */
  args(job: Job): string[];
  env?(job: Job): Environment;
  /** Nothing, if the file failed to load. */
  read(report: string): { matched: number; known: string[] } | undefined;
}

const NO_TIME_LIMIT = 2 ** 31 - 1;

const RUNNERS: Record<RunnerName, Runner> = {
  node: {
    args: ({ file, pattern, report, compiler }) => [
      ...compiler,
      ...(pattern ? [`--test-name-pattern=${pattern}`] : []),
      '--test-reporter=spec',
      '--test-reporter-destination=stdout',
      '--test-reporter=tap',
      `--test-reporter-destination=${report}`,
      file,
    ],
    read(report) {
      if (!/^# tests \d+$/m.test(report)) return undefined;
      const results = [
        ...report.matchAll(
          /^ *(?:not )?ok \d+ - (.*?)( # SKIP test name does not match.*)?\n(?: +(?:---|duration_ms.*)\n)*( +type: 'suite')?/gm,
        ),
      ];
      const tests = results.filter(([, , , isSuite]) => !isSuite);
      const known = tests.map(([, title = '']) => title.replace(/\\([#\\])/g, '$1'));
      return { matched: tests.filter(([, , isFiltered]) => !isFiltered).length, known };
    },
  },
  vitest: {
    args: ({ file, pattern, report }) => [
      binOf('vitest', file),
      'run',
      file,
      ...(pattern ? [`--testNamePattern=${pattern}`] : []),
      '--no-file-parallelism',
      '--testTimeout=0',
      '--hookTimeout=0',
      '--coverage.enabled=false',
      '--reporter=default',
      '--reporter=json',
      `--outputFile.json=${report}`,
    ],
    // Vitest colours its output even for a pipe, and its flag against that does not reach the workers.
    env: ({ forcesColor }) => (forcesColor ? {} : { NO_COLOR: '1' }),
    read: readJestReport,
  },
  jest: {
    args: ({ file, pattern, report }) => [
      binOf('jest', file),
      '--runTestsByPath',
      file,
      ...(pattern ? [`--testNamePattern=${pattern}`] : []),
      '--runInBand',
      `--testTimeout=${NO_TIME_LIMIT}`,
      '--coverage=false',
      '--json',
      `--outputFile=${report}`,
    ],
    read: readJestReport,
  },
  mocha: {
    args: ({ file, compiler }) => [
      ...compiler,
      binOf('mocha', file),
      file,
      '--timeout=0',
      '--no-parallel',
      `--require=${injected('mocha')}`,
    ],
    env: ({ file, name, report }) => ({
      [MOCHA_VARIABLE]: JSON.stringify({ file, name, report } satisfies MochaSelection),
    }),
    read: (report) => JSON.parse(report) as { matched: number; known: string[] },
  },
};

/** How to run one test of a file, and afterwards to tell whether there was one of that name. */
export function testRun(
  request: TestRequest,
  chosen: RunnerName | undefined,
): { args: string[]; env?: Environment; errorAfterExit: () => DebugError | undefined } {
  const { name, folder } = request;
  const file = realpathSync(request.file);
  const source = readFileSync(file, 'utf8');
  const runner = RUNNERS[chosen ?? runnerOf(file, source)];
  const report = join(folder, 'test-report');
  const job = { ...request, file, report, pattern: name === '*' ? undefined : patternFor(name, source) };
  const errorAfterExit = (): DebugError | undefined => {
    const result = existsSync(report) ? runner.read(readFileSync(report, 'utf8')) : undefined;
    return result?.matched === 0 ? noSuchTest(name, [...result.known, ...testTitlesIn(source)]) : undefined;
  };
  return { args: runner.args(job), env: runner.env?.(job), errorAfterExit };
}

/** By what the file imports, then by the package's `test` script, then by what is installed. */
function runnerOf(file: string, source: string): RunnerName {
  const imports = (name: string): boolean => new RegExp(`(from|require\\(|import\\()\\s*["']${name}["']`).test(source);
  if (imports('node:test')) return 'node';
  if (imports('@jest/globals')) return 'jest';
  const others = ['vitest', 'jest', 'mocha'] as const;
  const script = nearestPackage(file)?.scripts?.test ?? '';
  const found =
    others.find(imports) ??
    others.find((name) => script.includes(name)) ??
    others.find((name) => findPackage(name, file));
  if (found) return found;
  const cause = `${file} does not import node:test, and none of Vitest, Jest and Mocha is installed above it`;
  throw new DebugError('missing_toolchain', cause, 'Run npm install, or name one in adapterLaunchConfig.testRunner.');
}

function binOf(name: string, file: string): string {
  const folder = findPackage(name, file);
  const bin = folder && readPackage(folder)?.bin;
  const script = typeof bin === 'object' ? bin[name] : bin;
  if (folder && script) return join(folder, script);
  throw missingToolchain({ what: name, lookedIn: [`each node_modules above ${file}`], install: 'Run npm install.' });
}

/** Vitest writes Jest's format. */
function readJestReport(report: string): ReturnType<Runner['read']> {
  const { testResults } = JSON.parse(report) as {
    testResults: { assertionResults: { title: string; status: string }[] }[];
  };
  const tests = testResults.flatMap(({ assertionResults }) => assertionResults);
  const ran = tests.filter(({ status }) => status === 'passed' || status === 'failed');
  return tests.length > 0 ? { matched: ran.length, known: tests.map(({ title }) => title) } : undefined;
}
