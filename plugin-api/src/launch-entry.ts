/**
 * An entry of launch.json, with this system's block applied and its variables filled in. One that needs an editor, such
 * as `${command:name}`, is still there as text. The host reads these keys; any other is one of the plugin's options.
 */
export interface LaunchEntry {
  [key: string]: unknown;
  type?: unknown;
  /** `launch` or `attach`. An entry that only connects to a debug server is an `attach`, whatever it says. */
  request?: unknown;
  /** Set it to claim an entry whose `type` other plugins have too, or to `null` to leave it to them. Otherwise the program tells. */
  language?: unknown;
  /** Relative to the workspace. */
  program?: unknown;
  /** A shell line or a list of words, in place of `program` and `args`. */
  command?: unknown;
  /** As in `start_debugging`. */
  test?: unknown;
  /** A list, or one text to split. */
  args?: unknown;
  /** By default the workspace. */
  cwd?: unknown;
  /** A `null` unsets its variable. */
  env?: unknown;
  envFile?: unknown;
  /** Variables that both `env` and `envFile` override. */
  defaultEnv?: unknown;
  /** Whether `${NAME}` in the `envFile` stands for an earlier variable, one of `env`, or an inherited one. */
  expandsEnvFile?: unknown;
  /** The names of search paths, such as `PATH`, whose inherited value follows the one that the entry gives. */
  extendsVariables?: unknown;
  /** A file with the program's input, relative to `cwd`. */
  stdinFile?: unknown;
  host?: unknown;
  port?: unknown;
  processId?: unknown;
  /** In place of `processId`: the name of an executable that exactly one of the user's processes runs. */
  processName?: unknown;
  pathMappings?: unknown;
}

/** What an editor's extension could ask the editor. */
export interface Editor {
  /** The call's `scriptPath`. */
  openFile?: string;
  /** A JSON file that may have comments. It is empty if there is no such file. */
  readJson(file: string): Record<string, unknown>;
}
