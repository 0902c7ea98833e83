export const CALL_PARAMETERS = 'NUMBER-OF-CALL-PARAMETERS';

/** The special registers that cobc gives storage to, if the program names them, with their types. */
export const REGISTERS = new Map([
  ['RETURN-CODE', 'BINARY-LONG'],
  ['SORT-RETURN', 'BINARY-LONG'],
  [CALL_PARAMETERS, 'BINARY-LONG'],
  ['TALLY', 'PIC 9(5) COMP'],
  ['COB-CRT-STATUS', 'PIC 9(4)'],
  ['XML-CODE', 'PIC S9(9) COMP'],
  ['JSON-CODE', 'PIC S9(9) COMP'],
  ['LINAGE-COUNTER', 'BINARY-LONG UNSIGNED'],
]);
