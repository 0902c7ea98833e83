import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { Workbench, lineOf, stopOf } from './helpers.ts';
import { pairs } from './toolchains.ts';

for (const pair of (await pairs()).slice(2)) {
  describe(`scale: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/scale');

    it('steps over a million PERFORMs, and shows a million rows and 5 MB of text in small replies', async () => {
      const { host, sample } = bench;
      await bench.start('huge.cob', ['million']);
      const stop = await bench.move('step_over', { count: 3 });
      assert.equal(stop.location.line, sample.at('filled').line + 1);
      assert.ok(JSON.stringify(stop).length < 3000, JSON.stringify(stop));
      assert.equal(stop.locals.find(({ name }: Reply) => name === 'LONG-TEXT').truncated, true);

      const table = await host.call('evaluate_expression', { expression: 'ROW-AMOUNT', maxLength: 30 });
      assert.match(table.result, /^\[1, 2, 3, /);
      const page = await host.call('get_variables', { scope: table.variablesReference, start: 999_998 });
      assert.deepEqual(
        [page.total, page.variables.map(({ value }: Reply) => value)],
        [1_000_000, ['999999', '1000000']],
      );
      await bench.expect({
        'LONG-TEXT (4999995:)': '"abaend"',
        'LENGTH OF LONG-TEXT': '5000000',
        'LONG-TEXT = SPACES': 'false',
      });
      const tooLarge = await host.refuse('set_watchpoint', { expression: 'LONG-TEXT' }, 'evaluation_failed');
      assert.match(tooLarge, /LONG-TEXT\(1:8\)/);
    });

    it('a pause anywhere in a PERFORM has a true stack, and steps on', async () => {
      await bench.start('busy.cob', ['inner']);
      await bench.host.call('clear_breakpoints');
      const whole = ['inner', 'middle', 'outer'].map((mark) => lineOf(bench.sample.at(mark)));
      for (let round = 0; round < 10; round++) {
        await bench.host.call('continue_execution', { timeout: 0 });
        for (const tool of ['pause_execution', 'step_into']) {
          const stop = await bench.move(tool);
          assert.deepEqual([stopOf(stop), ...stop.stack.map(lineOf)], whole.slice(-1 - stop.stack.length));
        }
      }
    });

    it('a pause is not lost among the hits of a false condition', async () => {
      await bench.start('busy.cob', [{ ...bench.sample.at('inner'), condition: '1 = 2' }], { stopOnEntry: true });
      for (let round = 0; round < 10; round++) {
        await bench.host.call('continue_execution', { timeout: 20 });
        assert.equal((await bench.move('pause_execution')).lastStop.reason, 'pause');
      }
    });
  });
}
