import type { DebugProtocol as P } from '@vscode/debugprotocol';
import type { DebugError, ErrorCode } from '../errors.ts';
import type { CallTrace, CallTraceEvent } from './call-trace.ts';
import type { Rule, RuleEvents } from './rules.ts';

/**
 * What a plugin may add to DAP's description of a value. A preview is one line in the language's own notation, with
 * these marks in every language, and in recordings:
 *
 *     [0, 10, 20, … 100 items]    A collection that is cut, with its whole count. `[… 100 items]` shows none
 *     Cart{owner: "ann", …}       An object that is cut. `Cart{…}` shows no field
 *     "The start of a long…"      A text that is cut
 *     Node{next: [Circular]}      A value inside itself
 */
export interface ValueFacts {
  /** Equal for the same object. With it, the host can mark cycles. */
  identity?: string;
  /** The text is only the start of the value. */
  truncated?: boolean;
}

/** A `presentationHint.visibility` of `internal` hides a local unless the agent asks for special ones. */
export interface Variable extends P.Variable, ValueFacts {
  /** Set it to true or false on a local, unless arguments have a scope of their own. */
  isArgument?: boolean;
  /** On a local: differs once anything inside the value does, as deep as is cheap to read. It finds changes that the preview hides. */
  digest?: string;
}

/** The expression is always the agent's own, so it and the text of its result may run the program's code. */
export interface EvaluateArguments extends P.EvaluateArguments {
  /** How much of the result the host will show. Cut nothing, at any depth, from a value that fits. */
  maxLength?: number;
  /** In milliseconds. An engine that can interrupt an evaluation should do so then, and fail with `timeout`. */
  timeout?: number;
}

export interface EvaluationFacts {
  /**
   * What the evaluation printed that has not reached the program's stdout or stderr, as it lies in a buffer or a test
   * runner took it. The host adds what did reach them before this answer.
   */
  printed?: string;
}

export interface Capabilities extends P.Capabilities {
  supportsRawCommand?: boolean;
  /** It takes `setCallTrace`. Without this, the host traces calls by stepping. */
  supportsCallTrace?: boolean;
  /** `evaluate` with no frame works while the program runs. */
  supportsEvaluateWhileRunning?: boolean;
  /** `source` gives the text of a file that is not on this machine. */
  supportsSourceRequest?: boolean;
  /**
   * A step outlives a breakpoint stop: `continue` with `resumeStep` takes it up again, and any other move drops it.
   * If the step ends where the breakpoint is, its own stop follows.
   */
  supportsResumeStep?: boolean;
  /** A line or function breakpoint that is alone at its place comes with a `rule`, if it has one. */
  supportsRules?: boolean;
}

export interface Thread extends P.Thread {
  /** In the language's own words, such as `BLOCKED` or `chan receive`. */
  state?: string;
  /** The locks that it holds. */
  holds?: string[];
  /** The lock that it waits for, and who holds that. */
  waitsFor?: string;
}

/** Set to `thread` when only the thread that arrives should stop. See the manifest's `suspendsThreads`. */
export interface Suspension {
  suspendPolicy?: 'all' | 'thread';
}

/** What a move is a part of. An engine may ignore it. */
export interface StepPurpose {
  /** A step in is passing over code that is not the user's. It may end where that code calls the user's. */
  intoCallbacks?: boolean;
  /** A trace follows one call, so the move must not end in another call's thread. */
  isTraced?: boolean;
}

/** What the body of a failed response may add. With a `code`, `connectDap` rejects with a `DebugError`. */
export interface FailureBody {
  code?: ErrorCode;
  advice?: string;
}

type Nothing = Record<string, never>;

