import { basename, dirname } from 'node:path';
import { noSuchTest, type DebugError } from 'debugmcp-plugin-api';
import { assertionTraps } from '../engine/assertions.ts';
import { readText, scopeOf, type Trap } from '../engine/failures.ts';
import type { Options } from '../options.ts';
import { isFolder } from '../recognize.ts';
import { escapeRegExp } from '../values/values.ts';
import { goFilesIn } from './sources.ts';

export interface TestRun {
  args: string[];
  /** The test function that runs first. */
  entry: string;
  /** The whole name, as Go gives it, if it is a subtest's. */
  subtest?: string;
  traps: Trap[];
  /** Once the program has ended: the error, if the name matched nothing. */
  verdict(): DebugError | undefined;
}

const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)(?!\p{Ll})[\p{L}\p{N}_]*)\s*\(/gmu;

export function testNameOf(program: string, test: string | undefined, { mode }: Options): string | undefined {
  return test ?? (mode === 'test' || program.endsWith('_test.go') ? '*' : undefined);
}

/** How to run one test of a file or a package, a subtest as `TestName/its name`, or all of them for `*`. */
export function planTests(program: string, name: string, args: string[]): TestRun {
  const known = testsIn(program);
  const [top = '', ...subtest] = name.split('/');
  const chosen = name === '*' ? known : known.filter((each) => each === top);
  if (!chosen[0]) throw noSuchTest(name, known);
  const levels = [chosen.map(escapeRegExp).join('|'), ...subtest.map((part) => escapeRegExp(asGoNamesIt(part)))];
  const subtests = subtest.length > 0 ? watchSubtests(name) : undefined;
  return {
    args: [`-test.run=${levels.map((level) => `^(${level})$`).join('/')}`],
    entry: chosen[0],
    subtest: subtests && asGoNamesIt(name),
    traps: [...assertionTraps(args), ...(subtests ? [subtests.trap] : [])],
    verdict: () => subtests?.verdict(),
  };
}

function testsIn(program: string): string[] {
  const files = isFolder(program)
    ? goFilesIn(program)
    : goFilesIn(dirname(program)).filter(({ name }) => name === basename(program));
  return files
    .filter(({ name }) => name.endsWith('_test.go'))
    .flatMap(({ text }) => [...text.matchAll(TEST_FUNCTION)].map(([, name]) => name ?? ''))
    .filter((name) => name !== 'TestMain');
}

function asGoNamesIt(name: string): string {
  return name.replace(/\s/g, '_');
}

/** Subtests get their names as the program runs, so only then can a wrong name be told. */
function watchSubtests(name: string): { trap: Trap; verdict(): DebugError | undefined } {
  const wanted = asGoNamesIt(name);
  const seen: string[] = [];
  const onHit: Trap['onHit'] = async (thread, delve) => {
    const [parent, own] = await Promise.all(['t.name', 'name'].map((each) => readText(delve, scopeOf(thread), each)));
    if (parent) seen.push(asGoNamesIt(`${parent}/${own}`));
    return undefined;
  };
  // Go numbers subtests that have the same name.
  const ran = (): boolean => seen.some((each) => `${each}/`.startsWith(`${wanted.replace(/#\d+$/, '')}/`));
  return {
    trap: { functionName: 'testing.(*T).Run', onHit },
    verdict: () => (ran() ? undefined : noSuchTest(wanted, seen)),
  };
}
