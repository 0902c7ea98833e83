import { isDebugError, messageOf } from 'debugmcp-plugin-api';
import { clip, plural } from '../../common/text.ts';
import { explainMiss } from '../../session/breakpoints/missed.ts';
import type { Run } from '../../session/run.ts';
import type { Session } from '../../session/session.ts';
import { linesOf } from '../../session/sources/remote-source.ts';
import { changedSince, contextAt } from '../../session/sources/source-file.ts';
import type { Frame } from '../../session/stack.ts';
import type { Stop } from '../../session/stop.ts';
import { showVariable } from '../../session/variables/references.ts';
import { isSpecial, readLocals } from '../../session/variables/scopes.ts';
import { awaitNews, type Wait } from '../../session/waiting.ts';
import { choice, type Call } from '../tool.ts';
import { showPlace } from './breakpoint.ts';
import { fit, fitText, roomBeside } from './budget.ts';
import { showFrame, showLocation } from './frame.ts';

export const detail = choice(['full', 'brief'], 'brief omits context, locals, stack');

export interface ReportOptions {
  /** How long to wait for a stop or the end, in milliseconds. */
  timeout: number;
  others?: Wait['others'];
  detail?: 'full' | 'brief';
  /** What its list may take, when the report is only a part of the reply. */
  room?: number;
  data?: object;
  warnings?: (string | undefined)[];
}

/** What the state adds to a report. `list` is the part that gives way when the reply is full. */
interface Body {
  fields: object;
  list?: { name: string; items: object[]; total?: number; rest: (shown: number) => string };
  warnings?: (string | undefined)[];
}

const MAX_CALLERS = 8;
const MAX_LOCALS = 32;
const OUTPUT_ROOM = 1500;
const CALLERS_ROOM = 1800;
const LOST_ENGINE_MS = 2000;

/** The answer of every tool that starts, resumes or waits. */
export async function stopReport(asked: Session, options: ReportOptions, call: Call): Promise<{ truncation?: string }> {
  const scope = call.isUnaddressed ? asked.root : asked;
  const session = await awaitNews(asked, { ...options, scope }, call.signal);
  const { run, stop } = session;
  if (!run) throw session.wrongState();
  let body: Body;
  if (stop) {
    body = await describeStop(run, stop, {
      brief: options.detail === 'brief',
      showsValues: call.policy.variableAccess === 'open',
    }).catch(async (error: unknown) => {
      if (isDebugError(error, 'engine_lost') && session.stop === stop)
        await session.family.nextChange(LOST_ENGINE_MS, call.signal);
      return { fields: { lastStop: stop.cause }, warnings: [`The stop could not be read. ${messageOf(error)}`] };
    });
    // The program moved or died while we read it, so what we read is no longer true.
    if (session.stop !== stop) return stopReport(session, { ...options, timeout: LOST_ENGINE_MS }, call);
    stop.reportedAt = performance.now();
  } else body = run.outcome ? describeEnd(session, run) : describeRunning(session, run);

  const data = stop || options.data ? { reason: stop?.cause.reason, ...options.data } : undefined;
  // The error of a failed start has the output in it.
  const { cut: outputCut, ...output } = run.outcome && !run.hasStarted ? {} : takeOutput(session);
  const warning = clip(
    [...(options.warnings ?? []), ...(body.warnings ?? []), ...session.family.notices.take()].filter(Boolean).join(' '),
    1000,
  );
  const head = { sessionId: session.id, parentSessionId: session.parent?.id, state: session.state, ...body.fields };
  const alsoPaused = session.root.lineage.filter((other) => other.stop && other !== session).map(({ id }) => id);
  const tail = {
    ...output,
    data,
    alsoPaused: alsoPaused.length > 0 ? alsoPaused : undefined,
    warning: warning || undefined,
  };

  const { list } = body;
  const items = list ? fit(list.items, options.room ?? roomBeside({ head, tail, outputCut })) : [];
  const listCut = list && items.length < (list.total ?? list.items.length) ? list.rest(items.length) : undefined;
  const truncation = [listCut, outputCut].filter(Boolean).join(' ') || undefined;
  return { ...head, ...(list && { [list.name]: items }), ...tail, truncation };
}