/** Arguments and response body, by command. */
export interface Requests {
  initialize: [P.InitializeRequestArguments, Capabilities];
  launch: [Record<string, unknown>, unknown];
  attach: [Record<string, unknown>, unknown];
  configurationDone: [Nothing, unknown];
  disconnect: [P.DisconnectArguments, unknown];
  setBreakpoints: [
    { source: P.Source; breakpoints?: (P.SourceBreakpoint & Suspension & { rule?: Rule })[] },
    P.SetBreakpointsResponse['body'],
  ];
  setFunctionBreakpoints: [
    { breakpoints: (P.FunctionBreakpoint & Suspension & { rule?: Rule })[] },
    P.SetFunctionBreakpointsResponse['body'],
  ];
  setExceptionBreakpoints: [P.SetExceptionBreakpointsArguments, unknown];
  /** `name` is an expression in the frame. A `dataId` of null refuses it, for the reason in `description`. */
  dataBreakpointInfo: [P.DataBreakpointInfoArguments, P.DataBreakpointInfoResponse['body']];
  setDataBreakpoints: [P.SetDataBreakpointsArguments, P.SetDataBreakpointsResponse['body']];
  continue: [P.ContinueArguments & { resumeStep?: boolean }, unknown];
  /** With `catchReturn`, the plan's `returnValue` will be asked if this step leaves the function. */
  next: [P.NextArguments & StepPurpose & { catchReturn?: boolean }, unknown];
  stepIn: [P.StepInArguments & StepPurpose, unknown];
  stepOut: [P.StepOutArguments & StepPurpose, unknown];
  pause: [P.PauseArguments, unknown];
  threads: [Nothing, { threads: Thread[] }];
  /** Frames after one whose `presentationHint` is `label` are those that awaited or scheduled the ones before. */
  stackTrace: [P.StackTraceArguments, P.StackTraceResponse['body']];
  exceptionInfo: [P.ExceptionInfoArguments, P.ExceptionInfoResponse['body']];
  scopes: [P.ScopesArguments, P.ScopesResponse['body']];
  variables: [P.VariablesArguments, { variables: Variable[] }];
  evaluate: [EvaluateArguments, P.EvaluateResponse['body'] & ValueFacts & EvaluationFacts];
  setExpression: [P.SetExpressionArguments, P.SetExpressionResponse['body'] & ValueFacts];
  source: [{ source: P.Source }, P.SourceResponse['body']];
  readMemory: [P.ReadMemoryArguments, NonNullable<P.ReadMemoryResponse['body']>];
  /** The host never sends it. It is for a plugin that is built on another's engine. */
  writeMemory: [P.WriteMemoryArguments, unknown];
  disassemble: [P.DisassembleArguments, NonNullable<P.DisassembleResponse['body']>];
  /**
   * Not part of DAP, and needed beside `readMemory` and `disassemble`: where a pointer points, where a function's
   * code starts, or else where the value lies.
   */
  addressOf: [{ expression: string; frameId: number }, { memoryReference: string }];
  /** Not part of DAP: a line for the engine's own console. If it moves the program, send `continued` before answering. */
  rawCommand: [{ command: string; frameId?: number }, { output: string }];
  /** Not part of DAP, and not sent by the host: what a plan's `returnValue` can ask an engine for. */
  returnValue: [Nothing, { variable?: Variable & { thrown?: boolean } }];
  /**
   * Not part of DAP: begins a trace, in a paused or a running program. Unless `isOn`, the host steps through the calls.
   * With no `trace` it ends the last one, after its last events, and withdraws the stop that was due.
   */
  setCallTrace: [{ trace?: CallTrace }, { isOn?: boolean }];
  /** Also asked after the program's end, to explain missed breakpoints. Reject if the answer is unknown. */
  loadedSources: [Nothing, P.LoadedSourcesResponse['body']];
}

/** Any other string is a custom request. */
export type Command = keyof Requests | (string & {});
export type Arguments<C extends Command> = C extends keyof Requests ? Requests[C][0] : object;
export type Body<C extends Command> = C extends keyof Requests ? Requests[C][1] : unknown;

export interface StopFacts {
  /** The keys of the rules that stop the program at this pass. The host does not test their conditions again. */
  ruled?: string[];
  /** At a watchpoint. Without `oldValue`, the host takes the last value that it saw. */
  oldValue?: string;
  newValue?: string;
  /** Where a watched variable was touched, if the program has left that line. */
  accessedAt?: { file: string; line: number };
  /** The thread that a step began on, when its code has gone on in another, as after an `await`. */
  steppedFrom?: number;
  /** The end of what the program has printed to stdout and still holds in its own buffer. */
  unflushedOutput?: string;
  /**
   * At an exception that the program will survive, such as one that a web framework answers with a 500. The host reads
   * its place and locals for the next report, and resumes at once.
   */
  isHandled?: boolean;
  /** The answer to a `stackTrace` of that many `levels`, for `withTopFrames`. */
  top?: { levels: number; stackFrames: P.StackFrame[] };
}

/** Event bodies, by name. */
export interface EngineEvents extends RuleEvents {
  initialized: unknown;
  /**
   * On a breakpoint stop, an empty `hitBreakpointIds` says that it is for none of them, and the host resumes.
   * A pause's `description` says what its place does not, such as that the program is inside native code.
   * On an entry stop, the ids name breakpoints that will not get a stop of their own.
   */
  stopped: P.StoppedEvent['body'] & StopFacts;
  continued: P.ContinuedEvent['body'];
  /** For a watchpoint, the reason `removed` says that its variable has gone out of scope. */
  breakpoint: P.BreakpointEvent['body'];
  /** Those that the engine learns of only after `initialize`. */
  capabilities: { capabilities: Capabilities };
  /** With the reason `changed`: the running code now matches the file as it is, as after a hot swap. */
  loadedSource: P.LoadedSourceEvent['body'];
  output: P.OutputEvent['body'];
  process: P.ProcessEvent['body'];
  /** With `signal`, such as `SIGSEGV`, the exit code is not reported. */
  exited: P.ExitedEvent['body'] & { signal?: string };
  /** Send it, or close, soon after the program's end: a run with rules waits for that, for their last events. */
  terminated: unknown;
  /** Not part of DAP: what a `CallTrace` has seen, in order. Send what there is before a stop, and before the end. */
  traced: { events: CallTraceEvent[] };
  /** Not part of DAP: ends the run with this error, for a fault that shows only once the program runs. */
  failed: { error: DebugError };
  /** Not part of DAP: the connection has ended, and this is the last event. */
  closed: { reason: string };
}
