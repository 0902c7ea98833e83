import { isAbsolute } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import {
  choice,
  closedObject,
  flag,
  FROM_ONE,
  FROM_ZERO,
  group,
  integer,
  list,
  path,
  programData,
  required,
  sourceText,
  text,
} from '../common/fields.ts';
import { realPath } from '../common/files.ts';
import { locate, resolveBreakpoint } from '../session/breakpoints/address.ts';
import type { Breakpoint } from '../session/breakpoints/breakpoint.ts';
import type { Session } from '../session/session.ts';
import { requireExisting } from '../session/sources/paths.ts';
import { editWarning } from '../session/sources/running-source.ts';
import { contextAt } from '../session/sources/source-file.ts';
import { PREVIEW_LIMIT } from '../session/variables/show.ts';
import { breakpointArguments } from '../start/arguments.ts';
import { codeIn } from '../start/code.ts';
import { listedBreakpoint, showBinding, showBreakpoint, showPlace } from './replies/breakpoint.ts';
import { fit, nextStart, roomBeside } from './replies/budget.ts';
import * as shared from './replies/fields.ts';
import { defineSessionTool } from './tool.ts';

const listed = list(closedObject(listedBreakpoint));

export const setBreakpoint = defineSessionTool({
  name: 'set_breakpoint',
  description: 'Set a breakpoint or logpoint by line, by statement text or by function, also while the program runs.',
  effect: 'controls',
  order: 'in order',
  arguments: breakpointArguments,
  reply: {
    breakpointId: text(),
    ...shared.place,
    verified: flag(),
    message: programData(),
    content: sourceText(),
    context: group(shared.excerpt),
    warning: shared.warning,
  },
  code: (args) => codeIn(args),
  async run(session, args) {
    const { spec, warning } = await resolveBreakpoint(args, session.addressScope);
    const breakpoint = await session.addBreakpoint(spec);
    const { line, linePlace } = breakpoint;
    const { id, ...binding } = showBinding(breakpoint);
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
      linePlace && editWarning(session, linePlace.file),
    ];
    return {
      breakpointId: id,
      ...binding,
      message: session.breakpoints.binders.size > 0 ? binding.message : 'It binds when the program starts.',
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
  order: 'at stop',
  arguments: {
    expression: required(text()),
    access: choice(['write', 'read', 'readWrite']),
    condition: text(),
    frameId: integer(),
  },
  reply: { breakpointId: text(), value: programData() },
  code: (args) => [{ use: 'watch expression', text: args.expression }, ...codeIn(args)],
  async run(session, { expression, access = 'write', condition, frameId }) {
    const { id, status } = await session.addWatchpoint({ place: { expression, access }, condition }, frameId);
    const value = status.facts.watch?.value;
    return { breakpointId: id, value: value && session.redactor.value({ name: expression, value }, PREVIEW_LIMIT) };
  },
});

export const listBreakpoints = defineSessionTool({
  name: 'list_breakpoints',
  description: 'List breakpoints with their hits. With breakpointId, also its recent binds, moves and hits.',
  effect: 'reads',
  order: 'in order',
  arguments: { file: path(), breakpointId: text(), start: integer(undefined, FROM_ZERO) },
  reply: {
    count: integer(),
    breakpoints: listed,
    functionBreakpoints: listed,
    functionCount: integer(),
    watchpoints: listed,
    history: list(closedObject({ event: programData(), timestamp: integer() })),
    nextStart: integer(),
  },
  async run(session, { file, breakpointId, start = 0 }) {
    const one = breakpointId ? session.breakpoints.get(breakpointId) : undefined;
    const all = one ? [one] : await inFile(session, file);
    const history = one?.status.history;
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
  order: 'in order',
  arguments: { breakpointId: text(), file: path(), line: integer(undefined, FROM_ONE), function: text() },
  reply: { removed: list(closedObject({ id: text(), ...shared.place })) },
  async run(session, args) {
    const unwanted = await select(session, args);
    if (unwanted.length === 0)
      throw new DebugError('breakpoint_not_found', 'No breakpoint is there', 'See list_breakpoints.');
    await session.breakpoints.remove(unwanted);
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
  order: 'in order',
  arguments: { file: path() },
  reply: { cleared: integer(), files: list(path()) },
  async run(session, { file }) {
    const unwanted = await inFile(session, file);
    await session.breakpoints.remove(unwanted);
    const files = new Set(unwanted.flatMap(({ linePlace }) => linePlace?.file ?? []));
    return { cleared: unwanted.length, files: fit([...files], roomBeside({})) };
  },
});

export const toggleBreakpoint = defineSessionTool({
  name: 'toggle_breakpoint',
  description: 'Turn a breakpoint off or on, keeping it and its hits.',
  effect: 'controls',
  order: 'in order',
  arguments: { breakpointId: required(text()), enabled: flag('Default: the opposite of now') },
  reply: listedBreakpoint,
  code({ breakpointId, enabled }, session) {
    const breakpoint = session.breakpoints.get(breakpointId);
    if (breakpoint.enabled || enabled === false) return [];
    return [{ use: 'watch expression', text: breakpoint.watchPlace?.expression }, ...codeIn(breakpoint.spec)];
  },
  async run(session, { breakpointId, enabled }) {
    const breakpoint = session.breakpoints.get(breakpointId);
    await session.toggleBreakpoint(breakpoint, enabled ?? !breakpoint.enabled);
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
  const real = realPath(await locate(file, session.addressScope));
  const found = session.breakpoints.all.filter(({ linePlace }) => linePlace?.file === real);
  // A mistyped path must not pass for a file without breakpoints.
  if (found.length === 0 && isAbsolute(real)) requireExisting(real);
  return found;
}
