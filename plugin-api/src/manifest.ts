/** The `debugmcp` key of a plugin's package.json. The host reads it without running the plugin. */
export interface Manifest {
  /** The versions of this contract that the plugin works with, as a semver range. */
  api: string;
  language: string;
  displayName?: string;
  aliases?: string[];
  /** File endings, with their dot, that choose this plugin when a call names no language. */
  extensions?: string[];
  /** Names on a `#!` line that choose this plugin, without their version. */
  interpreters?: string[];
  /** The `type` values of launch.json entries that belong to this plugin. */
  launchTypes?: string[];
  /** What keys of those entries mean, where that is another of the host's or the plugin's, such as `{"script": "program"}`. */
  launchKeys?: Record<string, string>;
  /** What starts a comment that runs to the end of the line. A `statement` is not looked for in one. */
  lineComments?: string[];
  /** Each text that ends a line, as the engine counts lines. By default only a line feed, with any carriage return before it. */
  lineEnds?: string[];
  /** With no `cwd` given, a program runs in the nearest folder above it that has one of these files. */
  rootMarkers?: string[];
  /** More such files, for a test only. */
  testRootMarkers?: string[];
  /** The environment variables that its toolchain reads. `setup` lists them for a client that passes on no others. */
  variables?: string[];
  /** How a user starts a program for attaching, in a sentence. It ends the error of a failed attach. */
  attachHint?: string;
  /** Whether the plugin has an `attach` hook. */
  attach?: boolean;
  /** Whether the plugin has a `catchProcesses` hook. */
  catchesProcesses?: boolean;
  /** Whether the plugin has a `recorder`. */
  records?: boolean;
  /** Whether the plugin has a `recognize` hook. */
  recognizes?: boolean;
  /** Whether `launch` serves a request's `test`. */
  runsTests?: boolean;
  /** Whether the engine honours a breakpoint's `suspendPolicy`. */
  suspendsThreads?: boolean;
  /** The path, inside the package, of the JSON Schema for the plugin's options. Mark one that runs a command `runsCode`. */
  options?: string;
  /** A tiny program for `debugmcp doctor --live`: the text of each file by its name. The first is launched, and stops at `line`. */
  liveCheck?: { files: Record<string, string>; line: number };
  tools?: ManifestTool[];
  expressionRules?: ExpressionRules;
}

/** How risky an expression is, for a user who wants to approve them. Lists are words or operators, joined by spaces. */
export interface ExpressionRules {
  /** Functions that only read. An assignment operator here is a comparison. */
  safe?: string;
  /** What changes the program, or runs other code. */
  high?: string;
  /** Functions and modules that reach files, processes or the network. */
  critical?: string;
  /** A pattern for an expression that has a string with code in it. */
  interpolation?: string;
  /** A pattern for an expression that runs a command by its syntax alone. */
  command?: string;
  /** `f(key=1)` assigns nothing. */
  keywordArguments?: boolean;
  callsWithoutParentheses?: boolean;
  /** Parentheses only group and index. */
  noCalls?: boolean;
  ignoresCase?: boolean;
}

/** An extra MCP tool. The host sends a call to the engine as a DAP request of the same name. */
export interface ManifestTool {
  name: string;
  description: string;
  inputSchema: { type: 'object'; properties?: Record<string, object>; required?: string[] };
  changesProgram: boolean;
}
