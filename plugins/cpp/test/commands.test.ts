import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { before, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { debianToolchain } from '../../../test/setup/toolchains.ts';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const tools = [
  await debianToolchain(['libgtest-dev'], '/usr/include/gtest/gtest.h'),
  await debianToolchain(['cmake', 'make'], '/usr/bin/ctest'),
];
const skip = tools.find((each) => each.skip)?.skip;
const settings = (await engines()).map((each) => ({ ...each, skip: each.skip ?? skip }));
const programs = new URL('fixtures/commands', import.meta.url);

onEachEngine(settings, { ...where, programs }, (suite) => {
  const move = (tool: string, args: object = {}): Promise<Reply> => suite.host.move(tool, args);
  const WAYS = {
    'under a command': (program: string, ...args: string[]) => suite.command([`./${program}`, ...args].join(' ')),
    'as a file': (program: string, ...args: string[]) => suite.start(program, [], { args }),
  };

  before(() => {
    suite.run('g++', '-g', 'suite.cpp', '-lgtest', '-lgtest_main', '-pthread', '-o', 'suite');
    suite.run('gcc', '-g', '-fsanitize=address,undefined', 'sanitized.c', '-o', 'sanitized');
    suite.run('gcc', '-g', 'forks.c', '-o', 'forks');
  });

  it('stops in the program that make builds and runs, and keeps the output of make', async () => {
    suite.sample.assertAt(await suite.command('make check', ['print']), 'print');
    assert.equal((await move('continue_execution')).exitCode, 0);
    assert.match(await suite.host.output('stdout'), /^\S+ -g sum.c -o sum\n\.\/sum one\nran one\n$/);
  });

  it('reaches both tests that ctest runs at once, from a build outside the folder', async () => {
    const build = `${suite.sample.folder}-build`;
    suite.run('cmake', '-B', build, '-DCMAKE_BUILD_TYPE=Debug');
    suite.run('cmake', '--build', build);
    const first = await suite.command(`cd '${build}' && ctest -j2`, ['print']);
    const other = first.sessionId.endsWith('.1') ? '.2' : '.1';
    let second: Reply;
    // Until the other test has stopped, the call is refused or gives the first.
    do second = await suite.host.attempt('wait_for_stop', { sessionId: first.parentSessionId + other });
    while (second.sessionId === first.sessionId || second.code === 'session_not_found');
    const names = [first, second].map(({ locals }) => /one|two/.exec(valuesOf(locals).name ?? '')?.[0]);
    assert.deepEqual(new Set(names), new Set(['one', 'two']));
  });

  it('says why a binary was not debugged', async () => {
    suite.run('gcc', '-g', '-static', 'sum.c', '-o', 'static');
    suite.run('gcc', 'sum.c', '-o', 'plain');
    copyFileSync(suite.sample.path('forks'), suite.sample.path('conftest'));
    const { processes, exitCode } = await suite.command('./static && ./plain && ./conftest', ['print']);
    // A fork that lasts until the host looks is listed too, under the same name and without a reason.
    const reasons = Object.fromEntries(
      processes.flatMap(({ name, reason }: Reply) => (reason ? [[name, reason]] : [])),
    );
    assert.equal(exitCode, 0);
    assert.match(reasons.static, /linked statically/);
    assert.match(reasons.plain, /no debug information/);
    assert.match(reasons.conftest, /part of the build/);
  });

  for (const [way, start] of Object.entries(WAYS)) {
    it(`${way}, stops at GoogleTest's failed assertion, and not at a death test or a skip`, async () => {
      const stop = await start('suite');
      suite.sample.assertAt(stop, 'expect');
      assert.equal(valuesOf(stop.locals).got, '2');
      assert.match(stop.lastStop.text, /^Assertion failed: Expected equality[^]*Which is: 2$/);
      if (way === 'under a command') assert.doesNotMatch(stop.output ?? '', /Running main|\[ +OK \]/);
      assert.equal((await move('continue_execution')).exitCode, 1);
    });

    it(`${way}, stops at a sanitizer's report`, async () => {
      for (const [mark, text] of [
        ['freed', /^AddressSanitizer: heap-use-after-free/],
        ['overflow', /^UndefinedBehaviorSanitizer: add overflow/],
      ] as const) {
        const stop = await start('sanitized', mark);
        suite.sample.assertAt(stop, mark);
        assert.match(stop.lastStop.text, text);
        await suite.host.call('close_debug_session', { all: true });
      }
    });

    it(`${way}, checks for leaks as a plain run does`, async () => {
      const clean = await start('sanitized', 'clean');
      assert.deepEqual([clean.exitCode, clean.output], [0, 'fine\n']);
      const leaky = await start('sanitized', 'leak');
      assert.equal(leaky.exitCode, 1);
      assert.match(leaky.output, /SUMMARY: AddressSanitizer: \d+ byte\(s\) leaked/);
    });

    it(`${way}, stops at a crash in a forked child, whose parent sees the signal`, async () => {
      const stop = await start('forks', 'crash');
      suite.sample.assertAt(stop, 'crash');
      assert.match(stop.lastStop.text, /^SIGSEGV/);
      assert.equal((await move('continue_execution')).exitCode, 0);
      assert.match(await suite.host.output('stdout'), /^signal 11/);
    });
  }

  it('stops at a breakpoint in a fork of a launched program, which does not see the hook', async () => {
    suite.sample.assertAt(await suite.start('forks', ['child']), 'child');
    assert.equal((await move('continue_execution')).output, 'signal 0, preload unset\n');
  });

  it('lets a program with a static sanitizer end well, and says that leaks go unchecked', async () => {
    suite.run('gcc', '-g', '-fsanitize=address', '-static-libasan', 'sanitized.c', '-o', 'linked');
    for (const start of Object.values(WAYS)) {
      const end = await start('linked', 'clean');
      assert.equal(end.exitCode, 0);
      assert.match(JSON.stringify(end), /Leaks are not checked/);
    }
  });

  it('shows a prompt that was not flushed, and takes input to its end', async () => {
    const waiting = { interactive: true, untilOutput: 'Number: ' };
    for (const start of [
      () => suite.start('prompt.c', [], waiting),
      () => suite.command('gcc -g prompt.c -o prompt && ./prompt', [], waiting),
    ]) {
      assert.equal((await start()).output, 'Number: ');
      assert.equal((await move('continue_execution', { input: '3', untilOutput: 'Number: ' })).state, 'running');
      assert.equal((await move('continue_execution', { input: '4', endInput: true })).exitCode, 7);
    }
  });
});
