import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sweep } from '../../../test/sweep/sweep.ts';
import { host, skip } from './bench.ts';
import { programs } from './sweep/programs.ts';

test('the sub-expressions of real code evaluate on their lines', { skip }, async () => {
  const { evaluated, failures } = await sweep(host, { ...(await programs['encoding/csv']()), limit: 60 });
  assert.deepEqual(failures, []);
  assert.ok(evaluated > 100, `${evaluated}`);
});
