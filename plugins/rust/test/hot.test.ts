import assert from 'node:assert/strict';
import { it } from 'node:test';
import { onEachEngine } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { rust } from './toolchains.ts';
import { where } from './where.ts';

const patching = (await engines(await rust()))
  .filter(({ options }) => options.engine === 'gdb')
  .map((setting) => ({ ...setting, skip: setting.skip || process.arch !== 'x64' }));

onEachEngine(patching, where, (suite) => {
  it('stops at the millionth pass, by a condition that reads through a reference', async () => {
    const condition = '!tally.is_odd && tally.total > 5 && tally.mode != Mode::Off && i == MILLION';
    await suite.start('hot.rs', [{ ...suite.sample.at('hot-rule'), condition }]);
    await suite.assertResults({ i: '1000000', 'tally.total': '2999997' });
    assert.equal((await suite.host.move('continue_execution')).output, '8999994\n');
  });
});