async function describeStop(
  run: Run,
  stop: Stop,
  { brief, showsValues }: { brief: boolean; showsValues: boolean },
): Promise<Body> {
  const frame = await stop.location();
  if (!frame) return { fields: { lastStop: stop.cause }, warnings: ['The thread is paused outside any code.'] };
  const file = frame.raw.source?.path;
  const warnings = [stop.warning, file && editWarning(run, file)];
  const fields = {
    lastStop: stop.cause,
    location: {
      ...showLocation(stop, frame),
      address: stop.showsAddress ? frame.raw.instructionPointerReference : undefined,
    },
    [stop.returnValue?.thrown ? 'thrown' : 'returnValue']:
      showsValues && stop.returnValue
        ? { ...showVariable(stop.returnValue, stop.engine.redactor, stop.references), name: undefined }
        : undefined,
  };
  if (brief) return { fields, warnings };

  const [locals, stack, lines] = await Promise.all([
    describeLocals(run, stop, frame, showsValues).catch((error: unknown) => {
      if (isDebugError(error, 'engine_lost')) throw error;
      warnings.push(`The locals could not be read. ${messageOf(error)}`);
      return undefined;
    }),
    callersOf(stop, frame),
    file ? linesOf(file, stop.engine).catch(() => undefined) : undefined,
  ]);
  return {
    fields: { ...fields, context: contextAt(lines, frame.raw.line, stop.engine.redactor), ...stack },
    list: locals,
    warnings,
  };
}

async function describeLocals(run: Run, stop: Stop, frame: Frame, showsValues: boolean): Promise<Body['list']> {
  const variables = (await readLocals(stop.engine, frame)).variables.filter((variable) => !isSpecial(variable));
  const changed = run.changes.changedNames(stop, frame, variables);
  const items = variables
    .slice(0, MAX_LOCALS)
    .map((variable) =>
      showsValues
        ? {
            ...showVariable(variable, stop.engine.redactor, stop.references),
            changed: changed.has(variable.name) || undefined,
          }
        : { name: clip(variable.name, 200), type: variable.type && clip(variable.type, 200) },
    );
  const total = variables.length;
  const rest = (shown: number): string =>
    `${shown} of ${total} locals; the rest: get_local_variables {start: ${shown}}.`;
  return { name: 'locals', items, total, rest };
}

async function callersOf(stop: Stop, { index }: Frame): Promise<{ stack: object[]; moreFrames?: true }> {
  const top = await stop.stack().top();
  const frames = index + MAX_CALLERS < top.length ? top : await stop.stack().all();
  const callers = frames.slice(index + 1).filter(({ kind }) => kind !== 'internal');
  const stack = fit(
    callers.slice(0, MAX_CALLERS).map((caller) => showFrame(stop, caller)),
    CALLERS_ROOM,
  );
  return { stack, moreFrames: stack.length < callers.length || undefined };
}

export function editWarning(run: Run, file: string): string | undefined {
  if (run.outcome || !changedSince(file, run.loadedAt(file))) return undefined;
  return `${file} changed after this run began, so its lines may not match the running code. Call restart_debugging.`;
}

function describeRunning(session: Session, run: Run): Body {
  const armed = run.live?.binder.active ?? session.breakpoints.all.filter(({ enabled }) => enabled);
  const items = armed
    .filter(({ id }) => id !== 'step' && id !== 'trace')
    .map((breakpoint) => {
      const { verified, message } = breakpoint.evidence;
      return { id: breakpoint.id, ...showPlace(breakpoint), verified, message };
    });
  const { breakOnExceptions } = run.spec;
  const fields = { pending: true, message: 'No stop yet. Call wait_for_stop or pause_execution.', breakOnExceptions };
  return { fields, list: { name: 'armed', items, rest: (shown) => moreBreakpoints(items.length - shown) } };
}

function describeEnd(session: Session, run: Run): Body {
  const { error, ...ending } = run.outcome ?? {};
  if (error) return { fields: { success: false, error: fitText(error.message, 4000, 'start'), code: error.code } };
  const missed =
    ending.detached || session.parent
      ? []
      : session.breakpoints.all.filter(({ enabled, evidence }) => enabled && !evidence.fired);
  const items = missed.map((each) => ({
    id: each.id,
    ...showPlace(each),
    ...explainMiss(each, run.loadedFiles, session.family.hadChildren),
  }));
  if (items.length === 0) return { fields: ending };
  const rest = (shown: number): string => moreBreakpoints(items.length - shown);
  return { fields: ending, list: { name: 'missedBreakpoints', items, rest } };
}

function moreBreakpoints(count: number): string {
  return `${plural(count, 'more breakpoint')}: see list_breakpoints.`;
}

function takeOutput(session: Session): { output?: string; nextSince?: number; cut?: string } {
  const { entries, since } = session.output.takeUnreported();
  if (entries.length === 0) return {};
  const { text: all, isWhole } = session.output.endOf(entries, OUTPUT_ROOM);
  const output = fitText(all, OUTPUT_ROOM, 'end');
  const cut =
    !isWhole || output.length < all.length
      ? `This is the output's end; all of it: get_output {since: ${since}}.`
      : undefined;
  return { output, nextSince: session.output.lastSeq, cut };
}
