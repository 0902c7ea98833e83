// The account of a run, or of one of its tests.
import { noSuchTest } from 'debugmcp-plugin-api';
import { foldRepeatedLines, withoutRepeatOf } from '../../common/noise.ts';
import { sizeOf } from '../../common/json.ts';
import { cluesOf } from '../analysis/clues.ts';
import { findHang } from '../analysis/hang.ts';
import { callsIn, firstIncident, incidentOf, type Incident } from '../analysis/incident.ts';
import { followOrigin, type Hop, type Search } from '../analysis/origin.ts';
import { rankCalls, type Ranked } from '../analysis/ranking.ts';
import { Spectrum } from '../analysis/spectrum.ts';
import { findSuspects } from '../analysis/suspects.ts';
import { isTestCode, type Call, type Fn, type Test } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Located, Recording } from '../recording.ts';
import { callTree, type Candidate } from './call-tree.ts';
import { describeRecorded, type Recorded } from './gaps.ts';
import { showHops } from './hops.ts';
import { ROOM, type CallNode, type Place, type ShownHop, type ShownStep, type Values } from './shapes.ts';
import type { View } from './view.ts';

export interface Explanation {
  failure?: { test?: string; text?: string; callId?: string; location?: Place; code?: string; values?: Values };
  origin?: ShownHop[];
  calls?: CallNode[];
  suspects?: (ShownStep & { why?: string; lines?: number[] })[];
}

export interface RunExplanation extends Explanation {
  exitCode?: number;
  signal?: string;
  timedOut?: boolean;
  root?: string;
  tests?: { passed: number; failed: string[]; moreFailed?: number; skipped?: number };
  hang?: { stack: Place[]; repeating?: (ShownStep & { times?: number })[]; waiting?: ShownStep[] };
  recorded: Recorded;
  output?: string;
}

/** Repeats of a function are shown only while the tree is smaller than this. */
const SMALL_TREE = 1800;
const OUTPUT = { explained: 160, otherwise: 1500 };
/** With more functions than this to choose from, the other parts make room for calls. */
const CROWDED = 16;

export function explainRun(view: View, baseline: Recording | undefined, room = ROOM): RunExplanation {
  const { recording } = view;
  const { exitCode, signal, timedOutAfter, root, isRootElsewhere, output } = recording.run;
  const missing = recording.timelines.find((timeline) => timeline.noSuchTest)?.noSuchTest;
  if (missing) throw noSuchTest(missing.name, missing.known);
  const incident = firstIncident(recording);
  const timedOut = timedOutAfter !== undefined;
  const kept = incident?.failure.test && !timedOut ? OUTPUT.explained : OUTPUT.otherwise;
  const head = {
    exitCode,
    signal,
    timedOut: timedOut || undefined,
    root: isRootElsewhere ? root : undefined,
    tests: countTests(view),
  };
  const tail = {
    hang: timedOut ? describeHang(view) : undefined,
    recorded: describeRecorded(view),
    output:
      endOf(foldRepeatedLines(withoutRepeatOf(incident?.failure.text ?? '', output, '[failure.text]')), kept) ||
      undefined,
  };
  room -= sizeOf(head) + sizeOf(tail);
  if (incident) return { ...head, ...explainIncident(view, incident, baseline, room), ...tail };
  const text = timedOut
    ? `Still running after ${timedOutAfter} ms`
    : signal
      ? `Ended by ${signal}`
      : `Exited with status ${exitCode}`;
  const everything = recording.timelines.flatMap((timeline) => timeline.calls.map((call) => ({ timeline, call })));
  return {
    ...head,
    failure: exitCode === 0 ? undefined : { text },
    calls: topOfTree(view, everything, room - 100),
    ...tail,
  };
}

export function explainTest(
  view: View,
  { timeline, test }: { timeline: Timeline; test: Test },
): Explanation & { outcome?: string } {
  const failure = timeline.failures.find((each) => each.test === test);
  const { outcome = 'unfinished' } = test;
  if (failure) return { outcome, ...explainIncident(view, incidentOf(timeline, failure), undefined, ROOM) };
  return {
    outcome,
    calls: topOfTree(
      view,
      callsIn(timeline, test).map((call) => ({ timeline, call })),
      ROOM,
    ),
  };
}

/** All that is worked out about a failure, before any of it is put into words. */
export function analyse(
  recording: Recording,
  incident: Incident,
  baseline?: Recording,
): { search: Search; spectrum: Spectrum; origin: Hop[]; ranked: Ranked[] } {
  const { timeline, failure, step } = incident;
  const [clues, spectrum] = [cluesOf(failure), new Spectrum(recording, baseline)];
  const suspicionAt = (at: number): number => {
    const statement = timeline.statementAt(at);
    return !statement || isTestCode(statement.fn, failure.test) || statement.fn.kind === 'module'
      ? 0
      : spectrum.suspicionOf(statement);
  };
  const search: Search = { recording, timeline, clues, suspicionAt };
  const origin = step === undefined ? [] : followOrigin(search, { step, how: 'raised' });
  return { search, spectrum, origin, ranked: rankCalls({ recording, incident, clues, spectrum, origin }) };
}

