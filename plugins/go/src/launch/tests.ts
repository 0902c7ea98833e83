import { basename, dirname } from 'node:path';
import { noSuchTest, type DebugError } from 'debugmcp-plugin-api';
import type { Delve } from '../delve/client.ts';
import { readText, scopeOf, type Trap } from '../engine/failures.ts';
import { isFolder } from '../recognize.ts';
import { PREVIEW } from '../values/preview.ts';
import { escapeRegExp } from '../values/values.ts';
import { goFilesIn } from './sources.ts';

export interface TestRun {
  args: string[];
  /** The test function that runs first. */
  entry: string;
  traps: Trap[];
  /** Once the program has ended: the error, if the name matched nothing. */
  verdict(): DebugError | undefined;
}

const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)(?!\p{Ll})[\p{L}\p{N}_]*)\s*\(/gmu;
const MESSAGE_BYTES = 2048;

/** How to run one test of a file or a package, a subtest as `TestName/its name`, or all of them for `*`. */
export function planTests(program: string, name: string): TestRun {
  const known = testsIn(program);
  const [top = '', ...subtest] = name.split('/');
  const chosen = name === '*' ? known : known.filter((each) => each === top);
  if (!chosen[0]) throw noSuchTest(name, known);
  const levels = [chosen.map(escapeRegExp).join('|'), ...subtest.map((part) => escapeRegExp(asGoNamesIt(part)))];
  const subtests = subtest.length > 0 ? watchSubtests(name) : undefined;
  return {
    args: [`-test.run=${levels.map((level) => `^(${level})$`).join('/')}`],
    entry: chosen[0],
    traps: [failedAssertion, ...(subtests ? [subtests.trap] : [])],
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

/** Every way to fail a test ends in this call. */
const failedAssertion: Trap = {
  functionName: 'testing.(*common).Fail',
  filter: 'fatal',
  async onHit(thread, delve) {
    const { Locations } = await delve.call('Stacktrace', { Id: thread.goroutineID, Depth: 8 });
    const callers = (Locations ?? []).slice(1).map((location) => location.function?.name ?? '');
    const origin = callers.find((caller) => !/^testing\.\(\*(common|T|F)\)\.(Error|Fatal|Fail)/.test(caller));
    // A test fails its parents too, and the runner fails one that panics, which stops by itself.
    if (callers[0] === this.functionName || origin?.startsWith('testing.')) return undefined;
    // A test of test helpers fails a testing.T of its own making, which the runner never sees.
    if ((await readText(delve, scopeOf(thread), 'c.parent == nil')) === 'true') return undefined;
    const description = /\.(Error|Fatal)/.test(callers.slice(0, 2).join())
      ? await lastMessage(thread.goroutineID, delve)
      : undefined;
    return { exceptionId: 'Test failed', description, breakMode: 'unhandled' };
  },
};

/** The end of the test's log. It is empty under `-test.v`, which prints each message at once. */
async function lastMessage(goroutine: number, delve: Delve): Promise<string | undefined> {
  const scope = { GoroutineID: goroutine, Frame: 0 };
  const length = Number(await readText(delve, scope, 'len(c.output)'));
  if (!length) return undefined;
  const tail = `string(c.output[${Math.max(0, length - MESSAGE_BYTES)}:])`;
  const { value } = await delve.evaluate(scope, tail, {
    ...PREVIEW,
    MaxStringLen: MESSAGE_BYTES,
    MaxArrayValues: MESSAGE_BYTES,
  });
  return value
    .split(/^ {4}\S[^\n]*?\.go:\d+: /m)
    .at(-1)
    ?.trim();
}
