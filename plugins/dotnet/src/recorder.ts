import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { DebugError, messageOf, type Context, type Recorder, type RecordRequest } from 'debugmcp-plugin-api';
import { applicationOf, chooseAssembly } from './command/application.ts';
import { interceptRuntimes, type PausedRuntime } from './command/diagnostic-port.ts';
import { canHold, holdForDebugger, type StartupHold } from './command/startup-hold.ts';
import type { Options } from './options.ts';
import { assemblyFor } from './program/locate.ts';
import { hookToRun } from './rewrite/copy.ts';
import { Copies, restartIn } from './rewrite/restart.ts';
import { findDotnet } from './toolchain.ts';

/** Well before a paused runtime prints its notice. */
const HOLD_AFTER_MS = 1500;

export const recorder: Recorder<Options> = {
  prepare(request, context) {
    const copies = new Copies(request, context);
    const warn = (message: string): void => context.warn(message);
    return interceptRuntimes(request.env, context, {
      onRuntime: (runtime) => void record(runtime, request, copies, warn),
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
  copies: Copies,
  warn: Context['warn'],
): Promise<void> {
  const { roots, include, exclude, folder, deadline, maxBytes } = request;
  let name = 'A .NET process';
  let hold: StartupHold | undefined;
  try {
    const application = applicationOf(runtime.pid);
    name = application.name;
    const copy = copies.of(application);
    if (copy) {
      const settings = [join(copy.rewritten.folder, 'table'), folder, String(deadline), String(maxBytes), name];
      return await runtime.applyStartupHook(hookToRun(copy, runtime.pid, ['record', ...settings]));
    }
    if (application.assemblies.length === 0) return;
    const choice = await chooseAssembly(application, { roots, breakpointFiles: () => [] });
    if ('reason' in choice && include.length === 0) {
      if (choice.reason.includes('debug information')) throw new Error(choice.reason);
      return;
    }
    const selection = { roots: roots.map((root) => join(root, '/')), include, exclude };
    const making = copies.make(runtime.pid, application, { record: selection });
    const isSlow = await Promise.race([making.then(() => false), setTimeout(HOLD_AFTER_MS, true, { ref: false })]);
    if (isSlow && canHold(runtime.pid)) {
      hold = holdForDebugger(runtime.pid);
      runtime.resume();
    }
    const made = await making;
    const { rewritten } = made;
    if (rewritten.assemblies.length > 0) await restartIn(made, runtime, application);
    for (const { reason, advice } of rewritten.notices) warn(advice ? `${reason}. ${advice}` : reason);
  } catch (error) {
    warn(`${name} was not recorded: ${messageOf(error)}`);
  } finally {
    await hold?.release();
    runtime.resume();
  }
}
