import { DebugError } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import { realPath } from '../common/files.ts';
import { isAbsolute } from 'node:path';
import { locate, resolveBreakpoint, type BreakpointArguments } from '../session/breakpoints/address.ts';
import type { Breakpoint } from '../session/breakpoints/breakpoint.ts';
import { switchOn, watch } from '../session/breakpoints/watchpoints.ts';
import type { Session } from '../session/session.ts';
import { requireExisting } from '../session/sources/paths.ts';
import { contextAt } from '../session/sources/source-file.ts';
import { PREVIEW_LIMIT } from '../session/variables/references.ts';
import { codeIn } from './code.ts';
import { showBreakpoint, showPlace } from './replies/breakpoint.ts';
import { fit, nextStart, roomBeside } from './replies/budget.ts';
import { editWarning } from './replies/stop-report.ts';
import {
  choice,
  closedObject,
  defineSessionTool,
  EXPRESSION,
  flag,
  FROM_ONE,
  FROM_ZERO,
  integer,
  text,
} from './tool.ts';

const breakpointArguments = {
  file: text(),
  line: integer(undefined, FROM_ONE),
  expectedContent: text('With line: set nothing unless the line has this text'),
  statement: text("The line's text, in place of line"),
  nearLine: integer('Picks among several matches of statement', FROM_ONE),
  function: text('Stop on entering this function, in place of file and line'),
  condition: text('Stop only when this is true', EXPRESSION),
  hitCondition: text('"5" (that hit only), ">=5" or "%5"'),
  logMessage: text('Log this and run on; {expression} is filled in', EXPRESSION),
  suspendPolicy: choice(['all', 'thread']),
};

/** The same arguments inside another tool's, without their descriptions: the tool list is paid for by the byte. */
export function nestedBreakpoint(description?: string): Type.TUnsafe<BreakpointArguments> {
  const bare: unknown = JSON.parse(
    JSON.stringify(closedObject(breakpointArguments), (key, value: unknown) =>
      key === 'description' ? undefined : value,
    ),
  );
  return Type.Unsafe<BreakpointArguments>({ ...(bare as object), description });
}

export function breakpointList(description: string): Type.TOptional<Type.TArray<Type.TUnsafe<BreakpointArguments>>> {
  return Type.Optional(Type.Array(nestedBreakpoint(), { description, maxItems: 1000 }));
}

export const setBreakpoint = defineSessionTool({
  name: 'set_breakpoint',
  description: 'Set a breakpoint or logpoint by line, by statement text or by function, also while the program runs.',
  effect: 'controls',
  arguments: breakpointArguments,
  reply:
    '`breakpointId`, `file`, `line`, `requestedLine` if it moved, `functionName`, `verified`, `message`, `content`, ' +
    '`context` (`lineContent`, `surrounding`), `warning`',
  async run(session, args, call): Promise<object> {
    const { spec, warning } = await resolveBreakpoint(args, session.addressScope);
    await call.approve(session.root.setup, codeIn(spec));
    const breakpoint = await session.addBreakpoint(spec);
    const { id, evidence, line, linePlace } = breakpoint;
    const context = contextAt(linePlace?.lines, line, session.redactor);
    const twins = linePlace
      ? session.breakpoints.all.filter((other) => other.id !== id && other.isAt(linePlace.file, linePlace.line))
      : [];
    const warnings = [
      warning,
      twins.length > 0 &&
        `This line also has ${twins
          .slice(0, 5)
          .map((twin) => twin.id)
          .join(', ')}; each acts on its own.`,
      session.run && linePlace && editWarning(session.run, linePlace.file),
    ];
    return {
      breakpointId: id,
      ...showPlace(breakpoint),
      verified: evidence.verified,
      message: session.run?.live ? evidence.message : 'It binds when the program starts.',
      content: context?.lineContent,
      context,
      warning: warnings.filter(Boolean).join(' ') || undefined,
    };
  },
});

export const setWatchpoint = defineSessionTool({
  name: 'set_watchpoint',
  description: 'While paused: stop when a variable is written or read, and give its old and new value.',
  effect: 'controls',
  arguments: {
    expression: Type.String(EXPRESSION),
    access: choice(['write', 'read', 'readWrite']),
    condition: text(undefined, EXPRESSION),
    frameId: integer(),
  },
  reply:
    '`breakpointId`, `value`. Its stops have `lastStop.oldValue`, `newValue` and, if the program has left that line, `accessedAt`',
  async run(session, { expression, access = 'write', condition, frameId }, call): Promise<object> {
    const spec = { place: { expression, access }, condition };
    await call.approve(session.root.setup, codeIn(spec));
    const { id, evidence } = await watch(session, spec, frameId);
    const value = evidence.watch?.value;
    return { breakpointId: id, value: value && session.redactor.value({ name: expression, value }, PREVIEW_LIMIT) };
  },
});

