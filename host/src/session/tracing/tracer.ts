import type { Breakpoint } from '../breakpoints/breakpoint.ts';
import type { Stop } from '../stop.ts';
import type { TracedCall } from './record.ts';

export interface TraceRequest {
  /** On a function, or on a line. */
  entry: Breakpoint;
  condition?: string;
  expressions: string[];
  maxCalls: number;
}

/** Records what a trace sees, and says how the trace goes on. */
export interface Tracer {
  readonly calls: TracedCall[];
  /** With no more calls to record, none is left to cost time. */
  readonly breakpoints: Breakpoint[];
  /** Whether the program is paused just where the entry breakpoint would have stopped it. */
  isAtEntry(stop: Stop): Promise<boolean>;
  /** At its own breakpoints: whether to `record` here, or to pass over them and keep up any step. */
  wants(stop: Stop, reached: Breakpoint[]): Promise<boolean>;
  /** At a stop that it wanted, or at the end of its step. */
  record(stop: Stop): Promise<'over' | 'out' | 'continue' | 'done'>;
  /** The trace has ended, perhaps by this stop. */
  finish(stop: Stop | undefined): void;
}
