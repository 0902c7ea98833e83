import { basename } from 'node:path';
import { DebugError, messageOf, type Context, type EnvironmentHook, type RecordRequest } from 'debugmcp-plugin-api';
import { requireExecutable } from '../build/binary.ts';
import { Elf } from '../command/elf.ts';
import { serveHook, type Answer, type Question } from '../command/hook.ts';
import { isInScope, languageOf, type Language } from '../command/ownership.ts';
import type { ProcessRecorder } from './processes.ts';

export interface RecordedLanguage {
  language: Language;
  /** How to build with debug information, in a sentence. */
  rebuild?: string;
}

/** The executable that a recorder's `command` is to run. */
export function recordable(path: string | undefined): string {
  requireLinux();
  return requireExecutable(path);
}

function requireLinux(): void {
  if (process.platform === 'linux' && process.arch === 'x64') return;
  throw new DebugError('unsupported', 'Machine code is recorded only on Linux on x86-64', 'Use start_debugging.');
}

/** A recorder's `prepare`: has each of the user's binaries in this language load the recorder before its `main`. */
export async function recordBinaries(
  request: RecordRequest,
  context: Context,
  recorded: RecordedLanguage,
): Promise<EnvironmentHook> {
  requireLinux();
  let recorder: Promise<ProcessRecorder> | undefined;
  const answer = async ({ kind, pid, executable }: Question): Promise<Answer> => {
    const name = basename(executable);
    try {
      if (kind === 'start') {
        recorder ??= import('./processes.ts').then((module) => new module.ProcessRecorder(request, context, recorded));
        return await (await recorder).answer(pid, executable);
      }
      if (isInScope(executable, request) && languageOf(new Elf(executable)) === recorded.language)
        context.warn(`${name} was not recorded: it is linked statically`);
    } catch (error) {
      context.warn(`${name} was not recorded: ${messageOf(error)}`);
    }
    return {};
  };
  const hook = await serveHook(recorded.language, answer, context);
  return hook ? { set: hook.variables, prepend: [{ name: 'LD_PRELOAD', value: hook.library, separator: ':' }] } : {};
}
