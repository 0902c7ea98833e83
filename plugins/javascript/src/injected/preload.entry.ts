// Runs first in each Node process of a launch. It waits for the debugger, and takes its own traces away.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads';
import { BannerFilter, inspectorIdOf, OPENING, SHARED } from './banner-filter.ts';
import { followChildren } from './follow-children.ts';
import { forgetOwnModules } from './forget.ts';
import { findEntry, LAUNCHERS } from './node-process.ts';
import { writeNote } from './notes.ts';
import { VARIABLE, variablesFor, type Announcement, type PreloadConfig } from './preload-config.ts';
import { shareErrorListeners } from './worker-errors.ts';

function main(): void {
  const text = isMainThread ? process.env[VARIABLE] : (getEnvironmentData(VARIABLE) as string | undefined);
  if (!text) return;
  const config = JSON.parse(text) as PreloadConfig;
  const entry = isMainThread ? findEntry() : undefined;
  if (entry && LAUNCHERS.test(entry)) return;
  if (config.followsChildren) debugChildren(config);
  shareErrorListeners();
  if (!isMainThread) return;
  setEnvironmentData(VARIABLE, text);
  restoreEnvironment(config);
  waitForDebugger(config, entry);
}

/** Keeps the inspector's banners out of what the parent reads from a child, whose shell can send stderr to stdout. */
function debugChildren(config: PreloadConfig): void {
  const dropBanners = (stream: Readable): void => {
    const banners = new BannerFilter(config.folder);
    const push = stream.push.bind(stream);
    const value = (chunk: unknown, encoding?: BufferEncoding): boolean =>
      push(Buffer.isBuffer(chunk) ? banners.filter(chunk) : chunk, encoding);
    Object.defineProperty(stream, 'push', { value, configurable: true, writable: true });
  };
  followChildren({
    // The program may be a debugger itself.
    amend: (env) => (VARIABLE in env ? env : { ...env, ...variablesFor(config, env.NODE_OPTIONS) }),
    onSpawned({ stdout, stderr }) {
      for (const stream of [stdout, stderr]) if (stream) dropBanners(stream);
    },
    onFinished({ output }) {
      for (const fd of [1, 2]) if (output?.[fd]) output[fd] = new BannerFilter(config.folder).filter(output[fd]);
    },
  });
}

function restoreEnvironment({ flag }: PreloadConfig): void {
  const { NODE_OPTIONS = '' } = process.env;
  delete process.env[VARIABLE];
  if (NODE_OPTIONS === flag) delete process.env.NODE_OPTIONS;
  else process.env.NODE_OPTIONS = NODE_OPTIONS.replace(`${flag} `, '').replace(flag, '');
}

function waitForDebugger({ folder }: PreloadConfig, entry: string | undefined): void {
  const inspector = require('node:inspector') as typeof import('node:inspector');
  const file = join(folder, `${process.pid}`);
  let url = inspector.url();
  // This fails if the run is over, and nobody would come.
  writeFileSync(url ? join(folder, inspectorIdOf(url) + SHARED) : file + OPENING, '');
  if (!url) {
    try {
      inspector.open(0, '127.0.0.1');
      url = inspector.url();
    } finally {
      renameSync(file + OPENING, url ? join(folder, inspectorIdOf(url)) : file);
    }
  }
  if (!url) return;
  writeNote(folder, { pid: process.pid, url, entry } satisfies Announcement);
  inspector.waitForDebugger();
}

try {
  main();
} catch {
  // A process that cannot be debugged must still run.
}
forgetOwnModules();
