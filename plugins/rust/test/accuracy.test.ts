import assert from 'node:assert/strict';
import { before, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

const RESULTS = {
  c_floats: 'Floats {x: 1.5, y: 2.5}',
  c_wholes: 'Wholes {a: 7, b: 9}',
  floats: 'Floats {x: 3.5, y: 4.5}',
  single: 'Single(0.25)',
  // gdb crashes on a tag of 128 bits, and LLDB misreads it.
  wide: undefined,
};

onEachEngine(await engines(await rust()), where, (suite) => {
  before(() => void suite.run('rustc', '-g', '--edition=2021', 'accuracy.rs'));

  it('counts one hit for each pass of a line', async () => {
    const expected = { for: 4, macro: 3, split: 3, first: 1 };
    assert.deepEqual(await suite.countHits('accuracy', Object.keys(expected)), expected);
  });

  it('reads a result by the rules of its function, and traces every line', async () => {
    const { host, sample } = suite;
    await suite.start('accuracy', [...Object.keys(RESULTS), 'bag']);
    const results: Record<string, string | undefined> = {};
    for (const name of Object.keys(RESULTS)) {
      results[name] = (await host.move('step_out')).returnValue?.value;
      await host.move('continue_execution');
    }
    assert.deepEqual(results, RESULTS);

    const [{ lines, returnValue }] = (await host.move('trace_calls', { function: 'add', maxCalls: 1 })).calls;
    const offsets = lines.map(({ line }: Reply) => line - sample.at('first').line);
    assert.deepEqual([offsets.slice(0, 4), returnValue], [[0, 1, 2, 3], 'true']);
  });

  it('sets a variable that the program reads, and refuses one that it does not', async () => {
    const { host } = suite;
    const { later, ...locals } = valuesOf((await suite.start('accuracy', ['setting'])).locals);
    assert.deepEqual([locals, later], [{ n: '2', copy: '3', kept: '3' }, '<uninitialized>']);
    assert.match(await host.refuse('set_variable', { name: 'copy', value: '50' }, 'unsupported'), /never reads copy/);
    await host.call('set_variable', { name: 'kept', value: '100' });
    assert.equal((await host.move('continue_execution')).output, '106\n');
  });

  it('stops only at the panics that fail a test, unless it is asked for all', async () => {
    const { host, sample } = suite;
    const failed = await suite.start('expected.rs', [], { test: '*' });
    sample.assertAt(failed, 'failed');
    // Neither the macro's variables nor the harness's closure is the user's.
    assert.deepEqual([failed.locals.map(({ value }: Reply) => value), failed.stack], [['2'], []]);
    sample.assertAt(await host.move('continue_execution'), 'otherwise');
    assert.equal((await host.move('continue_execution')).exitCode, 101);
    await host.call('close_debug_session');
    const stop = await suite.start('expected.rs', [], { test: 'catches', breakOnExceptions: 'all' });
    sample.assertAt(stop, 'caught');
    assert.equal(stop.lastStop.description, 'Exception raised');
  });
});
