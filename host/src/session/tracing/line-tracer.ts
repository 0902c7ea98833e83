import { realPath } from '../../common/files.ts';
import type { Breakpoint } from '../breakpoints/breakpoint.ts';
import type { Stop } from '../stop.ts';
import { beginRecord, isPicked, valuesAt } from './reading.ts';
import type { TracedCall } from './record.ts';
import type { Tracer, TraceRequest } from './tracer.ts';

/** The stops that line traces ended at, so that the next one does not record that pass again. */
const recorded = new WeakSet<Stop>();

/** Records the expressions, or else the locals, each time that a line is reached. */
export class LineTracer implements Tracer {
  readonly calls: TracedCall[] = [];
  readonly breakpoints: Breakpoint[];
  readonly #request: TraceRequest;

  constructor(request: TraceRequest) {
    this.#request = request;
    this.breakpoints = [request.entry];
  }

  async isAtEntry(stop: Stop): Promise<boolean> {
    const { entry, condition } = this.#request;
    // Any other stop may be in the middle of the line.
    const frame = stop.cause.reason === 'breakpoint' && !recorded.has(stop) ? await stop.location() : undefined;
    const path = frame?.raw.source?.path;
    return !!frame && !!path && entry.isAt(realPath(path), frame.raw.line) && isPicked(condition, stop, frame);
  }

  async wants(stop: Stop): Promise<boolean> {
    const frame = await stop.requireLocation();
    const record = await beginRecord(stop, frame, this.#request.expressions, 0);
    const depth = (await stop.stack().top()).filter(({ raw }) => raw.name === frame.raw.name).length - 1;
    this.calls.push({ ...record, depth, locals: record.values ? undefined : (await valuesAt(stop, frame)).locals });
    return this.calls.length >= this.#request.maxCalls;
  }

  async record(stop: Stop): Promise<'done'> {
    recorded.add(stop);
    return 'done';
  }

  finish(): void {}
}
