import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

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
  'values',
  'threads',
  'step',
  'compiled_file',
  'line_breakpoints',
  'method_breakpoints',
  'raise_sites',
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
