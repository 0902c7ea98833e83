import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { byName } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { bothJdks } from './toolchains.ts';

for (const [title, jdk] of await bothJdks()) {
  describe(`stepping on ${title}`, { skip: jdk.skip }, async () => {
    const { host, sample, start } = await openTour(jdk);

    it("steps pass over the JDK's and synthetic frames, and a step out gives the return value", async () => {
      await start('steps', ['jdk']);
      sample.assertAt(await host.move('step_into'), 'bridge');
      const inside = await host.move('step_into');
      sample.assertAt(inside, 'compare');
      assert.deepEqual(
        inside.stack.map(({ name }: Reply) => name),
        ['Steps.run', 'Tour.main'],
      );
      const back = await host.move('step_out');
      sample.assertAt(back, 'bridge');
      assert.equal(back.returnValue.value, '0');

      sample.assertAt(await host.move('step_over'), 'each');
      sample.assertAt(await host.move('step_into'), 'callback');
      sample.assertAt(await host.move('step_into'), 'names');
      assert.equal((await host.move('step_out')).returnValue.value, '["a", "b"]');
      const outside = await host.move('step_out');
      assert.deepEqual([outside.location.function, outside.returnValue], ['Steps.run', undefined]);

      await host.move('continue_execution', { to: sample.at('recurse') });
      assert.equal((await host.move('step_out')).returnValue.value, '3');
    });

    it("a step off the end of a callback goes to the next one, and off a task's to the thread that goes on", async () => {
      await start('callbacks', ['names', 'stage']);
      await host.call('remove_breakpoint', { breakpointId: 'b1' });
      await host.move('step_out');
      const again = await host.move('step_over');
      assert.deepEqual([again.location.line, byName(again.locals).item], [sample.at('twice').line, '2']);
      sample.assertAt(await host.move('step_over'), 'pool');

      const stage = await host.move('continue_execution');
      const next = await host.move('step_over');
      sample.assertAt(next, 'async');
      assert.notEqual(next.lastStop.threadId, stage.lastStop.threadId);
      sample.assertAt(await host.move('step_over'), 'failed');
    });

    it('with justMyCode off, a step enters the JDK', async () => {
      await start('steps', ['bridge'], { dapLaunchArgs: { justMyCode: false } });
      assert.equal((await host.move('step_into')).location.function, 'Steps.compareTo (synthetic)');
      await host.move('continue_execution', { to: sample.at('names') });
      const { location } = await host.move('step_into');
      assert.deepEqual([location.function, location.file], ['java.util.List.of', 'List.java']);
    });

    it('traces follow recursion, skip a long loop, and tell an exception from a result', async () => {
      await start('traces', ['traces']);
      const trace = async (name: string, maxCalls: number): Promise<Reply[]> =>
        (await host.move('trace_calls', { function: name, maxCalls })).calls;
      assert.deepEqual(
        (await trace('factorial', 3)).map(({ depth, args, returnValue }) => [depth, args, returnValue]),
        [
          [0, { n: '3' }, '6'],
          [1, { n: '2' }, '2'],
          [2, { n: '1' }, '1'],
        ],
      );
      const [sum] = await trace('sum', 1);
      assert.equal(sum.returnValue, '4999950000');
      assert.ok(sum.lines.some(({ skipped }: Reply) => skipped));
      assert.deepEqual(
        (await trace('parse', 2)).map(({ exception, returnValue }) => [exception, returnValue]),
        [
          ['java.lang.NumberFormatException: For input string: "x"', undefined],
          [undefined, '4'],
        ],
      );
    });
  });
}
