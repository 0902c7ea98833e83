import { flag, group, integer, programData, sourceText, text, type ValuesOf } from '../../common/fields.ts';
import { clip } from '../../common/text.ts';
import type { Breakpoint } from '../../session/breakpoints/breakpoint.ts';
import { place } from './fields.ts';

export const binding = { id: text(), ...place, verified: flag(), message: programData() };

const passCount = integer('How often the program came by, for one with a condition or a hit count');

export const armedBreakpoint = {
  ...binding,
  passes: passCount,
  passesPerSecond: integer('Since the program last resumed'),
};

export const listedBreakpoint = {
  ...binding,
  passes: passCount,
  enabled: flag(),
  hits: integer(),
  anchor: group({ statement: sourceText() }),
  condition: sourceText(),
  hitCondition: text(),
  logMessage: sourceText(),
  suspendPolicy: text(),
  conditionError: programData(),
};

/** `requestedLine` is given only when the engine moved it. */
export function showPlace({ linePlace, line, functionName, watchPlace }: Breakpoint): ValuesOf<typeof place> {
  if (!linePlace) return watchPlace ? { ...watchPlace, expression: short(watchPlace.expression) } : { functionName };
  return { file: linePlace.file, line, requestedLine: line === linePlace.line ? undefined : linePlace.line };
}

export function showBinding(breakpoint: Breakpoint): ValuesOf<typeof binding> {
  const { verified, message } = breakpoint.status.facts;
  return { id: breakpoint.id, ...showPlace(breakpoint), verified, message: short(message) };
}

export function showArmed(breakpoint: Breakpoint): ValuesOf<typeof armedBreakpoint> {
  const passes = passesOf(breakpoint);
  const rate = passes ? Math.ceil(Number(breakpoint.status.passesPerSecond.toPrecision(2))) : undefined;
  return { ...showBinding(breakpoint), passes, passesPerSecond: rate };
}

export function showBreakpoint(breakpoint: Breakpoint): ValuesOf<typeof listedBreakpoint> {
  const { enabled, status, linePlace } = breakpoint;
  const { condition, hitCondition, logMessage, suspendPolicy } = breakpoint.spec;
  const { hits, conditionError } = status.facts;
  const anchor = linePlace?.statement ? { statement: short(linePlace.statement) } : undefined;
  const setWith = { anchor, condition: short(condition), hitCondition, logMessage: short(logMessage), suspendPolicy };
  return { ...showBinding(breakpoint), enabled, passes: passesOf(breakpoint), hits, ...setWith, conditionError };
}

function passesOf({ spec, status: { facts } }: Breakpoint): number | undefined {
  return (spec.condition || spec.hitCondition) && !facts.hasUncountedPasses ? facts.passes : undefined;
}

/** So that any one breakpoint fits a reply. */
function short(given: string | undefined): string | undefined {
  return given && clip(given, 1000);
}