function explainIncident(view: View, incident: Incident, baseline: Recording | undefined, room: number): Explanation {
  const { timeline, failure, step } = incident;
  const { search, spectrum, origin: chain, ranked } = analyse(view.recording, incident, baseline);
  view.focus = [...search.clues.wrong, ...search.clues.missing];
  const isCrowded = ranked.length > CROWDED;
  const {
    function: name,
    file,
    line,
    ...at
  } = step === undefined ? {} : view.step(timeline, step, isCrowded ? 70 : 120, 4);
  const shown = {
    test: failure.test && view.text(failure.test.name, 200),
    text: view.text(failure.text, isCrowded ? 300 : 600),
    location: file ? { file, line, function: name } : placeOnStack(view, incident),
    ...at,
  };
  const leads = ranked.flatMap((each) => (each.timeline === timeline ? each.call : []));
  const suspects = findSuspects(incident, spectrum, leads)
    .slice(0, isCrowded ? 2 : undefined)
    .map(({ why, step: suspect, lines }) => ({ why, ...view.step(timeline, suspect, 40, isCrowded ? 2 : 3), lines }));
  room -= sizeOf(shown) + sizeOf(suspects) + 50;
  const isThrow = step !== undefined && timeline.statementAt(step)?.kind === 'throw';
  const hops: Hop[] = isThrow ? [{ step, how: 'raised' }, ...chain] : chain;
  const origin =
    step === undefined ? [] : showHops(view, search, hops, step, room * (isCrowded ? 0.2 : 0.45), isCrowded ? 50 : 80);
  room -= sizeOf(origin);

  const candidates = ranked.map(({ timeline: own, call }, rank) => ({
    timeline: own,
    call,
    limit: !isCrowded ? 100 : rank < 3 ? 64 : rank < 8 ? 48 : 26,
  }));
  // The call that failed, and the first ones that the origin passes through, are kept whatever their rank.
  const onTheWay = [...new Set([step ?? [], chain.map((hop) => hop.step)].flat().map((at) => timeline.callAt(at)))];
  const pinned = onTheWay.filter(({ fn }) => fn.kind !== 'module').slice(0, isCrowded ? 2 : 6);
  candidates.splice(isCrowded ? 8 : 0, 0, ...pinned.map((call) => ({ timeline, call, limit: isCrowded ? 48 : 100 })));
  const totals = new Map(ranked.map(({ call, calls }) => [call.fn, calls.length]));
  let calls = callTree(view, candidates, totals, room);
  if (sizeOf(calls) < SMALL_TREE) {
    const repeats = [1, 2].flatMap((index) =>
      ranked.flatMap((each) => each.calls.slice(index, index + 1).map((call) => ({ ...each, call, limit: 80 }))),
    );
    calls = callTree(view, [...candidates, ...repeats], totals, Math.min(SMALL_TREE, room));
  }
  return { failure: shown, origin, calls, suspects };
}

/** For an error that no recorded call saw, such as one of syntax. */
function placeOnStack({ recording }: View, { failure }: Incident): Place | undefined {
  const frame = failure.stack?.find(({ path }) => recording.sources.has(path));
  return frame && { file: recording.nameOf(frame.path), line: frame.line, function: frame.name };
}

/** The outermost calls, with up to three of any one function. Code that runs on loading is passed through. */
function topOfTree(view: View, all: Located[], room: number): CallNode[] {
  const totals = new Map<Fn, number>();
  const depths = new Map<Call | undefined, number>();
  const candidates: (Candidate & { order: number })[] = [];
  for (const { timeline, call } of all) {
    const isLoading = call.fn.kind === 'module';
    // What an imported file does as it loads comes after what the program does.
    const depth = (depths.get(call.parent) ?? 0) + (!isLoading ? 1 : call.parent ? 3 : 0);
    if (depth < 12) depths.set(call, depth);
    const count = (totals.get(call.fn) ?? 0) + 1;
    totals.set(call.fn, count);
    if (!isLoading && count <= 3 && (!call.parent || depths.has(call.parent)))
      candidates.push({ timeline, call, limit: 80, order: depth + 2 * (count - 1) });
  }
  return callTree(
    view,
    candidates.sort((a, b) => a.order - b.order),
    totals,
    Math.min(room, 3000),
  );
}

function countTests(view: View): RunExplanation['tests'] {
  const tests = view.recording.timelines.flatMap((timeline) => timeline.tests);
  const having = (outcome: string): typeof tests => tests.filter((test) => test.outcome === outcome);
  let room = 400;
  const failed = having('failed')
    .slice(0, 10)
    .map(({ name }) => view.text(name, 120))
    .filter((name) => (room -= name.length) > 0);
  const moreFailed = having('failed').length - failed.length || undefined;
  return tests.length > 0
    ? { passed: having('passed').length, failed, moreFailed, skipped: having('skipped').length || undefined }
    : undefined;
}

function describeHang(view: View): RunExplanation['hang'] {
  const hang = findHang(view.recording);
  if (!hang) return undefined;
  const { timeline, step, repeating, waiting } = hang;
  const stack: Place[] = [];
  for (let at = step; at >= 0 && stack.length < 6; at = timeline.callAt(at).madeAt)
    stack.push(view.place(timeline, at));
  const others = waiting.slice(-3).map((each) => view.statement(each.timeline, each.timeline.stepAt(each.call.last)));
  return {
    stack,
    repeating:
      repeating.length > 0
        ? repeating.map((each) => ({ ...view.step(timeline, each.step, 40, 3), times: each.times }))
        : undefined,
    waiting: others.length > 0 ? others : undefined,
  };
}

/** Control characters take six times their room in JSON. */
function endOf(output: string, room: number): string {
  let end = output.slice(-room);
  while (sizeOf(end) > 1.2 * room) end = end.slice(end.length >> 2);
  return end === output ? end : `…${end.replace(/^[\udc00-\udfff]/, '')}`;
}
