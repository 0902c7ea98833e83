import assert from 'node:assert/strict';
import { it } from 'node:test';
import { sweep } from '../../../test/sweep/sweep.ts';
import { startHost } from './helpers.ts';
import { programs } from './sweep/programs.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();

it('the sub-expressions of real C# evaluate on their lines', { skip }, async (test) => {
  const host = await startHost(env);
  test.after(() => host.close());
  const { evaluated, failures } = await sweep(host, { ...(await programs.previews(host.folder)), limit: 25 });
  assert.deepEqual(failures, []);
  assert.ok(evaluated > 50, `${evaluated}`);
});
