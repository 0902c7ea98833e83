import type { StepDecision, StepProgress } from 'debugmcp-plugin-api';

type Progress = Omit<StepProgress, 'stock' | 'threadId'>;

const DONE: StepDecision = { action: 'done' };
const OUT: StepDecision = { action: 'step', direction: 'out' };

/** How a step goes in a language with no policy of its own: one move, then out of any code that is not the user's. */
export function stockDecision({ direction, moves, origin, current }: Progress, justMyCode: boolean): StepDecision {
  if (moves === 0) return { action: 'step', direction };
  const foreign = current.kind === 'internal' || (current.kind === 'library' && origin.kind === 'user');
  if (justMyCode && foreign && origin.kind !== 'internal') return OUT;
  // Back from code that was passed over, with the rest of the line still to run.
  if (moves > 1 && direction === 'into' && isSameLine(origin, current)) return { action: 'step', direction };
  return DONE;
}

/**
 * An engine drops its step when anything stops the program, even a logpoint. This says how to get to where the
 * step would have ended, or nothing once the program is there. `midLine` is false where a line has just begun.
 */
export function recoveryDecision({ direction, origin, current }: Progress, midLine: boolean): StepDecision | undefined {
  if (direction === 'out') return current.depth >= origin.depth ? OUT : undefined;
  if (direction === 'over' && current.depth > origin.depth) return OUT;
  return midLine && isSameLine(origin, current) ? { action: 'step', direction } : undefined;
}

function isSameLine(origin: Progress['origin'], current: Progress['current']): boolean {
  return origin.depth === current.depth && origin.frame.line === current.frame.line;
}
