/** The version of the event format. A reader passes over events and members that it does not know, so adding one keeps it. */
export const EVENT_FORMAT = 1;

/**
 * An event file is UTF-8 text with one event on each line, as a JSON array. The order of the lines is the only clock.
 * The first is the header, and whatever has an id comes before its first use. Ids are positive integers, each kind
 * counted apart, that hold within one file. The file may stop anywhere, and may be padded with zero bytes.
 */
export type RecordedEvent = Declaration | RunEvent | TestEvent | GapEvent | StoreEvent;

/** What is known without running. Declare all statements of a function with it, those that never run too. */
export type Declaration =
  | [kind: 'recording', format: number, process: RecordedProcess]
  | [kind: 'file', id: number, path: string]
  | [kind: 'function', id: number, facts: FunctionFacts]
  | [kind: 'statement', id: number, facts: StatementFacts];

/** What the program did. These are nearly all of a file. Each names its call, so threads and tasks may interleave. */
export type RunEvent = CallEvent | StepEvent | WriteEvent | YieldEvent | ReturnEvent | ThrowEvent | OutputEvent;

/**
 * A call begins. Its id is greater than any before it, and `args` follows the function's `params`. `parent` is the
 * nearest recorded call below it on the stack, or else the one that scheduled it, or else 0.
 */
export type CallEvent = [kind: 'c', call: number, fn: number, parent: number, args: RecordedValue[], more?: CallFacts];

/**
 * A statement begins, or a loop tests its condition again. Pairs of a path and its value follow, for the statement's
 * `reads`. A pair may be left out if it repeats the last that this call gave for the path.
 */
export type StepEvent = [kind: 's', call: number, statement: number, ...pairs: RecordedValue[]];

/**
 * What the call's current statement left in its `writes` and `changes`, as pairs again. Any other path here is that of
 * an object which was seen to change. A value that a statement reads only midway goes in a `v` event.
 */
export type WriteEvent = [kind: 'w' | 'v', call: number, ...pairs: RecordedValue[]];

/** A generator hands a value to the call `to`, or to 0 if that is unknown. An `await` has no event. */
export type YieldEvent = [kind: 'y', call: number, value: RecordedValue, to: number];

/** A call returns. For an async function the value is what it resolved to. No event of the call follows. */
export type ReturnEvent = [kind: 'r', call: number, value: RecordedValue];

/** An exception ends a call. It has the same identity in each call that it ends. No event of the call follows. */
export type ThrowEvent = [kind: 'x', call: number, exception: RecordedValue];

/** The call's current statement prints. Optional: without it, output is traced by its values. */
export type OutputEvent = [kind: 'o', call: number, text: string];

/**
 * A preview, a preview with the object's identity, an identity alone, or null for unknown. A preview is one line in the
 * language's own notation, made without running the program's code: about 200 characters, or 1,000 for a string, with
 * `…` where it is cut, and the size of a container that is cut. Equal values have equal previews, so one holds no
 * address. Whatever can change has an identity, which no other living object has. A recorder that can watch a variable
 * adds its storage: any text that names the same place in a run that repeats this one. For `sources`, see `namesSources`.
 */
export type RecordedValue =
  | string
  | [preview: string, identity: number, sources?: number[]]
  | [preview: string, identity: number | null, storage: string]
  | number
  | null;

/** Something wrote to the storage that the request's `watch` names. Of several in a row from one place, the last will do. */
export type StoreEvent = [kind: 'stored', facts: StoreFacts];

/**
 * A call with no parent belongs to the newest test that has no result yet, and any other to its parent's test. Begin a
 * test before its set-up. A failure comes before its test's result, and as soon as it is known.
 */
export type TestEvent =
  | [kind: 'test', id: number, facts: TestFacts]
  | [kind: 'failure', facts: FailureFacts]
  | [kind: 'result', test: number, outcome: 'passed' | 'failed' | 'skipped']
  | [kind: 'noSuchTest', name: string, known: string[]];

/**
 * What is missing. `off` says that hot code backs off: one statement's steps, or for statement 0 the function's calls.
 * `on` brings all of it back, as it must at each test and each statement of a test. `dropped` adds to a function's
 * counts, where the recorder can count. `covered` names statements that ran in a test (or 0) and have no step there.
 * `notice` tells of anything else, such as a file that ran unrecorded. `end` says that the process ended in order, with
 * all written; events may still follow it.
 */
export type GapEvent =
  | [kind: 'off', fn: number, statement: number]
  | [kind: 'on']
  | [kind: 'dropped', fn: number, calls: number, steps: number]
  | [kind: 'covered', test: number, statements: number[]]
  | [kind: 'notice', facts: NoticeFacts]
  | [kind: 'end'];

