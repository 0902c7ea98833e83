import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const CRASHES = [
  { mode: 'thread', mark: 'segfault', signal: 'SIGSEGV', text: /^SIGSEGV: Segmentation fault at address 0x0$/ },
  { mode: 'library', mark: 'library', signal: 'SIGSEGV', text: /^SIGSEGV/ },
  { mode: 'abort', mark: 'abort', signal: 'SIGABRT', text: /^SIGABRT: Aborted$/ },
  { mode: 'assert', mark: 'assert', signal: 'SIGABRT', text: /Assertion `a == 8' failed/ },
  { mode: 'throw', mark: 'throw', signal: 'SIGABRT', text: /^Refusal: no such row$/ },
];

onEachEngine(await engines(), where, (suite) => {
  before(() => void suite.run('g++', '-g', 'crashes.cpp', '-o', 'crashes'));
  const start = (mode: string, rest = {}) => suite.start('crashes', [], { args: [mode], ...rest });

  for (const { mode, mark, signal, text } of CRASHES) {
    it(`stops at the user's line for a crash by ${mode}, and ends with its signal`, async () => {
      const stop = await start(mode);
      suite.sample.assertAt(stop, mark);
      assert.equal(stop.lastStop.reason, 'exception');
      assert.match(stop.lastStop.text, text);
      assert.equal(valuesOf(stop.locals).a, '7');
      assert.match(stop.unflushedOutput, /before\n/, 'A line that C has not flushed is there');
      const end = await suite.host.move('continue_execution');
      assert.deepEqual([end.signal, end.exitCode], [signal, undefined]);
    });
  }

  it('stops at a stack overflow', async () => {
    const stop = await start('overflow');
    suite.sample.assertAt(stop, 'overflow');
    assert.equal(stop.moreFrames, true);
  });

  it('stops at a throw that is caught, if asked to', async () => {
    const stop = await start('catch', { breakOnExceptions: 'all' });
    suite.sample.assertAt(stop, 'throw');
    assert.deepEqual([stop.lastStop.description, stop.lastStop.text], ['Exception raised', 'Refusal: no such row']);
    assert.equal((await suite.host.move('continue_execution')).exitCode, 0);
  });

  it('tells death by a signal from an exit code of the same number', async () => {
    const endOf = async (mode: string, rest = {}) => {
      const { signal, exitCode } = await start(mode, rest);
      return signal ?? exitCode;
    };
    assert.equal(await endOf('kill'), 'SIGKILL');
    assert.equal(await endOf('nine'), 9);
    assert.equal(await endOf('abort', { breakOnExceptions: 'none' }), 'SIGABRT');
  });

  it('lets the program have the signals that it handles', async () => {
    const end = await start('handled');
    assert.deepEqual([end.exitCode, end.output], [0, 'handled\nhandled\nbefore\n']);
  });

  it('opens a core dump at its crash, and says that it cannot run', async () => {
    const { host, sample } = suite;
    suite.run('gdb', '-nx', '-batch', '-ex', 'run thread', '-ex', 'gcore dump.core', 'crashes');
    const stop = await suite.start('crashes', [], { adapterLaunchConfig: { coreFile: 'dump.core' } });
    sample.assertAt(stop, 'segfault');
    assert.match(stop.lastStop.text, /^SIGSEGV/);
    assert.equal(await suite.evaluate('a + 1'), '8');
    assert.match(await host.refuse('continue_execution', {}, 'unsupported'), /core dump cannot run/);
    assert.equal((await host.call('wait_for_stop')).state, 'paused');
    const missing = { scriptPath: sample.path('crashes'), adapterLaunchConfig: { coreFile: 'nothing' } };
    await host.refuse('start_debugging', missing, 'file_not_found');
  });
});
