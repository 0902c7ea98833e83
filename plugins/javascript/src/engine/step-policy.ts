import type { StepPolicy, StepPosition } from 'debugmcp-plugin-api';

/**
 * V8 steps by expression. A step goes on along its line, but ends where a loop comes back to a place that it has
 * passed. It also goes on through code that a compiler added. `hasPassed` says whether one of the last so many
 * moves began where the program is now.
 */
export function stepByLines(hasPassed: (moves: number) => boolean): StepPolicy {
  return ({ direction, moves, origin, current, stock }) => {
    if (moves === 0) return stock;
    if (current.frame.presentationHint === 'subtle') {
      return { action: 'step', direction: direction === 'into' ? 'into' : 'over' };
    }
    return direction !== 'out' && isOnLineOf(origin, current) && !hasPassed(moves)
      ? { action: 'step', direction }
      : stock;
  };
}

/** After an `await`, the function has lost its callers. */
function isOnLineOf({ frame, depth }: StepPosition, current: StepPosition): boolean {
  const { name, line, source } = current.frame;
  const isSameCall =
    current.depth === depth || (current.depth < depth && name === frame.name && name !== '<anonymous>');
  return isSameCall && line === frame.line && source?.path === frame.source?.path;
}
