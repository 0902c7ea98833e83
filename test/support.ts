import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TestContext } from 'node:test';
import { fileURLToPath } from 'node:url';
import { TestHost, type HostOptions, type Reply } from 'debugmcp-plugin-api/testing';

export { trackedFiles } from './setup/tracked-files.ts';

export const SERVER = fileURLToPath(new URL('../host/dist/debugmcp.js', import.meta.url));

/** A server that ends with the test. */
export async function startHost(t: TestContext, options: HostOptions = {}): Promise<TestHost> {
  const host = await TestHost.start(options);
  t.after(() => host.close());
  return host;
}

/** Writes a file, with the folders that it needs, and returns its path. */
export function write({ folder }: { folder: string }, name: string, content: string | Uint8Array): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function lines(...all: string[]): string {
  return `${all.join('\n')}\n`;
}

/** Variables as `{name: value}`. */
export function byName(variables: Reply[]): Record<string, string> {
  return Object.fromEntries(variables.map(({ name, value }) => [name, value]));
}

export function where({ location }: Reply): string {
  return `${location?.function}:${location?.line}`;
}
