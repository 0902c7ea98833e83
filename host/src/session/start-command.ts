import {
  isDebugError,
  messageOf,
  type CatchRequest,
  type Child,
  type Context,
  type EnvironmentHook,
} from 'debugmcp-plugin-api';
import { claimsFile, type Language } from '../plugins/catalog.ts';
import { createContext } from '../plugins/context.ts';
import { Hooks } from '../plugins/hooks.ts';
import { withHooks } from '../processes/keep-environment.ts';
import type { ProcessList } from '../processes/process-list.ts';
import type { Resources } from '../processes/resources.ts';
import type { ChildSpec, CommandSpec } from './start-spec.ts';

interface CommandParts extends Pick<Context, 'progress' | 'warn'> {
  resources: Resources;
  processes: ProcessList;
  breakpoints: CatchRequest['breakpoints'];
  onChild: (spec: ChildSpec) => void;
}

/** Runs a command with each plugin's hook in its environment. A process that a hook catches becomes a child session. */
export async function startCommand(spec: CommandSpec, parts: CommandParts): Promise<Child> {
  const { resources, processes, progress, warn, breakpoints } = parts;
  const { argv, cwd, env, roots, justMyCode, interactive } = spec.request;
  let { stopOnEntry } = spec.request;

  // That a language cannot be caught on this system matters only to one who waits for it.
  const unable = new Map<Language, string>();
  const warnOfUnable = (): void => {
    for (const [language, warning] of unable) {
      if (spec.languages.length > 1 && !breakpoints().some(({ file }) => file && claimsFile(language, file))) continue;
      warn(warning);
      unable.delete(language);
    }
  };

  const hookOf = async (language: Language): Promise<EnvironmentHook> => {
    // One plugin's fault must not end a command that may not even need it.
    const hooks = new Hooks(language, resources, ({ message }) => warn(message), warn);
    const request: CatchRequest = {
      cwd,
      env,
      roots,
      justMyCode,
      interactive,
      breakpoints,
      breakpointFiles: () => [...new Set(breakpoints().flatMap(({ file }) => file ?? []))],
      get stopOnEntry() {
        return stopOnEntry;
      },
      offer(offer) {
        stopOnEntry = false;
        parts.onChild({ ...spec, mode: 'child', language, offer, hooks });
      },
      skip: (skipped) => processes.add({ ...skipped, debugged: false }),
    };
    return hooks
      .catchProcesses(request, createContext(resources, { ...language, progress, warn }))
      .catch((error: unknown) => {
        if (isDebugError(error, 'engine_lost')) throw error;
        const warning = `No ${language.manifest.language} process will be debugged. ${messageOf(error)}`;
        if (isDebugError(error, 'unsupported')) unable.set(language, warning);
        else warn(warning);
        return {};
      });
  };

  const found = await Promise.all(spec.languages.filter(({ manifest }) => manifest.catchesProcesses).map(hookOf));
  const hooked = await withHooks(env, found, createContext(resources, { ...spec.language, progress, warn }));
  const [command = '', ...args] = argv;
  const child = await resources.spawn(command, args, { cwd, env: hooked });
  processes.watch(child.pid, resources.signal);
  warnOfUnable();
  void child.exited.then(warnOfUnable);
  return child;
}
