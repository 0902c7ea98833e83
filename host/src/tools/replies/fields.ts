// What several replies share. A text without a mark is the server's own, and is neither redacted nor translated.
import {
  choice,
  closedObject,
  flag,
  group,
  integer,
  list,
  path,
  programData,
  required,
  sourceText,
  text,
} from '../../common/fields.ts';

export const state = choice(['created', 'initializing', 'running', 'paused', 'stopped', 'error']);
export const warning = programData('What the agent should know');
export const truncation = text('How to get what was cut');

export const lastStop = group(
  {
    reason: required(
      choice(['entry', 'breakpoint', 'function breakpoint', 'data breakpoint', 'step', 'pause', 'exception']),
    ),
    threadId: integer(),
    breakpointIds: list(text()),
    conditionError: programData(),
    oldValue: programData(),
    newValue: programData(),
    accessedAt: group({ file: path(), line: integer() }),
    description: programData(),
    text: programData(),
    exceptionInfo: group({ exceptionId: programData(), description: programData() }),
  },
  'Why it stopped. The values are given at a watchpoint. `description` is given at an exception, and at a pause that its location does not explain',
);

export const location = group(
  {
    file: path(),
    line: required(integer()),
    column: integer(),
    function: programData(),
    frameId: integer(),
    address: text(),
  },
  "After an exception, a pause or a watchpoint, it is the innermost frame of the user's own code",
);

export const frame = {
  id: required(integer()),
  name: required(programData()),
  file: path(),
  line: required(integer()),
  async: flag(),
};

export const excerpt = {
  lineContent: sourceText(),
  surrounding: list(closedObject({ line: required(integer()), content: required(sourceText()) })),
};

export const value = { value: programData(), type: programData(), truncated: flag(), variablesReference: integer() };
export const variable = { name: required(programData()), ...value };

export const place = {
  file: path(),
  line: integer(),
  requestedLine: integer(),
  functionName: sourceText(),
  expression: sourceText(),
  access: text(),
};

export const miss = {
  reason: choice([
    'file never loaded',
    'no code on that line',
    'condition never true',
    'hit count not met',
    'not reached',
  ]),
  message: programData(),
};
