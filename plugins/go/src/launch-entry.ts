import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';
import { isFolder } from './recognize.ts';

/** As the Go extension reads an entry. */
export function translateLaunchEntry(entry: LaunchEntry, workspace: string): LaunchEntry {
  if (entry.mode === 'remote') {
    const { remotePath, program: _program, cwd, ...rest } = entry;
    return { port: 2345, localRoot: cwd, remoteRoot: remotePath, ...rest, request: 'attach' };
  }
  if (entry.request === 'attach' || typeof entry.program !== 'string') return entry;
  const program = resolve(workspace, entry.program);
  const folder = existsSync(program) ? (isFolder(program) ? program : dirname(program)) : undefined;
  return { ...entry, cwd: entry.cwd || folder, expandsEnvFile: true };
}
