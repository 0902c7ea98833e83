import type { Frame } from '../stack.ts';
import { CallLines, LINE_LIMITS } from './call-lines.ts';
import type { TracedCall, Values } from './record.ts';

/** A call that is being stepped, and has not returned yet. */
export class OpenCall extends CallLines {
  readonly firstLine: number;
  /** Called by its own function, so that a return lands in a frame of the same name. */
  readonly isRecursive: boolean;
  #line: number;
  /** Its frame's depth on the stack. */
  depth: number;
  /** A call inside it has just ended, and the line that made that call is not through. */
  isMidLine = false;

  constructor(record: TracedCall, [frame, caller]: [Frame, Frame | undefined], depth: number, locals: Values) {
    super(record, frame.raw.line, locals);
    this.firstLine = this.#line = frame.raw.line;
    this.isRecursive = caller?.raw.name === frame.raw.name;
    this.depth = depth;
  }

  get isSpent(): boolean {
    return this.lines.length >= LINE_LIMITS.callLines;
  }

  /** The last line of the loop that it is going round, once it has spent enough on loops. */
  get endOfLongLoop(): number | undefined {
    const earlier = this.lines.slice(0, -1).findLastIndex(({ line }) => line === this.#line);
    if (this.lines.length < LINE_LIMITS.loopLines || earlier < 0) return undefined;
    return Math.max(...this.lines.slice(earlier).map(({ line = 0 }) => line));
  }

  override reach(line: number, locals: Values): void {
    if (this.isMidLine && line === this.lines.at(-1)?.line) this.observe(locals);
    else super.reach(line, locals);
    this.#line = line;
    this.isMidLine = false;
  }
}
