import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  DebugError,
  isDebugError,
  messageOf,
  type AttachRequest,
  type CatchRequest,
  type Context,
  type EnvironmentHook,
  type Editor,
  type LaunchEntry,
  type LaunchRequest,
  type PlainCommand,
  type Plan,
  type Plugin,
  type ProgramRequest,
  type RecordRequest,
  type Target,
  type Toolchain,
} from 'debugmcp-plugin-api';
import { unlessAborted } from '../common/deadline.ts';
import { isRecord } from '../common/json.ts';
import type { Resources } from '../processes/resources.ts';
import type { Language } from './catalog.ts';
import { contained, type PluginErrorSink } from './containment.ts';
import { checkedHook, checkedPlan } from './plan-check.ts';

/** Failures of the machine, which no plugin is to blame for. */
const SYSTEM_ADVICE: Record<string, string> = {
  EACCES: 'Check its rights.',
  EPERM: 'Check its rights.',
  EROFS: 'Use a folder that can be written to.',
  ENOSPC: 'Free some space.',
  EDQUOT: 'Free some space.',
  EMFILE: 'Close some sessions, or raise the limit on open files.',
  ENFILE: 'Close some sessions.',
  ENOMEM: 'Close some sessions.',
  EAGAIN: 'Close some sessions.',
};

/** The one way into a plugin's code. Every call has a deadline, and a failure names the plugin and the hook. */
export class Hooks {
  readonly #language: Language;
  readonly #resources: Resources;
  readonly #sink: PluginErrorSink;

  constructor(
    language: Language,
    resources: Resources,
    onStray: (error: DebugError) => void,
    warn: (message: string) => void = () => {},
  ) {
    this.#language = language;
    this.#resources = resources;
    const { name, version } = language;
    this.#sink = {
      onStray: (error) => onStray(this.#pluginError('left an error uncaught', error)),
      onPrint: () =>
        warn(
          `Plugin ${name}@${version} printed to stdout, which is the protocol's. The text went to stderr; its author should use context.log.`,
        ),
    };
  }

  async resolveToolchain(target: Target, context: Context): Promise<Toolchain> {
    const plugin = await this.#load();
    return this.call('resolveToolchain', async () => {
      const toolchain: unknown = await Promise.resolve(plugin.resolveToolchain(target, context)).catch(
        (error: unknown) => {
          // A tool that was too slow to answer is not a missing one.
          throw (isDebugError(error, 'missing_toolchain') && this.#resources.slowCommand) || error;
        },
      );
      if (isRecord(toolchain) && typeof toolchain.description === 'string') return toolchain as unknown as Toolchain;
      throw new Error('it must return an object with a `description`');
    });
  }

  async launch(request: LaunchRequest, toolchain: Toolchain, context: Context): Promise<Plan> {
    const plugin = await this.#load();
    return this.call('launch', async () => checkedPlan(await plugin.launch(request, toolchain, context)));
  }

  async attach(request: AttachRequest, toolchain: Toolchain, context: Context): Promise<Plan> {
    const plugin = await this.#load();
    return this.call('attach', async () => checkedPlan(await plugin.attach?.(request, toolchain, context)));
  }

  async catchProcesses(request: CatchRequest, context: Context): Promise<EnvironmentHook> {
    const plugin = await this.#load();
    return this.call('catchProcesses', async () => checkedHook(await plugin.catchProcesses?.(request, context)));
  }

  async prepareRecorder(request: RecordRequest, context: Context): Promise<EnvironmentHook> {
    const { recorder } = await this.#load();
    return this.call('recorder.prepare', async () => checkedHook(await recorder?.prepare(request, context)));
  }

  async finishRecorder(request: RecordRequest, context: Context): Promise<void> {
    const { recorder } = await this.#load();
    await this.call('recorder.finish', () => recorder?.finish?.(request, context));
  }

  async plainCommand(request: ProgramRequest, context: Context): Promise<PlainCommand> {
    const { recorder } = await this.#load();
    return this.call('recorder.command', async () => {
      const command = await recorder?.command(request, context);
      if (Array.isArray(command?.argv) && command.argv.length > 0) return command;
      throw new Error('it must return an object with an `argv`');
    });
  }

  async recognize(path: string): Promise<'certain' | 'possible' | undefined> {
    const plugin = await this.#load();
    return this.call('recognize', () => plugin.recognize?.(path));
  }

  async findSource(name: string, folders: string[]): Promise<string | undefined> {
    const plugin = await this.#load();
    return this.call('findSource', () => plugin.findSource?.(name, folders));
  }

  async translateLaunchEntry(entry: LaunchEntry, workspace: string, editor: Editor): Promise<LaunchEntry> {
    const plugin = await this.#load();
    return this.call('translateLaunchEntry', () => {
      const translated = plugin.translateLaunchEntry ? plugin.translateLaunchEntry(entry, workspace, editor) : entry;
      if (isRecord(translated) && !(translated instanceof Promise)) return translated;
      throw new Error('it must return an entry');
    });
  }

  async routineOutput(): Promise<RegExp[]> {
    const { routineOutput = [] } = await this.#load();
    return this.callSync('routineOutput', () => {
      if (routineOutput.every((each) => each instanceof RegExp)) return routineOutput;
      throw new Error('it must be a list of regular expressions');
    });
  }

  async call<T>(hook: string, work: () => T | Promise<T>): Promise<T> {
    const { hookTimeout } = this.#language;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise<never>((_, reject) => {
      timer = setInterval(() => {
        if (!this.#resources.busy) reject(new Error(`it gave no answer in ${hookTimeout} ms`));
      }, hookTimeout);
    });
    try {
      const answer = this.contain(async () => work());
      return await unlessAborted(this.#resources.signal, Promise.race([answer, deadline]));
    } catch (error) {
      throw this.#blame(`failed in ${hook}`, error);
    } finally {
      clearInterval(timer);
    }
  }

  callSync<T>(hook: string, work: () => T): T {
    try {
      return this.contain(work);
    } catch (error) {
      throw this.#blame(`failed in ${hook}`, error);
    }
  }

  /** For plugin code whose failures the caller describes itself. */
  contain<T>(work: () => T): T {
    return contained(this.#sink, work);
  }

  #load(): Promise<Plugin> {
    const { folder, entry, manifest } = this.#language;
    return this.call('its import', async () => {
      const { default: plugin } = (await import(pathToFileURL(join(folder, entry)).href)) as { default?: unknown };
      const required = ['resolveToolchain', 'launch', ...(manifest.attach ? ['attach'] : [])];
      const lacking = required.filter((hook) => !isRecord(plugin) || typeof plugin[hook] !== 'function');
      if (lacking.length > 0) throw new Error(`its default export lacks the hook ${lacking.join(' and ')}`);
      return plugin as Plugin;
    });
  }

  #blame(what: string, error: unknown): DebugError {
    if (isDebugError(error)) return error;
    const advice = isRecord(error) && error.syscall ? SYSTEM_ADVICE[String(error.code)] : undefined;
    return advice ? new DebugError('engine_error', messageOf(error), advice) : this.#pluginError(what, error);
  }

  #pluginError(what: string, error: unknown): DebugError {
    const { name, version } = this.#language;
    const advice = 'Update the plugin, or tell its author. Other languages are not affected.';
    return new DebugError('plugin_error', `Plugin ${name}@${version} ${what}: ${messageOf(error)}`, advice);
  }
}
