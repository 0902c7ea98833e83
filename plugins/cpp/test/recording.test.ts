import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { before, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import { debianToolchain } from '../../../test/setup/toolchains.ts';
import { assertAt, previewsOfSame, record } from '../../native/test/recorded.ts';
import { onEachEngine } from '../../native/test/suite.ts';
import { catch2, doctest } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const frameworks = [
  {
    name: 'google',
    tool: await debianToolchain(['libgtest-dev'], '/usr/include/gtest/gtest.h'),
    flags: ['-lgtest', '-lgtest_main', '-pthread'],
  },
  { name: 'catch', tool: await catch2(), flags: [] },
  { name: 'doctest', tool: await doctest(), flags: [] },
];
const skip = process.arch !== 'x64' || process.platform !== 'linux' ? 'needs Linux on x86-64' : undefined;
const programs = new URL('fixtures/recorded', import.meta.url);

onEachEngine([{ title: 'recording, with no debugger', skip }], { ...where, programs }, (suite) => {
  const codeOf = (hops: Reply[]): string[] => hops.map(({ how, code }) => `${how} ${/@\w+/.exec(code)?.[0] ?? ''}`);
  const overrunIn = async (): Promise<string> =>
    (await suite.host.call('query_recording', { function: 'overrun' })).calls[0].id;

  before(() => void suite.run('gcc', '-g', 'shop.c', '-pthread', '-o', 'shop'));

  it('follows a failed assert back to a global, under make, and leaves the folder and the binary alone', async () => {
    writeFileSync(suite.sample.path('Makefile'), 'check:\n\t./shop\n');
    const [files, binary] = [readdirSync(suite.sample.folder), readFileSync(suite.sample.path('shop'))];
    const { failure, origin, recorded } = await record(suite, 'make check');
    assert.deepEqual([failure.text, failure.values], ["Assertion `got == 20' failed", { got: '0' }]);
    assert.deepEqual(codeOf(origin), ['returned ', 'assigned @due', 'assigned @holiday']);
    assert.equal(recorded.notRecorded, undefined);
    assert.deepEqual([readdirSync(suite.sample.folder), readFileSync(suite.sample.path('shop'))], [files, binary]);
  });

  it('gives the same for DWARF 4, a fixed address, and a source with a BOM, CRLF and Latin-1 in a name with spaces', async () => {
    const text = readFileSync(suite.sample.path('shop.c'), 'latin1').replace('int due', '/* \xe9 */\tint due');
    writeFileSync(suite.sample.path('odd shop.c'), `\xef\xbb\xbf${text.replaceAll('\n', '\r\n')}`, 'latin1');
    const { origin } = await record(suite, 'gcc -gdwarf-4 -gz -no-pie "odd shop.c" -pthread -o odd && ./odd');
    assert.deepEqual(codeOf(origin), ['returned ', 'assigned @due', 'assigned @holiday']);
    assert.deepEqual(origin[1].values, { amount: '100', rate: '0', due: '0' });
  });

  it('records a shared library of the user’s, and names one that is opened too late', async () => {
    writeFileSync(suite.sample.path('part.c'), 'int twice(int n) { return 2 * n; }\n');
    writeFileSync(suite.sample.path('linked.c'), 'int twice(int);\nint main(void) { return twice(2); }\n');
    const opens =
      'void *all = dlopen("./libpart.so", RTLD_NOW);\n  int got = ((int (*)(int))dlsym(all, "twice"))(n);\n  dlclose(all);';
    writeFileSync(
      suite.sample.path('opened.c'),
      `#include <dlfcn.h>\nstatic int use(int n) {\n  ${opens}\n  return got;\n}\nint main(void) { return use(use(3)); }\n`,
    );
    const build =
      'gcc -g -shared -fPIC part.c -o libpart.so && gcc linked.c ./libpart.so -o linked && gcc -g opened.c -ldl -o opened';
    const { exitCode, recorded } = await record(
      suite,
      `${build}; ./linked; ./opened; LD_PRELOAD=$LD_PRELOAD:./libpart.so ./opened`,
    );
    assert.equal(exitCode, 12);
    assert.match(recorded.notRecorded[0].reason, /dlopen/);
    const { calls } = await suite.host.call('query_recording', { function: 'twice' });
    assert.deepEqual(
      calls.map(({ returnValue }: Reply) => returnValue),
      ['4', '6', '12'],
    );
  });

  it('keeps signals, threads that block them, jumps, forks and closed files as they are plainly', async () => {
    const { exitCode, output, failure, recorded } = await record(suite, './shop survive');
    assert.deepEqual(
      [exitCode, output, failure, recorded.notRecorded],
      [0, suite.run('./shop', 'survive'), undefined, undefined],
    );
    const { calls } = await suite.host.call('query_recording', { function: 'tax' });
    assert.deepEqual(
      calls.map(({ returnValue }: Reply) => Number(returnValue)).toSorted((a: number, b: number) => a - b),
      [0, 7, 20, 40, 60],
    );
  });

  it('explains crashes, and keeps what came before a kill', async () => {
    const crash = await record(suite, './shop null');
    assert.deepEqual(
      [crash.signal, crash.failure.text, crash.failure.values],
      ['SIGSEGV', 'SIGSEGV: Segmentation fault (null pointer)', { items: '0x0' }],
    );
    const { failure } = await record(suite, './shop deep');
    assert.match(failure.text, /stack overflow/);
    assert.ok(Number(failure.values.level) > 20_000, failure.values.level);
    const killed = await record(suite, './shop kill');
    assert.match(killed.recorded.notRecorded[0].reason, /killed/);
    assert.equal((await suite.host.call('query_recording', { function: 'tax' })).calls[0].returnValue, '1');
  });

  it('explains what the sanitizers report', async () => {
    suite.run('gcc', '-g', '-fsanitize=address,undefined', '-fno-sanitize-recover', 'shop.c', '-o', 'sanitized');
    const { failure } = await record(suite, './sanitized freed');
    assert.match(failure.text, /^AddressSanitizer: heap-use-after-free/);
    assertAt(suite, failure.location, 'first');
    const shift = (await record(suite, './sanitized shift')).failure;
    assert.match(shift.text, /^UndefinedBehaviorSanitizer: Shift exponent 32/);
    assertAt(suite, shift.location, 'shift');
  });

  for (const place of ['heap', 'stack']) {
    it(`runs again to find who overran into a value on the ${place}, deep in hot code`, async () => {
      const { recorded } = await record(suite, `./shop ${place}`);
      assert.ok(recorded.dropped.hottest.includes('rename_to'));
      const question = { variable: 'account.balance', callId: await overrunIn() };
      assert.equal((await suite.host.call('find_origin', { ...question, rerun: false })).rerun, undefined);
      const { origin, rerun } = await suite.host.call('find_origin', question);
      assertAt(suite, origin[0], 'overrun');
      assert.deepEqual([origin[0].values.text, origin[1].function], ['"Bartholomew"', 'overrun']);
      assert.deepEqual(rerun, { note: 'The command ran again, to watch account.balance.' });
    });
  }

  it('says when the second run differs, and does not run again for a value that is explained', async () => {
    const { origin } = await record(suite, './shop once');
    assert.match(origin[1].gap, /no recorded line gave account\.balance its value/);
    const callId = await overrunIn();
    const { rerun } = await suite.host.call('find_origin', { variable: 'account.balance', callId });
    assert.match(rerun.differed, /did not reach .*shop\.c:\d+.*status 0/);
    assert.equal((await suite.host.call('find_origin', { variable: 'left', callId })).rerun, undefined);
  });

  it('asks before it runs a command again', async (t) => {
    const answers = ['once', 'deny'];
    const host = await TestHost.start({
      config: { plugins: [fileURLToPath(where.plugin)], expressionValidation: 'strict' },
      onElicit: () => ({ action: 'accept', content: { decision: answers.shift() } }),
    });
    t.after(() => host.close());
    await host.call('record_run', { command: 'echo >> runs; ./shop', cwd: suite.sample.folder });
    await host.refuse('find_origin', { variable: 'got', callId: 'c1', rerun: true }, 'denied');
    assert.equal(readFileSync(suite.sample.path('runs'), 'utf8'), '\n');
  });

  it('names a binary that it cannot record whole, and runs it', async () => {
    const builds = 'gcc shop.c -o bare; gcc -g -static shop.c -o fixed; gcc -g -O2 shop.c -o fast';
    const { exitCode, recorded } = await record(suite, `${builds}; ./bare ok && ./fixed ok && ./fast ok`);
    assert.equal(exitCode, 0);
    assert.match(
      JSON.stringify(recorded.notRecorded),
      /bare.*no debug information.*fixed.*statically.*fast is optimised/,
    );
  });

  it('previews arguments and results of each kind', async () => {
    await suite.host.call('record_run', { scriptPath: suite.sample.path('values.cpp'), timeout: 150_000 });
    assert.deepEqual(await previewsOfSame(suite), [
      '-5',
      '18446744073709551615',
      'true',
      "97 'a'",
      '0.1',
      '2.5',
      'green',
      String.raw`"a \"b\"\n\xff é"`,
      '0x0',
      '<invalid 0x8>',
      '<invalid 0x10>',
      'Point {x: 1.0, y: 2.0}',
      'Mixed {count: 3, share: 0.5}',
      'Flags {low: 5, high: -3}',
      'Item {id: 1, name: "fig"}',
      'Node {id: 7, next: [Circular]}',
      `"${'x'.repeat(19)}`,
      '[1000000, 1000000, 1',
      '["a", "b"]',
      '{"a": 1, "b": 2, "c": 3}',
      '{1, 2, 3}',
      "{1: 120 'x'}",
      '[1, 2]',
      '[4, 5]',
      'Point {x: 3.0, y: 4.0}',
      '&9',
      'nullopt',
      '4',
      '(1, false)',
      '(1, "b")',
      '[1, 2]',
    ]);
  });

  for (const { name, tool, flags } of frameworks) {
    it(`knows the tests and failures of ${name}`, { skip: tool.skip }, async () => {
      suite.run('g++', '-g', `${name}.cpp`, ...flags, '-o', name);
      const { tests, failure, origin, suspects } = await record(suite, `./${name}`);
      assert.deepEqual(tests, { passed: 1, failed: ['Cart.large', 'Cart.negative'] });
      assert.match(failure.text, /10(\n| ==) +65/);
      assertAt(suite, failure.location, name);
      assert.deepEqual([origin[0].how, origin[0].values], ['returned', { sum: '70', 'this.discount': '60' }]);
      const field = await suite.host.call('find_origin', { variable: 'this.discount', callId: origin[0].callId });
      assert.deepEqual([codeOf(field.origin)[0], field.rerun], ['mutated @discount', undefined]);
      assertAt(suite, suspects[0], 'discount');
      const thrown = (await suite.host.call('query_recording', { test: 'Cart.negative' })).failure;
      assert.match(thrown.text, /negative price/);
      assertAt(suite, thrown.location, 'throw');
    });
  }
});
