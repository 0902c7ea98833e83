import assert from 'node:assert/strict';
import { it } from 'node:test';
import { sweep } from '../../../test/sweep/sweep.ts';
import { onEachEngine } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { programs } from './sweep/programs.ts';
import { crates, rust } from './toolchains.ts';
import { where } from './where.ts';

onEachEngine((await engines(await rust(), await crates())).slice(0, 1), where, (suite) => {
  it('the sub-expressions of real code evaluate on their lines', async () => {
    const plan = await programs.humantime(suite.host.folder);
    const { evaluated, failures } = await sweep(suite.host, { ...plan, limit: 100 });
    assert.deepEqual(failures, []);
    assert.ok(evaluated > 100, `${evaluated}`);
  });
});
