import type { Requests } from 'debugmcp-plugin-api';
import type { Breakpoint } from '../breakpoints/breakpoint.ts';
import type { Engine } from '../engine.ts';
import type { Frame } from '../stack.ts';
import type { Stop } from '../stop.ts';

export interface Resume {
  command: 'continue' | 'next' | 'stepIn' | 'stepOut';
  args: Requests['continue'][0] & Requests['next'][0];
}

/** Move the program on, or show the stop to the agent. */
export type Decision = Resume | 'show';

/** What the program is running for. It lasts until a stop is shown, which a breakpoint or an exception can force. */
export interface Operation {
  /** The temporary breakpoints that it needs for its next move. */
  readonly breakpoints: readonly Breakpoint[];
  /** The one of them that the agent asked for by name. */
  readonly goal?: Breakpoint;
  /** Whether the agent's own breakpoints among these only count and log, and do not stop the program. */
  passes?(stop: Stop, frame: Frame, reached: Breakpoint[]): boolean;
  /** In place of `begin`, when it takes over a running program. */
  join?(engine: Engine): Promise<void>;
  begin(from: Stop): Promise<Decision>;
  /** At the end of one of the engine's steps, or at breakpoints that do not stop. `reached` has the temporary ones. */
  onStop(stop: Stop, reached: Breakpoint[]): Promise<Decision>;
}

export function runOn(threadId: number, resumeStep?: true): Resume {
  return { command: 'continue', args: { threadId, resumeStep } };
}
