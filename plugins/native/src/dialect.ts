/** How a language differs from plain C. */
export interface Dialect {
  /** The function that `stopOnEntry` stops in. `main` by default. */
  entry?: string;
  /** Starts the engine in the program's working directory, so that it finds source files there too. */
  loadsRelativeLibraries?: boolean;
  /** How to build with debug information, in a sentence. */
  rebuild?: string;
  /** The runtime's functions whose call is an exception, for each meaning of `breakOnExceptions`. */
  traps?: { uncaught?: string[]; all?: string[] };
  /** The runtime's functions that are called as a catch begins. A step that an exception overtakes ends after them. */
  catchers?: string[];
  /** Whether each fork of a launched program becomes a child session. */
  followsForks?: boolean;
  /** Matches a caller or the command line of a child process whose crash is expected, as in a death test. */
  crashesOnPurpose?: RegExp;
  /** An expression that reads `true` or `false`, for a breakpoint's condition. */
  toBoolean?: (condition: string) => string;
  /** Set if the `evaluate` of its Python refuses each call that would run the program's code, when it has no timeout. */
  evaluatesCalls?: boolean;
  /** Better words for a crash. `ignore` lets the program go on. */
  explain?(crash: Crash): { name: string; message: string } | 'ignore' | undefined;
  /** The source paths of the language's runtime, which stacks hide. Python must be able to read the pattern too. */
  internalCode?: RegExp;
  /** The source paths of other people's packages, which steps pass over. */
  libraryCode?: RegExp;
  /** The text of a Python module that knows the language's types. It may define what inspector/dialect.py does. */
  python?: string;
  /** More modules for that one to import, by name. */
  pythonModules?: Record<string, string>;
}

export interface Crash {
  /** One of these two is set. */
  signal?: string;
  trap?: string;
  /** What the agent is told, unless `explain` knows better. */
  name: string;
  message: string;
  /** Whether the program will catch it, so that only `breakOnExceptions: "all"` stops. */
  isCaught?: boolean;
  /** It counts as caught only if its message holds this. */
  expected?: string;
  /** The innermost functions of the thread. */
  callers: string[];
  /** The end of the program's stderr. Empty unless we launched it. */
  stderr: string;
}
