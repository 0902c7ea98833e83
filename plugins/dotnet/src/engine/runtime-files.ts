import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readProc as readEntry } from 'debugmcp-plugin-api';

export const SWITCHES_DEBUGGING_OFF = /^(DOTNET|COMPlus)_EnableDiagnostics(_Debugger)?$/;

/** The files through which a process's .NET runtime talks to a debugger. */
export interface RuntimeFiles {
  toRuntime: string;
  fromRuntime: string;
  /** The semaphores of the start-up handshake. */
  started: string;
  mayContinue: string;
  diagnostics: string;
  /** With those that only the start-up and the diagnostics tools use. */
  all: string[];
}

/** Their names have the process's start time in them, so ask while it lives. */
export function runtimeFiles(pid: number, tempFolder: string | undefined): RuntimeFiles {
  const startTime =
    readProc(pid, 'stat')
      .replace(/^.*\) /s, '')
      .split(' ')[19] ?? '0';
  const inTemp = (kind: string, end: string): string =>
    join(tempFolder || '/tmp', `${kind}-${pid}-${startTime}-${end}`);
  const [toRuntime, fromRuntime] = [inTemp('clr-debug-pipe', 'in'), inTemp('clr-debug-pipe', 'out')];
  const key = pid.toString(16).padStart(8, '0') + BigInt(startTime).toString(16).padStart(16, '0');
  const [started, mayContinue] = [`/dev/shm/sem.clrst${key}`, `/dev/shm/sem.clrco${key}`];
  const diagnostics = inTemp('dotnet-diagnostic', 'socket');
  return {
    diagnostics,
    toRuntime,
    fromRuntime,
    started,
    mayContinue,
    all: [toRuntime, fromRuntime, diagnostics, started, mayContinue],
  };
}

/** A runtime that is killed leaves its files behind. */
export function removeFiles(files: string[]): void {
  for (const file of files) {
    try {
      rmSync(file, { force: true });
    } catch {
      // The folder is not ours to write in, so the runtime made nothing there.
    }
  }
}

/** The runtime and its debugger must agree on this folder. */
export function tempFolderOf(pid: number): string | undefined {
  return readProc(pid, 'environ')
    .split('\0')
    .find((each) => each.startsWith('TMPDIR='))
    ?.slice('TMPDIR='.length);
}

/** The major version of a shared runtime. A self-contained program does not tell it. */
export function runtimeVersionOf(pid: number): number | undefined {
  const [, major] = /\/Microsoft\.NETCore\.App\/(\d+)\.[^/]*\/libcoreclr\.so$/m.exec(readProc(pid, 'maps')) ?? [];
  return major ? Number(major) : undefined;
}

/** The folder of a shared runtime's own assemblies. */
export function frameworkFolderOf(pid: number): string | undefined {
  return /(\/.*\/Microsoft\.NETCore\.App\/[^/]*)\/libcoreclr\.so$/m.exec(readProc(pid, 'maps'))?.[1];
}

/** A zombie has no memory. */
export function isRunning(pid: number): boolean {
  return /^VmSize:/m.test(readProc(pid, 'status'));
}

export function readProc(pid: number, name: string): string {
  // If it cannot be read, the engine will say what is wrong with the process.
  return readEntry(pid, name) ?? '';
}
