// Random items, read and written by the debugger and DISPLAYed by the program itself.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import Big from 'big.js';
import fc from 'fast-check';
import { Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

const SIGNS = ['SIGN LEADING', 'SIGN LEADING SEPARATE', 'SIGN TRAILING SEPARATE'];
const USAGES = ['DISPLAY', ...SIGNS, 'COMP', 'COMP-3', 'COMP-5', 'COMP-6', 'COMP-X'];
const EDITS = [
  'ZZ,ZZ9.99',
  '$$,$$9.99CR',
  '**,**9.99DB',
  '-(5)9.99',
  '+++++.++',
  '$ZZZ.ZZ-',
  '999B99/09+',
  '$***.**',
  '-9(4).9',
  'Z(4) BLANK WHEN ZERO',
];
const DIALECTS = [
  {},
  { std: 'ibm', cobcFlags: ['-fsign=EBCDIC', '-fpretty-display'] },
  { std: 'mf', cobcFlags: ['-fbinary-byteorder=native', '-fpretty-display'] },
];

const numberOf = (whole: number, decimals: number, isSigned: boolean) => {
  const most = 10n ** BigInt(whole + decimals) - 1n;
  return fc
    .bigInt(isSigned ? -most : 0n, most)
    .map((units) => Big(`${units}e${-decimals}`).toFixed(Math.max(0, decimals)));
};

const itemOf = (usage: string) =>
  fc
    .record({
      digits: fc.integer({ min: 1, max: /COMP(-[5X])?$/.test(usage) ? 18 : 38 }),
      point: fc.nat(38),
      isSigned: fc.boolean(),
    })
    .chain(({ digits, point, isSigned }) => {
      const decimals = point % digits;
      const signed = SIGNS.includes(usage) || (isSigned && !/-[6X]/.test(usage));
      const clauses = `${signed ? 'S' : ''}9(${digits - decimals})${decimals ? `V9(${decimals})` : ''} ${usage}`;
      const number = numberOf(digits - decimals, decimals, signed);
      return fc.record({ clauses: fc.constant(clauses), first: number, second: number });
    });

/** DISPLAY puts the sign at either end, pads with zeros, and does not always print the point. */
const canonical = (shown: string) => BigInt(shown.replace(/^(.*)([+-])$/, '$2$1').replace('.', ''));

for (const [index, pair] of (await pairs()).slice(2).entries()) {
  describe(`what the program displays: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/data');
    const printed = async (from: number) => (await bench.host.output('stdout')).split('\n').slice(from, -1);

    for (const [seed, dialect] of DIALECTS.entries()) {
      it(`numbers, with ${JSON.stringify(dialect)}`, async () => {
        const items = [
          ...USAGES.flatMap((usage, at) =>
            fc.sample(itemOf(usage), { seed: index * 100 + seed * 10 + at, numRuns: 5 }),
          ),
          // GnuCOBOL 3.1.2 itself stores and prints these wrongly.
          ...(pair.version === '3.2' ? ['DISPLAY', 'COMP-3', 'COMP'] : []).map((usage) => ({
            clauses: `S99PP ${usage}`,
            first: '-1200',
            second: '9900',
          })),
          { clauses: 'VPP99', first: '0.0012', second: '0.0099' },
        ];
        const display = items.map((_, at) => `DISPLAY N${at}`);
        write(
          items.map(({ clauses, first }, at) => `01 N${at} PIC ${clauses} VALUE ${first}.`),
          [...display, 'CONTINUE *> @between', ...display],
        );
        await bench.start('random.cob', ['between'], { adapterLaunchConfig: dialect });
        const scope = await bench.scope('WORKING-STORAGE');
        const decoded = items.map((_, at) => scope[`N${at}`]?.value);
        assert.deepEqual(
          decoded,
          items.map(({ first }) => first),
        );
        assert.deepEqual((await printed(0)).map(canonical), decoded.map(canonical));

        for (const [at, { second }] of items.entries())
          await bench.host.call('set_variable', { name: `N${at}`, value: second });
        assert.equal((await bench.move('continue_execution')).exitCode, 0);
        assert.deepEqual(
          (await printed(items.length)).map(canonical),
          items.map(({ second }) => canonical(second)),
        );
      });
    }

    it('edited numbers', async () => {
      const cases = EDITS.flatMap((picture, seed) => {
        const decimals = /\.(9+|Z+|\++|\*+)/.exec(picture)?.[1]?.length ?? 0;
        const isSigned = /[-+]|CR|DB/.test(picture);
        const small = fc.sample(numberOf(0, decimals, isSigned), { seed, numRuns: 1 });
        return ['0', ...small, ...fc.sample(numberOf(3, decimals, isSigned), { seed, numRuns: 3 })].map((value) => ({
          picture,
          value,
        }));
      });
      write(
        cases.map(({ picture }, at) => `01 N${at} PIC ${picture}.`),
        [...cases.map(({ value }, at) => `MOVE ${value} TO N${at} DISPLAY '"' N${at} '"'`), 'CONTINUE *> @between'],
      );
      await bench.start('random.cob', ['between']);
      const ours = [];
      for (const [at, { value }] of cases.entries())
        ours.push((await bench.host.call('set_variable', { name: `N${at}`, value })).value);
      const label = (text: string, at: number) => `${cases[at]?.value} as ${cases[at]?.picture}: ${text}`;
      assert.deepEqual(ours.map(label), (await printed(0)).map(label));
    });

    function write(data: string[], statements: string[]) {
      const head = ['IDENTIFICATION DIVISION.', 'PROGRAM-ID. RANDOMS.', 'DATA DIVISION.', 'WORKING-STORAGE SECTION.'];
      writeFileSync(
        bench.sample.path('random.cob'),
        [...head, ...data, 'PROCEDURE DIVISION.', ...statements, 'STOP RUN.\n'].join('\n'),
      );
    }
  });
}
