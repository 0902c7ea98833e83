import assert from 'node:assert/strict';
import { it } from 'node:test';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { sweep } from '../../../test/sweep/sweep.ts';
import { PLUGIN } from './support.ts';
import { programs } from './sweep/programs.ts';
import { jdk25 } from './toolchains.ts';

const { skip, env } = await jdk25();

it('the sub-expressions of real code evaluate on their lines', { skip }, async (t) => {
  const host = await TestHost.start({ config: { plugins: [PLUGIN] }, env });
  t.after(() => host.close());
  const { evaluated, failures } = await sweep(host, { ...(await programs['jopt-simple'](host.folder)), limit: 250 });
  assert.deepEqual(failures, []);
  assert.ok(evaluated > 50, `${evaluated}`);
});
