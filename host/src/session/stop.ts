import { DebugError, type Events, type Variable } from 'debugmcp-plugin-api';
import { clip } from '../common/text.ts';
import type { Engine } from './engine.ts';
import { Handles, type HandleCounter } from './handles.ts';
import { Stack, type Frame } from './stack.ts';
import { showVariable, type Reference, type ShownVariable } from './variables/show.ts';

/** Why the program stopped, in words that are the same in every language. */
export interface StopCause {
  reason: 'entry' | 'breakpoint' | 'function breakpoint' | 'data breakpoint' | 'step' | 'pause' | 'exception';
  threadId: number;
  breakpointIds?: string[];
  /** Why a breakpoint's condition could not be evaluated. */
  conditionError?: string;
  /** At a watchpoint. */
  oldValue?: string;
  newValue?: string;
  accessedAt?: { file: string; line: number };
  description?: string;
  text?: string;
  exceptionInfo?: { exceptionId: string; description?: string };
}

export interface ShownFrame {
  id: number;
  name: string;
  file?: string;
  line: number;
  async?: true;
}

export interface Location {
  file?: string;
  line: number;
  column: number;
  function: string;
  frameId: number;
  address?: string;
}

export type Returned = Variable & { thrown?: boolean };

const REASONS = ['entry', 'breakpoint', 'function breakpoint', 'data breakpoint', 'step', 'exception'] as const;

/** The program, standing still. Frames and variables are good for as long as this is the current stop. */
export class Stop {
  readonly engine: Engine;
  readonly frames: Handles<Frame>;
  readonly references: Handles<Reference>;
  readonly #stacks = new Map<number, Stack>();
  cause: StopCause;
  /** When it became the session's stop, and when the agent last got a report of it. */
  shownAt = 0;
  reportedAt = 0;
  returnValue: Returned | undefined;
  /** The thread that the engine's step began on, when its code has gone on in another. */
  readonly steppedFrom: number | undefined;
  unflushedOutput: string | undefined;
  /** A call has only just begun: by the names of the function breakpoints that were reached, or by a step into it. */
  enteredAs: string[] = [];
  isStepIntoCall = false;
  /** After a step by instruction, the line alone does not say where the program is. */
  showsAddress = false;
  /** What went wrong while the host decided whether to show this stop. */
  warning: string | undefined;

  constructor(engine: Engine, counter: HandleCounter, event: Events['stopped'] & { threadId: number }) {
    this.engine = engine;
    this.steppedFrom = event.steppedFrom;
    this.unflushedOutput = event.unflushedOutput;
    this.frames = new Handles(counter);
    this.references = new Handles(counter);
    const reason = REASONS.find((each) => each === event.reason) ?? 'pause';
    // It says what the place alone does not: that the program is inside native code, or only waits.
    const description = event.reason === 'pause' ? event.description : undefined;
    this.cause = { reason, threadId: event.threadId, description: description && clip(description, 600) };
  }

  stack(threadId = this.cause.threadId): Stack {
    const stack = this.#stacks.get(threadId) ?? new Stack(this.engine, threadId);
    this.#stacks.set(threadId, stack);
    return stack;
  }

  /** Where the agent is told that a thread is. A stop that it did not aim is shown in the user's own code. */
  async location(threadId = this.cause.threadId): Promise<Frame | undefined> {
    const { reason } = this.cause;
    const aimed = threadId === this.cause.threadId && !['exception', 'pause', 'data breakpoint'].includes(reason);
    return aimed ? (await this.stack(threadId).top())[0] : this.stack(threadId).userFrame();
  }

  /** What the function that the last move left returned or threw, where the plugin can say. */
  async readReturned(): Promise<Returned | undefined> {
    const { plan, hooks } = this.engine;
    const frame = await this.location();
    return (this.returnValue ??= frame && (await hooks.call('returnValue', () => plan.returnValue?.(frame.raw))));
  }

  async requireLocation(threadId?: number): Promise<Frame> {
    const frame = await this.location(threadId);
    if (frame) return frame;
    const advice = 'Set a breakpoint and call continue_execution, or pick another thread from list_threads.';
    throw new DebugError('wrong_state', 'The thread is paused outside any code, so it has no frame', advice);
  }

  // These give out the numbers by which the agent names a frame or a value until the program moves.

  show(variable: Variable, ancestors?: string[]): ShownVariable {
    return showVariable(variable, this.engine.redactor, this.references, { ancestors });
  }

  showFrame(frame: Frame): ShownFrame {
    const { name, source, line } = frame.raw;
    const file = source?.path ?? source?.name;
    const id = this.frames.idOf(frame);
    return { id, name: clip(name, 200), file: file && clip(file, 1000), line, async: frame.isAsync || undefined };
  }

  showLocation(frame: Frame): Location {
    const { id, name, file, line } = this.showFrame(frame);
    return { file, line, column: frame.raw.column || 1, function: name, frameId: id };
  }
}
