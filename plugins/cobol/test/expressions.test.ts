// Expressions as a source spells them, worked out by the debugger and by the program itself.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import Big from 'big.js';
import { byName } from '../../../test/support.ts';
import { sweep } from '../../../test/sweep/sweep.ts';
import { Workbench } from './helpers.ts';
import { programs } from './sweep/programs.ts';
import { pairs } from './toolchains.ts';

const calls = (...all: string[]) => all.map((each) => `FUNCTION ${each}`);
const ofEach = (names: string, ...lists: string[]) =>
  calls(...names.split(' ').flatMap((name) => lists.map((list) => `${name} (${list})`)));

const NUMBERS = [
  ...ofEach('ABS INTEGER INTEGER-PART FRACTION-PART SIGN ATAN COS SIN TAN EXP EXP10', 'DEBT', 'RATE', '0'),
  ...ofEach('SQRT LOG LOG10 ACOS ASIN', 'RATE', '1'),
  ...ofEach('MOD REM', '-11 5', '11, -5', 'TWO + 7 TWO'),
  ...ofEach('MAX MIN ORD-MAX ORD-MIN SUM MEAN MEDIAN MIDRANGE RANGE', '3 -14 0 8', 'TWO - 1, DEBT, 7'),
  ...ofEach('VARIANCE STANDARD-DEVIATION PRESENT-VALUE', 'RATE 100 250'),
  ...ofEach('NUMVAL NUMVAL-C', '" - 12.50 "', '"7CR "', '".5+"', 'DIGITS', 'BLANKS'),
  ...ofEach('TEST-NUMVAL', 'BLANKS', '"1 2"', '"-1-"', '"1C"', '"1.2."', '" +1.5 "', 'WORD'),
  ...ofEach('TEST-NUMVAL-C', '"- $1,234.5"', '"1.1 -CR"', '"+- 1"', '"$ 7 DB"'),
  ...ofEach('INTEGER-OF-DATE TEST-DATE-YYYYMMDD', '20240229', '20230229', '16010101', '20241301', '15001231'),
  ...ofEach('INTEGER-OF-DAY TEST-DAY-YYYYDDD', '2024366', '2023366'),
  ...ofEach('DATE-OF-INTEGER DAY-OF-INTEGER', '1', '154557', '3067671', '0'),
  ...ofEach('LENGTH BYTE-LENGTH', 'WORD', 'WIDE', 'FUNCTION TRIM (BLANKS)', 'FUNCTION TRIM (DIGITS)'),
  ...calls('PI', 'E', 'FACTORIAL (12)', 'ANNUITY (RATE 360)', 'ANNUITY (0 4)', 'ORD (WORD)', 'ORD-MAX ("a" "c" "b")'),
  ...calls('NUMVAL-C ("$1,234.50DB ")', 'NUMVAL-F ("1.5E+2")', 'STORED-CHAR-LENGTH (WORD)', 'LENGTH (N"ab")'),
  'TWO ** 0.5',
  '1000 * (1 + RATE / 12) ** 360',
  '(1 + 1 / 365) ** -730',
  'H"FF" + B"101" + BX"F"',
  'IN-ORDER',
  'HALVED',
  'BY-RULE',
  'NEGATED',
  'LENGTH (TRIM (WORD)) + MOD (7 TWO)',
  'SUM (1, 2)',
  'LENGTH OF WORD (2:3)',
  'IN-BYTES',
  'ONLY-ONE (1)',
  'TALLY',
  'SORT-RETURN + RETURN-CODE',
  'NUMBER-OF-CALL-PARAMETERS',
  'LINAGE-COUNTER OF PRINTED',
];
const TEXTS = [
  ...ofEach('TRIM', 'WORD', 'WORD LEADING', 'WORD, TRAILING', 'DIGITS'),
  ...ofEach('UPPER-CASE LOWER-CASE REVERSE', 'WORD', 'DIGITS'),
  ...ofEach('SUBSTITUTE SUBSTITUTE-CASE', 'WORD "ab" "-" "b" "long"'),
  ...calls('CONCATENATE (WORD DIGITS "!")', 'CHAR (66)', 'MAX ("a" "c" "b")', 'MODULE-ID', 'REVERSE (WORD) (TWO:3)'),
  'UPPER-CASE (WORD) (3:)',
  'STAR',
];
const CONDITIONS = [
  'TWO = (1 OR 2)',
  'TWO NOT = (1 AND 2)',
  'TWO = 2 AND DEBT < (0 AND -5)',
  'TWO = (1 + 1)',
  'DIGITS IS ZERO',
  'DIGITS IS HEXADECIMAL',
  'WORD NOT HEXADECIMAL',
  'WORD (2:1) HEXADECIMAL',
  'BLANKS IS ZEROS',
  'GIVEN IS OMITTED',
  '4 ** 0.5 = 2',
  'FUNCTION SQRT (16) = 4',
  'FUNCTION DATE-OF-INTEGER (1) = "16010101"',
  'STAR = "*"',
  'TALLY > 1',

  'FUNCTION CURRENT-DATE (1:2) = "20"',
  'FUNCTION LENGTH (WIDE) = 3',
  'IN-ORDER = 9',
  'NUMBER-OF-CALL-PARAMETERS = 0',
];

