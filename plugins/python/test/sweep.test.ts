import assert from 'node:assert/strict';
import { sweep } from '../../../test/sweep/sweep.ts';
import { onNewest } from './support.ts';
import { programs } from './sweep/programs.ts';

onNewest('the sub-expressions of real code evaluate on their lines', async ({ host }) => {
  const { evaluated, failures } = await sweep(host, { ...(await programs.configparser(host.folder)), limit: 80 });
  assert.deepEqual(failures, []);
  assert.ok(evaluated > 50, `${evaluated}`);
});
