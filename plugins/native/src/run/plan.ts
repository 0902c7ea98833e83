import { EventChannel, type Context, type Plan, type StepDecision, type StepProgress } from 'debugmcp-plugin-api';
import type { NativeOptions } from '../shared-options.ts';
import { classifier } from './classify.ts';
import { hasEffect } from './effects.ts';
import { NativeRun } from './native-run.ts';
import { startEngine, type RunConfig } from './start-engine.ts';
import { CAUGHT, CRASHES } from './stops.ts';

export async function planFor(
  config: RunConfig,
  context: Context<NativeOptions>,
  events = new EventChannel(),
): Promise<Plan> {
  const run = new NativeRun(await startEngine(config, context), config, context, events);
  const { dap } = run;
  const { uncaught = [], all = [] } = config.dialect.traps ?? {};
  return {
    dap,
    config: {},
    stdin: config.interactive ? run.openStdin() : undefined,
    exceptionFilters: { uncaught: [CRASHES, ...uncaught], all: [CRASHES, CAUGHT, ...new Set([...uncaught, ...all])] },
    classify: classifier(config.dialect),
    conditions: {
      toBoolean: config.dialect.toBoolean,
      toPrefilter: (condition) => (hasEffect(condition) ? '' : condition),
    },
    canPauseUnnoticed: () => run.canPauseUnnoticed(),
    step: finishLine,
    returnValue: async () => (await dap.request('returnValue', {})).variable,
  };
}

/** The code of a line can lie in several pieces, and gdb stops at the start of each. */
function finishLine({ direction, moves, origin, current, stock }: StepProgress): StepDecision {
  const { frame, depth } = origin;
  const isSameLine = current.depth === depth && current.frame.line === frame.line && current.frame.name === frame.name;
  const goesOn = stock.action === 'done' && moves > 0 && direction !== 'out' && frame.source && isSameLine;
  return goesOn ? { action: 'step', direction } : stock;
}
