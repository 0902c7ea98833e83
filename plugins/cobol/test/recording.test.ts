import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { before, describe, test } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { lineOf, Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

const BUILD = 'cobc -free -o FEES.so fees.cob && cobc -x -free orders.cob';

for (const pair of (await pairs()).slice(0, 2)) {
  describe(`recording on GnuCOBOL ${pair.version}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/recorded');
    const record = (args: object) =>
      bench.host.call('record_run', { cwd: bench.sample.folder, env: { COB_CC: 'gcc' }, timeout: 150_000, ...args });
    const hostile = (mode: string, args: object = {}) =>
      record({ ...bench.launchOf('hostile.cob'), args: [mode], ...args });
    const ask = (args: object) => bench.host.call('query_recording', args);
    const at = (mark: string) => lineOf(bench.sample.at(mark));
    const writesOf = async (variable: string) =>
      (await ask({ variable })).writes.map((each: Reply) => `${lineOf(each)} ${each.value}`);
    const originOf = async (args: object) => (await bench.host.call('find_origin', args)).origin.map(lineOf);

    describe('a command that compiles', () => {
      let run: Reply;
      let files: string[];
      before(async () => {
        files = readdirSync(bench.sample.folder);
        run = await record({ command: `${BUILD} && ./orders` });
      });

      test('runs as it does plainly, and leaves only its own plain build', () => {
        const { folder } = bench.sample;
        const plain = spawnSync('./orders', { cwd: folder, encoding: 'utf8' });
        assert.deepEqual([run.exitCode, run.output, run.recorded.notRecorded], [plain.status, plain.stdout, undefined]);
        assert.deepEqual(readdirSync(folder).sort(), [...files, 'FEES.so', 'orders'].sort());
        for (const name of ['FEES.so', 'orders'])
          assert.ok(!readFileSync(bench.sample.path(name)).includes('debugmcp_probe'));
      });

      test('explains its RETURN-CODE', () => {
        assert.deepEqual(run.failure.values, { 'RETURN-CODE': '8' });
        assert.deepEqual(run.origin[1].values, { 'WS-FEE': '12.00', 'WS-LIMIT': '6.00' });
      });

      test('has sections, paragraphs and programs as calls, with what they read and wrote', async () => {
        const [, call] = (await ask({ function: 'PRICE-ONE' })).calls;
        assert.deepEqual([call.args['ITEM-COUNT'], call.returnValue], ['40', '{WS-NET: 120.00, WS-YEAR: 2026}']);
        const [, fees] = (await ask({ function: 'FEES' })).calls;
        assert.deepEqual(fees.args, { 'LK-BILL': '{LK-AMOUNT: 120.00, LK-FEE: 0.60}' });
        const { callers } = await ask({ callId: fees.id });
        assert.equal(callers.map((each: Reply) => each.function).join(), 'PRICE-ONE,BILLING,BEGIN,MAIN,ORDERS');
      });

      test('has each write under every name of its storage', async () => {
        assert.deepEqual(await writesOf('WS-DATE'), [
          `${at('value')} 20240229`,
          `${at('month')} 20241229`,
          `${at('day')} 20241231`,
          'count.cpy:1 20251231',
          'count.cpy:1 20261231',
        ]);
        assert.deepEqual(await writesOf('WS-DAY'), [`${at('value')} 29`, `${at('day')} 31`]);
        assert.deepEqual(await writesOf('ITEM-COUNT'), [`${at('read')} 2`, `${at('read')} 40`]);
        assert.deepEqual(await writesOf('WS-FEE'), [`${at('fee')} 0.60`, `${at('fee')} 12.00`]);
        assert.deepEqual(await writesOf('LS-SHARE'), [`${at('share')} 0.60`, `${at('share')} 12.00`]);
        assert.deepEqual(await writesOf('WS-PRICE(3)'), [`${at('price')} 4.50`]);
        assert.equal((await writesOf('WS-PRICE')).length, 4);
        assert.deepEqual(await writesOf('WS-CELL(2,3)'), [`${at('cell')} 7`]);
        assert.equal((await writesOf('CX')).length, 1);
        assert.equal((await writesOf('CODE-OF OF WS-NEW')).at(-1), `${at('corresponding')} "a"`);
        assert.equal((await writesOf('IX')).at(-1), `${at('search')} 3`);
        assert.ok((await writesOf('WS-STATUS')).includes(`${at('read')} "10"`));
        const counts = (await ask({ variable: 'WS-I' })).writes.map(({ value }: Reply) => value);
        assert.equal(counts.join(), '1,2,2,3,4,5');
      });

      test('finds the subscript that overran its table', async () => {
        const [{ id }] = (await ask({ function: 'BEGIN' })).calls;
        const line = bench.sample.at('verdict').line;
        const [hop] = (await bench.host.call('find_origin', { variable: 'WS-LIMIT', callId: id, line })).origin;
        assert.deepEqual([lineOf(hop), hop.values['WS-PRICE(4)']], [at('price'), '6.00']);
      });

      test('follows a printed line through a CALL and a table', async () => {
        const origin = await originOf({ value: 'FEE:  12.00' });
        const expected = ['print', 'share', 'net'].map(at);
        assert.deepEqual(
          origin.filter((each: string) => expected.includes(each)),
          expected,
        );
      });

      test('leaves out what `exclude` names, and still sees what that wrote', async () => {
        await record({ command: `${BUILD} && ./orders`, exclude: ['fees.cob'] });
        await bench.host.refuse('query_recording', { function: 'FEES' }, 'invalid_argument');
        assert.deepEqual(await writesOf('WS-FEE'), [`${at('call')} 0.60`, `${at('call')} 12.00`]);
      });

      test('names a program that it did not compile', async () => {
        const { exitCode, recorded } = await record({ command: './orders' });
        assert.equal(exitCode, 8);
        assert.match(recorded.notRecorded[0].reason, /^orders ran unrecorded, as this command did not compile it/);
        for (const name of ['FEES.so', 'orders']) rmSync(bench.sample.path(name));
      });
    });

    test('finds no module that a plain run would not', async () => {
      const { failure } = await record({ command: 'cobc -free fees.cob && cobc -x -free orders.cob && ./orders' });
      assert.deepEqual([failure.text, lineOf(failure.location)], ["module 'FEES' not found", at('call')]);
    });

    test('reads nothing that would crash the program', async () => {
      assert.equal((await hostile('wild')).exitCode, 0);
      const [{ values }] = (await ask(bench.sample.at('wild'))).hits;
      assert.deepEqual(values, { N: '0', WILD: '900000000', 'BAD-NUMBER': '<invalid: X"314120">' });
    });

    test('keeps all up to a crash or a kill', async () => {
      assert.equal(lineOf((await hostile('crash')).failure.location), at('crash'));
      const { failure } = await hostile('kill');
      assert.deepEqual([failure.text, lineOf(failure.location)], ['Ended by SIGKILL', at('kill')]);
      assert.equal((await ask({ variable: 'N' })).writes.at(-1).value, '7');
    });

    test('records a forked child apart', async () => {
      const { recorded } = await hostile('fork');
      assert.deepEqual([recorded.processes, recorded.notRecorded], [2, undefined]);
      const values = (await ask({ variable: 'N' })).writes.map(({ value }: Reply) => value);
      assert.equal(values.sort().join(), '0,1,2');
    });

    if (pair.version !== '3.2') return;

    test('keeps the start, the end and the rare paragraph of a hot run, and counts the rest', async () => {
      const { failure, origin, recorded } = await hostile('hot');
      assert.deepEqual([failure.text, lineOf(failure.location)], ["module 'missing' not found", at('missing')]);
      assert.deepEqual([lineOf(origin[0]), origin[0].values.TOTAL], [at('count'), '1800000']);
      assert.deepEqual((await ask({ function: 'RARE' })).calls[0].args, { TOTAL: '399998' });
      const { total, calls } = await ask({ function: 'COUNT-ONE', count: 1 });
      assert.deepEqual([calls[0].args.N, total + recorded.dropped.calls], ['0', 400_000]);
    });

    test('keeps deep calls apart across a gap', async () => {
      const { exitCode, recorded } = await hostile('deep');
      assert.deepEqual([exitCode, recorded.notRecorded], [0, undefined]);
      assert.ok(recorded.dropped.lines > 0);
      assert.equal((await ask({ function: 'MAIN' })).total, 1);
    });
  });
}
