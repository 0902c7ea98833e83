import { wrapDap } from './compose.ts';
import type { Dap } from '../plan.ts';
import type { StopFacts } from './types.ts';

/** Spares each stop a round trip, for an engine that adds `top: { levels, stackFrames }` to its `stopped` events. */
export function withTopFrames(inner: Dap): Dap {
  let last: { threadId?: number; top?: StopFacts['top'] } = {};
  return wrapDap(inner, {
    requests: {
      stackTrace(args) {
        const { threadId, startFrame = 0, levels } = args;
        const top = threadId === last.threadId ? last.top : undefined;
        if (!top || !levels || startFrame + levels > top.levels) return inner.request('stackTrace', args);
        return { stackFrames: top.stackFrames.slice(startFrame, startFrame + levels) };
      },
    },
    event(event, emit) {
      if (event.event !== 'stopped') return emit(event);
      const { top, ...body } = event.body;
      last = { threadId: body.threadId, top };
      emit({ event: 'stopped', body });
    },
  });
}
