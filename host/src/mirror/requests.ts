import { basename } from 'node:path';
import type { DebugProtocol as P, StepDirection } from 'debugmcp-plugin-api';
import { assess } from '../safety/approval/risk.ts';
import type { Session } from '../session/session.ts';
import { linesOf } from '../session/sources/running-source.ts';
import { readChildren } from '../session/variables/children.ts';
import { listScopes } from '../session/variables/scopes.ts';
import type { ShownVariable } from '../session/variables/show.ts';

type Handlers = Record<string, (session: Session, args: never) => unknown>;

const PAGE = 500;
const AGENTS_BREAKPOINTS = "This is a mirror: the session's breakpoints are the agent's to set.";

const refuseEach = (_: Session, { breakpoints = [] }: { breakpoints?: object[] }): object => ({
  breakpoints: breakpoints.map(() => ({ verified: false, message: AGENTS_BREAKPOINTS })),
});

const READS: Handlers = {
  attach: () => ({}),
  configurationDone: () => ({}),
  disconnect: () => ({}),
  // An IDE sends these unasked, and would show a failure as its own.
  setBreakpoints: refuseEach,
  setFunctionBreakpoints: refuseEach,
  setExceptionBreakpoints: () => ({}),

  async threads(session: Session): Promise<object> {
    const threads = session.stop || session.state === 'running' ? await session.threads() : [];
    return { threads: threads.map(({ id, name }) => ({ id, name: session.redactor.text(name) })) };
  },

  async stackTrace(session: Session, { threadId, startFrame = 0, levels }: P.StackTraceArguments): Promise<object> {
    const stop = session.requireStop();
    const all = await stop.stack(threadId).all();
    const stackFrames = all.slice(startFrame, levels ? startFrame + levels : undefined).map((frame) => {
      const { name, line, column, source } = frame.raw;
      const path = source?.path;
      const presentationHint = frame.kind === 'user' ? undefined : 'deemphasize';
      const shown = path ? { path, name: basename(path), presentationHint } : undefined;
      return { id: stop.frames.idOf(frame), name: session.redactor.text(name), line, column, source: shown };
    });
    return { stackFrames, totalFrames: all.length };
  },

  async scopes(session: Session, { frameId }: P.ScopesArguments): Promise<object> {
    const { stop, frame } = await session.frame(frameId);
    return { scopes: await listScopes(stop, frame) };
  },

  async variables(session: Session, { variablesReference, start = 0, count }: P.VariablesArguments): Promise<object> {
    const { stop, reference } = session.reference(variablesReference);
    const page = await readChildren(stop, {
      parent: reference.parent,
      start,
      count: Math.min(count || PAGE, PAGE),
    });
    const more = count ? 0 : page.total - start - page.variables.length;
    const rest = more > 0 ? [{ name: '…', value: `${more} more`, variablesReference: 0 }] : [];
    return { variables: [...page.variables.map((each) => asDap(stop.show(each, reference.ancestors))), ...rest] };
  },

  async evaluate(session: Session, { expression, frameId }: P.EvaluateArguments): Promise<object> {
    const { risk, why } = assess(expression, session.setup.language.manifest.expressionRules);
    if (risk !== 'none') throw new Error(`A mirror only reads, and ${why}.`);
    const bounds = { timeout: 5000, maxLength: 1024 };
    const { value: result, ...rest } = asDap(await session.evaluate(expression, frameId, bounds));
    return { ...rest, result };
  },

  async source(session: Session, { source }: P.SourceArguments): Promise<object> {
    const stop = session.requireStop();
    const path = source?.path;
    // Not any file of this machine.
    if (!path || !(await stop.stack().all()).some(({ raw }) => raw.source?.path === path)) {
      throw new Error('A mirror gives only the sources that are on the stack.');
    }
    return { content: session.redactor.source((await linesOf(session, path)).join('\n')) };
  },
};

const step =
  (direction: StepDirection) =>
  (session: Session, { threadId }: P.NextArguments): Promise<void> =>
    session.step(direction, { threadId });

const DRIVES: Handlers = {
  continue: (session: Session) => session.resume(),
  next: step('over'),
  stepIn: step('into'),
  stepOut: step('out'),
  pause: (session: Session) => session.requestPause(),
};

export async function answer(session: Session, command: string, args: object, mayDrive: boolean): Promise<unknown> {
  if (Object.hasOwn(READS, command)) return READS[command]?.(session, args as never);
  if (!Object.hasOwn(DRIVES, command)) throw new Error(`A mirror changes nothing, so ${command} is refused.`);
  if (!mayDrive)
    throw new Error('The agent drives this session. To drive it yourself, start debugmcp with --mode assisted.');
  await DRIVES[command]?.(session, args as never);
  return {};
}

function asDap({ name, value, type, variablesReference = 0 }: ShownVariable): P.Variable {
  return { name, value, type, variablesReference };
}
