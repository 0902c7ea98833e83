import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { OP, RECORD, SITE } from '../src/probes/code.ts';
import { lineOf, Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

/** Far more than a stop at each could get through. */
const PASSES = 20_000;
const NUMBERS = {
  ZONED: 'S9(3)V9',
  LEADS: 'S9(3) SIGN LEADING',
  APART: 'S9(2)V99 SIGN TRAILING SEPARATE',
  PLAIN: '9(2)',
  PACKED: 'S9(3)V99 COMP-3',
  EVEN: '9(4) COMP-3',
  SIX: '9(4) COMP-6',
  BIG: 'S9(4)V9 COMP',
  OWN: 'S9(17) COMP-5',
  HUNDREDS: 'S9(2)PP',
};
const CONDITIONS = [
  ...Object.keys(NUMBERS).flatMap((name) => [`${name} < 12.5`, `${name} * 2 - ZONED >= PACKED`]),
  'PLAIN = 7 OR 8 OR > 90 AND NOT 95',
  'FUNCTION MOD (LEADS, 7) = 3',
  'FUNCTION ABS (LEADS) > 50 AND APART IS NEGATIVE',
  'FUNCTION INTEGER-PART (PACKED) = -3',
  'IS-LOW OR IS-WORD',
  'WORD = "AB" OR WORD > "B " AND WORD NOT = ALL "C"',
  'WORD = SPACES OR WORD (2:) = ZERO OR WORD (AT-ROW:1) < "A"',
  'FUNCTION TRIM (WORD) = "A"',
  'WORD IS ALPHABETIC',
  'WORD (1:1) IS NUMERIC',
  'RAW-ZONED IS NUMERIC',
  'RAW-PACKED IS NOT NUMERIC',
  'PLAIN = "07"',
  'CELL (AT-ROW, 2) > CELL (4 - AT-ROW, 1) + LIMIT-OF',
];

/** Seeded values, and for each condition a line for a breakpoint, and then the program's own count. */
const PROGRAM = `PROGRAM-ID. RULES.
DATA DIVISION.
WORKING-STORAGE SECTION.
${Object.entries(NUMBERS)
  .map(([name, picture]) => `01 ${name} PIC ${picture}.${name === 'PLAIN' ? '\n88 IS-LOW VALUE 1 THRU 9, 42.' : ''}`)
  .join('\n')}
78 LIMIT-OF VALUE 5.
01 WORD PIC XXX.
88 IS-WORD VALUE "AB", "C" THRU "CB".
01 RAW. 05 RAW-ZONED PIC S9. 05 RAW-PACKED PIC S9 COMP-3.
01 LETTERS PIC X(5) VALUE "ABC0 ".
01 GRID. 05 LINE-OF OCCURS 3. 10 CELL PIC S99 COMP-3 OCCURS 2.
01 AT-ROW PIC 9.
01 COUNTS. 05 TALLY-OF PIC 9(6) VALUE 0 OCCURS ${CONDITIONS.length}.
01 SEED PIC 9(10) COMP-5 VALUE 7.
01 PASS PIC 9(6).
PROCEDURE DIVISION.
PERFORM VARYING PASS FROM 1 BY 1 UNTIL PASS > ${PASSES}
${Object.keys(NUMBERS)
  .map((name) => `PERFORM DRAW COMPUTE ${name} = (FUNCTION MOD (SEED, 40000) - 20000) / 100`)
  .join('\n')}
PERFORM VARYING AT-ROW FROM 1 BY 1 UNTIL AT-ROW > 3
PERFORM DRAW MOVE LETTERS (FUNCTION MOD (SEED, 5) + 1:1) TO WORD (AT-ROW:1)
PERFORM DRAW MOVE FUNCTION CHAR (FUNCTION MOD (SEED, 256) + 1) TO RAW (FUNCTION MOD (AT-ROW, 2) + 1:1)
COMPUTE CELL (AT-ROW, 1) = FUNCTION MOD (SEED, 99) PERFORM DRAW COMPUTE CELL (AT-ROW, 2) = FUNCTION MOD (SEED, 99)
END-PERFORM
COMPUTE AT-ROW = FUNCTION MOD (SEED, 3) + 1
${CONDITIONS.map((each, index) => `IF ${each} ADD 1 TO TALLY-OF (${index + 1}) END-IF`).join('\n')}
END-PERFORM
DISPLAY COUNTS
STOP RUN.
DRAW. COMPUTE SEED = FUNCTION MOD (SEED * 48271, 2147483647).
`;

test('the C and the compiler number things alike', () => {
  const c = ['machine.c', 'recorder.c'].map((name) => readFileSync(new URL(`../src/probes/${name}`, import.meta.url)));
  const namesIn = (list: string) => new RegExp(`enum ${list} \\{([^}]*)`).exec(c.join())?.[1]?.match(/[A-Z_]+/g) ?? [];
  const numbered = (list: string, first = 0) =>
    Object.fromEntries(namesIn(list).map((name, index) => [name, first + index]));
  assert.deepEqual([numbered('op'), numbered('site_kind'), numbered('record', 1)], [OP, SITE, RECORD]);
});

for (const pair of (await pairs()).slice(0, 2)) {
  describe(`rules inside the program, on ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/recorded');
    const listed = async (): Promise<Reply[]> => (await bench.host.call('list_breakpoints')).breakpoints;

    test("a condition holds just when the program's own IF does", async () => {
      const file = bench.sample.path('rules.cob');
      writeFileSync(file, PROGRAM);
      const lines = PROGRAM.split('\n');
      const breakpoints = CONDITIONS.map((condition) => {
        const line = lines.findIndex((each) => each.startsWith(`IF ${condition} ADD`)) + 1;
        return { file, line, condition, hitCondition: String(PASSES + 1) };
      });
      const adapterLaunchConfig = { runtimeChecks: false, format: 'free' };
      const { output = '', ...report } = await bench.start('rules.cob', breakpoints, { adapterLaunchConfig });
      assert.equal(report.exitCode, 0, JSON.stringify(report));
      const counts = output.match(/\d{6}/g).map(Number);
      assert.ok(
        counts.every((count: number) => count > 0 && count < PASSES),
        output,
      );
      assert.deepEqual(
        (await listed()).map(({ condition, hits, passes }) => [condition, hits, passes]),
        CONDITIONS.map((condition, index) => [condition, counts[index], PASSES]),
      );
    });

    test('a rule can be removed, and set, while the program runs', async () => {
      await bench.start('hostile.cob', ['hang'], { args: ['hang'] });
      await bench.host.call('clear_breakpoints');
      await bench.host.call('set_breakpoint', { ...bench.sample.at('count'), condition: 'N = 300000' });
      assert.equal((await bench.move('continue_execution')).state, 'paused');
      await bench.expect({ N: '300000', TOTAL: '1599998' });
      assert.equal((await bench.host.call('continue_execution', { timeout: 1 })).state, 'running');
      await bench.host.call('clear_breakpoints');
      await bench.host.call('set_breakpoint', {
        ...bench.sample.at('count'),
        condition: 'FUNCTION MOD (N, 1000000) = 0',
      });
      assert.equal(lineOf((await bench.move('wait_for_stop')).location), lineOf(bench.sample.at('count')));
      assert.match(await bench.evaluate('N'), /000000$/);
    });

    test('a logpoint loses no hit, though it fills its ring many times', async () => {
      const logpoint = { ...bench.sample.at('count'), logMessage: '{N} {ROW}', hitCondition: '%20' };
      const { lastStop } = await bench.start('hostile.cob', [logpoint], { args: ['hot'] });
      assert.equal(lastStop.reason, 'exception');
      const logged = (await bench.host.output('console')).trimEnd().split('\n').slice(-100);
      assert.deepEqual(
        logged,
        logged.map((_, index) => `${398_020 + 20 * index} {CELL: [" ", " ", " "]}`),
      );
      assert.equal((await listed())[0]?.hits, 400_000);
    });

    test('a condition reads nothing that would crash the program', async () => {
      for (const [condition, error] of [
        ['CELL (WILD) = "a"', /subscript 900000000 of CELL is outside 1 to 3/],
        ['DANGLING = "b"', /DANGLING at 0x\w+ cannot be read/],
        ['BAD-NUMBER = 1', /BAD-NUMBER is not numeric/],
      ] as const) {
        const { lastStop } = await bench.start('hostile.cob', [{ ...bench.sample.at('wild'), condition }], {
          args: ['wild'],
          adapterLaunchConfig: { runtimeChecks: false },
        });
        assert.match(lastStop.conditionError, error);
        assert.equal((await bench.move('continue_execution')).exitCode, 0);
      }
    });
  });
}
