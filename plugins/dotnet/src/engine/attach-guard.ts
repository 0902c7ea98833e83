import { existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { startDetachGuard, wrapDap, type Child, type Dap } from 'debugmcp-plugin-api';
import type { Release } from '../injected/release.entry.ts';
import { rescue, RESCUED_VERSIONS } from './rescue.ts';
import { isRunning, runtimeFiles, runtimeVersionOf, tempFolderOf } from './runtime-files.ts';

/** Relative to the bundle. */
const RELEASE_SCRIPT = fileURLToPath(new URL('injected/release.cjs', import.meta.url));

/**
 * Sees to it that a target runs on when the engine ends without having detached. The engine has the file `marker`
 * while it is attached. Without that, the runtime's pipes may be another debugger's.
 */
export function guardTarget(inner: Dap, engine: Child, pid: number, marker: string): Dap {
  const canRescue = RESCUED_VERSIONS.includes(runtimeVersionOf(pid) ?? 0);
  const files = canRescue ? runtimeFiles(pid, tempFolderOf(pid)) : undefined;
  const release: Release = { engineId: engine.pid, marker, files };
  const guard = startDetachGuard(process.execPath, [RELEASE_SCRIPT, JSON.stringify(release)]);

  async function releaseTarget(): Promise<string> {
    if (!existsSync(marker)) return '';
    rmSync(marker, { force: true });
    if (files && (await rescue(files))) return `. Process ${pid} runs on`;
    return `. Process ${pid} ${isRunning(pid) ? 'could not be released, and may stay frozen' : 'has ended'}`;
  }
  const outcome = engine.exited.then(releaseTarget).finally(() => guard?.cancel());

  return wrapDap(inner, {
    async event(event, emit) {
      if (event.event !== 'closed') return emit(event);
      emit({ event: 'closed', body: { reason: event.body.reason + (await outcome) } });
    },
  });
}