const SOURCE = `PROGRAM-ID. SPELLED.
ENVIRONMENT DIVISION.
CONFIGURATION SECTION.
SPECIAL-NAMES. SWITCH-1 IS FIRST-ONE ON STATUS IS IS-ON
  CLASS HEXADECIMAL IS "0" THRU "9", "A" THRU "F" SYMBOLIC CHARACTERS BELL-SIGN STAR ARE 8 43.
REPOSITORY. FUNCTION ALL INTRINSIC.
INPUT-OUTPUT SECTION.
FILE-CONTROL. SELECT PRINTED ASSIGN "printed.txt" ORGANIZATION LINE SEQUENTIAL.
DATA DIVISION.
FILE SECTION.
FD PRINTED LINAGE 10.
01 PRINTED-LINE PIC X.
WORKING-STORAGE SECTION.
78 IN-ORDER VALUE 1 + 2 * 3.
78 HALVED VALUE 7 / 2.
78 NEGATED VALUE -1.5.
01 BY-RULE CONSTANT AS 1 + 7 / 2 * 2.
01 SINGLE. 05 FILLER OCCURS 1. 10 ONLY-ONE PIC 99 VALUE 4.
01 IN-BYTES CONSTANT AS BYTE-LENGTH OF SINGLE.
01 TWO PIC 9 VALUE 2.
01 DEBT PIC S9V99 COMP-3 VALUE -2.75.
01 RATE PIC V999 VALUE 0.045.
01 DIGITS PIC 9(3) VALUE 7.
01 WORD PIC X(8) VALUE " Ababb".
01 BLANKS PIC X(3).
01 WIDE PIC N(3).
01 RESULT PIC -(18)9.9(12).
01 LONG-ONES. 05 NOTES PIC X(100) VALUE "short". 05 STORY PIC X(900) VALUE ALL "word ". 05 CELL PIC 99 OCCURS 100.
LINKAGE SECTION.
01 GIVEN PIC X.
PROCEDURE DIVISION.
OPEN OUTPUT PRINTED WRITE PRINTED-LINE FROM "x" INSPECT WORD TALLYING TALLY FOR ALL "b" MOVE 5 TO SORT-RETURN.
${NUMBERS.map((each) => `COMPUTE RESULT = ${each} DISPLAY RESULT.`).join('\n')}
${TEXTS.map((each) => `DISPLAY QUOTE ${each} QUOTE.`).join('\n')}
${CONDITIONS.map((each) => `IF ${each} DISPLAY "true" ELSE DISPLAY "false".`).join('\n')}
JUDGED. CLOSE PRINTED.
CHANGED. MOVE 1 TO CELL (99)
  INSPECT LONG-ONES REPLACING ALL "?" BY "!"
  MOVE STORY TO NOTES.
`;
const ALL = [...NUMBERS, ...TEXTS, ...CONDITIONS];
const lineOf = (start: string) => SOURCE.split('\n').findIndex((line) => line.startsWith(start)) + 1;

const WITH_COMMA = `PROGRAM-ID. COMMAS.
ENVIRONMENT DIVISION.
CONFIGURATION SECTION.
SPECIAL-NAMES. DECIMAL-POINT IS COMMA.
DATA DIVISION.
WORKING-STORAGE SECTION.
01 GRID. 05 OCCURS 2. 10 CELL PIC 9V9 VALUE 1,5 OCCURS 2.
PROCEDURE DIVISION.
JUDGED. STOP RUN.
`;

