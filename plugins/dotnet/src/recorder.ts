import { join } from 'node:path';
import { DebugError, messageOf, type Context, type Recorder, type RecordRequest } from 'debugmcp-plugin-api';
import { applicationOf, chooseAssembly } from './command/application.ts';
import { interceptRuntimes, type PausedRuntime } from './command/diagnostic-port.ts';
import type { Options } from './options.ts';
import { assemblyFor } from './program/locate.ts';
import { hookFor, Restarts } from './rewrite/restart.ts';
import { findDotnet } from './toolchain.ts';

export const recorder: Recorder<Options> = {
  prepare(request, context) {
    const restarts = new Restarts(request, context);
    const warn = (message: string): void => context.warn(message);
    return interceptRuntimes(request.env, context, {
      onRuntime: (runtime) => void record(runtime, request, restarts, warn),
      onForeign: (reason) => warn(`A .NET process was not recorded: ${reason}`),
    });
  },

  async command(request, context) {
    if (request.test !== undefined) {
      const advice = 'Give a `command`, such as dotnet test --filter NAME.';
      throw new DebugError('unsupported', 'The dotnet plugin does not run a test by its name', advice);
    }
    if (process.platform !== 'linux')
      throw new DebugError('unsupported', '.NET is recorded on Linux only', 'Use start_debugging.');
    const dotnet = await findDotnet(request, context);
    return { argv: [dotnet, await assemblyFor(request, dotnet, context), ...request.args] };
  },
};

/** Whatever happens, the runtime goes on. */
async function record(
  runtime: PausedRuntime,
  request: RecordRequest,
  restarts: Restarts,
  warn: Context['warn'],
): Promise<void> {
  const { roots, include, exclude, folder, deadline, maxBytes } = request;
  let name = 'A .NET process';
  try {
    const application = applicationOf(runtime.pid);
    name = application.name;
    const copy = restarts.copyOf(application);
    if (copy) {
      const settings = [join(copy.rewritten.folder, 'table'), folder, String(deadline), String(maxBytes), name];
      return await runtime.applyStartupHook(hookFor(copy, ['record', ...settings]));
    }
    if (application.assemblies.length === 0) return;
    const choice = await chooseAssembly(application, { roots, breakpointFiles: () => [] });
    if ('reason' in choice && include.length === 0) {
      if (choice.reason.includes('debug information')) throw new Error(choice.reason);
      return;
    }
    const selection = { roots: roots.map((root) => join(root, '/')), include, exclude };
    const { rewritten } = await restarts.restart(runtime, application, { record: selection });
    for (const { reason, advice } of rewritten.notices) warn(advice ? `${reason}. ${advice}` : reason);
  } catch (error) {
    warn(`${name} was not recorded: ${messageOf(error)}`);
  } finally {
    runtime.resume();
  }
}
