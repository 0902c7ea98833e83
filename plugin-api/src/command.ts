import type { Environment } from './context.ts';
import type { KnownBreakpoint } from './dap/rules.ts';
import type { Events } from './plan.ts';

/** A command that the host is about to run. Any process under it, at any depth, may be of the plugin's language. */
export interface CommandRequest {
  cwd: string;
  /** The command's environment, without any plugin's changes. */
  env: Environment;
  /** The user's code lies under these folders, less those of dependencies. */
  roots: string[];
}

export interface CatchRequest extends CommandRequest {
  /** Stop the next process that is offered at its entry. It turns false once one has been offered. */
  readonly stopOnEntry: boolean;
  justMyCode: boolean;
  /** Whether stdin stays open. A prompt should then not be held back in a buffer. */
  interactive?: boolean;
  /** The files that have breakpoints now. A process that runs one of them is wanted, wherever the file lies. */
  breakpointFiles: () => string[];
  /** Those that a process would start with now. */
  breakpoints: () => KnownBreakpoint[];
  /** Hands over a process that runs the user's code and waits for a debugger. It becomes a child session. */
  offer: (process: Events['child']) => void;
  /** Tells of a process that runs without the debugger. `reason` is such as "it has no debug information". */
  skip: (process: { name: string; pid?: number; reason: string }) => void;
}

/** How a plugin gets into the processes of a command. */
export interface EnvironmentHook {
  /** Variables of the plugin's own. */
  set?: Record<string, string>;
  /**
   * Entries for variables that the user may set too, such as a search path. Each goes before the user's value. On Linux
   * with a C compiler, it is put back into any process whose parent has replaced the variable.
   */
  prepend?: { name: string; value: string; separator: string }[];
}
