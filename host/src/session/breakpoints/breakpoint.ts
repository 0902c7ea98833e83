import type { DebugProtocol } from 'debugmcp-plugin-api';
import type { Syntax } from '../sources/source-file.ts';
import { BreakpointStatus } from './status.ts';

export interface LinePlace {
  /** An absolute path, with links followed. */
  file: string;
  line: number;
  /** The text that the line was found by. */
  statement?: string;
  /** The file as it was when `line` was right, to find the line again after an edit. */
  lines?: readonly string[];
  /** Of the file's language, where that is known. */
  syntax?: Syntax;
}

export interface FunctionPlace {
  function: string;
}

export interface WatchPlace {
  expression: string;
  access: DebugProtocol.DataBreakpointAccessType;
}

export interface BreakpointSpec {
  place: LinePlace | FunctionPlace | WatchPlace;
  condition?: string;
  hitCondition?: string;
  logMessage?: string;
  suspendPolicy?: 'all' | 'thread';
}

export class Breakpoint {
  readonly id: string;
  readonly spec: BreakpointSpec;
  readonly status = new BreakpointStatus();
  /** It belongs to an operation, and goes with it. */
  readonly isTemporary: boolean;
  enabled = true;

  constructor(id: string, spec: BreakpointSpec, isTemporary = false) {
    this.id = id;
    this.spec = spec;
    this.isTemporary = isTemporary;
  }

  /** `label` stands for it in a reply. */
  static temporary(spec: BreakpointSpec, label = 'the trace'): Breakpoint {
    return new Breakpoint(label, spec, true);
  }

  get linePlace(): LinePlace | undefined {
    return 'file' in this.spec.place ? this.spec.place : undefined;
  }

  get functionName(): string | undefined {
    return 'function' in this.spec.place ? this.spec.place.function : undefined;
  }

  get watchPlace(): WatchPlace | undefined {
    return 'expression' in this.spec.place ? this.spec.place : undefined;
  }

  /** The line that it stops on. */
  get line(): number | undefined {
    return this.status.facts.boundLine ?? this.linePlace?.line;
  }

  isAt(file: string, line: number): boolean {
    return this.linePlace?.file === file && (this.line === line || this.linePlace.line === line);
  }

  reset(): void {
    this.status.reset();
    if (this.watchPlace) this.lapse('Its variable was of the run before. Enable it while paused to watch again.');
  }

  /** A watchpoint's variable is gone. */
  lapse(message: string): void {
    this.enabled = false;
    this.status.lapse(message);
  }
}
