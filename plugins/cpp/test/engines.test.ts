import assert from 'node:assert/strict';
import { copyFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, it } from 'node:test';
import { debianToolchain } from '../../../test/setup/toolchains.ts';
import { onEachEngine } from '../../native/test/suite.ts';
import { debiansLldb, gdb } from '../../native/test/toolchains.ts';
import { where } from './where.ts';

const [recent, versioned, old] = [await gdb(), await debiansLldb(), await debianToolchain(['gdb'], '/usr/bin/gdb')];

onEachEngine(
  [{ title: 'the choice of an engine', skip: recent.skip ?? versioned.skip ?? old.skip }],
  where,
  (suite) => {
    // A system program would be run as a command.
    before(() => copyFileSync('/bin/true', suite.sample.path('true')));
    const dryRun = (env: object, adapterLaunchConfig = {}) =>
      suite.host.attempt('start_debugging', {
        scriptPath: suite.sample.path('true'),
        dryRunSpawn: true,
        env,
        adapterLaunchConfig,
      });
    const both = { PATH: `/usr/bin:${recent.prefix}/bin` };

    it('prefers a gdb with DAP, wherever it is on the PATH, unless the option says lldb', async () => {
      assert.match((await dryRun(both)).data.toolchain, /^gdb 18\.\d/);
      assert.match((await dryRun(both, { engine: 'lldb' })).data.toolchain, /^lldb-dap 22.*lldb-dap-22\)/);
    });

    it('passes over Debian’s gdb 13, with the reason', async () => {
      assert.match((await dryRun({ PATH: '/usr/bin' })).data.toolchain, /^lldb-dap 22/);
      symlinkSync('/usr/bin/gdb', join(suite.host.folder, 'gdb'));
      const { code, error } = await dryRun({ PATH: suite.host.folder });
      assert.equal(code, 'missing_toolchain');
      assert.match(error, /gdb 13\.\d has no DAP.*lldb-dap.*Install gdb 14/);
    });

    it('takes the CodeLLDB that CODELLDB_PATH names', async () => {
      const CODELLDB_PATH = join(suite.host.folder, 'codelldb');
      assert.match((await dryRun({ ...both, CODELLDB_PATH })).error, /Looked in: .*codelldb/);
      writeFileSync(CODELLDB_PATH, '', { mode: 0o755 });
      assert.match((await dryRun({ ...both, CODELLDB_PATH })).data.toolchain, /^CodeLLDB/);
      assert.match((await dryRun({ ...both, CODELLDB_PATH }, { engine: 'gdb' })).data.toolchain, /^gdb/);
    });
  },
);
