import { basename } from 'node:path';
import type { DebugProtocol as P, StepDirection, Variable } from 'debugmcp-plugin-api';
import { assess } from '../safety/approval/risk.ts';
import type { Session } from '../session/session.ts';
import { linesOf } from '../session/sources/remote-source.ts';
import type { Stop } from '../session/stop.ts';
import { readChildren } from '../session/variables/children.ts';
import { evaluate } from '../session/variables/evaluate.ts';
import { showVariable } from '../session/variables/references.ts';
import { readScopes } from '../session/variables/scopes.ts';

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

  async threads({ run, redactor }: Session): Promise<object> {
    const threads = run?.hasStarted ? (await run.live?.engine.request('threads', {}))?.threads : undefined;
    return { threads: threads?.map(({ id, name }) => ({ id, name: redactor.text(name) })) ?? [] };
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
    const scopes = (await readScopes(stop.engine, frame)).map((parent) => ({
      name: parent.name,
      expensive: Boolean(parent.expensive),
      variablesReference: stop.references.idOf({ parent, ancestors: [] }),
    }));
    return { scopes };
  },

  async variables(session: Session, { variablesReference, start = 0, count }: P.VariablesArguments): Promise<object> {
    const { stop, reference } = session.reference(variablesReference);
    const page = await readChildren(stop.engine, {
      parent: reference.parent,
      start,
      count: Math.min(count || PAGE, PAGE),
    });
    const more = count ? 0 : page.total - start - page.variables.length;
    const rest = more > 0 ? [{ name: '…', value: `${more} more`, variablesReference: 0 }] : [];
    return { variables: [...page.variables.map((each) => show(stop, each, reference.ancestors)), ...rest] };
  },

  async evaluate(session: Session, { expression, frameId }: P.EvaluateArguments): Promise<object> {
    const { risk, why } = assess(expression, session.setup.language.manifest.expressionRules);
    if (risk !== 'none') throw new Error(`A mirror only reads, and ${why}.`);
    const { stop, frame } = await session.frame(frameId);
    const { value: result, ...rest } = show(
      stop,
      await evaluate(stop.engine, frame, expression, { timeout: 5000, maxLength: 1024 }),
    );
    return { ...rest, result };
  },

  async source(session: Session, { source }: P.SourceArguments): Promise<object> {
    const stop = session.requireStop();
    const path = source?.path;
    // Not any file of this machine.
    if (!path || !(await stop.stack().all()).some(({ raw }) => raw.source?.path === path)) {
      throw new Error('A mirror gives only the sources that are on the stack.');
    }
    return { content: session.redactor.source((await linesOf(path, stop.engine)).join('\n')) };
  },
};

const step =
  (direction: StepDirection) =>
  (session: Session, { threadId }: P.NextArguments): Promise<void> => {
    const justMyCode = session.run?.spec.request.justMyCode ?? true;
    return session.requireLive().control.step(session.requireStop(), { direction, threadId, count: 1, justMyCode });
  };

const DRIVES: Handlers = {
  continue: (session: Session) => session.requireLive().control.continue(session.requireStop()),
  next: step('over'),
  stepIn: step('into'),
  stepOut: step('out'),
  pause: async (session: Session) => session.stop ?? session.requireLive().control.pause(undefined),
};

export async function answer(session: Session, command: string, args: object, mayDrive: boolean): Promise<unknown> {
  if (Object.hasOwn(READS, command)) return READS[command]?.(session, args as never);
  if (!Object.hasOwn(DRIVES, command)) throw new Error(`A mirror changes nothing, so ${command} is refused.`);
  if (!mayDrive)
    throw new Error('The agent drives this session. To drive it yourself, start debugmcp with --mode assisted.');
  await DRIVES[command]?.(session, args as never);
  return {};
}

function show({ engine, references }: Stop, variable: Variable, ancestors?: string[]): P.Variable {
  const {
    name,
    value,
    type,
    variablesReference = 0,
  } = showVariable(variable, engine.redactor, references, { ancestors });
  return { name, value, type, variablesReference };
}
