// The file that arms a unit's probes, and the library that they then load. stub.c has the other side.
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { compileC, type Context } from 'debugmcp-plugin-api';
import type { Unit } from '../generated/unit.ts';
import type { Code } from './code.ts';

export interface PlanHeader {
  /** A process id, 0 for the first process that runs the unit, or -1 for all. */
  owner: number;
  budget?: number;
  log: string;
}

const PLACEHOLDER = "debugmcp: the build's folder goes here";
const PATH_BYTES = 1020;
export const LIBRARY_AT = 8;
const LOG_AT = LIBRARY_AT + PATH_BYTES;
/** Where the word for line 0 is. A site is known by its distance from there, in words. */
export const LINES_AT = LOG_AT + PATH_BYTES;

/** The C files are imported late, so that tests can load the plugin from its source. */
export async function stubSource(): Promise<string> {
  return (await import('./stub.c')).default;
}

/** Nothing without `cc`. */
export async function buildRuntime(context: Context): Promise<string | undefined> {
  const files = await Promise.all([import('./machine.c'), import('./recorder.c'), import('./runtime.c')]);
  const stub = await stubSource();
  const text = files
    .map((file) => file.default)
    .join('')
    .replace(/^#include "(\w+)\.c"$/gm, (_, name) => (name === 'stub' ? stub : ''));
  return compileC({ name: 'probes', text, flags: ['-O2', '-pthread'] }, context);
}

/** Tells a binary of this run's own where its plans are. */
export function pointAt(folder: string, binary: string): void {
  const bytes = readFileSync(binary);
  const path = pathBytes(folder);
  const file = openSync(binary, 'r+');
  try {
    for (let at = 0; (at = bytes.indexOf(`${PLACEHOLDER}\0\0`, at + 1)) > 0;) writeSync(file, path, 0, path.length, at);
  } finally {
    closeSync(file);
  }
}

export function planPath({ folder, name }: Unit, pid = 0): string {
  return join(folder, `${name}.${pid}.plan`);
}

export function planHeader({ owner, budget = 0, log }: PlanHeader): Buffer {
  const header = Buffer.alloc(LINES_AT);
  header.writeInt32LE(owner, 0);
  header.writeInt32LE(budget, 4);
  pathBytes(log).copy(header, LOG_AT);
  return header;
}

export function pathBytes(path: string): Buffer {
  const bytes = Buffer.from(`${path}\0`);
  if (bytes.length > PATH_BYTES) throw new Error(`${path} is longer than ${PATH_BYTES - 1} bytes`);
  return bytes;
}

export function wordBytes(code: Code): Buffer {
  return Buffer.from(Int32Array.from(code).buffer);
}
