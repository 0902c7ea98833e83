/**
 * Whole calls of a function, for the engine to trace with no stop at each line. Breakpoints and exceptions stop the
 * program as ever, and `continue` leaves the trace on. Once `maxCalls` calls have begun and all have ended, the engine
 * stops the thread of the last where a step out of it would, with the reason `step`.
 */
export interface CallTrace {
  /** As a function breakpoint names it. */
  function: string;
  /** Evaluated once, as a call begins. A call for which it is false is not traced, and does not count. */
  condition?: string;
  /** Evaluated as a traced call begins. */
  expressions: string[];
  maxCalls: number;
  /** This thread is paused at the start of a call of the function, and the trace begins with that call. */
  enteredThreadId?: number;
  /** Once a call has this many lines, a line that it comes back to is sent with `skips: 'loop'`. */
  loopLines: number;
  /** A call's line of this number is sent with `skips: 'rest'`. */
  callLines: number;
  /** After this many lines in the whole trace, each open or later call's next line is sent with `skips: 'rest'`. */
  traceLines: number;
}

/** A preview, as the locals of a stop have it. The host redacts it. */
export interface TracedValue {
  name: string;
  value: string;
  type?: string;
  truncated?: boolean;
  isArgument?: boolean;
}

/** A call has begun. */
export interface TracedEntry {
  kind: 'entry';
  /** The engine's number for it, new for each call. */
  call: number;
  threadId: number;
  /** How many traced calls it is inside of. */
  depth: number;
  /** The frame's name and place, as at a function breakpoint's stop. That line counts as the call's first. */
  function: string;
  file?: string;
  line: number;
  /** The nearest caller that a stack would show. */
  caller?: { function: string; file?: string; line: number };
  /** Without the special ones. */
  locals: TracedValue[];
  /** One for each of `expressions`. */
  values: (Omit<TracedValue, 'name'> | { error: string })[];
  /** None of its lines follow. */
  skips?: 'rest';
}

/** A call is about to run a line of its own: one at which a step over would stop. */
export interface TracedStep {
  kind: 'line';
  call: number;
  line: number;
  /** At least the locals whose preview is not what it was at the call's last event. */
  changed: TracedValue[];
  /**
   * What is left out from here on. After `loop`, the next line sent is the first beyond the greatest that ran since
   * the call was last on this one. After `rest`, only the call's exit is sent.
   */
  skips?: 'loop' | 'rest';
}

/** A call has returned or thrown. An `await` is no exit. */
export interface TracedExit {
  kind: 'exit';
  call: number;
  /** As the plan's `returnValue` gives it. */
  result?: TracedValue & { thrown?: boolean };
}

export type CallTraceEvent =
  | TracedEntry
  | TracedStep
  | TracedExit
  /** The condition was false. Once is enough. */
  | { kind: 'unpicked' }
  /** The condition failed. The engine then stops that thread at the start of the call, with the reason `step`. */
  | { kind: 'failed'; message: string };
