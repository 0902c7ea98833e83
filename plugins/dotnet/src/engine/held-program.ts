import type { Child, Context, LaunchRequest } from 'debugmcp-plugin-api';
import { removeFiles, runtimeFiles, SWITCHES_DEBUGGING_OFF } from './runtime-files.ts';

/** The shell stops itself, and becomes the program when the engine, ready to catch the runtime, lets it go on. */
const HOLD = 'kill -STOP $$; exec "$@"';
/** A shell sets these for what it runs. */
const SET_BY_SHELL = ['PWD', 'OLDPWD', 'SHLVL', '_'];

/** Starts the process that will run a command. It is the host's child, so its streams and exit status are its own. */
export async function startHeld(
  command: string[],
  { cwd, env: given }: LaunchRequest,
  context: Context,
): Promise<Child> {
  const variables = Object.entries(given).filter(([, value]) => value !== undefined);
  const env = Object.fromEntries(variables.filter(([name]) => !SWITCHES_DEBUGGING_OFF.test(name)));
  // A shell drops names such as Logging__LogLevel__Microsoft.Hosting, so `env` sets those again.
  const changed = variables.filter(([name]) => !/^[a-z_]\w*$/i.test(name) || SET_BY_SHELL.includes(name));
  const unset = SET_BY_SHELL.flatMap((name) => ['-u', name]);
  const settings = changed.map(([name, value]) => `${name}=${value}`);
  // `env` would take such a path for one more setting.
  const restore = command[0]?.includes('=') ? [] : ['/usr/bin/env', ...unset, '--', ...settings];
  const program = await context.spawn('/bin/sh', ['-c', HOLD, 'sh', ...restore, ...command], { cwd, env });

  const leftovers = runtimeFiles(program.pid, env.TMPDIR).all;
  void program.exited.then(() => removeFiles(leftovers));
  return program;
}
