import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Beside the plugin's bundle: the scripts of src/injected, which run inside the program. */
export const INJECTED_FOLDER = fileURLToPath(new URL('injected/', import.meta.url));

export function injected(
  name: 'preload' | 'command' | 'typescript' | 'typescript-esm' | 'babel' | 'mocha' | 'recorder' | 'strip-types',
): string {
  return join(INJECTED_FOLDER, `${name}.cjs`);
}

/** The words in NODE_OPTIONS that load a script. */
export function requireFlag(name: 'preload' | 'command'): string {
  return `--require "${injected(name).replace(/["\\]/g, '\\$&')}"`;
}
