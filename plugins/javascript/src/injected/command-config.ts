/** The variable that tells the preload of a command's run. */
export const COMMAND_VARIABLE = 'DEBUGMCP_NODE_COMMAND';

/** Set for the processes that a test starts. */
export const UNDER_TEST_VARIABLE = 'DEBUGMCP_NODE_UNDER_TEST';

export interface CommandConfig {
  folder: string;
  socket: string;
  roots: string[];
}

/** In the run's folder: the files that have breakpoints, as JSON. */
export const BREAKPOINTS_FILE = 'breakpoints';

/** In the run's folder: it is there while a child of `node --test` is paused. */
export const PAUSED_FILE = 'paused';

/** What a process writes into the folder when it runs on without the debugger. */
export interface Skipped {
  name: string;
  pid: number;
  reason: string;
}

/** The first line on a relay's connection. Each later one is a message of the inspector's protocol. */
export interface Greeting {
  name: string;
  pid: number;
  /** The file that is about to run, if known. */
  entry?: string;
  /** 0 for the main thread. */
  threadId: number;
  /** `node --test` started it. */
  isTest: boolean;
  isUnderTest: boolean;
}

export interface RelayData {
  socket: string;
  greeting: Greeting;
  /** Holds a `GATE`. The program waits until it is `open`. */
  gate: Int32Array;
  /** Holds a `LINK`. It is one cell of a table that all threads of the process share. */
  link: Int32Array;
}

export const GATE = { starting: 0, connected: 1, open: 2 };
export const LINK = { closed: 0, open: 1, closing: 2 };

/** The name of a thread's `RunnerHooks` on Node's inspector binding. */
export const RUNNER_HOOKS = 'debugmcpRunner';

/** The name there of Node's own handler of uncaught errors, which the preload wraps. */
export const FATAL_HANDLER = 'debugmcpFatal';
