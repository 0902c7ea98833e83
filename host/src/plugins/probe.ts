import {
  DebugError,
  type Context,
  type Editor,
  type LaunchEntry,
  type LaunchRequest,
  type Target,
  type Toolchain,
} from 'debugmcp-plugin-api';
import { Resources } from '../processes/resources.ts';
import type { Language } from './catalog.ts';
import { createContext } from './context.ts';
import { Hooks } from './hooks.ts';

/** Finds a language's toolchain, outside any session. */
export function probeToolchain(language: Language, target: Target): Promise<Toolchain> {
  return withoutSession(language, (hooks, context) => hooks.resolveToolchain(target, context));
}

/** The toolchain, and the first command that a launch would run. The launch is cut off there. */
export function dryRun(
  language: Language,
  target: Target,
  request: LaunchRequest,
): Promise<{ toolchain: string; command?: string[] }> {
  return withoutSession(language, async (hooks, context) => {
    const toolchain = await hooks.resolveToolchain(target, context);
    let command: string[] | undefined;
    const record = (name: string, args: string[]): Promise<never> => {
      command ??= [name, ...args];
      return Promise.reject(new DebugError('cancelled', 'This is a dry run.'));
    };
    try {
      await hooks.launch(request, toolchain, { ...context, run: record, spawn: record });
    } catch (error) {
      if (!command) throw error;
    }
    return { toolchain: toolchain.description, command };
  });
}

/** The plugin that knows a program by its content. One that fails to answer has no say. */
export async function recognize(candidates: Language[], path: string): Promise<Language | undefined> {
  const asked = candidates.map((language) =>
    withoutSession(language, (hooks) => hooks.recognize(path)).catch(() => {}),
  );
  const answers = await Promise.all(asked);
  return candidates[answers.indexOf('certain')] ?? candidates[answers.indexOf('possible')];
}

export function findSource(language: Language, name: string, folders: string[]): Promise<string | undefined> {
  return withoutSession(language, (hooks) => hooks.findSource(name, folders));
}

export function translateLaunchEntry(
  language: Language,
  entry: LaunchEntry,
  workspace: string,
  editor: Editor,
): Promise<LaunchEntry> {
  return withoutSession(language, (hooks) => hooks.translateLaunchEntry(entry, workspace, editor));
}

async function withoutSession<T>(language: Language, use: (hooks: Hooks, context: Context) => Promise<T>): Promise<T> {
  const resources = new Resources();
  const context = createContext(resources, { ...language, progress: () => {}, warn: () => {} });
  try {
    return await new Promise<T>((resolve, reject) => {
      use(new Hooks(language, resources, reject), context).then(resolve, reject);
    });
  } finally {
    await resources.release();
  }
}
