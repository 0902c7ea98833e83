// Starts a process of a command again, before its Main, from rewritten assemblies. It keeps its id and its streams.
import { copyFileSync, mkdtempSync, readlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { digest, stampOf, type CommandRequest, type Context } from 'debugmcp-plugin-api';
import type { Application } from '../command/application.ts';
import type { PausedRuntime } from '../command/diagnostic-port.ts';
import { holdForDebugger, type StartupHold } from '../command/startup-hold.ts';
import { RESCUED_VERSIONS } from '../engine/rescue.ts';
import {
  frameworkFolderOf,
  readProc,
  removeFiles,
  runtimeFiles,
  runtimeVersionOf,
  tempFolderOf,
} from '../engine/runtime-files.ts';
import type { Options } from '../options.ts';
import { toolsFor } from '../toolchain.ts';
import { assembliesIn, copyFolder } from './copied-folder.ts';
import { Rewriter, type Purpose, type Rewritten } from './rewriter.ts';

/** A program's folder, with rewritten assemblies. */
export interface Copy {
  original: string;
  folder: string;
  runtime: string;
  rewritten: Rewritten;
  /** Rewritten assemblies from other folders, such as those that a test runner is given. */
  preloaded: string[];
}

const OLDEST_RUNTIME = 8;
/** Well before a paused runtime prints its notice. */
const HOLD_AFTER_MS = 1500;
const NAMES_A_FILE = /^--(depsfile|runtimeconfig)$/;

export class Restarts {
  readonly #request: CommandRequest;
  readonly #context: Context<Options>;
  readonly #underWay = new Map<string, Promise<Copy>>();
  readonly #byFolder = new Map<string, Copy>();

  constructor(request: CommandRequest, context: Context<Options>) {
    this.#request = request;
    this.#context = context;
  }

  /** The copy that it runs from, if it has been started again or is a child of such a process. */
  copyOf({ folder = '' }: Application): Copy | undefined {
    return this.#byFolder.get(folder);
  }

  /** It goes on as it was built if nothing could be rewritten. */
  async restart(runtime: PausedRuntime, application: Application, purpose: Purpose): Promise<Copy> {
    const { pid } = runtime;
    const [framework, version = 0] = [frameworkFolderOf(pid), runtimeVersionOf(pid)];
    if (!framework) throw new Error('it is a self-contained, single-file or native build');
    if (version < OLDEST_RUNTIME) throw new Error(`its runtime is older than .NET ${OLDEST_RUNTIME}`);
    const making = this.#copyFor(application, framework, purpose);
    const isSlow = await Promise.race([making.then(() => false), setTimeout(HOLD_AFTER_MS, true, { ref: false })]);
    let hold: StartupHold | undefined;
    const waitsForDebuggers = !/_EnableDiagnostics_Debugger=0/.test(readProc(pid, 'environ'));
    if (isSlow && waitsForDebuggers && RESCUED_VERSIONS.includes(version)) {
      hold = holdForDebugger(pid);
      runtime.resume();
    }
    try {
      const copy = await making;
      if (copy.rewritten.assemblies.length > 0) {
        await runtime.applyStartupHook(writePlan(copy, ['exec', ...commandIn(copy, pid, application)]));
        // The next runtime makes it again.
        removeFiles([runtimeFiles(pid, tempFolderOf(pid)).diagnostics]);
      }
      return copy;
    } finally {
      await hold?.release();
      runtime.resume();
    }
  }

  #copyFor(
    { folder: original = '', assemblies: named, dotnet }: Application,
    framework: string,
    purpose: Purpose,
  ): Promise<Copy> {
    const folders = new Set([original, ...named.map(dirname).filter((folder) => !/\/sdk\/\d/.test(folder))]);
    // Of two with one name, the program's own is the one that loads.
    const byName = new Map(
      [...folders]
        .reverse()
        .flatMap(assembliesIn)
        .map((path) => [basename(path), path]),
    );
    const assemblies = [...byName.values()].sort();
    const key = digest(original, framework, purpose, assemblies.map(stampOf));
    const make = async (): Promise<Copy> => {
      const rewriter = new Rewriter(await toolsFor(dotnet, this.#request, this.#context), this.#context);
      const [runtime, rewritten] = await Promise.all([
        rewriter.runtimeFor(framework),
        rewriter.rewrite(assemblies, purpose, this.#request.env),
      ]);
      const folder = await copyFolder(original, rewritten, this.#request.roots, this.#context);
      const others = rewritten.assemblies.filter((name) => dirname(byName.get(name) ?? '') !== original);
      const copy = {
        original,
        folder,
        runtime,
        rewritten,
        preloaded: others.map((name) => join(rewritten.folder, name)),
      };
      this.#byFolder.set(folder, copy);
      return copy;
    };
    const copy = this.#underWay.get(key) ?? make();
    this.#underWay.set(key, copy);
    return copy;
  }
}

/** The hook for a process that runs from a copy. runtime/StartupHook.cs reads the settings. */
export function hookFor(copy: Copy, settings: string[]): string {
  return writePlan(copy, ['run', copy.original, copy.folder, copy.preloaded.join('\n'), ...settings]);
}

function writePlan({ runtime }: Copy, words: string[]): string {
  const folder = mkdtempSync(`${dirname(runtime)}-`);
  writeFileSync(join(folder, 'plan'), words.join('\0'));
  copyFileSync(runtime, join(folder, basename(runtime)));
  return join(folder, basename(runtime));
}

/** The executable and then the arguments, with those of the host pointing into the copy. The program's own stay. */
function commandIn({ original, folder }: Copy, pid: number, { dotnet }: Application): string[] {
  const [executable, cwd] = [readlinkSync(`/proc/${pid}/exe`), readlinkSync(`/proc/${pid}/cwd`)];
  const moved = (path: string): string =>
    dirname(resolve(cwd, path)) === original ? join(folder, basename(path)) : path;
  const args = readProc(pid, 'cmdline').split('\0').slice(0, -1);
  if (!dotnet) return [moved(executable), ...args];
  const main = args.findIndex((word, index) => index > 0 && /\.(dll|exe)$/i.test(word));
  const isHosts = (index: number): boolean =>
    index === main || (index < main && NAMES_A_FILE.test(args[index - 1] ?? ''));
  return [executable, ...args.map((word, index) => (isHosts(index) ? moved(word) : word))];
}
