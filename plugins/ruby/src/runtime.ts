import { readFileSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DebugError, type Context, type EnvironmentHook } from 'debugmcp-plugin-api';

/** The files of the engine that runs inside the program, in the order that they load. */
export const ENGINE_PARTS = [
  'core',
  'reflect',
  'method_swap',
  'reopenings',
  'json',
  'concurrency',
  'deadlines',
  'wire',
  'frame',
  'standard_text',
  'preview',
  'fingerprint',
  'evaluation',
  'printed',
  'values',
  'expression',
  'reports',
  'rules',
  'threads',
  'step',
  'compiled_file',
  'line_breakpoints',
  'method_targets',
  'method_breakpoints',
  'call_trace',
  'raise_sites',
  'raise_storms',
  'rescuers',
  'exceptions',
  'control',
  'tests',
  'debugger_calls',
  'deadlock_watch',
  'server',
];

export function runtimePath(name: string): string {
  return fileURLToPath(new URL(`../runtime/${name}.rb`, import.meta.url));
}

export function runtimeText(name: string): string {
  return readFileSync(runtimePath(name), 'utf8');
}

/** Has every Ruby under a command require a file of the runtime. */
export async function requireHook(name: string, context: Context): Promise<EnvironmentHook['prepend']> {
  return [{ name: 'RUBYOPT', value: `-r${await hookPath(name, context)}`, separator: ' ' }];
}

/** RUBYOPT has no way to quote a space. */
async function hookPath(name: string, context: Context): Promise<string> {
  const path = runtimePath(name);
  if (!/\s/.test(path)) return path;
  const link = join(await context.tempDir(), `${name}.rb`);
  if (/\s/.test(link)) {
    throw new DebugError('launch_failed', `RUBYOPT cannot name ${link}`, 'Set TMPDIR to a path without spaces.');
  }
  await symlink(path, link);
  return link;
}
