/** These only start the program that is meant. */
export const LAUNCHERS =
  /[\\/](np[mx]-cli\.js|npm-prefix\.js|(yarn|pnp[mx]|corepack)(-[\d.]+)?\.[cm]?js|tsx[\\/]dist[\\/]cli\.mjs|cross-env(-shell)?\.js)$/;

/** The script that the main thread starts with. */
export function findEntry(): string | undefined {
  try {
    const evaluates = process.execArgv.some((each) => /^(-e|-p|-pe|--eval|--print|--test)(=|$)/.test(each));
    return evaluates || !process.argv[1] ? undefined : require.resolve(process.argv[1]);
  } catch {
    return undefined;
  }
}

/** On Windows, Node names a file in whatever case it was asked for. */
export function comparable(path: string): string {
  return process.platform === 'win32' ? path.toLowerCase() : path;
}

/** One of Node's bindings, without the warning that `--pending-deprecation` would print. */
export function nodeBinding(name: string): object {
  const internals = process as unknown as { binding(name: string): object; noDeprecation?: boolean };
  const isMuted = internals.noDeprecation;
  if (!isMuted) internals.noDeprecation = true;
  try {
    return internals.binding(name);
  } finally {
    if (!isMuted) delete internals.noDeprecation;
  }
}
