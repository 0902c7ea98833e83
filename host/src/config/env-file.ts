import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { settingsText, requireUnicode, unreadable } from './parse.ts';

/** The variables of a launch.json entry's `envFile`. With `inherited`, a `${NAME}` is an earlier one or one of those. */
export function readEnvFile(file: string, inherited?: NodeJS.ProcessEnv): Record<string, string> {
  try {
    const text = settingsText(readFileSync(file));
    const variables = requireUnicode(parseEnv(text) as Record<string, string>);
    return inherited ? expand(variables, text, inherited) : variables;
  } catch (error) {
    throw unreadable(file, '', error);
  }
}

function expand(variables: Record<string, string>, text: string, inherited: NodeJS.ProcessEnv): Record<string, string> {
  // The parser does not keep the file's order.
  const order = [...text.matchAll(/^\s*(?:export\s+)?([^\s=#]+)\s*=/gm)].map(([, name]) => name);
  const inOrder = Object.entries(variables).toSorted(([a], [b]) => order.lastIndexOf(a) - order.lastIndexOf(b));
  const done = new Map<string, string>();
  const valueOf = (_: string, name?: string): string => (name ? (done.get(name) ?? inherited[name] ?? '') : '$');
  for (const [name, value] of inOrder) done.set(name, value.replace(/\\\$|\$\{(\w+)\}/g, valueOf));
  return Object.fromEntries(done);
}
