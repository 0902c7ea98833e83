import type { Writable } from 'node:stream';
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Child } from './context.ts';
import type { Arguments, Body, Command, EngineEvents, Variable } from './dap/types.ts';

/** An engine: a process, a socket, or code inside the plugin. */
export interface Dap {
  /** Resolves to the body of the response, or rejects with the engine's own message. */
  request<C extends Command>(command: C, args: Arguments<C>): Promise<Body<C>>;
  /** Events from before the first listener are kept for it. */
  onEvent(listener: (event: DapEvent) => void): void;
  close(): void;
}

/** An engine's events, and the one that offers another plan. */
export interface Events extends EngineEvents {
  /**
   * Not part of DAP: a process or worker of the program waits for a debugger. The host attaches to the plan as a child
   * session with the same breakpoints. Closing its `dap`, even before the handshake, must let it run on.
   * A fork runs its parent's code, so breakpoints do not follow the edits made since.
   */
  child: { name: string; pid?: number; plan: Plan; isFork?: boolean };
}

export type DapEvent = { [Name in keyof Events]: { event: Name; body: Events[Name] } }[keyof Events];

/** A started engine, and what the host must know to drive it. */
export interface Plan {
  dap: Dap;
  /** The arguments of DAP's `launch` or `attach`. */
  config: Record<string, unknown>;
  /** The engine's exception filters for each meaning of `breakOnExceptions`. */
  exceptionFilters: { uncaught: string[]; all: string[] };
  /**
   * The process that holds the program's stdio and exit status, when the plugin started it. Without it,
   * the host takes these from the engine's `output` and `exited` events.
   */
  program?: Child;
  /** The program's stdin, in an `interactive` launch that has no `program`. */
  stdin?: Writable;
  /** The plugin applies the request's `pathMappings` itself. */
  mapsPaths?: boolean;
  mapVariables?: VariableMapper;
  step?: StepPolicy;
  conditions?: Conditions;
  /** A wait that times out pauses the program for a moment, to say where it is. Answer no while the program could tell. */
  canPauseUnnoticed?(): boolean;
  /** Whose code a file or a frame is. By default, code with a path is the user's and the rest is internal. */
  classify?(code: { path?: string; function?: string }): CodeKind;
  /**
   * What the function returned that the last move left, by a step out or by a `next` with `catchReturn`, given the frame
   * that the program is in now. If an exception left it, that, with `thrown`. Nothing if it was not left, or is unknown.
   */
  returnValue?(frame: DebugProtocol.StackFrame): Promise<(Variable & { thrown?: boolean }) | undefined>;
  /** Where data outlives a call: the variables of the line that the last step began on, as they are now that it has left the function. */
  variablesLeft?(): Promise<Variable[]>;
}

/** Steps pass over library and internal code. Stacks hide internal code. */
export type CodeKind = 'user' | 'library' | 'internal';

/** Each member replaces or trims the host's plain DAP route, which is passed in as `stock`. */
export interface VariableMapper {
  /** Scopes whose `presentationHint` is `arguments` or `locals` make up the locals of a stop report. */
  scopes?(frame: DebugProtocol.StackFrame, stock: () => Promise<DebugProtocol.Scope[]>): Promise<DebugProtocol.Scope[]>;
  children?(query: ChildrenQuery, stock: (query: ChildrenQuery) => Promise<ChildrenPage>): Promise<ChildrenPage>;
  /** A variable that is asked for by a name that the locals lack, such as one in another letter case. */
  find?(name: string, frame: DebugProtocol.StackFrame): Promise<Variable | undefined>;
  /** Rewrites a variable on the stock route, or drops it by returning nothing. */
  each?(variable: Variable): Variable | undefined;
}

export interface ChildrenQuery {
  /** The scope or variable, as the engine or this mapper gave it. */
  parent: { variablesReference: number; indexedVariables?: number; namedVariables?: number };
  start: number;
  count: number;
}

export interface ChildrenPage {
  variables: Variable[];
  total: number;
}

/** Asked before a step moves, and at each stop on its way. Breakpoints and exceptions end a step without asking. */
export type StepPolicy = (step: StepProgress) => StepDecision | Promise<StepDecision>;

export type StepDirection = 'over' | 'into' | 'out';

export interface StepProgress {
  direction: StepDirection;
  threadId: number;
  /** How often this step has moved the program: 0 before the first move. */
  moves: number;
  origin: StepPosition;
  current: StepPosition;
  /** What the host would do without a policy. */
  stock: StepDecision;
}

export interface StepPosition {
  frame: DebugProtocol.StackFrame;
  /** The number of frames on the stack, up to and with this one. */
  depth: number;
  kind: CodeKind;
}

export type StepDecision =
  | { action: 'done' }
  | { action: 'step'; direction: StepDirection }
  | { action: 'run'; to: { file: string; line: number }[] };

/** The host judges a condition through `evaluate`, unless the engine applies its rule. These fit that to a language. */
export interface Conditions {
  /** An expression whose result reads `true` or `false`, in any case. By default, the condition as it is. */
  toBoolean?(condition: string): string;
  /**
   * For a stock engine, which knows no rules: a DAP `condition` that holds whenever the user's holds or fails to
   * evaluate. With it, the engine passes over false hits at its own speed.
   */
  toPrefilter?(condition: string): string;
}
