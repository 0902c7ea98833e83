import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  connectDap,
  wrapDap,
  type Arguments,
  type Child,
  type Context,
  type LaunchRequest,
  type Plan,
} from 'debugmcp-plugin-api';
import type { StartupHold } from '../command/startup-hold.ts';
import type { Options } from '../options.ts';
import { assemblyFor } from '../program/locate.ts';
import { withRules } from '../rewrite/launch.ts';
import type { CompiledRules } from '../rewrite/rules.ts';
import type { BuiltInTools } from '../toolchain.ts';
import { guardTarget } from './attach-guard.ts';
import { builtEngine, type BuiltEngine } from './build.ts';
import { startHeld } from './held-program.ts';
import { adaptEngine } from './adapter.ts';
import { tempFolderOf } from './runtime-files.ts';

export async function launchBuiltIn(
  request: LaunchRequest,
  tools: BuiltInTools,
  context: Context<Options>,
): Promise<Plan> {
  const building = builtEngine(tools, context);
  // An error in the program is no reason to lose the engine's build.
  const [built] = await Promise.allSettled([
    assemblyFor(request, tools.dotnet, context).then((assembly) => withRules(assembly, request, tools, context)),
    building,
  ]);
  if (built.status === 'rejected') throw built.reason;
  const engine = await startEngine(await building, request.env.TMPDIR, tools, context);
  const program = await startHeld([tools.dotnet, built.value.assembly, ...request.args], request, context);
  const { justMyCode, stopOnEntry } = request;
  const compiled = built.value.prepare(program.pid);
  return { ...planFor(engine, { processId: program.pid, justMyCode, stopOnEntry, compiled }, context), program };
}

export async function attachBuiltIn(
  target: { processId: number; justMyCode: boolean },
  tools: BuiltInTools,
  context: Context,
): Promise<Plan> {
  const built = await builtEngine(tools, context);
  const engine = await startEngine(built, tempFolderOf(target.processId), tools, context);
  return guardedPlan(engine, target, context);
}

/** For a process whose runtime waits for a debugger. */
export async function attachAtStart(
  target: { processId: number; program: string; justMyCode: boolean; stopOnEntry: boolean; compiled?: CompiledRules },
  built: BuiltEngine,
  hold: StartupHold,
  tools: BuiltInTools,
  context: Context,
): Promise<Plan> {
  const engine = await startEngine(built, tempFolderOf(target.processId), tools, context);
  void engine.exited.then(() => hold.release());
  const plan = guardedPlan(engine, { ...target, isAtStart: true }, context);
  const attach = (args: Arguments<'attach'>): Promise<void> =>
    plan.dap.request('attach', args).then(() => hold.finish());
  return { ...plan, dap: wrapDap(plan.dap, { requests: { attach } }) };
}

function guardedPlan(engine: Child, target: Plan['config'] & { processId: number }, context: Context): Plan {
  // It must outlast the run's own folder, which goes when the server is killed.
  const marker = join(tmpdir(), `debugmcp-attached-${randomUUID()}`);
  const plan = planFor(engine, { ...target, marker }, context);
  return { ...plan, dap: guardTarget(plan.dap, engine, target.processId, marker) };
}

function startEngine(
  { assembly, profile }: BuiltEngine,
  TMPDIR: string | undefined,
  tools: BuiltInTools,
  context: Context,
): Promise<Child> {
  // With diagnostics on, the engine's own runtime would leave pipes behind.
  const env = { ...process.env, TMPDIR, DOTNET_EnableDiagnostics: '0' };
  return context.spawn(tools.dotnet, profile ? [assembly, profile] : [assembly], { env });
}

function planFor(engine: Child, config: Plan['config'], context: Context): Plan {
  const dap = adaptEngine(connectDap(engine.stdout, engine.stdin), context);
  return {
    dap,
    config,
    exceptionFilters: { uncaught: ['unhandled'], all: ['thrown', 'unhandled'] },
    returnValue: async () => (await dap.request('returnValue', {})).variable,
  };
}
