/**
 * An entry of launch.json, with this system's block applied and its variables filled in. One that needs an editor, such
 * as `${command:name}`, is still there as text. The host reads these keys; any other is one of the plugin's options.
 */
export interface LaunchEntry {
  [key: string]: unknown;
  type?: unknown;
  /** `launch` or `attach`. An entry that only connects to a debug server is an `attach`, whatever it says. */
  request?: unknown;
  /** Set it to claim an entry whose `type` other plugins have too. Otherwise the program tells. */
  language?: unknown;
  /** Relative to the workspace. */
  program?: unknown;
  /** A shell line, in place of `program` and `args`. */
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
  /** Whether `${NAME}` in the `envFile` stands for an earlier or an inherited variable. */
  expandsEnvFile?: unknown;
  host?: unknown;
  port?: unknown;
  processId?: unknown;
  pathMappings?: unknown;
}
