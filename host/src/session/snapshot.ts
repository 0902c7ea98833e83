import { isDebugError, messageOf } from 'debugmcp-plugin-api';
import { clip } from '../common/text.ts';
import type { ProcessGroup } from '../processes/process-list.ts';
import type { Breakpoint } from './breakpoints/breakpoint.ts';
import { explainMiss, type Miss } from './breakpoints/missed.ts';
import type { HandledError } from './handled-errors.ts';
import type { BreakOnExceptions } from './handshake.ts';
import type { OutputTail } from './output.ts';
import type { Outcome, Run, State } from './run.ts';
import type { Session } from './session.ts';
import { editWarning, linesOf } from './sources/running-source.ts';
import { contextAt, type Excerpt } from './sources/source-file.ts';
import type { Frame } from './stack.ts';
import { isLaunched } from './start-spec.ts';
import type { Location, ShownFrame, Stop, StopCause } from './stop.ts';
import { isSpecial, readLocals } from './variables/scopes.ts';
import type { ShownVariable } from './variables/show.ts';

export interface SnapshotOptions {
  /** Leaves out the source, the locals and the callers. */
  brief: boolean;
  showsValues: boolean;
}

export interface StopSnapshot {
  cause: StopCause;
  location?: Location;
  unflushedOutput?: string;
  returned?: { thrown: boolean; variable: ShownVariable };
  context?: Excerpt;
  /** `via` counts the library frames left out just before a caller, and `hidden` all of them. */
  callers?: { first: (ShownFrame & { via?: number })[]; hasMore: boolean; hidden: number };
  locals?: { first: (Pick<ShownVariable, 'name'> & Partial<ShownVariable> & { changed?: true })[]; total: number };
}

/** All that a stop report says, read at one moment. */
export interface Snapshot {
  sessionId: string;
  parentSessionId?: string;
  state: State;
  breakOnExceptions: BreakOnExceptions;
  stop?: StopSnapshot;
  outcome?: Outcome;
  /** Those that can stop the program now. */
  armed: Breakpoint[];
  /** At the end: those that never fired. */
  missed: { breakpoint: Breakpoint; miss: Miss }[];
  output?: OutputTail;
  /** At a stop under a command or a test: what its runners print when all is well. */
  routineOutput?: RegExp[];
  alsoPaused: string[];
  handledErrors: { newest: HandledError[]; total: number };
  /** Under a command. */
  processes?: ProcessGroup[];
  /** It was given no input, and no way to get any. */
  hasEmptyStdin: boolean;
  warnings: (string | undefined)[];
}

const MAX_CALLERS = 8;
const MAX_LOCALS = 32;
const LOST_ENGINE_MS = 2000;
export const OUTPUT_ROOM = 1500;
/** The program's own lines may lie behind many of a runner's. */
const RUNNER_OUTPUT_ROOM = 12_000;

/** Reads a session for the agent. Its output and notices then count as told, and its stop as the one in focus. */
export async function takeSnapshot(session: Session, options: SnapshotOptions, cancel: AbortSignal): Promise<Snapshot> {
  const { run, stop, tree } = session;
  if (!run) throw session.wrongState();
  const warnings: Snapshot['warnings'] = [];
  const launch = session.root.run?.spec;
  const hasRunner = launch?.mode === 'command' || (launch?.mode === 'launch' && launch.request.test !== undefined);
  const routineOutput =
    stop && hasRunner
      ? await stop.engine.hooks.routineOutput().catch((error: unknown) => void warnings.push(messageOf(error)))
      : undefined;
  const read =
    stop &&
    (await readStop(session, run, stop, options, warnings).catch(async (error: unknown) => {
      if (isDebugError(error, 'engine_lost') && session.stop === stop) await tree.nextChange(LOST_ENGINE_MS, cancel);
      warnings.push(`The stop could not be read. ${messageOf(error)}`);
      return { cause: stop.cause };
    }));
  // The program moved or died while we read it, so what we read is no longer true.
  if (session.stop !== stop) {
    return takeSnapshot(await session.waitForStop({ timeout: LOST_ENGINE_MS }, cancel), options, cancel);
  }
  if (stop) stop.reportedAt = performance.now();

  const { outcome } = run;
  const { enabled } = tree.breakpoints;
  const { newest, total } = tree.handledErrors.take();
  const hasEnded = outcome && !outcome.error && !outcome.detached && !session.parent;
  return {
    sessionId: session.id,
    parentSessionId: session.parent?.id,
    state: session.state,
    breakOnExceptions: run.spec.breakOnExceptions,
    stop: read && { ...read, unflushedOutput: tree.output.takeUnflushed(stop?.unflushedOutput) },
    outcome,
    armed: run.live?.control.goal ? [...enabled, run.live.control.goal] : enabled,
    missed: (hasEnded ? enabled : [])
      .filter(({ status }) => !status.facts.fired)
      .map((breakpoint) => ({ breakpoint, miss: explainMiss(breakpoint, run.loadedFiles, tree.hadChildren) })),
    // The error of a failed start has the output in it.
    output:
      outcome && !run.hasStarted
        ? undefined
        : tree.output.takeUnreported(routineOutput ? RUNNER_OUTPUT_ROOM : OUTPUT_ROOM),
    routineOutput,
    alsoPaused: tree.all.filter((other) => other.stop && other !== session).map(({ id }) => id),
    handledErrors: { newest: options.showsValues ? newest : newest.map((each) => ({ ...each, locals: [] })), total },
    processes: session.isCommand ? tree.processes.groups : undefined,
    hasEmptyStdin: isLaunched(launch) && !launch.request.stdin && !launch.request.interactive,
    warnings: [...warnings, ...tree.notices.take()],
  };
}

