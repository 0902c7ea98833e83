import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';

/** On Windows, the names in a request's environment are in upper case. A new process gets each name once, in any case. */
export type Environment = Record<string, string | undefined>;

/** A plugin's way to the outside. The host owns what these create, and ends it with the run. */
export interface Context<Options = unknown> {
  /** The plugin's options from the config, overlaid with those of this run, and checked against its schema. */
  options: Options;
  /** Every executable of that name on the PATH of `env`, in order. A name with a slash is checked as a path. On Windows the name may lack its ending, and the working folder is not searched. */
  which(name: string, env?: Environment): Promise<string[]>;
  /** Runs a command to its end. The hook's deadline does not run out while it works. */
  run(command: string, args: string[], options?: RunOptions): Promise<RunResult>;
  /**
   * Starts a process. It ends with the run, with all that it started, even if the host is killed. In an attach, its
   * stdin and sockets close first, and it gets three seconds to let go of the target.
   */
  spawn(command: string, args: string[], options?: SpawnOptions): Promise<Child>;
  connect(address: { host: string; port: number } | { path: string }): Promise<Socket>;
  /** Listens on a free loopback port, for an engine that dials in once. On Linux, another user's connection is dropped. */
  listen(): Promise<{ port: number; connection: Promise<Socket> }>;
  /** A private folder, the same throughout the run. */
  tempDir(): Promise<string>;
  /** A folder of the plugin's own that outlasts the run. Other runs, and other servers, may use it at the same time. If the user's cache cannot be written, it is a temporary one. */
  cacheDir(): Promise<string>;
  log(message: string): void;
  /** Tells the agent, in the next stop report. The same text is told once in a run. */
  warn(message: string): void;
  /** Tells the client about slow work, such as a build. */
  progress(message: string): void;
  /** Aborted when the run ends. */
  signal: AbortSignal;
}

export interface SpawnOptions {
  cwd?: string;
  /** The whole environment. The server's by default. */
  env?: Environment;
}

export interface RunOptions extends SpawnOptions {
  /** In milliseconds. Ten minutes by default. */
  timeout?: number;
}

export interface RunResult extends Exit {
  stdout: string;
  stderr: string;
}

/** One of the two is set. */
export interface Exit {
  exitCode?: number;
  signal?: string;
}

export interface Child {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once the process has ended and its output has arrived. */
  exited: Promise<Exit>;
  /** The end of its stderr so far. */
  lastWords(): string;
  /** Ends it and its descendants now. */
  kill(): void;
}
