import { messageOf, type CatchRequest, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';
import { builtEngine } from '../engine/build.ts';
import { attachAtStart } from '../engine/plan.ts';
import { RESCUED_VERSIONS } from '../engine/rescue.ts';
import {
  isRunning,
  readProc,
  removeFiles,
  runtimeFiles,
  runtimeVersionOf,
  SWITCHES_DEBUGGING_OFF,
  tempFolderOf,
} from '../engine/runtime-files.ts';
import type { Options } from '../options.ts';
import { resolveToolchain, type BuiltInTools } from '../toolchain.ts';
import { applicationOf, chooseAssembly } from './application.ts';
import { openDiagnosticPort, type PausedRuntime } from './diagnostic-port.ts';
import { holdForDebugger, type StartupHold } from './startup-hold.ts';

export async function catchProcesses(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook> {
  if (process.platform !== 'linux') return {};
  const port: string = await openDiagnosticPort(context, (runtime) => {
    // In a container, the id that it gives is another process's here.
    if (readProc(runtime.pid, 'environ').includes(port)) return void examine(runtime, request, context);
    request.skip({ name: 'dotnet', reason: 'it runs in a container, or as another user' });
    runtime.resume();
  });
  const switches = Object.keys(request.env).filter((name) => SWITCHES_DEBUGGING_OFF.test(name));
  return {
    set: Object.fromEntries(switches.map((name) => [name, '1'])),
    prepend: [{ name: 'DOTNET_DiagnosticPorts', value: `${port},connect,suspend`, separator: ';' }],
  };
}

/** Whatever happens, the runtime goes on. */
async function examine(runtime: PausedRuntime, request: CatchRequest, context: Context<Options>): Promise<void> {
  const { pid } = runtime;
  const leftovers = runtimeFiles(pid, tempFolderOf(pid)).all;
  runtime.onClose = () => isRunning(pid) || removeFiles(leftovers);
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

/** The command may name a `dotnet` that is on no PATH. */
async function toolsFor(
  executablePath: string | undefined,
  { cwd, env }: CatchRequest,
  context: Context<Options>,
): Promise<BuiltInTools> {
  const tools = await resolveToolchain({ mode: 'launch', cwd, env }, context).catch((error: unknown) => {
    if (!executablePath) throw error;
    return resolveToolchain({ mode: 'launch', cwd, env, executablePath }, context);
  });
  if (tools.engine === 'builtin') return tools;
  throw new Error("netcoredbg cannot catch a command's processes; the built-in engine can");
}
