import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Editor, LaunchEntry } from 'debugmcp-plugin-api';
import { isFolder } from './recognize.ts';

/** As the Go extension reads an entry. */
export function translateLaunchEntry(entry: LaunchEntry, workspace: string, { openFile }: Editor): LaunchEntry {
  if (entry.mode === 'remote') {
    const { remotePath, program: _program, cwd, ...rest } = entry;
    return { port: 2345, localRoot: cwd, remoteRoot: remotePath, ...rest, request: 'attach' };
  }
  if (entry.request === 'attach') {
    const { processId } = entry;
    const isName = typeof processId === 'string' && !/^(\d*|\$\{.*)$/.test(processId);
    return isName ? { ...entry, processId: undefined, processName: processId } : entry;
  }
  if (typeof entry.program !== 'string') return entry;
  const program = resolve(workspace, entry.program);
  const folder = existsSync(program) ? (isFolder(program) ? program : dirname(program)) : undefined;
  const cwd = typeof entry.cwd === 'string' ? entry.cwd.replace(/^~(?=$|[\\/])/, homedir) : entry.cwd;
  const { mode = 'auto' } = entry;
  const hasOpenTest = (program.endsWith('.go') ? program : openFile)?.endsWith('_test.go');
  const isTest = mode === 'test' || (mode === 'auto' && hasOpenTest);
  // A test file stands for all tests of its package.
  const tests = isTest && { mode: 'test', program: program.endsWith('_test.go') ? dirname(program) : program };
  return { ...entry, ...tests, cwd: cwd || folder, expandsEnvFile: true };
}
