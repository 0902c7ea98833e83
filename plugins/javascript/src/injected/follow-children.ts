import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { nodeBinding } from './node-process.ts';

export type Variables = Record<string, string | undefined>;

interface SpawnOptions {
  envPairs?: string[];
}

export interface SyncResult {
  output?: (Buffer | null)[] | null;
}

export interface ChildHooks {
  /** The environment to use in place of the one that a child is given. */
  amend(env: Variables): Variables;
  onSpawned?(child: ChildProcess): void;
  onFinished?(result: SyncResult): void;
}

/** Hands a preload on to each child process, whatever its environment. No function that the program can import is replaced. */
export function followChildren(hooks: ChildHooks): void {
  const amend = (options: SpawnOptions): SpawnOptions => {
    if (!Array.isArray(options?.envPairs)) return options;
    // On Windows, the child would read it in any case.
    const pairs =
      process.platform === 'win32'
        ? options.envPairs.map((pair) => pair.replace(/^node_options=/i, 'NODE_OPTIONS='))
        : options.envPairs;
    const env = Object.fromEntries(pairs.map((pair) => pair.split(/(?<=^.[^=]*)=/) as [string, string]));
    options.envPairs = Object.entries(hooks.amend(env)).map((pair) => pair.join('='));
    return options;
  };

  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess & { spawn?: (options: SpawnOptions) => unknown } }).process;
    // Another of our preloads may have been here first.
    const earlier = Object.hasOwn(child, 'spawn') ? child.spawn : undefined;
    child.spawn = (options): unknown => {
      delete child.spawn;
      const result = (earlier ?? (child as Required<typeof child>).spawn).call(child, amend(options));
      hooks.onSpawned?.(child);
      return result;
    };
  });

  // `spawnSync` and `execSync` publish nothing, and end up here.
  const binding = nodeBinding('spawn_sync') as { spawn: (options: SpawnOptions) => SyncResult };
  const { spawn } = binding;
  binding.spawn = (options) => {
    const result = spawn(amend(options));
    hooks.onFinished?.(result);
    return result;
  };
}
