import type { Arguments, Dap, Environment } from 'debugmcp-plugin-api';

/** What the engine is to debug. */
export type Debuggee =
  | { kind: 'launch'; program: string; args: string[]; cwd: string; env: Record<string, string> }
  | { kind: 'core'; program: string; coreFile: string }
  /** One that `isHeld` is the run's own, and waits in the hook before its `main` or after a fork. */
  | { kind: 'pid'; program?: string; processId: number; isHeld?: boolean }
  | { kind: 'remote'; program?: string; host: string; port: number };

export type Move = 'continue' | 'next' | 'stepIn' | 'stepOut';

export type Order = { command: Move } & Arguments<'next'> & Pick<Arguments<'continue'>, 'resumeStep'>;

/** What differs between the engines, outside the inspector. */
export interface Driver {
  /** The engine's arguments, and its changes to the environment. */
  args: string[];
  env?: Environment;
  /** Once this settles, breakpoints can be set. */
  prepare(link: Link): Promise<void>;
  /** Lets a launched program run. Any other stays stopped. */
  begin(link: Link): Promise<void>;
  move(link: Link, order: Order): Promise<unknown>;
  pause(link: Link, args: Arguments<'pause'>): Promise<unknown>;
  /** A pause can be lost among the stops that the engine resumes from by itself. */
  losesPauses?: boolean;
  detach?(link: Link): Promise<unknown>;
  /** Of a program that is gone: whether the engine still takes it for paused, and will never tell of its end. */
  hasMissedEnd?(link: Link): Promise<boolean>;
}

export interface DriverConfig {
  debuggee: Debuggee;
  /** One line of Python that starts the inspector, given an expression for the engine's debugger object. */
  bootLine: (debuggerObject: string) => string;
  systemSymbols: boolean;
}

/** The two ways into a running engine. */
export interface Link {
  pid: number;
  /** The engine's own DAP. */
  stock: Dap;
  /** Settles on its `initialized` event. */
  initialized: Promise<void>;
  /** Our Python inside it. */
  inspector: Dap;
  /** Tells the host which process a launch has made. */
  onLaunched: (pid: number) => void;
}

/** Puts a question of yes or no to the inspector. */
export async function ask(inspector: Dap, question: string, args: object = {}): Promise<boolean> {
  return ((await inspector.request(question, args)) as { answer: boolean }).answer;
}
