import { accessSync, closeSync, constants, openSync, readSync } from 'node:fs';
import { DebugError } from 'debugmcp-plugin-api';

/** ELF, PE, and Mach-O in its 64-bit and universal forms. */
const MAGIC = /^(7f454c46|4d5a|cffaedfe|cafebabe0000000)/;

/** Whether a file is a program in machine code. */
export function isExecutable(path: string): boolean {
  const start = Buffer.alloc(8);
  try {
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      readSync(file, start);
    } finally {
      closeSync(file);
    }
  } catch {
    return false;
  }
  return MAGIC.test(start.toString('hex'));
}

export function requireExecutable(path: string | undefined): string {
  if (!path) throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
  if (!isExecutable(path)) {
    throw new DebugError(
      'invalid_argument',
      `${path} is not a native executable`,
      `Give a source file or a built program.`,
    );
  }
  try {
    accessSync(path, constants.X_OK);
  } catch {
    throw new DebugError('launch_failed', `${path} may not be run`, `Allow that with chmod +x.`);
  }
  return path;
}
