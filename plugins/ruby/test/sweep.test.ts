import assert from 'node:assert/strict';
import { it } from 'node:test';
import { sweep } from '../../../test/sweep/sweep.ts';
import { onEach, rubies } from './bench.ts';
import { programs } from './sweep/programs.ts';

onEach(
  'values',
  (bench) => {
    it('the sub-expressions of real code evaluate on their lines', async () => {
      const plan = await programs.ipaddr(bench.host.folder);
      const { evaluated, failures } = await sweep(bench.host, { ...plan, limit: 120 });
      assert.deepEqual(failures, []);
      assert.ok(evaluated > 50, `${evaluated}`);
    });
  },
  rubies.slice(0, 1),
);
