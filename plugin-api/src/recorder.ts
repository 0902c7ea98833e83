import type { CommandRequest, EnvironmentHook } from './command.ts';
import type { Context, Environment } from './context.ts';

/** Gets into a command's processes, and has each write an event file. It needs no debugger. */
export interface Recorder<Options = unknown> {
  /**
   * Asked before every recorded command, in every plugin, so leave all slow work until a process turns up. Where this
   * system cannot record the language, throw `unsupported`.
   */
  prepare(request: RecordRequest, context: Context<Options>): Promise<EnvironmentHook>;
  /** Asked once the command has ended, in every plugin, before the folder is read. It may write event files. */
  finish?(request: RecordRequest, context: Context<Options>): Promise<void>;
  /** How to run a program, or a test of it, as a user would. The host runs that with the hooks in its environment. */
  command(request: ProgramRequest, context: Context<Options>): Promise<PlainCommand>;
}

export interface RecordRequest extends CommandRequest {
  /**
   * A private folder. Each process or worker that runs the user's code makes one file there, with mode 600 and a name
   * that ends in `.events`. Any other process makes none.
   */
  folder: string;
  /**
   * Regular expressions, in the syntax that all languages share, to search an absolute path with forward slashes for.
   * A file that one matches is recorded wherever it lies, and backs off twenty times later.
   */
  include: string[];
  /** The same, for files that are never recorded. It beats `include`. */
  exclude: string[];
  /** The most that one file may hold. Near it, write only tests, failures, notices and the end. */
  maxBytes: number;
  /** When the host will end the run, in milliseconds since 1970. What is still buffered then is lost. */
  deadline: number;
  /**
   * Set for a second run that asks who wrote a value. Each process of that name writes a `stored` event for each write
   * to the storage, which is as the first run gave it, and records all else as it did then.
   */
  watch?: { process: string; storage: string };
}

/** Its members mean what those of `LaunchRequest` and `Target` do. */
export interface ProgramRequest {
  program?: string;
  args: string[];
  cwd: string;
  env: Environment;
  test?: string;
  executablePath?: string;
  shebang?: string[];
  /** What `prepare` is going to be asked to record, for a plugin that builds the program first. */
  scope: Pick<RecordRequest, 'roots' | 'include' | 'exclude'>;
}

export interface PlainCommand {
  argv: string[];
  /** Changes to the request's environment. */
  env?: Environment;
  /** Where to run it, if not in the request's folder. */
  cwd?: string;
}
