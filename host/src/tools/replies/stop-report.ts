import {
  choice,
  closedObject,
  flag,
  group,
  integer,
  list,
  path,
  programData,
  sourceText,
  text,
  type ValuesOf,
} from '../../common/fields.ts';
import { foldRepeatedLines, withoutRepeatOf, withoutRoutineLines } from '../../common/noise.ts';
import { clip, plural } from '../../common/text.ts';
import type { Glimpse } from '../../session/control.ts';
import { OUTPUT_ROOM, type Snapshot, type StopSnapshot } from '../../session/snapshot.ts';
import { armedBreakpoint, binding, showArmed, showBinding, showPlace } from './breakpoint.ts';
import { fit, fitText, roomBeside } from './budget.ts';
import * as shared from './fields.ts';

const anchored = { breakpointId: text(), file: path(), statement: sourceText() };

export const startData = {
  reason: text(),
  toolchain: programData(),
  cwd: path(),
  breakpointsReapplied: integer(),
  outputReset: flag(),
  anchorResolution: group({
    moved: list(closedObject({ ...anchored, from: integer(), to: integer() })),
    stale: list(closedObject({ ...anchored, line: integer() })),
  }),
};

export const stopReport = {
  sessionId: text(),
  parentSessionId: text('In a child session'),
  state: shared.state,
  lastStop: shared.lastStop,
  location: shared.location,
  returnValue: group(shared.value, 'After a step out'),
  thrown: group(shared.value, 'After a step out that an exception ended'),
  context: group(shared.excerpt, 'The source around the location'),
  stack: list(
    closedObject({ ...shared.frame, via: integer() }),
    'Up to 8 callers in your own code. `via` counts the library frames between one and the frame before it',
  ),
  libraryFrames: integer('How many library and test-runner frames are left out. `get_stack_trace` has them'),
  moreFrames: flag('There are more callers'),
  locals: list(
    closedObject({ ...shared.variable, changed: flag() }),
    '`changed` compares with the last stop in this function',
  ),
  unbound: list(closedObject(binding), 'At the first stop of a start: the breakpoints that have not bound'),
  pending: flag('No stop came in time'),
  message: text(),
  breakOnExceptions: choice(['uncaught', 'all', 'none'], 'While it runs'),
  runningAt: group(
    { function: programData(), file: path(), line: integer(), description: programData(), sessionId: text() },
    'While it runs: where it was as the wait ended',
  ),
  armed: list(closedObject(armedBreakpoint), 'While it runs: what can stop it'),
  exitCode: integer('At the end'),
  signal: text('In place of `exitCode`'),
  detached: flag('The program runs on without the debugger'),
  missedBreakpoints: list(
    closedObject({ id: text(), ...shared.place, ...shared.miss }),
    'At the end: each one that never fired',
  ),
  processes: list(
    closedObject({ name: programData(), count: integer(), debugged: flag(), reason: programData() }),
    'What ran under a command, if it missed a breakpoint or nothing was debugged',
  ),
  handledErrors: list(
    closedObject({ text: programData(), location: shared.location, locals: list(closedObject(shared.variable)) }),
    'Errors that the program survived, such as a request that got a 500. The newest come first',
  ),
  error: programData('With `code`, if the run failed'),
  code: text(),
  output: programData('What was printed since the last report'),
  routineLines: integer("How many of a test runner's or build tool's routine lines `output` leaves out"),
  nextSince: integer('For `get_output`'),
  unflushedOutput: programData('What the program has printed since the last report, but still holds in its buffer'),
  data: group(startData, "The stop's reason, what a start chose, and what a restart did"),
  alsoPaused: list(text(), 'Other paused sessions of the same program'),
  warning: shared.warning,
  truncation: shared.truncation,
};

export type StopReport = ValuesOf<typeof stopReport>;

export interface ReportOptions {
  /** What its list may take, when the report is only a part of the reply. */
  room?: number;
  /** Set in the report of a start or a restart. */
  start?: { data?: StopReport['data'] };
  warnings?: (string | undefined)[];
  /** What the wait was for, if that came. */
  reached?: string;
  seen?: Glimpse & { session: { id: string } };
}

/** What the state adds to a report. `list` is the part that gives way when the reply is full. */
interface Body {
  fields: StopReport & { success?: false };
  list?: {
    name: 'locals' | 'armed' | 'missedBreakpoints';
    items: object[];
    total?: number;
    rest: (shown: number) => string;
  };
}

const CALLERS_ROOM = 1800;
const UNBOUND_ROOM = 800;
const PROCESSES_ROOM = 1500;
const HANDLED_ROOM = 2000;
const END_OF_INPUT = /\bEOF|end of (file|input)|No line found/i;
const PROMPT = /[:>?\]] ?$/;

