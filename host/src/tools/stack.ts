import { closedObject, flag, FROM_ONE, FROM_ZERO, integer, list, programData, required } from '../common/fields.ts';
import { clip } from '../common/text.ts';
import { fit, nextStart, roomBeside } from './replies/budget.ts';
import * as shared from './replies/fields.ts';
import { defineSessionTool } from './tool.ts';

const THREAD_PAGE = 32;
const FRAME_PAGE = 20;
const MAX_FRAME_PAGE = 1000;

export const listThreads = defineSessionTool({
  name: 'list_threads',
  description: 'List the threads and, while paused, where each is.',
  effect: 'reads',
  order: 'at stop',
  arguments: { start: integer(undefined, FROM_ZERO) },
  reply: {
    threads: list(
      closedObject({
        id: integer(),
        name: programData(),
        state: programData(),
        holds: list(programData()),
        waitsFor: programData(),
        location: shared.location,
      }),
    ),
    total: integer(),
    nextStart: integer(),
  },
  async run(session, { start = 0 }) {
    const all = await session.threads();
    const { stop } = session;
    const page = all.slice(start, start + THREAD_PAGE).map(async ({ id, name, state, holds, waitsFor }) => {
      // A thread can end, or have no frames, and the others are still worth listing.
      const frame = await stop?.location(id).catch(() => undefined);
      return { id, name: clip(name, 200), state, holds, waitsFor, location: frame && stop?.showLocation(frame) };
    });
    const threads = fit(await Promise.all(page), roomBeside({}));
    return { threads, total: all.length, nextStart: nextStart(start, threads.length, all.length) };
  },
});

export const getStackTrace = defineSessionTool({
  name: 'get_stack_trace',
  description: "A paused thread's frames, innermost first.",
  effect: 'reads',
  order: 'at stop',
  arguments: {
    threadId: integer(),
    includeInternals: flag("Also the runtime's own frames"),
    start: integer(undefined, FROM_ZERO),
    count: integer(`${FRAME_PAGE} by default`, FROM_ONE),
  },
  reply: {
    stackFrames: required(list(closedObject({ ...shared.frame, column: integer() }))),
    count: integer(),
    total: required(integer()),
    hiddenFrames: integer(),
    nextStart: integer(),
  },
  async run(session, { threadId, includeInternals, start = 0, count = FRAME_PAGE }) {
    const stop = session.requireStop();
    if (threadId !== undefined) await session.requireThread(threadId);
    const [all, location] = await Promise.all([stop.stack(threadId).all(), stop.location(threadId)]);
    const visible = all.filter((frame) => includeInternals || frame.kind !== 'internal' || frame === location);
    const page = visible.slice(start, start + Math.min(count, MAX_FRAME_PAGE));
    const shown = page.map((frame) => ({ ...stop.showFrame(frame), column: frame.raw.column || 1 }));
    const stackFrames = fit(shown, roomBeside({}, count > FRAME_PAGE));
    return {
      stackFrames,
      count: stackFrames.length,
      total: visible.length,
      hiddenFrames: all.length - visible.length,
      nextStart: nextStart(start, stackFrames.length, visible.length),
    };
  },
});
