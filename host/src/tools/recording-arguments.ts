import { flag, FROM_ONE, FROM_ZERO, integer, path, text, type ValuesOf } from '../common/fields.ts';
import { NAME } from '../start/arguments.ts';

const recordingId = text('Default: newest', NAME);

export const queryArguments = {
  recordingId,
  function: text('Its calls', NAME),
  callId: text('Its lines and values', NAME),
  file: path('With line or statement: each hit'),
  line: integer(undefined, FROM_ONE),
  statement: text(),
  variable: text('Its writes: cart.total', NAME),
  test: text('Its failure and calls'),
  contains: text('Only values with it'),
  start: integer(undefined, FROM_ZERO),
  count: integer(undefined, FROM_ONE),
};

export const originArguments = {
  recordingId,
  value: text('Text in the wrong value or output'),
  variable: text('Or this, in callId', NAME),
  callId: text(undefined, NAME),
  line: integer(undefined, FROM_ONE),
  rerun: flag('Force or forbid'),
};

export type QueryArguments = ValuesOf<typeof queryArguments>;
export type OriginArguments = ValuesOf<typeof originArguments>;
