import { DebugError, definePlugin } from 'debugmcp-plugin-api';
import { catchProcesses } from './command/catch.ts';
import { attachBuiltIn, launchBuiltIn } from './engine/plan.ts';
import { translateLaunchEntry } from './launch-entry.ts';
import { attachNetcoredbg, launchNetcoredbg } from './netcoredbg/plan.ts';
import type { Options } from './options.ts';
import { recognize } from './program/locate.ts';
import { recorder } from './recorder.ts';
import { routineOutput } from './routine-output.ts';
import { resolveToolchain, type DotnetToolchain } from './toolchain.ts';

export default definePlugin<Options, DotnetToolchain>({
  resolveToolchain,
  routineOutput,
  translateLaunchEntry,
  recognize,
  catchProcesses,
  recorder,

  launch: (request, tools, context) =>
    tools.engine === 'builtin' ? launchBuiltIn(request, tools, context) : launchNetcoredbg(request, tools, context),

  async attach({ processId, justMyCode }, tools, context) {
    if (processId === undefined) {
      throw new DebugError('unsupported', 'A .NET runtime has no debug port', 'Give `processId`.');
    }
    const target = { processId, justMyCode };
    return tools.engine === 'builtin'
      ? attachBuiltIn(target, tools, context)
      : attachNetcoredbg(target, tools, context);
  },
});
