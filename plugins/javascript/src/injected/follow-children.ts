import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import type { Readable } from 'node:stream';
import { BannerFilter } from './banner-filter.ts';
import { nodeBinding } from './node-process.ts';
import { VARIABLE, variablesFor, type PreloadConfig } from './preload-config.ts';

interface SpawnOptions {
  envPairs?: string[];
}

interface SyncBinding {
  spawn: (options: SpawnOptions) => { output?: (Buffer | null)[] | null };
}

/**
 * Hands the preload on to each child, whatever environment it is given, and keeps the inspector's banners out of
 * what the parent reads from it. No function that the program can import is replaced.
 */
export function followChildren(config: PreloadConfig): void {
  subscribe('child_process', (message) => {
    const child = (message as { process: ChildProcess & { spawn?: (options: SpawnOptions) => unknown } }).process;
    child.spawn = (options): unknown => {
      delete child.spawn;
      const result = (child as Required<typeof child>).spawn(withPreload(options, config));
      // A shell can send stderr to stdout.
      for (const stream of [child.stdout, child.stderr]) if (stream) dropBanners(stream, config);
      return result;
    };
  });

  // `spawnSync` and `execSync` publish nothing, and end up here.
  const binding = nodeBinding('spawn_sync') as SyncBinding;
  const { spawn } = binding;
  binding.spawn = (options) => {
    const result = spawn(withPreload(options, config));
    const { output } = result;
    for (const fd of [1, 2]) if (output?.[fd]) output[fd] = new BannerFilter(config.folder).filter(output[fd]);
    return result;
  };
}

function withPreload(options: SpawnOptions, config: PreloadConfig): SpawnOptions {
  const pairs = options?.envPairs;
  // The program may be a debugger itself.
  if (!Array.isArray(pairs) || pairs.some((pair) => pair.startsWith(`${VARIABLE}=`))) return options;
  const own = pairs.find((pair) => pair.startsWith('NODE_OPTIONS='));
  const ours = Object.entries(variablesFor(config, own?.slice('NODE_OPTIONS='.length)));
  options.envPairs = [...pairs.filter((pair) => pair !== own), ...ours.map((pair) => pair.join('='))];
  return options;
}

function dropBanners(stream: Readable, { folder }: PreloadConfig): void {
  const banners = new BannerFilter(folder);
  const push = stream.push.bind(stream);
  const value = (chunk: unknown, encoding?: BufferEncoding): boolean =>
    push(Buffer.isBuffer(chunk) ? banners.filter(chunk) : chunk, encoding);
  Object.defineProperty(stream, 'push', { value, configurable: true, writable: true });
}
