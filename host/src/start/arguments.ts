// Every way of naming a program.
import * as Type from 'typebox';
import {
  choice,
  closedObject,
  flag,
  FROM_ONE,
  integer,
  list,
  path,
  record,
  required,
  text,
  timeout,
  type ValuesOf,
} from '../common/fields.ts';
import type { BreakpointArguments } from '../session/breakpoints/address.ts';

/** How long a start waits for a first stop, once the program runs. */
export const START_WAIT_MS = 3000;
/** A command's time includes its build, and must end before a client's usual minute does. */
export const COMMAND_WAIT_MS = 45_000;
const UNTIL_WAIT_MS = 25_000;
export const ATTACH_TIMEOUT_MS = 10_000;
export const NAME = { maxLength: 1000 };

/** The tool list is paid for by the byte, so only start_debugging describes this. */
export const detail = choice(['full', 'brief']);

export const untilArguments = {
  untilOutput: text(),
  untilPort: integer(undefined, { minimum: 1, maximum: 65_535 }),
};

export type WaitOptions = ValuesOf<typeof untilArguments> & { timeout: number; detail?: 'full' | 'brief' };

export function waitOf(given: Partial<WaitOptions>, defaultMs: number): WaitOptions {
  const { untilOutput, untilPort } = given;
  const usual = untilOutput || untilPort ? Math.max(defaultMs, UNTIL_WAIT_MS) : defaultMs;
  return { timeout: given.timeout ?? usual, untilOutput, untilPort, detail: given.detail };
}

export const breakpointArguments = {
  file: path(),
  line: integer(undefined, FROM_ONE),
  expectedContent: text('Set nothing unless line has this text'),
  statement: text("The line's text, in place of line"),
  nearLine: integer('Picks among several matches of statement', FROM_ONE),
  function: text('Or stop on entering this function', NAME),
  condition: text('Stop only when this is true'),
  hitCondition: text('"5" (that hit only), ">=5" or "%5"', NAME),
  logMessage: text('Log this and run on; {expression} is filled in'),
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

export const pathMappings = list(closedObject({ localRoot: required(path()), remoteRoot: Type.String() }));
const configuration = text('A launch.json entry');
const pluginOptions = record('Plugin options');
const MAX_BREAKPOINTS = { maxItems: 1000 };

/** These may also come inside `dapLaunchArgs` or `adapterLaunchConfig`. */
export const launchOptions = {
  args: list(Type.String()),
  cwd: path("Default: the workspace, or the program's folder"),
  env: record<string>('Variables to add', { type: 'string' }),
  stopOnEntry: flag(),
};

export const launchArguments = {
  sessionId: text(),
  command: text('A shell line'),
  scriptPath: path('Or a program'),
  language: text("Default: from the file's name"),
  breakpoints: list(nestedBreakpoint(), 'As in set_breakpoint; file defaults to scriptPath', MAX_BREAKPOINTS),
  ...launchOptions,
  stdin: text(undefined, {}),
  interactive: flag('Keep stdin open'),
  test: text('Run only this test of scriptPath, or "*" for all of them'),
  configuration,
  breakOnExceptions: choice(['uncaught', 'all', 'none'], 'Default: uncaught'),
  dapLaunchArgs: record('justMyCode: false steps into libraries'),
  adapterLaunchConfig: pluginOptions,
  dryRunSpawn: flag('Only report what would run'),
  ...untilArguments,
  timeout: timeout(`${START_WAIT_MS}; ${COMMAND_WAIT_MS} for a command`),
  detail: choice(['full', 'brief'], 'brief: no source, locals, stack'),
};

/** These may also come inside `adapterConfig`. */
export const attachOptions = {
  pathMappings,
  sourcePaths: list(path(), 'Local source folders'),
  stopOnEntry: flag('Default, unless breakpoints are given'),
  justMyCode: flag(),
};

export const connectionArguments = {
  host: text('Default: 127.0.0.1'),
  port: integer(undefined, { minimum: 1, maximum: 65_535 }),
  timeout: timeout(ATTACH_TIMEOUT_MS, 'Time to attach'),
  verifyTimeout: integer('More time', { minimum: 0, maximum: 600_000 }),
  adapterConfig: pluginOptions,
};

export const attachArguments = {
  sessionId: text(),
  language: text(),
  ...connectionArguments,
  configuration,
  url: text('In place of host and port'),
  processId: integer('In place of port', FROM_ONE),
  breakpoints: list(nestedBreakpoint(), 'As in set_breakpoint', MAX_BREAKPOINTS),
  ...attachOptions,
  breakOnExceptions: choice(['uncaught', 'all', 'none'], 'Default: none'),
  detail,
};

export type LaunchArguments = ValuesOf<typeof launchArguments>;
export type AttachArguments = ValuesOf<typeof attachArguments>;
