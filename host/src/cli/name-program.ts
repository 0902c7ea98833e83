import which from 'which';
import { kindOf } from '../common/files.ts';

/** The arguments of a tool for the words on our own command line. After `--` they are a command, unless they start with a source file. */
export async function nameProgram(
  first: string,
  rest: string[],
): Promise<{ command: string } | { scriptPath: string; args: string[] }> {
  const followsDashes = process.argv.at(-rest.length - 2) === '--';
  const isSource =
    kindOf(first) === 'file' ? !(await which(first, { nothrow: true })) : kindOf(first) && /^\.|\//.test(first);
  if (!followsDashes || isSource) return { scriptPath: first, args: rest };
  // One word is a whole shell line. Several have been through a shell already.
  return { command: rest.length === 0 ? first : [first, ...rest].map(quote).join(' ') };
}

function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
