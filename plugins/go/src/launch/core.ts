import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { DebugError, type Context, type Plan } from 'debugmcp-plugin-api';
import { startHeadless } from '../delve/headless.ts';
import { Engine, type Setting } from '../engine/engine.ts';
import { panicOf } from '../engine/failures.ts';
import type { Options } from '../options.ts';
import { isSource } from '../recognize.ts';

const FROZEN = new DebugError(
  'unsupported',
  'A core dump cannot run',
  'Read its goroutines, stacks and variables, or launch the program itself.',
);

/** Opens a dump at the goroutine that panicked, if one did. */
export async function openCore(
  { program, coreFile, cwd, dlv }: { program: string; coreFile: string; cwd: string; dlv: string },
  context: Context<Options>,
): Promise<Plan> {
  const core = resolve(cwd, coreFile);
  if (!existsSync(core))
    throw new DebugError('file_not_found', `There is no core dump at ${core}`, 'Check `coreFile`.');
  if (isSource(program)) {
    throw new DebugError(
      'invalid_argument',
      'A core dump cannot be read with source',
      'Give the very binary that dumped it as `scriptPath`.',
    );
  }
  const { delve } = await startHeadless(dlv, ['core', program, core], { cwd }, context);
  const begin: Setting['begin'] = async ({ control, stops }) => {
    const { Threads } = (await delve.call('State', { NonBlocking: true })).State;
    for (const { goroutineID } of Threads?.filter((thread) => thread.goroutineID) ?? []) {
      const panic = await panicOf({ GoroutineID: goroutineID, Frame: 0 }, delve);
      if (panic.description) return control.announce([stops.fail(goroutineID, panic)]);
    }
    control.announce([{ reason: 'pause', threadId: await stops.goroutineInUserCode() }]);
  };
  return (await Engine.open(delve, { begin, dlv, binary: program, frozen: FROZEN }, context)).plan;
}
