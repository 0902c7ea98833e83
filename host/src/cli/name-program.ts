import { sep } from 'node:path';
import { kindOf } from '../common/files.ts';
import { isExecutable } from '../processes/find-program.ts';

/** The arguments of a tool for the words on our own command line. After `--` they are a command, unless they start with a source file. */
export async function nameProgram(
  first: string,
  rest: string[],
): Promise<{ command: string } | { scriptPath: string; args: string[] }> {
  const followsDashes = process.argv.at(-rest.length - 2) === '--';
  const isSource =
    kindOf(first) === 'file'
      ? !(await isExecutable(first))
      : kindOf(first) && (/^\.|\//.test(first) || first.includes(sep));
  if (!followsDashes || isSource) return { scriptPath: first, args: rest };
  // One word is a whole shell line. Several have been through a shell already.
  return { command: rest.length === 0 ? first : [first, ...rest].map(quote).join(' ') };
}

function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (process.platform !== 'win32') return `'${word.replaceAll("'", "'\\''")}'`;
  // A batch file that is named in quotes loses track of its own folder. A backslash before a quote would escape it.
  return /^[\w:.\\/-]+$/.test(word) ? word : `"${word.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
}