for (const pair of (await pairs()).slice(0, 2)) {
  describe(`expressions: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/kit');
    const start = (name: string, source: string, breakpoints: object[]) => {
      writeFileSync(bench.sample.path(name), source);
      return bench.start(name, breakpoints, { adapterLaunchConfig: { format: 'free' } });
    };

    it('give what the program gets, also in conditions and logpoints', async () => {
      const logged = [...TEXTS, 'TALLY', 'FUNCTION MAX (3 -14 TWO)', 'IN-ORDER'];
      const file = bench.sample.path('spelled.cob');
      const stop = await start('spelled.cob', SOURCE, [
        { function: 'JUDGED' },
        { file, line: lineOf('COMPUTE'), logMessage: logged.map((each) => `{${each}}`).join('|') },
        ...CONDITIONS.map((condition) => ({
          file,
          line: lineOf(`IF ${condition} D`),
          condition,
          logMessage: condition,
        })),
      ]);
      assert.equal(stop.location?.function, 'JUDGED', JSON.stringify(stop));
      const ours: Record<string, string> = {};
      for (const expression of [...ALL, ...logged]) {
        const { result, error } = await bench.host.attempt('evaluate_expression', { expression });
        ours[expression] = result ?? error;
      }
      const own = (await bench.host.output('stdout')).trimEnd().split('\n');
      assert.equal(own.length, ALL.length);
      const isSame = (expression: string, at: number) =>
        at < NUMBERS.length && /^-?[\d.]+$/.test(ours[expression])
          ? Big(ours[expression]).minus(own[at].trim()).abs().lt(1e-11)
          : ours[expression] === own[at];
      const wrong = ALL.flatMap((each, at) => (isSame(each, at) ? [] : `${each}: ${ours[each]}, not ${own[at]}`));
      assert.deepEqual(wrong, []);
      assert.deepEqual((await bench.host.output('console')).trimEnd().split('\n'), [
        logged.map((each) => ours[each].replaceAll('"', '')).join('|'),
        ...CONDITIONS.filter((each) => ours[each] === 'true'),
      ]);
    });

    it('say why something cannot be had', async () => {
      const reasons = {
        'IS-ON': /tests a switch/,
        'WHEN-COMPILED': /literal of the compiler/,
        'FUNCTION RANDOM': /would change the program's next random number/,
        'FUNCTION EXCEPTION-STATUS': /needs the state of the runtime/,
        'FUNCTION NUMVAL (WORD)': /NUMVAL does not take " Ababb {2}"/,
        'FUNCTION SQRT (DEBT)': /no square root/,
        'FUNCTION TRIM (WORD) (9:)': /outside the text, whose length is 5/,
        'FUNCTION MOD (1)': /takes 2 argument/,
      };
      const { result, error } = await bench.host.attempt('evaluate_expression', { expression: 'NUMVAL ("7CR")' });
      assert.match(result ?? error, pair.version === '3.2' ? /^-7$/ : /loses the sign/);
      const part = await bench.host.attempt('evaluate_expression', { expression: 'FUNCTION LENGTH (WORD (2:3))' });
      assert.match(part.result ?? part.error, pair.version === '3.2' ? /that of the whole item/ : /^3$/);
      for (const [expression, reason] of Object.entries(reasons)) {
        assert.match((await bench.host.attempt('evaluate_expression', { expression })).error, reason);
      }
    });

    it('are cut with the common marks, are whole with room, and a hidden change is marked', async () => {
      const evaluate = (expression: string, maxLength?: number) =>
        bench.host.call('evaluate_expression', { expression, maxLength });
      const cut = await evaluate('STORY', 20);
      assert.deepEqual([cut.result, cut.truncated], ['"word word word wo…"', true]);
      const padded = await evaluate('NOTES', 20);
      assert.deepEqual([padded.result, padded.truncated], ['"short" & SPACES', undefined]);
      const group = await evaluate('LONG-ONES', 300);
      assert.match(group.result, /^\{NOTES: "short", STORY: "word [a-z ]+…", CELL: \[0, [0, ]*… 100 items\]\}$/);
      assert.equal(group.truncated, true);
      const whole = await evaluate('LONG-ONES', 2000);
      const cells = Array(100).fill(0).join(', ');
      assert.equal(whole.result, `{NOTES: "short", STORY: "${'word '.repeat(180).trim()}", CELL: [${cells}]}`);

      const before = await bench.move('step_over');
      const changedIn = ({ locals }) => locals.filter(({ changed }) => changed).map(({ name }) => name);
      const after = await bench.move('step_over');
      assert.equal(byName(after.locals)['LONG-ONES'], byName(before.locals)['LONG-ONES']);
      assert.deepEqual(changedIn(after).toSorted(), ['CELL(99)', 'LONG-ONES']);
      assert.deepEqual(changedIn(await bench.move('step_over')), []);
    });

    it('have the same marks in a recording, which has registers too', async () => {
      const launch = { ...bench.launchOf('spelled.cob'), adapterLaunchConfig: { format: 'free' } };
      await bench.host.call('record_run', { ...launch, timeout: 60_000 });
      const ask = async (question: object) => JSON.stringify(await bench.host.call('query_recording', question));
      const { args } = JSON.parse(await ask({ function: 'CHANGED' })).calls[0];
      assert.match(args['LONG-ONES'], /^\{NOTES: "short", STORY: "word [a-z ]+…", /);
      assert.match(await ask({ variable: 'TALLY' }), /"value":"3"/);
    });

    it("take the program's decimal comma", async () => {
      await start('commas.cob', WITH_COMMA, [{ function: 'JUDGED' }]);
      await bench.expect({
        'CELL (1, 2) = 1,5 AND CELL(2,1) = 1.5': 'true',
        'FUNCTION MAX (1,5, 1) + ,25': '1.75',
        'FUNCTION NUMVAL ("2,5")': '2.5',
      });
    });

    it('of real statements evaluate on their lines', async () => {
      await bench.host.call('close_debug_session', { all: true });
      const { evaluated, failures } = await sweep(bench.host, {
        ...(await programs.ledger(bench.host.folder)),
        limit: 30,
      });
      assert.deepEqual(failures, []);
      assert.ok(evaluated > 30, `${evaluated}`);
    });
  });
}
