// Windows takes `Path` and `PATH` for one variable. There, every name is in upper case until a process starts.
import type { Environment } from 'debugmcp-plugin-api';

/** How each name was first written, which is how a program should see it. */
const spellings = new Map<string, string>();

/** A later layer's variable replaces an earlier one's. One without a value is unset. */
export function mergeEnvironments(...layers: (Environment | undefined)[]): Environment {
  return Object.fromEntries(
    layers.flatMap((layer) => Object.entries(layer ?? {}).map(([name, value]) => [variableKey(name), value])),
  );
}

/** What a variable goes by in a merged environment. */
export function variableKey(name: string): string {
  if (process.platform !== 'win32') return name;
  const key = name.toUpperCase();
  if (!spellings.has(key)) spellings.set(key, name);
  return key;
}

/** For a new process: each variable once, under its first spelling. */
export function asSpelled(env: Environment): Environment {
  return Object.fromEntries(
    Object.entries(mergeEnvironments(env)).map(([key, value]) => [spellings.get(key) ?? key, value]),
  );
}
