import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

const settings = (await engines(await rust())).map((each) => ({ ...each, skip: each.skip || process.arch !== 'x64' }));

onEachEngine(settings, where, (suite) => {
  const step = async (tool: string, mark: string): Promise<Reply> => {
    const stop = await suite.host.move(tool);
    suite.sample.assertAt(stop, mark);
    return stop;
  };
  const runTo = async (mark: string): Promise<void> => {
    await suite.host.call('set_breakpoint', suite.sample.at(mark));
    await step('continue_execution', mark);
    await suite.host.call('remove_breakpoint', suite.sample.at(mark));
  };

  it('stays in its own call across awaits, threads and logpoints, and follows a library into closures', async () => {
    const { host, sample } = suite;
    const logpoints = ['poll', 'resumed'].map((mark) => ({ ...sample.at(mark), logMessage: mark }));
    await suite.start('awaits.rs', [{ ...sample.at('outer'), condition: 'n == 1' }, ...logpoints]);
    assert.equal((await step('step_into', 'work')).location.function, 'awaits::work');
    await step('step_over', 'wait');
    const resumed = await step('step_over', 'resumed');
    assert.deepEqual(valuesOf(resumed.locals), { n: '1', unused: '<not kept across await>' });
    assert.match((await host.attempt('evaluate_expression', { expression: 'unused' })).result, /not kept/);
    assert.equal((await step('step_out', 'outer')).returnValue.value, '3');
    await step('step_over', 'second');
    await step('step_into', 'boxed');
    await host.move('step_into');
    assert.equal(await suite.evaluate('n'), '3');

    await runTo('abandoned');
    await runTo('abandoned');
    const dropped = await host.move('step_over');
    assert.equal(dropped.location.function, 'awaits::main');
    assert.match(JSON.stringify(dropped), /dropped while it waited/);

    await runTo('keep');
    assert.equal((await step('step_out', 'chain')).returnValue.value, 'true');
    await step('step_over', 'again');
    const lines = new Set<number>();
    for (let line = 0; line !== sample.at('summed').line; lines.add(line))
      line = (await host.move('step_into')).location.line;
    assert.ok(lines.has(sample.at('keep').line) && lines.has(sample.at('scale').line), [...lines].join());
  });

  it('hits a breakpoint on an async function, or on an await, once for each call', async () => {
    const { host, sample } = suite;
    const logpoints = [
      { function: 'serve', logMessage: 'serve {n}' },
      { ...sample.at('wait'), logMessage: 'wait {n}' },
      { ...sample.at('abandoned'), logMessage: 'count {count}' },
    ];
    const first = await suite.start('awaits.rs', [{ function: 'work' }, ...logpoints]);
    sample.assertAt(first, 'work');
    assert.deepEqual(valuesOf(first.locals), { n: '1' });
    assert.deepEqual(valuesOf((await step('continue_execution', 'work')).locals), { n: '2' });
    assert.equal((await host.move('continue_execution')).exitCode, 0);
    assert.equal(await host.output('console'), 'wait 1\nwait 2\nserve 3\nserve 5\ncount 0\ncount 9\n');
  });
});
