import type { FunctionFacts, NoticeFacts, StatementFacts } from 'debugmcp-plugin-api';

/** The global binding through which rewritten code finds its script. It is no property of `globalThis`. */
export const REGISTRY = '__debugmcp$';

/** Node does not print the line of an uncaught error if it has these words. */
export const HIDDEN_LINE = '/*node-do-not-add-exception-line*/';

export interface RewriteRequest {
  path: string;
  source: string;
  /** A `script` has no scope of its own. A runner's is one function that wraps a module. */
  form: 'module' | 'script';
  /** Whether a function may catch an exception to see it. Throwing it again moves the place that Node prints for it. */
  mayRethrow: boolean;
}

export interface Rewritten {
  script?: Script;
  notices: NoticeFacts[];
}

/** A file's text with insertions. */
export interface RewrittenText {
  key: string;
  path: string;
  source: string;
  code: string;
  /** For each insertion, where it starts in `code`, and where it ends. */
  starts: number[];
  ends: number[];
  /** For each insertion, where it lies in `source`. */
  offsets: number[];
}

/** Where `vm` was told that a script begins. */
export interface Placement {
  lineOffset?: number;
  columnOffset?: number;
}

/** The rewritten files of one thread, for the hooks that hide the insertions from the program. */
export interface RewrittenTexts {
  byName(name: unknown): (RewrittenText & Placement) | undefined;
  byKey(key: string): RewrittenText | undefined;
}

/** A recorded file, as plain data. Functions and statements refer to each other by their indexes here. */
export interface Script extends RewrittenText {
  hasSourceMap: boolean;
  functions: ScriptFunction[];
  statements: ScriptStatement[];
}

export interface ScriptFunction extends Omit<FunctionFacts, 'file'> {
  path: string;
  statements: number[];
  /** The statement of `outer` that passes it to a call. */
  passedAt?: number;
}

export interface ScriptStatement {
  facts: StatementFacts;
  before: Probe[];
  after: Probe[];
  /** For a `throw`, where it lies in the source. */
  offset?: number;
}

/** How to get a path's value from the values that the rewritten code passes. */
export interface Probe {
  path: string;
  root: number;
  fields: string[];
  /** An `owner` needs only its identity. An `argument` may be a callback. */
  role?: 'owner' | 'argument';
}

/** The index of the last item that is at most `value`, or -1. */
export function lastAtMost(sorted: ArrayLike<number>, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The offset of each line, as V8 counts them. */
export function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (const { index, 0: end } of text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)) starts.push(index + end.length);
  return starts;
}

/** Where an offset of the rewritten code lies in the source. */
export function sourceOffset(
  { starts, ends, offsets }: Pick<Script, 'starts' | 'ends' | 'offsets'>,
  offset: number,
): number {
  const index = lastAtMost(starts, offset);
  return index < 0 ? offset : offsets[index]! + Math.max(offset - ends[index]!, 0);
}
