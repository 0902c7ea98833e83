import { messageOf, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import { builtEngine } from '../engine/build.ts';
import { attachAtStart } from '../engine/plan.ts';
import { RESCUED_VERSIONS } from '../engine/rescue.ts';
import { readProc, runtimeVersionOf } from '../engine/runtime-files.ts';
import type { Options } from '../options.ts';
import { toolsFor } from '../toolchain.ts';
import { applicationOf, chooseAssembly } from './application.ts';
import { interceptRuntimes, type PausedRuntime } from './diagnostic-port.ts';
import { holdForDebugger, type StartupHold } from './startup-hold.ts';

export function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  return interceptRuntimes(request.env, context, {
    onRuntime: (runtime) => void examine(runtime, request, context),
    onForeign: (reason) => request.skip({ name: 'dotnet', reason }),
  });
}

/** Whatever happens, the runtime goes on. */
async function examine(runtime: PausedRuntime, request: CatchRequest, context: Context<Options>): Promise<void> {
  const { pid } = runtime;
  let name = readProc(pid, 'comm').trim();
  let hold: StartupHold | undefined;
  try {
    const application = applicationOf(pid);
    name = application.name;
    if (!readProc(pid, 'maps').includes('/libcoreclr.so')) throw new Error('it is a single-file or native build');
    const choice = await chooseAssembly(application, request);
    if ('reason' in choice) throw new Error(choice.reason);

    const tools = await toolsFor(application.dotnet, request, context);
    const building = builtEngine(tools, context);
    // Any other runtime could not be let go if the build failed.
    if (!RESCUED_VERSIONS.includes(runtimeVersionOf(pid) ?? 0)) await building;
    building.catch(() => {});
    hold = holdForDebugger(pid);
    runtime.resume();
    const built = await building;
    const { justMyCode, stopOnEntry } = request;
    const target = { processId: pid, program: choice.assembly, justMyCode, stopOnEntry };
    request.offer({ name, pid, plan: await attachAtStart(target, built, hold, tools, context) });
  } catch (error) {
    request.skip({ name, pid, reason: messageOf(error) });
    if (hold) await hold.release();
    else runtime.resume();
  }
}
