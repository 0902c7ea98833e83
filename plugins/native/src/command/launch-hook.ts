import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf, type Context, type Events } from 'debugmcp-plugin-api';
import type { NativeOptions } from '../shared-options.ts';
import { Elf } from './elf.ts';
import { hold, type HeldProcess } from './hold.ts';
import { serveHook, type Answer, type Question } from './hook.ts';
import { hasOwnLeakCheck, NO_LEAK_CHECK, withoutLeakCheck } from './ownership.ts';

interface Launch extends Pick<HeldProcess, 'engine' | 'dialect' | 'sourceFolders'> {
  program: string;
  env: Record<string, string>;
  interactive?: boolean;
  offer: (child: Events['child']) => void;
}

/** The environment with which a launched program hands over its forks, shows its prompts and checks for leaks. */
export async function hookLaunch(launch: Launch, context: Context<NativeOptions>): Promise<Record<string, string>> {
  const { program, interactive, offer, engine, dialect, sourceFolders } = launch;
  const elf = new Elf(program);
  const env = { ...launch.env };
  if (hasOwnLeakCheck(elf)) {
    context.warn(NO_LEAK_CHECK);
    Object.assign(env, withoutLeakCheck(env.LSAN_OPTIONS));
  }
  // The hook is built for glibc. And a program's own options for ASan would replace those that let the hook load.
  const canLoad = elf.holds(['.dynstr'], ['libc.so.6']) && !elf.holds(['.dynstr'], ['__asan_default_options']);
  if (!canLoad || !(dialect.followsForks || interactive)) return env;

  const answer = async ({ kind, pid, executable }: Question): Promise<Answer> => {
    // gdb starts the program through a shell.
    if (kind !== 'fork') {
      const isProgram = kind === 'start' && executable === realpathSync(program);
      return isProgram ? { isDebugged: dialect.followsForks, isUnbuffered: interactive, hidesHook: true } : {};
    }
    try {
      const { plan, attached } = await hold({ pid, engine, dialect, sourceFolders, stopOnEntry: false }, context);
      offer({ name: basename(program), pid, plan, isFork: true });
      return { isDebugged: await attached };
    } catch (error) {
      context.warn(`A forked child runs without the debugger: ${messageOf(error)}`);
      return {};
    }
  };
  const hook = await serveHook('launch', answer, context);
  if (!hook) return env;
  const preloaded = env.LD_PRELOAD === undefined ? hook.library : `${hook.library}:${env.LD_PRELOAD}`;
  return { ...env, ...hook.variables, LD_PRELOAD: preloaded };
}