export interface RecordedProcess {
  language: string;
  /** Short, such as "pytest" or "worker 2". */
  name: string;
  pid: number;
  /** In milliseconds since 1970. It orders the files. */
  startedAt: number;
  /**
   * A signal that is ignored by default, such as SIGURG. The host sends it half a second before it ends a run that hangs.
   * The recorder then brings hot code back, and writes all that it holds. Without one, do so by the request's `deadline`.
   */
  wakeSignal?: string;
  /**
   * For variables that share storage, where a name does not tell who wrote a value. Each value that is read then has the
   * identity 0, and as `sources` the writes that made it: the pairs of all `w` events, counted from 0. Any pair of a `w`
   * event is an assignment, and its path may have a subscript or qualifiers after the name: `PRICE(3)`, `PRICE OF ROW`.
   */
  namesSources?: boolean;
}

export interface FunctionFacts {
  /** As a stack trace has it, with its class if it has one: `Cart.total`. */
  name: string;
  file: number;
  /** Lines are those of the user's own source, from 1. */
  line: number;
  endLine: number;
  /** The receiver, such as `this`, comes first if the function uses it. */
  params: string[];
  /** The other variables that it declares. A name that is in neither list is looked for in `outer`, and so on outwards. */
  locals?: string[];
  /** The function that it is written in, or its file's top level. */
  outer?: number;
  /** It is a part of the tests, though its file is not a test's `path`, as where tests lie beside the code. */
  isTest?: boolean;
  /** The identity of the object whose fields its variables are, as a module's may be. */
  owner?: number;
  /**
   * `module` is code that runs on loading, such as a file's top level. A `constructor` gives its first parameter. A
   * `subroutine` works on shared variables: its `params` are those that it reads, and its result shows what it wrote.
   */
  kind?: 'module' | 'constructor' | 'generator' | 'async' | 'subroutine';
}

/**
 * A simple statement, or the head of a compound one. A path is a variable and any fields after it, joined by dots in
 * every language: `rate`, `self.cart.items`. It stops before an index or a call, so `a.b[i].c` reads `a.b` and `i`.
 */
export interface StatementFacts {
  fn: number;
  line: number;
  /** Where the statement or the head ends, if on a later line. */
  endLine?: number;
  /** A `jump` is such as `break`. A `catch` runs when it takes an exception. The body of `x => x + 1` is a `return`. */
  kind?: 'branch' | 'loop' | 'return' | 'throw' | 'jump' | 'catch' | 'assert';
  /** The nearest `branch`, `loop` or `catch` of the same function that decides whether it runs, in either arm. */
  parent?: number;
  /**
   * The paths whose values it uses. For `a.b.f(x)` they are `a.b` and `x`. For each field that is read or written, give
   * its owner's identity in the step's pairs too, if that can be had: it is how a write through an alias is found.
   */
  reads?: string[];
  /** The paths that it assigns. */
  writes?: string[];
  /** The paths of objects that it changes in place, as `a[i] = x` and `a.push(x)` do. */
  changes?: string[];
}

export interface CallFacts {
  /** The parent's statement that scheduled it, if the parent has moved on since. */
  scheduledAt?: number;
  /** Its test, where tests run at the same time. */
  test?: number;
  /** It began unrecorded, and is told of because it reached a statement that is not hot. `args` are as they are now. */
  isLate?: boolean;
}

export interface TestFacts {
  /** As the plugin's `test` argument takes it. */
  name: string;
  path?: string;
  /** In milliseconds since 1970. A process that starts during a test is taken to be a part of it. */
  startedAt?: number;
}

export interface FailureFacts {
  /** Absent for an error that nothing caught. */
  test?: number;
  /** The error's type and message, or the runner's account of the assertion, without colours or a stack. */
  text: string;
  /** The exception's identity. The calls that it ended lead to the failing statement. */
  exception?: number;
  /** The call whose current statement failed, where no exception ended it. */
  call?: number;
  /** Where it was raised, innermost first. It stands in for calls that were not recorded. */
  stack?: { path: string; line: number; name?: string }[];
  /** The two sides of a failed comparison, as previews of up to 4,000 characters. */
  actual?: string;
  /** See `actual`. Where the runner cannot tell which is which, this is the right-hand side. */
  expected?: string;
}

export interface StoreFacts {
  /** A preview of what it holds afterwards. */
  value: string;
  /** The user's code that was under way, innermost first, whether it was being recorded or not. A statement may be 0. */
  stack: [fn: number, statement: number][];
  /** The innermost's call, if that is recorded. With no stack, the thread's latest. */
  call?: number;
  /** Pairs of a path and its value, for what the innermost statement reads. */
  pairs?: RecordedValue[];
  /** The change was noticed later, so it may have been made by anything that ran since the call's current step began. */
  isNear?: boolean;
}

export interface NoticeFacts {
  /** What is missing and why, such as "it could not be parsed". */
  reason: string;
  /** The file that it is about. */
  path?: string;
  /** What would get it. */
  advice?: string;
}
