import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { before, it } from 'node:test';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

onEachEngine(await engines(), where, (suite) => {
  before(() => void suite.run('g++', '-g', 'passes.cpp', '-o', 'passes'));

  it('counts one hit for each pass of a line, and each test of a loop is a pass', async () => {
    const expected = { for: 4, macro: 3, split: 3, while: 3, range: 3 };
    assert.deepEqual(await suite.countHits('passes', Object.keys(expected)), expected);
  });

  it('stops on the head of a loop for a condition, and for a breakpoint that is set inside it', async () => {
    const { host, sample } = suite;
    await suite.start('passes', ['macro', { ...sample.at('while'), condition: 'left == 0' }]);
    await host.call('set_breakpoint', { ...sample.at('for'), condition: 'i == 0' });
    await host.call('remove_breakpoint', { breakpointId: (await host.call('list_breakpoints')).breakpoints[0].id });
    sample.assertAt(await host.move('continue_execution'), 'for');
    sample.assertAt(await host.move('continue_execution'), 'while');
    assert.equal(await suite.evaluate('left'), '0');
  });

  it('does not move a breakpoint from a function that has no code into the next one', async () => {
    assert.equal((await suite.start('passes', ['unused'])).exitCode, 0);
    const [{ verified }] = (await suite.host.call('list_breakpoints')).breakpoints;
    assert.equal(verified, false);
  });

  it('shows no value for a local that has not been given one', async () => {
    const { host } = suite;
    const atFirst = valuesOf((await suite.start('passes', ['for'])).locals);
    assert.deepEqual(atFirst, { total: '0', later: '<uninitialized>', items: '[1, 2]' });
    await host.call('clear_breakpoints');
    await host.call('set_breakpoint', { function: 'add', hitCondition: '6' });
    await host.move('continue_execution');
    const back = await host.move('step_out');
    suite.sample.assertAt(back, 'declaring');
    assert.deepEqual(valuesOf(back.locals), { total: '6', later: '2', items: '[1, 2]', i: '1' });
  });

  it('answers each call of a batch at the stop where it was sent', async () => {
    const { host } = suite;
    await suite.start('passes', ['macro']);
    for (const expected of ['0', '1', '2']) {
      const [value] = await Promise.all([suite.evaluate('i'), host.move('continue_execution')]);
      assert.equal(value, expected);
    }
  });

  it('counts a lone carriage return as the end of a line, as the compiler does', async () => {
    writeFileSync(suite.sample.path('ends.c'), 'int main(void) {\rint x = 1;\nint y = 22;\nint z = 333;\nreturn 0;}\n');
    const { locals } = await suite.start('ends.c', [{ statement: 'int z = 333;' }]);
    assert.deepEqual(valuesOf(locals), { x: '1', y: '22' });
  });

  it('refuses to set a constant, and sets a variable', async () => {
    const { host } = suite;
    await suite.start('passes', ['print']);
    assert.match(await host.refuse('set_variable', { name: 'limit', value: '9' }, 'unsupported'), /never reads limit/);
    await host.call('set_variable', { name: 'total', value: '100' });
    assert.equal((await host.move('continue_execution')).output, '105 14\n');
  });

  it('stops in an inlined function, and neither shows nor sets what the compiler did away with', async () => {
    suite.run('gcc', '-g', '-O2', 'inlined.c', '-o', 'inlined');
    const stop = await suite.start('inlined', [{ function: 'advance' }]);
    assert.deepEqual([stop.location.function, valuesOf(stop.locals)], ['advance', { cursor: '<optimized out>' }]);
    await suite.host.move('step_out');
    assert.match(await suite.host.refuse('set_variable', { name: 'argc', value: '9' }, 'unsupported'), /optimised/);
  });

  it('stops in a library that is loaded by a relative path', async () => {
    mkdirSync(suite.sample.path('lib'));
    suite.run('gcc', '-g', '-shared', '-fPIC', 'loaded.c', '-o', 'lib/loaded.so');
    for (const args of [
      ['.', './lib/loaded.so'],
      ['lib', './loaded.so'],
    ]) {
      suite.sample.assertAt(await suite.start('loader.c', ['loaded'], { args }), 'loaded');
      await suite.host.call('close_debug_session');
    }
  });

  it('pauses a program that waits for SIGINT without giving it one', async () => {
    const { host, sample } = suite;
    await suite.start('signals.c', ['blocked'], { args: ['sigwait'] });
    await host.call('continue_execution', { timeout: 0 });
    while (!(await host.output('stdout'))) await host.call('wait_for_stop', { timeout: 10 });
    const { lastStop, location } = await host.move('pause_execution');
    assert.deepEqual([lastStop.reason, location.file], ['pause', sample.path('signals.c')]);
    assert.equal((await host.call('continue_execution', { timeout: 0 })).state, 'running');
  });

  it('pauses a tight loop in which the engine passes over a false condition', async () => {
    const { host, sample } = suite;
    await suite.start('signals.c', ['hot'], { args: ['spin'] });
    await host.call('clear_breakpoints');
    await host.call('set_breakpoint', { ...sample.at('hot'), condition: 'argc == 0' });
    for (let round = 0; round < 3; round++) {
      await host.call('continue_execution', { timeout: 50 });
      assert.equal((await host.move('pause_execution')).lastStop?.reason, 'pause');
    }
  });

  it('stops when the handler of a crash gives up, and ends as a plain run does', async () => {
    const stop = await suite.start('signals.c', [], { args: ['report'] });
    suite.sample.assertAt(stop, 'report');
    assert.match(stop.lastStop.text, /^SIGSEGV: Segmentation fault at address 0x0/);
    assert.equal((await suite.host.move('continue_execution')).exitCode, 11);
    await suite.host.call('close_debug_session');
    assert.equal((await suite.start('signals.c', [], { args: ['trap'], breakOnExceptions: 'none' })).signal, 'SIGTRAP');
  });
});
