// Conditions, judged by the debugger and by the program itself.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

const ITEMS = {
  LOWER: 'PIC X(3) VALUE "a"',
  UPPER: 'PIC X VALUE "Z"',
  SMALL: 'PIC X VALUE "z"',
  DIGITS: 'PIC X(3) VALUE "007"',
  SEVEN: 'PIC X VALUE "7"',
  WHOLE: 'PIC 9(3) VALUE 7',
  BELOW: 'PIC S9(3) VALUE -7',
  PACKED: 'PIC S9(3) COMP-3 VALUE 7',
  BITS: 'PIC 9(3) COMP VALUE 7',
  NEAR: 'COMP-2 VALUE 7.00000001',
  TENTH: 'COMP-1 VALUE 0.1',
  EDITED: 'PIC ZZ9 VALUE "  7"',
};
const TEXTS = ['LOWER', 'UPPER', 'SMALL', 'DIGITS', 'SEVEN', 'EDITED', 'WHOLE'];
const ORDERED = [...TEXTS, 'SPACES', 'ZERO', '"B"', '"a  "', 'ALL "0"', '7'];
const relate = (lefts: string[], rights: string[]) =>
  lefts.flatMap((left) =>
    rights.filter((right) => right !== left).flatMap((right) => [`${left} = ${right}`, `${left} < ${right}`]),
  );

const ANSWERED = [...relate(TEXTS, ORDERED), 'IN-RANGE', ...relate(['TENTH', 'PACKED'], ['0.1', 'WHOLE', 'ZERO'])];
const MAY_BE_REFUSED = [
  ...relate(['BELOW', 'PACKED', 'BITS'], ['DIGITS', '"007"', 'SPACES', 'LOW-VALUES']),
  ...relate(['DIGITS', 'SEVEN', 'UPPER'], ['007', '-7', 'LOW-VALUES', 'HIGH-VALUES']),
  ...relate(['NEAR'], ['7', 'WHOLE']),
];
const CONDITIONS = [...ANSWERED, ...MAY_BE_REFUSED];

const sourceFor = (alphabet: string) =>
  [
    'PROGRAM-ID. JUDGE.\nENVIRONMENT DIVISION.\nCONFIGURATION SECTION.',
    `OBJECT-COMPUTER. ANY-ONE PROGRAM COLLATING SEQUENCE CHOSEN.\nSPECIAL-NAMES. ALPHABET CHOSEN IS ${alphabet}.`,
    'DATA DIVISION.\nWORKING-STORAGE SECTION.\n01 LETTER PIC X VALUE "b".\n88 IN-RANGE VALUE "a" THRU "9".',
    ...Object.entries(ITEMS).map(([name, clauses]) => `01 ${name} ${clauses}.`),
    'PROCEDURE DIVISION.',
    ...CONDITIONS.map((condition) => `IF ${condition} DISPLAY "true" ELSE DISPLAY "false".`),
    'JUDGED. STOP RUN.\n',
  ].join('\n');

for (const pair of (await pairs()).slice(0, 2)) {
  describe(`comparisons: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/kit');

    for (const alphabet of ['NATIVE', 'EBCDIC', '"Z" ALSO "z" "Y" THRU "A" "7" " "']) {
      it(`are the program's own, or refused, under the alphabet ${alphabet}`, async () => {
        writeFileSync(bench.sample.path('judge.cob'), sourceFor(alphabet));
        await bench.start('judge.cob', [{ function: 'JUDGED' }]);
        const ours: (string | undefined)[] = [];
        for (const expression of CONDITIONS) {
          ours.push((await bench.host.attempt('evaluate_expression', { expression })).result);
        }
        await bench.move('continue_execution');
        const own = (await bench.host.output('stdout')).trim().split('\n');
        assert.equal(own.length, CONDITIONS.length);
        const wrong = CONDITIONS.filter((_, at) => ours[at] !== own[at] && (at < ANSWERED.length || ours[at]));
        assert.deepEqual(wrong, []);
      });
    }
  });
}
