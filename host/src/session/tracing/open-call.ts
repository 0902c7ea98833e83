import type { Redactor } from '../../safety/redaction/redactor.ts';
import type { Frame } from '../stack.ts';
import type { Returned } from '../stop.ts';
import { PREVIEW_LIMIT } from '../variables/show.ts';
import { changesBetween, type TracedCall, type TracedLine, type Values } from './record.ts';

/** Lines that one call may spend before a loop's other passes are skipped, and lines before it is run to its end. */
const LOOP_BUDGET = 200;
const CALL_BUDGET = 400;

/** A call that has not returned yet. */
export class OpenCall {
  readonly record: TracedCall;
  readonly firstLine: number;
  /** Called by its own function, so that a return lands in a frame of the same name. */
  readonly isRecursive: boolean;
  readonly #lines: TracedLine[];
  #locals: Values;
  #line: number;
  /** Its frame's depth on the stack. */
  depth: number;
  /** A call inside it has just ended, and the line that made that call is not through. */
  isMidLine = false;

  constructor(record: TracedCall, [frame, caller]: [Frame, Frame | undefined], depth: number, locals: Values) {
    this.firstLine = this.#line = frame.raw.line;
    this.isRecursive = caller?.raw.name === frame.raw.name;
    this.depth = depth;
    this.#locals = locals;
    this.#lines = [{ line: this.#line }];
    this.record = Object.assign(record, { lines: this.#lines });
  }

  get isSpent(): boolean {
    return this.#lines.length >= CALL_BUDGET;
  }

  /** The last line of the loop that it is going round, once it has spent enough on loops. */
  get endOfLongLoop(): number | undefined {
    const earlier = this.#lines.slice(0, -1).findLastIndex(({ line }) => line === this.#line);
    if (this.#lines.length < LOOP_BUDGET || earlier < 0) return undefined;
    return Math.max(...this.#lines.slice(earlier).map(({ line = 0 }) => line));
  }

  /** The program is about to run this line. What changed is the work of the one before. */
  reach(line: number, locals: Values): void {
    this.observe(locals);
    if (!this.isMidLine || line !== this.#lines.at(-1)?.line) this.#lines.push({ line });
    this.#line = line;
    this.isMidLine = false;
  }

  /** Puts what has changed down to the last line. */
  observe(locals: Values): void {
    const last = this.#lines.at(-1) as TracedLine;
    const changed = changesBetween(this.#locals, locals);
    if (changed) last.changed = { ...last.changed, ...changed };
    // A variable of a block that was left is known again when the block is entered again.
    this.#locals = { ...this.#locals, ...locals };
  }

  skipLoop(): void {
    this.#lines.splice(-1, 1, { skipped: true });
  }

  close(returned: Returned | undefined, redactor: Redactor): void {
    if (returned) this.record[returned.thrown ? 'exception' : 'returnValue'] = redactor.value(returned, PREVIEW_LIMIT);
  }
}
