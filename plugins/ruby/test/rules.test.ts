// What the engine decides inside the program: rules, traces, and which frames of a raise to keep.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { byName } from '../../../test/support.ts';
import { onEach } from './bench.ts';

onEach('ruled', (bench) => {
  const run = (job: string, breakpoints: object[], rest = {}) =>
    bench.start([], { args: job.split(' '), breakpoints, ...rest });
  const at = (mark: string, rule: object) => ({ ...bench.sample.at(mark), ...rule });
  const logged = async () => (await bench.host.output('console')).trim().split('\n');

  it('a condition sees fields, methods, constants and its frame', async () => {
    for (const condition of ['@open && price + fee == LIMIT', 'binding.local_variable_get(:price) == 5']) {
      const stop = await run('till', [at('ring', { condition })]);
      assert.deepEqual([byName(stop.locals).price, stop.lastStop.conditionError], ['5', undefined]);
      await bench.host.call('close_debug_session', { all: true });
    }
  });

  it('a line with a block has the variables of each', async () => {
    await run('shared', [at('shared', { logMessage: '{defined?(cell) ? cell : row}' })]);
    assert.deepEqual(await logged(), ['[1, 2]', '1', '2', '[3, 4]', '3', '4']);
  });

  it('a condition that is no Ruby fails once', async () => {
    const { lastStop } = await run('till', [at('ring', { condition: 'price >' })]);
    assert.match(lastStop.conditionError, /SyntaxError/);
    assert.equal((await bench.host.move('continue_execution')).exitCode, 0);
  });

  it('a condition keeps nothing alive', async () => {
    await run('collected', [at('hold', { condition: 'thing.nil?' })]);
    assert.equal(await bench.host.output('stdout'), '0\n');
  });

  it("a condition does not swallow another thread's exception", async () => {
    const end = await run('interrupted', [at('hold', { condition: '($passed = true) && sleep(0.01) && false' })]);
    assert.deepEqual([end.exitCode, await bench.host.output('stdout')], [0, 'interrupted\n']);
  });

  it('a flood of hits is counted, and its last is logged', async () => {
    const end = await run('flood', [at('flood', { logMessage: 'at {count}', hitCondition: '%2' })]);
    const [{ hits }] = (await bench.host.call('list_breakpoints')).breakpoints;
    assert.deepEqual([hits, end.output.endsWith('at 19997\nat 19999\n')], [20_000, true]);
  });

  it('a function breakpoint finds an alias and a method made from a block', async () => {
    await run(
      'later',
      ['made', 'second', 'own'].map((name) => ({ function: name, logMessage: `${name} {value}` })),
    );
    assert.deepEqual(await logged(), ['made 1', 'second 2', 'own 3']);
  });

  for (const [job, number, caller, locals] of [
    ['storm', '5000', 0, { last: '5000' }],
    ['storm again', '4999', 1, { number: '4999', last: '5000' }],
  ] as const) {
    it(`an uncaught exception has its variables after many caught ones (${job})`, async () => {
      const stop = await run(job, []);
      bench.sample.assertAt(stop, 'refuse');
      assert.equal(byName(stop.locals).number, number);
      for (const [expression, value] of Object.entries(locals))
        assert.equal(await bench.evaluate(expression, { frameId: stop.stack[caller].id }), value);
    });
  }

  it('a trace has recursion, blocks and the line after a long loop', async () => {
    const { host, sample } = bench;
    await run('traced', [{ function: 'walk' }]);
    await host.call('clear_breakpoints');
    const { calls } = await host.move('trace_calls', { function: 'walk', maxCalls: 2 });
    assert.deepEqual(
      calls.map(({ depth, args, returnValue }) => [depth, args.depth, returnValue]),
      [
        [0, '3', '20'],
        [1, '2', '11'],
      ],
    );
    assert.deepEqual(
      calls[1].lines.flatMap(({ changed }) => changed?.count ?? []),
      ['2', '4', '7'],
    );
    const trace = await host.move('trace_calls', { function: 'long', maxCalls: 1, condition: 'limit > 1' });
    const [{ lines, returnValue }] = trace.calls;
    assert.deepEqual([lines.at(-1).line, returnValue], [sample.at('long').line, '12502500']);
    await bench.reach('step_over', 'traced');
  });
});
