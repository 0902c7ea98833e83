import type { CatchRequest, EnvironmentHook } from './command.ts';
import type { Context, Environment } from './context.ts';
import type { KnownBreakpoint } from './dap/rules.ts';
import type { Editor, LaunchEntry } from './launch-entry.ts';
import type { Plan } from './plan.ts';
import type { Recorder } from './recorder.ts';

/** The version of the contract. Within a major version it only gains optional members. */
export const API_VERSION = '1.1.0';

/** The default export of a plugin package. */
export interface Plugin<Options = unknown, Tools extends Toolchain = Toolchain> {
  /** Finds what a run needs, or throws `missingToolchain`. */
  resolveToolchain(target: Target, context: Context<Options>): Promise<Tools>;
  /** Builds the program if need be, and starts its engine. The program must not run before `configurationDone`. */
  launch(request: LaunchRequest, toolchain: Tools, context: Context<Options>): Promise<Plan>;
  attach?(request: AttachRequest, toolchain: Tools, context: Context<Options>): Promise<Plan>;
  /**
   * Prepares to catch the language's processes under a command. Asked only if the manifest has `catchesProcesses`, and
   * then before every command, so leave all slow work, such as finding the toolchain, until a process turns up.
   * Where this system cannot do it, throw `unsupported`: the agent is told if it waits for this language.
   */
  catchProcesses?(request: CatchRequest, context: Context<Options>): Promise<EnvironmentHook>;
  /** Records runs. Used only if the manifest has `records`. */
  recorder?: Recorder<Options>;
  /**
   * Whether a file or folder that no plugin claims by its ending is this language's. Asked only if the manifest has
   * `recognizes`. Any `certain` beats any `possible`.
   */
  recognize?(path: string): Promise<'certain' | 'possible' | undefined>;
  /**
   * The file that a breakpoint means by a name that is no path here, such as a class's or a package's. Answering
   * with the name itself has it sent to the engine as the source's path, with its line unchecked.
   */
  findSource?(name: string, folders: string[]): Promise<string | undefined>;
  /**
   * Rewrites a launch.json entry into the host's keys and the plugin's options, with the defaults of the editor's
   * extension. The manifest's `launchKeys` apply to the answer. It must run nothing, as the user has approved nothing yet.
   */
  translateLaunchEntry?(entry: LaunchEntry, workspace: string, editor: Editor): LaunchEntry;
  /**
   * What the language's test runners and build tools print when all is well: banners, progress and passing tests. Each
   * pattern must match whole lines, and may span several. A stop under a command or a test counts them and leaves them out.
   */
  routineOutput?: RegExp[];
}

export interface Toolchain {
  /** One line for people, such as "Python 3.13.1 (/usr/bin/python3) with debugpy 1.8.17". */
  description: string;
}

export interface Target {
  /** Attaching over a socket usually needs no local toolchain. */
  mode: 'launch' | 'attach';
  cwd: string;
  env: Environment;
  /** Absent when the host only asks whether the language is available. */
  program?: string;
  /** Set for an attach by process id. */
  processId?: number;
  /** The interpreter, runtime or compiler that the user chose. */
  executablePath?: string;
  /** The interpreter and its arguments on the program's `#!` line, without any `env` before them. */
  shebang?: string[];
}

export interface PathMapping {
  localRoot: string;
  remoteRoot: string;
}

export interface LaunchRequest {
  /** An absolute path that exists. Absent when the plugin's options say what to run. */
  program?: string;
  args: string[];
  cwd: string;
  /** The program's whole environment: the server's, with the user's changes. */
  env: Environment;
  /** The program's input. The host writes it to the plan's `program`; without one, that is the plugin's job. */
  stdin?: string;
  /** Keep stdin open for more. The plan then needs a `program` or a `stdin`, and the host writes all input there. */
  interactive?: boolean;
  /** Run this test of `program`, or all of it for `*`. Set only if the manifest has `runsTests`. */
  test?: string;
  /** The host applies these to every path that passes, unless the plan has `mapsPaths`. */
  pathMappings: PathMapping[];
  stopOnEntry: boolean;
  justMyCode: boolean;
  /** Those that the run starts with. `setBreakpoints` follows all the same. */
  breakpoints?: KnownBreakpoint[];
}

/** It has a port (and perhaps a URL), a process id, or neither when the plugin's options say where the target is. */
export interface AttachRequest {
  host: string;
  port?: number;
  /** The engine's own address, as the user gave it. `host` and `port` are taken from it. */
  url?: string;
  /** A live process on this machine. */
  processId?: number;
  /** The host applies these to every path that passes, unless the plan has `mapsPaths`. */
  pathMappings: PathMapping[];
  /** Local folders that hold the program's sources, for an engine that reports no full paths. */
  sourcePaths: string[];
  /** The host will pause the program. One that has waited for a debugger may stop at its entry instead. */
  stopOnEntry: boolean;
  justMyCode: boolean;
}

/** Gives a plugin its types. The host does the checking, when it loads the plugin. */
export function definePlugin<Options = unknown, Tools extends Toolchain = Toolchain>(
  plugin: Plugin<Options, Tools>,
): Plugin<Options, Tools> {
  return plugin;
}
