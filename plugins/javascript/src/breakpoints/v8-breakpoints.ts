import type { DebugProtocol } from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { CompiledBreakpoints } from '../rules/compiled-breakpoints.ts';
import type { RemoteRules } from '../rules/remote-rules.ts';
import { escapeRegExp, urlPatternOf } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { Position } from '../scripts/syntax.ts';

export type Location = Protocol.Debugger.Location;

/** One of V8's breakpoints. It holds for every script of its URL, now and later. */
export interface V8Breakpoint {
  cdpId: string;
  /** The text that its position is meant for. Without it, the position is one in the file itself. */
  hash?: string;
  position: Position;
  /** Where V8 has put it. */
  locations: Location[];
}

export interface BreakpointParts {
  cdp: Cdp;
  scripts: Scripts;
  rules: RemoteRules;
  compiled: CompiledBreakpoints;
  onBound: (breakpoint: DebugProtocol.Breakpoint) => void;
  mayCompile: boolean;
}

export const UNUSED = 'Nothing refers to its function, so that never runs.';

let lastNumber = 0;

/** An id that no other breakpoint has, of any kind. */
export function nextId(): number {
  return ++lastNumber;
}

export async function setV8Breakpoint(
  cdp: Cdp,
  where: string | Script,
  { line, column, condition }: { line: number; column?: number; condition?: string },
): Promise<V8Breakpoint> {
  const isFile = typeof where === 'string';
  const pattern = isFile ? urlPatternOf(where) : `^${escapeRegExp(where.url)}$`;
  const { breakpointId: cdpId, locations } = await cdp.send('Debugger.setBreakpointByUrl', {
    // V8 refuses a second breakpoint with the same pattern and position. The suffix matches nothing.
    urlRegex: `${pattern}(?:${nextId()}){0}`,
    lineNumber: line,
    columnNumber: column,
    condition,
  });
  return { cdpId, hash: isFile ? undefined : where.hash, position: { line, column: column ?? 0 }, locations };
}

/** One for this script alone, where another of its URL has the breakpoint compiled in. It may have been collected. */
export async function setScriptBreakpoint(
  cdp: Cdp,
  { id: scriptId, hash }: Pick<Script, 'id'> & { hash?: string },
  { line, column = 0, condition }: { line: number; column?: number; condition?: string },
): Promise<V8Breakpoint> {
  const location = { scriptId, lineNumber: line, columnNumber: column };
  const set = await cdp.send('Debugger.setBreakpoint', { location, condition }).catch(ignore);
  return {
    cdpId: set?.breakpointId ?? '',
    hash,
    position: { line, column },
    locations: set ? [set.actualLocation] : [],
  };
}

export async function removeV8Breakpoints(cdp: Cdp, cdpIds: string[]): Promise<void> {
  await Promise.all(
    cdpIds.filter(Boolean).map((breakpointId) => cdp.send('Debugger.removeBreakpoint', { breakpointId })),
  );
}

/** Breakpoints of the engine's own, on each place of a function that `isWanted`. */
export async function trapFunction(
  cdp: Cdp,
  { scopeChain, location }: Protocol.Debugger.CallFrame,
  isWanted: (location: Protocol.Debugger.BreakLocation) => boolean,
): Promise<string[]> {
  const start = scopeChain.find(({ type }) => type === 'local')?.startLocation ?? location;
  const isTop = start.lineNumber === 0 && start.columnNumber === 0;
  const locations = await breakLocations(cdp, { start: isTop ? location : start, restrictToFunction: true });
  const traps = locations
    .filter(isWanted)
    .map((each) => cdp.send('Debugger.setBreakpoint', { location: each }).catch(ignore));
  return (await Promise.all(traps)).flatMap((trap) => trap?.breakpointId ?? []);
}

export async function breakLocations(
  cdp: Cdp,
  range: Protocol.Debugger.GetPossibleBreakpointsRequest,
): Promise<Protocol.Debugger.BreakLocation[]> {
  // V8 cannot say for the scripts of Node's start-up snapshot.
  return (await cdp.send('Debugger.getPossibleBreakpoints', range).catch(ignore))?.locations ?? [];
}

export function isSameLocation(one: Location, other: Location): boolean {
  return (
    one.scriptId === other.scriptId && one.lineNumber === other.lineNumber && one.columnNumber === other.columnNumber
  );
}
