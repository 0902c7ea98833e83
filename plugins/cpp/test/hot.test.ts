// None of these loops would end in a test's time if the engine stopped at each pass.
import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import fc from 'fast-check';
import { onEachEngine } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const patching = (await engines())
  .filter(({ options }) => options.engine === 'gdb')
  .map((setting) => ({ ...setting, skip: setting.skip || process.arch !== 'x64' }));

onEachEngine(patching, where, (suite) => {
  const build = (name, ...flags) => suite.run('g++', '-g', '-w', '-pthread', 'hot.cpp', '-o', name, ...flags);
  const start = (mode, mark, rule, rest = {}) =>
    suite.start('hot', [{ ...suite.sample.at(mark), ...rule }], { args: [mode], ...rest });
  const counts = async () => {
    const [{ passes, hits }] = (await suite.host.call('list_breakpoints')).breakpoints;
    return { passes, hits };
  };
  before(() => void build('hot'));

  it('stops at the millionth pass as at any other, with the code as it was', async () => {
    const { host, sample } = suite;
    const stop = await start('sum', 'warm', { condition: 'i == 999999 || (count == limit && i == 2000000)' });
    sample.assertAt(stop, 'warm');
    assert.deepEqual(
      [await suite.evaluate('i'), await suite.evaluate('total'), stop.stack[0].name],
      ['999999', '2999997', 'main'],
    );
    assert.deepEqual(await counts(), { passes: 1_000_000, hits: 1 });
    assert.doesNotMatch((await host.call('disassemble', { count: 1 })).instructions[0].instruction, /jmp/);
    await host.move('continue_execution');
    assert.equal(await suite.evaluate('i'), '2000000');
    assert.equal((await host.move('continue_execution')).output, '8999994\n');
    assert.deepEqual(await counts(), { passes: 3_000_000, hits: 2 });
  });

  it('counts hits, on the head of a loop too, and logs the ones that are picked', async () => {
    await start('head', 'head', { hitCondition: '2000001' });
    assert.equal(await suite.evaluate('left'), '1000000');
    await suite.host.call('close_debug_session');
    await start('sum', 'warm', { condition: 'i % 2 == 1', hitCondition: '%500000', logMessage: '{i}' });
    assert.equal(await suite.host.output('console'), '999999\n1999999\n2999999\n');
  });

  it('finds as many hits as the program does, for conditions of every shape', async () => {
    const operand = fc.constantFrom(
      'i',
      'u',
      'item.small',
      'item.flags',
      'item.row[0]',
      'last.row[item.flags % 4]',
      'limit',
      '-i',
      '7',
      "'a'",
      '(i & 12)',
    );
    const sum = fc
      .tuple(operand, fc.constantFrom('+', '-', '*'), operand, fc.constantFrom('', '/ 3', '% 11'))
      .map((parts) => parts.join(' '));
    const test = fc
      .tuple(sum, fc.constantFrom('<', '>=', '==', '!=', '>', '<='), operand)
      .map((parts) => parts.join(' '));
    // The engine judges each pass that the patch gives up on, so those must be few.
    const signed = fc.sample(
      test.filter((text) => !/\bu\b|flags( [-+*]| [<>=!]|$| [/%] (3|11))/.test(text)),
      { seed: 21, numRuns: 4 },
    );
    const conditions = [
      `(${signed[0]}) && !(${signed[1]}) || ${signed[2]} && ${signed[3]}`,
      'item.kind == Kind::Odd && item.next && item.next->small < item.small',
      'i > -300 && (u - 5 > 4000000000 || item.flags / 2 == 9)',
    ];
    for (const condition of conditions) {
      build('mixed', `-DCONDITION=(${condition})`);
      const breakpoint = { ...suite.sample.at('mixed'), condition, hitCondition: '1000000' };
      const { output } = await suite.start('mixed', [breakpoint], { args: ['mixed'] });
      assert.deepEqual(await counts(), { passes: 40_000, hits: Number(output) }, condition);
      await suite.host.call('close_debug_session');
    }
  });

  it("takes a condition's bad pointer for the condition's error, and not the program's crash", async () => {
    const stop = await start('wild', 'stray', { condition: '*pointer < 0' });
    assert.deepEqual([stop.lastStop.reason, await suite.evaluate('i')], ['breakpoint', '500000']);
    assert.ok(stop.lastStop.conditionError);
    assert.equal((await suite.host.move('continue_execution')).output, '1000001\n');
  });

  it('pauses in the program, and takes a new breakpoint, while a patch is in', async () => {
    const { host, sample } = suite;
    let reply = await start('spin', 'warm', { condition: 'i < 0' }, { timeout: 0 });
    for (let pauses = 0, passes = 0; pauses < 5;) {
      reply = await host.call('wait_for_stop', { timeout: 200 });
      if (!(reply.armed[0].passes > passes + 100_000)) continue;
      [{ passes }] = reply.armed;
      assert.equal(reply.runningAt?.file ?? sample.at('warm').file, sample.at('warm').file);
      pauses++;
    }
    await host.call('set_breakpoint', sample.at('summed'));
    sample.assertAt(await host.move('wait_for_stop'), 'summed');
    assert.deepEqual([await suite.evaluate('total'), (await counts()).passes % 3_000_000], ['8999994', 0]);
  });

  it('stops each of two threads once', async () => {
    const first = await start('threads', 'warm', { condition: 'i == 2500000' });
    const second = await suite.host.move('continue_execution');
    assert.notEqual(first.lastStop.threadId, second.lastStop.threadId);
    assert.equal((await suite.host.move('continue_execution')).exitCode, 0);
    assert.equal((await counts()).hits, 2);
  });

  it('leaves no patch in a fork', async () => {
    assert.equal((await start('fork', 'warm', { condition: 'i < 0' })).output, '0\n');
  });

  it('does not look at a program whose wait a stop would break', async () => {
    const { host } = suite;
    await suite.start('hot', [], { args: ['epoll'], interactive: true, untilOutput: 'waiting' });
    while ((await host.call('wait_for_stop', { timeout: 50 })).runningAt);
    assert.equal((await host.move('continue_execution', { input: 'go' })).output, '1\n');
  });
});
