// Runs first in each Node process of a launch. It waits for the debugger, and takes its own traces away.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads';
import { inspectorIdOf, OPENING, SHARED } from './banner-filter.ts';
import { followChildren } from './follow-children.ts';
import { forgetOwnModules } from './forget.ts';
import { VARIABLE, type Announcement, type PreloadConfig } from './preload-config.ts';

/** These only start the program that is meant. */
const LAUNCHERS =
  /[\\/](np[mx]-cli\.js|(yarn|pnp[mx]|corepack)(-[\d.]+)?\.[cm]?js|tsx[\\/]dist[\\/]cli\.mjs|cross-env(-shell)?\.js)$/;

function main(): void {
  const text = isMainThread ? process.env[VARIABLE] : (getEnvironmentData(VARIABLE) as string | undefined);
  if (!text) return;
  const config = JSON.parse(text) as PreloadConfig;
  const entry = isMainThread ? findEntry() : undefined;
  if (entry && LAUNCHERS.test(entry)) return;
  if (config.followsChildren) followChildren(config);
  if (!isMainThread) return;
  setEnvironmentData(VARIABLE, text);
  restoreEnvironment(config);
  waitForDebugger(config, entry);
}

function findEntry(): string | undefined {
  try {
    const evaluates = process.execArgv.some((each) => /^(-e|-p|-pe|--eval|--print|--test)(=|$)/.test(each));
    return evaluates || !process.argv[1] ? undefined : require.resolve(process.argv[1]);
  } catch {
    return undefined;
  }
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
  writeFileSync(file, JSON.stringify({ pid: process.pid, url, entry } satisfies Announcement));
  renameSync(file, `${file}.json`);
  inspector.waitForDebugger();
}

try {
  main();
} catch {
  // A process that cannot be debugged must still run.
}
forgetOwnModules();
