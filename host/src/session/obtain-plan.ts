import type { Context, DebugError, Plan } from 'debugmcp-plugin-api';
import { createContext } from '../plugins/context.ts';
import { Hooks } from '../plugins/hooks.ts';
import { checkedPlan } from '../plugins/plan-check.ts';
import type { Resources } from '../processes/resources.ts';
import { mapPaths } from './sources/path-mapping.ts';
import type { AttachSpec, LaunchSpec, StartSpec } from './start-spec.ts';

type Listeners = Pick<Context, 'progress' | 'warn'> & { onStray: (error: DebugError) => void };

/** Has the plugin start an engine, and gives its plan in the host's own paths. */
export async function obtainPlan(
  spec: StartSpec,
  resources: Resources,
  { onStray, ...listeners }: Listeners,
): Promise<{ plan: Plan; hooks: Hooks }> {
  const hooks = spec.mode === 'child' ? spec.hooks : new Hooks(spec.language, resources, onStray, listeners.warn);
  const plan =
    spec.mode === 'child'
      ? hooks.callSync('its child event', () => checkedPlan(spec.offer.plan))
      : await askFor(spec, hooks, createContext(resources, { ...spec.language, ...listeners }));
  return { hooks, plan: plan.mapsPaths ? plan : { ...plan, dap: mapPaths(plan.dap, spec.request.pathMappings) } };
}

async function askFor(spec: LaunchSpec | AttachSpec, hooks: Hooks, context: Context): Promise<Plan> {
  const toolchain = await hooks.resolveToolchain(spec.target, context);
  return spec.mode === 'launch'
    ? hooks.launch(spec.request, toolchain, context)
    : hooks.attach(spec.request, toolchain, context);
}
