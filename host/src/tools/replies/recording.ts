import {
  choice,
  closedObject,
  flag,
  group,
  integer,
  list,
  path,
  programData,
  record,
  required,
  sourceText,
  text,
} from '../../common/fields.ts';
import { warning } from './fields.ts';

const values = record<string>();
const place = { function: programData(), file: path(), line: integer() };
const step = { callId: text(), ...place, code: sourceText(), values };

const call = {
  id: text(),
  ...place,
  args: values,
  yielded: list(programData()),
  returnValue: programData(),
  exception: programData(),
  unfinished: flag(),
  note: text(),
  test: programData(),
};

const origin = list(
  closedObject({
    how: choice(['returned', 'assigned', 'argument', 'mutated', 'raised', 'branch', 'same value']),
    ...step,
    value: programData(),
    test: programData(),
    gap: text(),
    hopsLeftOut: integer(),
  }),
  'From the value back to where it was made. `test` is given for a hop in another test, and `gap` where the chain crosses what was not recorded',
);

const explanation = {
  failure: group(
    { test: programData(), text: programData(), location: group(place), callId: text(), code: sourceText(), values },
    'The first failed test, uncaught error, crash or hang',
  ),
  origin,
  calls: list(
    closedObject({ ...call, repeats: integer(), via: integer(), calls: list(record()) }),
    "Calls, with more of the same under `calls`. One with no `file` is in its parent's. `repeats` counts the function's calls that are left out, and `via` the callers between it and its parent",
  ),
  suspects: list(
    closedObject({ why: text(), ...step, lines: list(integer()) }),
    'Where the failing run differs from passing ones',
  ),
};

const recordingIdentity = {
  recordingId: text(),
  root: path('What paths are relative to, if that is not the workspace'),
};

export const runReply = {
  ...recordingIdentity,
  exitCode: integer(),
  signal: text(),
  timedOut: flag(),
  tests: group({ passed: required(integer()), failed: list(programData()), moreFailed: integer(), skipped: integer() }),
  ...explanation,
  hang: group(
    {
      stack: list(closedObject(place)),
      repeating: list(closedObject({ ...step, times: integer() })),
      waiting: list(closedObject(step)),
    },
    'At a timeout: where it was, what it was repeating, and where other threads, tasks and processes were',
  ),
  recorded: group(
    {
      processes: integer(),
      calls: integer(),
      lines: integer(),
      dropped: group({
        calls: integer(),
        lines: integer(),
        functions: integer(),
        hottest: list(programData()),
        advice: programData(),
      }),
      notRecorded: list(
        closedObject({ files: list(path()), moreFiles: integer(), reason: programData(), advice: programData() }),
      ),
    },
    'What the recording holds, and what it lacks',
  ),
  output: programData('The end of stdout and stderr'),
  warning,
};

const rerun = group(
  { note: programData(), differed: programData('How the second run differed from the first') },
  'Set if the command ran again, to watch who wrote a variable',
);

export const originReply = { ...recordingIdentity, origin, rerun };

export const queryReply = {
  ...recordingIdentity,
  ...call,
  code: sourceText(),
  outcome: text('Of a test'),
  ...explanation,
  callers: list(closedObject({ id: text(), ...place })),
  lines: list(
    closedObject({ line: integer(), code: sourceText(), values, changed: values, calls: list(text()), folded: text() }),
    'What each line read, what it changed, and the calls that it made',
  ),
  hits: list(closedObject(step)),
  passedBy: list(closedObject(step), 'For a line that never ran, the branches that passed it by'),
  writes: list(
    closedObject({ ...step, name: programData(), value: programData() }),
    '`name` is given for a write through an alias',
  ),
  total: integer(),
  nextStart: integer(),
  gap: programData('What was dropped that this answer would have held'),
};
