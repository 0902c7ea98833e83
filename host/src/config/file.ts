import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { DebugError } from 'debugmcp-plugin-api';
import { describeViolation, findViolation, type Violation } from '../common/schema.ts';
import type { ConfigSource } from './explorer.ts';
import { FIX_THE_FILE, placeIn, unreadable } from './parse.ts';
import { ConfigFile } from './schema.ts';

export interface LoadedFile {
  path: string;
  content: ConfigFile;
  /** Describes a problem with one of the file's keys, with the file and the line. */
  describe(violation: Violation): string;
}

/** Checks a config file. One that is code gets run, so the caller decides on trust first. */
export async function loadFile({ path, text, parsed, error }: ConfigSource): Promise<LoadedFile> {
  const fail = (cause: unknown): never => {
    throw unreadable(path, text, cause);
  };
  if (error) fail(error);
  const content = (parsed ? parsed.value : await importConfig(path, text).catch(fail)) ?? {};

  const describe = (violation: Violation): string => {
    const keys = violation.path.map((key) => (/^\d+$/.test(key) ? Number(key) : key));
    // A key that is missing has no line, so its parent's stands in.
    const offset = parsed?.offsetOf(keys) ?? parsed?.offsetOf(keys.slice(0, -1));
    return `${placeIn(path, text, offset)}: ${describeViolation(violation)}`;
  };
  const violation = findViolation(ConfigFile, content);
  if (violation) throw new DebugError('invalid_config', describe(violation), FIX_THE_FILE);
  return { path, content, describe };
}

async function importConfig(path: string, text: string): Promise<unknown> {
  if (path.endsWith('ts') && !('typescript' in process.features && process.features.typescript)) {
    throw new Error('a TypeScript config needs Node 22.18 or later. Use that, or a .js or .json config');
  }
  // Node keeps a module by its URL and, for CommonJS, by its path. An edit must get past both.
  delete createRequire(path).cache[path];
  const version = Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from(text))).toString('hex');
  const module = (await import(`${pathToFileURL(path).href}?${version}`)) as { default?: unknown };
  if (module.default === undefined) throw new Error('it has no default export');
  return module.default;
}
