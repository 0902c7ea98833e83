import type { StepPolicy } from 'debugmcp-plugin-api';
import { isGeneratedFrame } from '../frames.ts';

/** The host would leave a bridge method as it leaves other internal code, and so miss the method behind it. */
export function stepPolicy(justMyCode: boolean): StepPolicy {
  return ({ direction, current, stock }) =>
    justMyCode && direction === 'into' && isGeneratedFrame(current.frame.name) ? { action: 'step', direction } : stock;
}
