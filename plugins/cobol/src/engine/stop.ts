import { basename } from 'node:path';
import type { Dap, DebugProtocol } from 'debugmcp-plugin-api';
import type { Catalog } from '../catalog.ts';
import type { Program, Statement } from '../program.ts';
import { Call, type Frame, type PerformSites } from './call.ts';
import { FrameMemory, Pages, type Layout } from './memory.ts';
import type { ProgramRules } from './program-rules.ts';
import type { RuleReports } from './rule-reports.ts';

export interface Debuggee {
  native: Dap;
  catalog: Catalog;
  sites: PerformSites;
  rules: ProgramRules;
  reports: RuleReports;
  /** Of the latest stop. */
  pages?: Pages;
  layouts: Map<Program, Layout>;
}

/** The program standing still, seen as COBOL. */
export class Stop {
  readonly threadId: number;
  readonly pages: Pages;
  /** The innermost native frame. */
  readonly top: FrameMemory | undefined;
  /** The programs that are running, innermost first. */
  readonly calls: Call[];
  /** Whether the innermost native frame is a program's own, and not the runtime's. */
  readonly isInProgram: boolean;
  /** The statement that is about to begin, if the program stands exactly there. */
  readonly arrival: Statement | undefined;

  readonly #native: Dap;
  readonly #instruction: string | undefined;

  static async read(debuggee: Debuggee, threadId: number): Promise<Stop> {
    const trace = debuggee.native.request('stackTrace', { threadId, levels: 0 });
    const pages = (debuggee.pages = new Pages(debuggee.native, debuggee.pages));
    const stop = new Stop(debuggee, threadId, (await trace).stackFrames, pages);
    stop.calls[0]?.memory.prefetch();
    return stop;
  }

  private constructor(
    { native, catalog, sites, layouts }: Debuggee,
    threadId: number,
    frames: DebugProtocol.StackFrame[],
    pages: Pages,
  ) {
    const [top] = frames;
    this.threadId = threadId;
    this.#native = native;
    this.#instruction = top?.instructionPointerReference;
    this.pages = pages;
    this.top = top && new FrameMemory(native, this.pages, top.id);
    this.calls = frames.flatMap((frame) => {
      const program = catalog.programAt(fileOf(frame), frame.line);
      if (!program?.code.statements.length) return [];
      const memory = new FrameMemory(native, this.pages, frame.id, layouts.get(program));
      return [new Call(program, memory, frame.line, sites)];
    });
    this.isInProgram = top !== undefined && this.calls[0]?.memory.frameId === top.id;
    this.arrival = top && catalog.statementAt(fileOf(top), top.line);
  }

  /** The C compiler ends all of a program's PERFORMs through one jump, and gives that an arbitrary line. */
  async isAtSharedJump(): Promise<boolean> {
    const memoryReference = this.isInProgram && this.#instruction;
    if (!memoryReference) return false;
    const { instructions } = await this.#native.request('disassemble', { memoryReference, instructionCount: 1 });
    return /\b(jmpq?\s+\*?%?r\w+|br\s+x\d+)\s*$/.test(instructions[0]?.instruction ?? '');
  }

  /** The PERFORM and CALL frames, innermost first. There may be more than `wanted`. */
  async frames(wanted = Infinity): Promise<Frame[]> {
    return (await Promise.all(this.calls.slice(0, wanted).map((call) => call.frames()))).flat();
  }
}

function fileOf({ source }: DebugProtocol.StackFrame): string {
  return basename(source?.path ?? '');
}
