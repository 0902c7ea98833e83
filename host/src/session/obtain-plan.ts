import type { Context, DebugError, KnownBreakpoint, Plan } from 'debugmcp-plugin-api';
import { createContext } from '../plugins/context.ts';
import { Hooks } from '../plugins/hooks.ts';
import { checkedPlan } from '../plugins/plan-check.ts';
import type { Resources } from '../processes/resources.ts';
import { onlyListed } from '../safety/attach-hosts.ts';
import { mapPaths } from './sources/path-mapping.ts';
import type { AttachSpec, ChildSpec, LaunchSpec } from './start-spec.ts';

type Listeners = Pick<Context, 'progress' | 'warn'> & { onStray: (error: DebugError) => void };

/** Has the plugin start an engine, and gives its plan in the host's own paths. */
export async function obtainPlan(
  spec: LaunchSpec | AttachSpec | ChildSpec,
  resources: Resources,
  breakpoints: KnownBreakpoint[],
  { onStray, ...listeners }: Listeners,
): Promise<{ plan: Plan; hooks: Hooks; toolchain?: string }> {
  const mapped = (plan: Plan): Plan =>
    plan.mapsPaths ? plan : { ...plan, dap: mapPaths(plan.dap, spec.request.pathMappings) };
  if (spec.mode === 'child') {
    return {
      hooks: spec.hooks,
      plan: mapped(spec.hooks.callSync('its child event', () => checkedPlan(spec.offer.plan))),
    };
  }
  const hooks = new Hooks(spec.language, resources, onStray, listeners.warn);
  const context = createContext(resources, { ...spec.language, ...listeners });
  if (spec.mode === 'attach' && spec.allowedHosts) context.connect = onlyListed(resources, spec.allowedHosts);
  const toolchain = await hooks.resolveToolchain(spec.target, context);
  const plan = await (spec.mode === 'launch'
    ? hooks.launch({ ...spec.request, breakpoints }, toolchain, context)
    : hooks.attach(spec.request, toolchain, context));
  return { hooks, plan: mapped(plan), toolchain: toolchain.description };
}
