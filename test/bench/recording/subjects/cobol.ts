import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

/** Each run compiles, as a program is recorded only under the command that has compiled it. */
const RUN = 'sh run.sh';

export const subject: Subject = {
  run: RUN,
  test: `${RUN} 500`,
  names: { price: 'PRICE', total: 'TOTAL', statement: 'ADD AMOUNT' },
  files: {
    'main.cob': lines(
      'PROGRAM-ID. WORK.',
      'DATA DIVISION.',
      'WORKING-STORAGE SECTION.',
      '01 WORD PIC X(8).',
      '01 PASSES PIC 9(8).',
      '01 PASS PIC 9(8) COMP-5.',
      '01 SHOWN PIC Z(7)9.',
      '01 AMOUNT PIC 9(10) COMP-3.',
      '01 TOTAL PIC 9(16) VALUE 0.',
      '01 TAG PIC X(12).',
      '01 ITEM.',
      '   05 ITEM-NAME PIC X(3) VALUE "fig".',
      '   05 ITEM-COST PIC 99 VALUE 3.',
      'PROCEDURE DIVISION.',
      'MAIN.',
      '    ACCEPT WORD FROM COMMAND-LINE',
      '    IF WORD = "loop"',
      '        PERFORM HALF VARYING PASS FROM 1 BY 1 UNTIL PASS > 20000000',
      '        STOP RUN',
      '    END-IF',
      '    MOVE FUNCTION NUMVAL (WORD) TO PASSES',
      '    PERFORM PRICE VARYING PASS FROM 1 BY 1 UNTIL PASS > PASSES',
      '    IF TOTAL NOT = 0 MOVE 1 TO RETURN-CODE END-IF',
      '    STOP RUN.',
      'PRICE.',
      '    COMPUTE AMOUNT = ITEM-COST * PASS',
      '    MOVE PASS TO SHOWN',
      '    STRING ITEM-NAME FUNCTION TRIM (SHOWN) DELIMITED BY SIZE INTO TAG',
      '    ADD AMOUNT TO TOTAL.',
      'HALF.',
      '    COMPUTE TOTAL = TOTAL + PASS / 2.',
    ),
    'run.sh': lines('cobc -x -free main.cob && ./main "$1"'),
  },
};
