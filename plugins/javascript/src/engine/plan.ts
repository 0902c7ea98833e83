import type { EventChannel, Plan } from 'debugmcp-plugin-api';
import type { Cdp } from '../cdp/cdp.ts';
import { classify } from '../scripts/paths.ts';
import { NodeEngine } from './engine.ts';
import type { Settings } from './settings.ts';
import { stepByLines } from './step-policy.ts';

/** The plan for one process or worker, and the way to tell the host more about it. */
export function planFor(cdp: Cdp, settings: Settings): { plan: Plan; emit: EventChannel['emit'] } {
  const engine = new NodeEngine(cdp, settings);
  const plan: Plan = {
    dap: engine.dap,
    config: {},
    exceptionFilters: { uncaught: ['uncaught'], all: ['all'] },
    mapVariables: { children: (query) => engine.pause.values.children(query) },
    classify,
    step: stepByLines((moves) => engine.control.hasPassed(engine.pause, moves)),
    async returnValue({ id }) {
      const { pause, control } = engine;
      const { value } = control.returns;
      if (value) return pause.values.describe(value, pause.shownFrame(id));
      const scope = control.returns.catchScopeAt(pause.event.callFrames);
      const thrown = scope && (await pause.values.firstOf(scope, pause.frame()));
      return thrown && { ...thrown, thrown: true };
    },
    conditions: {
      // The line break ends a trailing comment.
      toBoolean: (condition) => `!!(${condition}\n)`,
    },
  };
  return { plan, emit: engine.events.emit };
}
