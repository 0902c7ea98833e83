import assert from 'node:assert/strict';
import { it } from 'node:test';
import { sweep } from '../../../test/sweep/sweep.ts';
import { onEachEngine } from '../../native/test/suite.ts';
import { doctest, engines } from '../../native/test/toolchains.ts';
import { goal, libraries } from './sweep/programs.ts';
import { clangForPython } from './toolchains.ts';
import { where } from './where.ts';

const [gdb] = await engines();
const skip = gdb.skip ?? (await doctest()).skip ?? (await clangForPython()).skip;

onEachEngine([{ ...gdb, skip }], where, (suite) => {
  it('the sub-expressions of real code evaluate on their lines', async () => {
    const plan = await libraries.doctest('gdb')(suite.host.folder);
    const { evaluated, share, failures } = await sweep(suite.host, { ...plan, limit: 120 });
    assert.ok(evaluated > 50 && share >= goal, JSON.stringify({ evaluated, failures }));
  });
});
