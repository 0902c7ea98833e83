/** What is the same for a program and all its children. */
export interface SharedSettings {
  justMyCode: boolean;
  /** Unset, they go through promises only. */
  asyncStacks: boolean | undefined;
  autoAttachChildren: boolean;
  /** We did not start it, so its files may not be ours. */
  isAttached: boolean;
  /** The file whose tests are run. A test that fails stops the program, although its runner catches the error. */
  testFile?: string;
  warn: (message: string) => void;
}

/** One process or worker. */
export interface Settings extends SharedSettings {
  /** It is known to wait for a debugger. An attached target says so itself. */
  isWaiting: boolean;
  stopOnEntry: boolean;
  /** The script that it starts with, if known. */
  entry?: string;
  isWorker?: boolean;
  /** A command such as npm started it, and may go on after it. */
  hasLauncher?: boolean;
  /** Set under a command. `isTest` says that `node --test` started it, and `isUnderTest` that a test did. */
  command?: { isTest: boolean; isUnderTest: boolean };
  beforeRun?: () => Promise<void>;
  /** Holds the launch back until the program has started, and fails it if the program cannot. */
  awaitStart?: (started: Promise<void>) => Promise<void>;
}
