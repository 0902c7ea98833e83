import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { SpawnOptions } from 'debugmcp-plugin-api';

export type Spawned = ChildProcessWithoutNullStreams & { pid: number };

/** The host's one way to start a program that is named to it. Outside Windows, a leader gets a process group of its own. */
export async function spawnProgram(
  command: string,
  args: string[],
  { cwd, env, isLeader }: SpawnOptions & { isLeader?: boolean },
): Promise<Spawned> {
  const child =
    process.platform === 'win32'
      ? await (await import('./windows/spawn.ts')).spawnOnWindows(command, args, { cwd, env })
      : spawn(command, args, { cwd, env, detached: isLeader });
  if (child.pid !== undefined) return child as Spawned;
  const [error] = await once(child, 'error');
  throw error;
}
