import type { Schema } from '../common/schema.ts';
import type { Config } from '../config/config.ts';
import type { Policy } from '../config/policy.ts';
import type { Tool } from './tool.ts';

const CORE = new Set([
  'record_run',
  'start_debugging',
  'restart_debugging',
  'close_debug_session',
  'set_breakpoint',
  'remove_breakpoint',
  'continue_execution',
  'step_over',
  'wait_for_stop',
  'trace_calls',
  'get_variables',
  'evaluate_expression',
  'get_output',
]);

const RARE_ARGUMENTS = new Set([
  'dryRunSpawn',
  'dapLaunchArgs',
  'expectedContent',
  'suspendPolicy',
  'granularity',
  'threadId',
  'endInput',
  'detail',
  'nearLine',
  'clear',
]);

/** These can change the program too, but without them an assisting agent could not begin, look, or end. */
const NEEDED_TO_ASSIST = new Set(['start_debugging', 'evaluate_expression', 'close_debug_session']);
const RESUMES = /^(continue_execution|step_.*|trace_calls)$/;

/** Why the policy rules a tool out. */
export function objectionTo({ name, effect }: Tool, policy: Policy): string | undefined {
  const drives = RESUMES.test(name) || (effect === 'changes' && !NEEDED_TO_ASSIST.has(name));
  if (policy.mode === 'assisted' && drives) {
    return `In assisted mode the user drives, so ${name} is off. Call expose_session for their IDE, then wait_for_stop.`;
  }
  return policy.hideStepTools && name.startsWith('step_')
    ? 'The step tools are turned off. Use trace_calls, or continue_execution with `to`.'
    : undefined;
}

/** What `core` leaves out of the list can still be called, since a reply may name it. */
export function listed(all: Tool[], { policy, tools }: Pick<Config, 'policy' | 'tools'>): Tool[] {
  const allowed = all.filter((tool) => !objectionTo(tool, policy));
  if (tools === 'all') return allowed;
  return allowed
    .filter(({ name }) => CORE.has(name) || (policy.mode === 'assisted' && name === 'expose_session'))
    .map((tool) => ({ ...tool, schema: withoutRareArguments(tool.schema) }));
}

function withoutRareArguments({ properties, items, ...rest }: Schema): Schema {
  const common = Object.entries(properties ?? {}).filter(([name]) => !RARE_ARGUMENTS.has(name));
  return {
    ...rest,
    items: items && withoutRareArguments(items),
    properties: properties && Object.fromEntries(common.map(([name, each]) => [name, withoutRareArguments(each)])),
  };
}
