import { text } from 'node:stream/consumers';
import { brief } from '../../common/text.ts';
import { loadConfig } from '../../config/config.ts';
import type { Flags } from '../../config/overrides.ts';
import { Toolbox } from '../../tools/toolbox.ts';
import { nameProgram } from '../name-program.ts';
import { prepareProcess, statusOf, untilSignalled } from '../process.ts';
import { inert } from '../terminal.ts';
import { FORMATS } from './formats.ts';
import { Watcher } from './watcher.ts';

export interface RunFlags {
  break?: string[];
  test?: string;
  format?: string;
  language?: string;
  stdin?: boolean;
}

/** Runs a program to its end under the debugger, and exits as it did. */
export async function run(scriptPath: string, args: string[], flags: Flags & RunFlags): Promise<void> {
  const { format = 'text', test, language } = flags;
  const print = Object.hasOwn(FORMATS, format) ? FORMATS[format]?.() : undefined;
  if (!print)
    throw new Error(`--format ${brief(format)} is not known. Give one of: ${Object.keys(FORMATS).join(', ')}.`);
  const breakpoints = flags.break?.map(parsePlace);
  const stdin = flags.stdin ? await text(process.stdin) : undefined;

  const config = await loadConfig({ ...flags, mode: 'full' });
  prepareProcess(config);
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => {});
  const toolbox = new Toolbox(flags, config);
  const progress = (message: string): void => {
    if (process.stderr.isTTY) console.error(`… ${inert(message)}`);
  };
  try {
    const watching = new Watcher(toolbox, print, progress).watch({
      ...(test ? { scriptPath, args } : await nameProgram(scriptPath, args)),
      cwd: process.cwd(),
      stdin,
      test,
      language,
      breakpoints,
    });
    const { exitCode, signal } = await Promise.race([
      watching,
      untilSignalled().then((ours) => ({ exitCode: undefined, signal: ours })),
    ]);
    process.exitCode = signal ? statusOf(signal) : (exitCode ?? 1);
  } finally {
    await toolbox.close();
  }
}

function parsePlace(place: string): { file: string; line: number } {
  const [, file, line] = /^(.+):(\d+)$/s.exec(place) ?? [];
  if (!file) throw new Error(`--break ${brief(place)} is not a place. Write FILE:LINE.`);
  return { file, line: Number(line) };
}
