import type { TracedExit } from 'debugmcp-plugin-api';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import type { Stop } from '../stop.ts';
import { PREVIEW_LIMIT } from '../variables/show.ts';
import { changesBetween, type TracedCall, type TracedLine, type Values } from './record.ts';

/**
 * Lines that one call may spend before a loop's other passes are skipped, lines before it is run to its end, and lines
 * in a whole trace. Later calls have their arguments and results only.
 */
export const LINE_LIMITS = { loopLines: 200, callLines: 400, traceLines: 3000 };

/** Fills in the record of a call as it runs. */
export class CallLines {
  readonly record: TracedCall;
  protected readonly lines: TracedLine[];
  #locals: Values;

  constructor(record: TracedCall, line: number, locals: Values) {
    this.#locals = locals;
    this.lines = [{ line }];
    this.record = Object.assign(record, { lines: this.lines });
  }

  /** The program is about to run this line. What changed is the work of the one before. */
  reach(line: number, locals: Values): void {
    this.observe(locals);
    this.lines.push({ line });
  }

  /** Puts what has changed down to the last line. */
  observe(locals: Values): void {
    const last = this.lines.at(-1) as TracedLine;
    const changed = changesBetween(this.#locals, locals);
    if (changed) last.changed = { ...last.changed, ...changed };
    // A variable of a block that was left is known again when the block is entered again.
    this.#locals = { ...this.#locals, ...changed };
  }

  skipLoop(): void {
    this.lines.splice(-1, 1, { skipped: true });
  }

  skipRest(): void {
    this.record.partial = 'Its later lines were not stepped.';
  }

  close(returned: TracedExit['result'], redactor: Redactor): void {
    if (returned) this.record[returned.thrown ? 'exception' : 'returnValue'] = redactor.value(returned, PREVIEW_LIMIT);
  }

  /** The trace has ended first, perhaps by this stop. */
  abandon(stop: Stop | undefined): void {
    const isThrown = stop?.cause.reason === 'exception' && stop.cause.threadId === this.record.threadId;
    Object.assign(this.record, isThrown ? { exception: stop.cause.text } : { partial: 'Its return was not seen.' });
  }
}