/** The answer of every tool that starts, resumes or waits. */
export function formatReport(snapshot: Snapshot, options: ReportOptions): StopReport {
  const { sessionId, parentSessionId, state, stop, outcome, output, routineOutput, alsoPaused } = snapshot;
  const warning = clip(
    [...(options.warnings ?? []), ...snapshot.warnings, inputHint(snapshot)].filter(Boolean).join(' '),
    1000,
  );
  const { fields, list: cuttable } = stop
    ? describeStop(stop)
    : outcome
      ? describeEnd(snapshot)
      : describeRunning(snapshot, options);
  const allUnbound = stop && options.start ? snapshot.armed.filter(({ status }) => !status.facts.verified) : [];
  const unbound = fit(allUnbound.map(showBinding), UNBOUND_ROOM);
  const printed = output && withoutRepeatOf(stop?.cause.text ?? '', output.text, '[lastStop.text]');
  const rest = printed && routineOutput ? withoutRoutineLines(printed, routineOutput) : { text: printed, count: 0 };
  const tidied = rest.text ? foldRepeatedLines(rest.text) : undefined;
  const shownOutput = tidied && fitText(tidied, OUTPUT_ROOM, 'end');
  const handled = fit(snapshot.handledErrors.newest, HANDLED_ROOM);
  const processes = explainsMiss(snapshot) ? snapshot.processes : undefined;
  const shownProcesses = processes && fit(processes, PROCESSES_ROOM);
  const cuts = [
    handled.length < snapshot.handledErrors.total && `${snapshot.handledErrors.total} errors were handled in all.`,
    shownProcesses && shownProcesses.length < processes.length && 'More processes ran.',
    unbound.length < allUnbound.length &&
      `${allUnbound.length - unbound.length} more are unbound: see list_breakpoints.`,
    output &&
      (!output.isWhole || shownOutput !== tidied) &&
      `This is the output's end; all of it: get_output {since: ${output.since}}.`,
  ];

  const data = { reason: stop?.cause.reason, ...options.start?.data };
  const head = { sessionId, parentSessionId, state, ...fields };
  const tail = {
    unbound: unbound.length > 0 ? unbound : undefined,
    processes: shownProcesses,
    handledErrors: handled.length > 0 ? handled : undefined,
    output: shownOutput,
    routineLines: rest.count || undefined,
    nextSince: output?.nextSince,
    unflushedOutput: stop?.unflushedOutput && fitText(stop.unflushedOutput, OUTPUT_ROOM, 'end'),
    data: Object.values(data).some((each) => each !== undefined) ? data : undefined,
    alsoPaused: alsoPaused.length > 0 ? alsoPaused : undefined,
    warning: warning || undefined,
  };
  const items = cuttable ? fit(cuttable.items, options.room ?? roomBeside({ head, tail, cuts })) : [];
  const listCut = cuttable && items.length < (cuttable.total ?? cuttable.items.length) && cuttable.rest(items.length);
  const truncation = [listCut, ...cuts].filter(Boolean).join(' ') || undefined;
  return { ...head, ...(cuttable && { [cuttable.name]: items }), ...tail, truncation };
}

function explainsMiss({ outcome, missed, processes = [] }: Snapshot): boolean {
  return outcome !== undefined && (missed.length > 0 || !processes.some(({ debugged }) => debugged));
}

/** Nothing tells us that a program read its stdin, so this goes by how it ended. */
function inputHint({ hasEmptyStdin, outcome, stop, output }: Snapshot): string | undefined {
  const last = output?.text.slice(-300) ?? '';
  const failure = stop ? stop.cause.text : outcome?.exitCode ? last : undefined;
  const seemsToAsk = END_OF_INPUT.test(failure ?? '') || (outcome && PROMPT.test(last));
  return hasEmptyStdin && seemsToAsk
    ? 'Its stdin was empty. If it asks for input, start it with `interactive: true`.'
    : undefined;
}

function describeStop({ cause, location, returned, context, callers, locals }: StopSnapshot): Body {
  const stack = callers && fit(callers.first, CALLERS_ROOM);
  const fields = {
    lastStop: cause,
    location,
    ...(returned && { [returned.thrown ? 'thrown' : 'returnValue']: { ...returned.variable, name: undefined } }),
    context,
    stack,
    libraryFrames: callers?.hidden || undefined,
    moreFrames: (stack && (callers.hasMore || stack.length < callers.first.length)) || undefined,
  };
  if (!locals) return { fields };
  const { first: items, total } = locals;
  const rest = (shown: number): string =>
    `${shown} of ${total} locals; the rest: get_local_variables {start: ${shown}}.`;
  return { fields, list: { name: 'locals', items, total, rest } };
}

function describeRunning({ sessionId, armed, breakOnExceptions }: Snapshot, { reached, seen }: ReportOptions): Body {
  if (reached) return { fields: { message: reached } };
  const { name = '', source, line } = seen?.frame.raw ?? {};
  const runningAt = seen && {
    function: clip(name, 200),
    file: source?.path && clip(source.path, 1000),
    line: line || undefined,
    description: seen.description,
    sessionId: seen.session.id === sessionId ? undefined : seen.session.id,
  };
  const message = 'No stop yet. Call wait_for_stop or pause_execution.';
  const fields = { pending: true, message, runningAt, breakOnExceptions };
  return { fields, list: breakpointList('armed', armed.map(showArmed)) };
}

function describeEnd({ outcome: { error, ...ending } = {}, missed }: Snapshot): Body {
  if (error) return { fields: { success: false, error: fitText(error.message, 4000, 'start'), code: error.code } };
  const items = missed.map(({ breakpoint, miss }) => ({ id: breakpoint.id, ...showPlace(breakpoint), ...miss }));
  return { fields: ending, list: items.length > 0 ? breakpointList('missedBreakpoints', items) : undefined };
}

function breakpointList(name: 'armed' | 'missedBreakpoints', items: object[]): Body['list'] {
  return { name, items, rest: (shown) => `${plural(items.length - shown, 'more breakpoint')}: see list_breakpoints.` };
}