export const listBreakpoints = defineSessionTool({
  name: 'list_breakpoints',
  description: 'List breakpoints with their hits. With breakpointId, also its recent binds, moves and hits.',
  effect: 'reads',
  arguments: { file: text(), breakpointId: text(), start: integer(undefined, FROM_ZERO) },
  reply:
    '`count`, `breakpoints[]` (`id`, `file`, `line`, `verified`, `message`, `enabled`, `hits`, `conditionError`, and ' +
    'what it was set with), `functionBreakpoints[]`, `functionCount`, `watchpoints[]`, `history[]` (`event`, `timestamp`), `nextStart`',
  async run(session, { file, breakpointId, start = 0 }): Promise<object> {
    const one = breakpointId ? session.breakpoints.get(breakpointId) : undefined;
    const all = one ? [one] : await inFile(session, file);
    const history = one?.history;
    const page = all.slice(start, start + fit(all.slice(start).map(showBreakpoint), roomBeside({ history })).length);
    const watchpoints = page.filter(({ watchPlace }) => watchPlace).map(showBreakpoint);
    return {
      count: all.filter(({ linePlace }) => linePlace).length,
      breakpoints: page.filter(({ linePlace }) => linePlace).map(showBreakpoint),
      functionBreakpoints: page.filter(({ functionName }) => functionName).map(showBreakpoint),
      functionCount: all.filter(({ functionName }) => functionName).length,
      watchpoints: watchpoints.length > 0 ? watchpoints : undefined,
      history,
      nextStart: nextStart(start, page.length, all.length),
    };
  },
});

export const removeBreakpoint = defineSessionTool({
  name: 'remove_breakpoint',
  description: 'Remove a breakpoint by breakpointId, by file and line, or by function.',
  effect: 'controls',
  arguments: { breakpointId: text(), file: text(), line: integer(undefined, FROM_ONE), function: text() },
  reply: '`removed[]`',
  async run(session, args): Promise<object> {
    const unwanted = await select(session, args);
    if (unwanted.length === 0)
      throw new DebugError('breakpoint_not_found', 'No breakpoint is there. See list_breakpoints.');
    await session.removeBreakpoints(unwanted);
    return {
      removed: fit(
        unwanted.map((each) => ({ id: each.id, ...showPlace(each) })),
        roomBeside({}),
      ),
    };
  },
});

export const clearBreakpoints = defineSessionTool({
  name: 'clear_breakpoints',
  description: 'Remove all breakpoints, or those of one file.',
  effect: 'controls',
  arguments: { file: text() },
  reply: '`cleared`, `files`',
  async run(session, { file }): Promise<object> {
    const unwanted = await inFile(session, file);
    await session.removeBreakpoints(unwanted);
    const files = new Set(unwanted.flatMap(({ linePlace }) => linePlace?.file ?? []));
    return { cleared: unwanted.length, files: fit([...files], roomBeside({})) };
  },
});

export const toggleBreakpoint = defineSessionTool({
  name: 'toggle_breakpoint',
  description: 'Turn a breakpoint off or on, keeping it and its hits.',
  effect: 'controls',
  arguments: { breakpointId: Type.String(), enabled: flag('Default: the opposite of now') },
  reply: 'The breakpoint, as in `list_breakpoints`',
  async run(session, { breakpointId, enabled }, call): Promise<object> {
    const breakpoint = session.breakpoints.get(breakpointId);
    const isWanted = enabled ?? !breakpoint.enabled;
    if (isWanted && !breakpoint.enabled) await call.approve(session.root.setup, codeIn(breakpoint.spec));
    if (isWanted && breakpoint.watchPlace) await switchOn(session, breakpoint);
    else {
      breakpoint.enabled = isWanted;
      await session.syncBreakpoints([breakpoint]);
    }
    breakpoint.note(isWanted ? 'enabled' : 'disabled');
    return showBreakpoint(breakpoint);
  },
});

async function select(
  session: Session,
  args: { breakpointId?: string; file?: string; line?: number; function?: string },
): Promise<Breakpoint[]> {
  const { breakpointId, file = session.addressScope.defaultFile, line } = args;
  if (breakpointId) return [session.breakpoints.get(breakpointId)];
  if (args.function) return session.breakpoints.all.filter(({ functionName }) => functionName === args.function);
  if (file && line)
    return (await inFile(session, file)).filter((each) => each.line === line || each.linePlace?.line === line);
  throw new DebugError('invalid_argument', 'Give `breakpointId`, or `file` and `line`, or `function`.');
}

async function inFile(session: Session, file: string | undefined): Promise<readonly Breakpoint[]> {
  if (!file) return session.breakpoints.all;
  const path = realPath(await locate(file, session.addressScope));
  const found = session.breakpoints.all.filter(({ linePlace }) => linePlace?.file === path);
  // A mistyped path must not pass for a file without breakpoints.
  if (found.length === 0 && isAbsolute(path)) requireExisting(path);
  return found;
}