async function readStop(
  session: Session,
  run: Run,
  stop: Stop,
  { brief, showsValues }: SnapshotOptions,
  warnings: Snapshot['warnings'],
): Promise<StopSnapshot> {
  const { cause, returnValue } = stop;
  const frame = await stop.location();
  const file = frame?.raw.source?.path;
  warnings.push(frame ? stop.warning : 'The thread is paused outside any code.', file && editWarning(session, file));
  if (!frame) return { cause };
  const address = stop.showsAddress ? frame.raw.instructionPointerReference : undefined;
  const location = { ...stop.showLocation(frame), address };
  const returned =
    showsValues && returnValue ? { thrown: !!returnValue.thrown, variable: stop.show(returnValue) } : undefined;
  if (brief) return { cause, location, returned };

  const [locals, callers, lines] = await Promise.all([
    readFirstLocals(run, stop, frame, showsValues).catch((error: unknown) => {
      if (isDebugError(error, 'engine_lost')) throw error;
      warnings.push(`The locals could not be read. ${messageOf(error)}`);
      return undefined;
    }),
    readCallers(stop, frame, run.spec.request.justMyCode),
    file ? linesOf(session, file).catch(() => undefined) : undefined,
  ]);
  return { cause, location, returned, context: contextAt(lines, frame.raw.line, session.redactor), callers, locals };
}

async function readFirstLocals(
  run: Run,
  stop: Stop,
  frame: Frame,
  showsValues: boolean,
): Promise<StopSnapshot['locals']> {
  const variables = (await readLocals(stop, frame)).variables.filter((variable) => !isSpecial(variable));
  const changed = run.changes.changedNames(stop, frame, variables);
  const first = variables
    .slice(0, MAX_LOCALS)
    .map((variable) =>
      showsValues
        ? { ...stop.show(variable), changed: changed.has(variable.name) || undefined }
        : { name: clip(variable.name, 200), type: variable.type && clip(variable.type, 200) },
    );
  return { first, total: variables.length };
}

async function readCallers(stop: Stop, frame: Frame, justMyCode: boolean): Promise<StopSnapshot['callers']> {
  const choose = (frames: Frame[]): ReturnType<typeof foldCallers> => foldCallers(frames, frame, justMyCode);
  const near = choose(await stop.stack().top());
  const { shown, hidden } = near.shown.length > MAX_CALLERS ? near : choose(await stop.stack().all());
  const first = shown
    .slice(0, MAX_CALLERS)
    .map(({ caller, via }) => ({ ...stop.showFrame(caller), via: via || undefined }));
  return { first, hasMore: shown.length > MAX_CALLERS, hidden };
}

/** Library callers become counts. At a stop in a library, those up to the user's own code say how it got there. */
function foldCallers(
  frames: Frame[],
  { index, kind }: Frame,
  justMyCode: boolean,
): { shown: { caller: Frame; via: number }[]; hidden: number } {
  const shown: { caller: Frame; via: number }[] = [];
  let [folds, via, hidden] = [justMyCode && kind === 'user', 0, 0];
  for (const caller of frames.slice(index + 1)) {
    if (caller.kind === 'internal' || shown.length > MAX_CALLERS) continue;
    if (caller.kind === 'library' && folds) {
      via++;
      hidden++;
      continue;
    }
    shown.push({ caller, via });
    via = 0;
    folds ||= justMyCode && caller.kind === 'user';
  }
  return { shown, hidden };
}
