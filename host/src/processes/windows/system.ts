import { join } from 'node:path';

/** The flags that make cmd.exe run the line after them, and nothing else. */
export const CMD_FLAGS = ['/d', '/s', '/c'];

/** By its whole path, since a bare name is looked for in the working folder first. */
export function systemProgram(name: 'cmd' | 'cscript' | 'taskkill' | 'tasklist'): string {
  return join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', `${name}.exe`);
}
