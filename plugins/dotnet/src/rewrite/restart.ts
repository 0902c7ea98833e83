// Starts a process of a command again, before its Main, from rewritten assemblies. It keeps its id and its streams.
import { basename, dirname, join, resolve } from 'node:path';
import { digest, stampOf, startOfProcess, type CommandRequest, type Context } from 'debugmcp-plugin-api';
import type { Application } from '../command/application.ts';
import type { PausedRuntime } from '../command/diagnostic-port.ts';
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
import { assembliesIn, hookWithPlan, makeCopy, OLDEST_RUNTIME, type Copy } from './copy.ts';
import type { Purpose } from './rewriter.ts';

const NAMES_A_FILE = /^--(depsfile|runtimeconfig)$/;

/** The copies of one command. */
export class Copies {
  readonly #request: CommandRequest;
  readonly #context: Context<Options>;
  readonly #underWay = new Map<string, Promise<Copy>>();
  readonly #byFolder = new Map<string, Copy>();

  constructor(request: CommandRequest, context: Context<Options>) {
    this.#request = request;
    this.#context = context;
  }

  /** The one that it runs from, if it has been started again or is a child of such a process. */
  of({ folders: [folder = ''] }: Application): Copy | undefined {
    return this.#byFolder.get(folder);
  }

  async make(pid: number, { folders, dotnet }: Application, purpose: Purpose): Promise<Copy> {
    const [framework, version = 0] = [frameworkFolderOf(pid), runtimeVersionOf(pid)];
    if (!framework) throw new Error('it is a self-contained, single-file or native build');
    if (version < OLDEST_RUNTIME) throw new Error(`its runtime is older than .NET ${OLDEST_RUNTIME}`);
    const key = digest(folders, framework, purpose, folders.flatMap(assembliesIn).map(stampOf));
    const making =
      this.#underWay.get(key) ??
      toolsFor(dotnet, this.#request, this.#context).then((tools) =>
        makeCopy({ folders, framework, purpose, env: this.#request.env }, tools, this.#context),
      );
    this.#underWay.set(key, making);
    const copy = await making;
    this.#byFolder.set(copy.folder, copy);
    return copy;
  }
}

/** It happens once the runtime goes on. */
export async function restartIn(copy: Copy, runtime: PausedRuntime, application: Application): Promise<void> {
  const { pid } = runtime;
  await runtime.applyStartupHook(hookWithPlan(copy, ['exec', ...commandIn(copy, pid, application)]));
  // The next runtime makes it again.
  removeFiles([runtimeFiles(pid, tempFolderOf(pid)).diagnostics]);
}

/** The executable and then the arguments, with those of the host pointing into the copy. The program's own stay. */
function commandIn({ original, folder }: Copy, pid: number, { dotnet }: Application): string[] {
  const { executable, cwd } = startOfProcess(pid);
  const moved = (path: string): string =>
    dirname(resolve(cwd, path)) === original ? join(folder, basename(path)) : path;
  const args = readProc(pid, 'cmdline').split('\0').slice(0, -1);
  if (!dotnet) return [moved(executable), ...args];
  const main = args.findIndex((word, index) => index > 0 && /\.(dll|exe)$/i.test(word));
  const isHosts = (index: number): boolean =>
    index === main || (index < main && NAMES_A_FILE.test(args[index - 1] ?? ''));
  return [executable, ...args.map((word, index) => (isHosts(index) ? moved(word) : word))];
}
