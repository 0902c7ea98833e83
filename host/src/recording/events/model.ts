// What an event file declares, with its ids resolved. A time is an event's place among a process's run events.
import type { FailureFacts, FunctionFacts, StatementFacts } from 'debugmcp-plugin-api';

export interface Fn extends Pick<FunctionFacts, 'name' | 'line' | 'endLine' | 'params' | 'kind' | 'isTest'> {
  path: string;
  /** Its parameters and locals. */
  variables: Set<string>;
  outer?: Fn;
  statements: Statement[];
  calls: Call[];
  /** When calls of it were dropped, and how many. */
  dropped: { time: number; calls: number }[];
}

export interface Statement extends Required<Pick<StatementFacts, 'line' | 'endLine' | 'reads' | 'writes' | 'changes'>> {
  index: number;
  fn: Fn;
  kind: StatementFacts['kind'];
  parent?: Statement;
}

export interface Call {
  index: number;
  fn: Fn;
  parent: Call | undefined;
  test: Test | undefined;
  /** The parent's step that made it, or -1. */
  madeAt: number;
  start: number;
  /** Its latest event, which is its return or its exception if it ended. */
  last: number;
  isLate: boolean;
}

export interface Test {
  name: string;
  path?: string;
  startedAt?: number;
  outcome?: 'passed' | 'failed' | 'skipped';
  start: number;
  end: number;
  covered: Set<Statement>;
}

export interface Failure extends Pick<FailureFacts, 'text' | 'stack' | 'actual' | 'expected'> {
  time: number;
  test?: Test;
  /** The object that was thrown. */
  exception?: number;
  /** The step that failed, where the recorder said so. */
  step?: number;
}

/** A stretch of time in which a function's calls or some of its lines were not recorded. */
export interface Gap {
  fn: Fn;
  from: number;
  to: number;
  hasCalls: boolean;
}

export interface Value {
  text?: string;
  /** The object's number within its process. Absent for what has no identity. */
  object?: number;
  /** Where it is kept, if the recorder can watch that. */
  storage?: string;
}

/** A write to the storage that a second run watched. It came before the event at its time. */
export interface Store {
  time: number;
  value: string;
  stack: { fn: Fn; statement?: Statement }[];
  /** The latest step of the call that made it, if that call is recorded. */
  step?: number;
  values: (readonly [string, Value])[];
  isNear: boolean;
}

export const KINDS = ['c', 's', 'w', 'v', 'y', 'r', 'x', 'o'] as const;
export type Kind = (typeof KINDS)[number];

export function lastName(path: string): string {
  const colons = path.lastIndexOf('::');
  return path.slice(Math.max(path.lastIndexOf('.') + 1, colons < 0 ? 0 : colons + 2));
}

/** Without the subscripts or qualifiers that a path can have where sources are named. */
export function bareName(path: string): string {
  return path.replace(/[( ].*/, '');
}

/** Empty for a plain variable. */
export function ownerPath(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('.'), 0));
}

/** The function whose variable a name is. */
export function scopeOf(fn: Fn, name: string): Fn | undefined {
  let scope: Fn | undefined = fn;
  while (scope && !scope.variables.has(name)) scope = scope.outer;
  return scope;
}

export function isTestCode({ isTest, path }: Fn, test: Test | undefined): boolean {
  return isTest === true || path === test?.path;
}

export function isSame(a: Value | undefined, b: Value | undefined): boolean {
  if (!a || !b) return false;
  return a.object && b.object ? a.object === b.object : a.text !== undefined && a.text === b.text;
}
