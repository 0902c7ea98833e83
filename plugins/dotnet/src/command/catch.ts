import { basename, dirname, join } from 'node:path';
import { messageOf, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import { builtEngine } from '../engine/build.ts';
import { attachAtStart } from '../engine/plan.ts';
import { RESCUED_VERSIONS } from '../engine/rescue.ts';
import { readProc, runtimeVersionOf } from '../engine/runtime-files.ts';
import type { Options } from '../options.ts';
import { hookToRun } from '../rewrite/copy.ts';
import { Copies, restartIn } from '../rewrite/restart.ts';
import { rulesToCompile, shareRules, type LineRule } from '../rewrite/rules.ts';
import { toolsFor } from '../toolchain.ts';
import { applicationOf, chooseAssembly, type Application } from './application.ts';
import { interceptRuntimes, type PausedRuntime } from './diagnostic-port.ts';
import { canHold, holdForDebugger, type StartupHold } from './startup-hold.ts';

export function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  const copies = new Copies(request, context);
  return interceptRuntimes(request.env, context, {
    onRuntime: (runtime) => void examine(runtime, request, copies, context),
    onForeign: (reason) => request.skip({ name: 'dotnet', reason }),
  });
}

/** Whatever happens, the runtime goes on. */
async function examine(
  runtime: PausedRuntime,
  request: CatchRequest,
  copies: Copies,
  context: Context<Options>,
): Promise<void> {
  const { pid } = runtime;
  let name = readProc(pid, 'comm').trim();
  let hold: StartupHold | undefined;
  try {
    const application = applicationOf(pid);
    name = application.name;
    if (!readProc(pid, 'maps').includes('/libcoreclr.so')) throw new Error('it is a single-file or native build');
    const copy = copies.of(application);
    const assemblies = application.assemblies.map((path) =>
      copy?.folder === dirname(path) ? join(copy.original, basename(path)) : path,
    );
    const choice = await chooseAssembly({ ...application, assemblies }, request);
    if ('reason' in choice) throw new Error(choice.reason);

    const tools = await toolsFor(application.dotnet, request, context);
    const building = builtEngine(tools, context);
    // Any other runtime could not be let go if the build failed.
    if (!RESCUED_VERSIONS.includes(runtimeVersionOf(pid) ?? 0)) await building;
    building.catch(() => {});
    const rules = copy || !canHold(pid) ? [] : await rulesToCompile(request.breakpoints(), application.folders);
    const compiled = copy && shareRules(copy);
    if (copy && compiled) await runtime.applyStartupHook(hookToRun(copy, pid, ['rules', compiled.file]));
    hold = holdForDebugger(pid);
    runtime.resume();
    if (rules.length > 0 && (await restartWith(rules, runtime, application, copies, context)))
      return await hold.release();
    const built = await building;
    const { justMyCode, stopOnEntry } = request;
    const target = { processId: pid, program: choice.assembly, justMyCode, stopOnEntry, compiled };
    request.offer({ name, pid, plan: await attachAtStart(target, built, hold, tools, context) });
  } catch (error) {
    request.skip({ name, pid, reason: messageOf(error) });
    if (hold) await hold.release();
    else runtime.resume();
  }
}

/** False if no rule could be compiled in. */
async function restartWith(
  rules: LineRule[],
  runtime: PausedRuntime,
  application: Application,
  copies: Copies,
  context: Context,
): Promise<boolean> {
  try {
    const copy = await copies.make(runtime.pid, application, { rules });
    if (copy.rewritten.slots.length === 0) return false;
    await restartIn(copy, runtime, application);
    return true;
  } catch (error) {
    context.warn(`Conditions are judged in the debugger, which is slower: ${messageOf(error)}`);
    return false;
  }
}
