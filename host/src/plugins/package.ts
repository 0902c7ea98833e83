import { join } from 'node:path';
import { API_VERSION, messageOf, type Manifest } from 'debugmcp-plugin-api';
import satisfies from 'semver/functions/satisfies.js';
import { kindOf } from '../common/files.ts';
import { isRecord, readJson } from '../common/json.ts';
import { describeViolation, findViolation } from '../common/schema.ts';
import { ManifestSchema } from './manifest-schema.ts';

/** A plugin's package.json. Reading one runs nothing. */
export interface PluginPackage {
  name: string;
  version: string;
  folder: string;
  /** The file to import, relative to the folder. */
  entry: string;
  /** Absent when the package has no manifest that can be read. */
  manifest?: Manifest;
  /** Why this host cannot use it. */
  refusal?: string;
}

export const NO_MANIFEST = 'its package.json has no `debugmcp` manifest, so it is not a plugin';

export function isPackage(folder: string): boolean {
  return kindOf(join(folder, 'package.json')) === 'file';
}

/** A built-in plugin's manifest was checked by its tests, and checking it again would slow every start. */
export function readPackage(folder: string, fallbackName: string, isBuiltIn = false): PluginPackage {
  const unread = { name: fallbackName, version: '0.0.0', folder, entry: 'index.js' };
  let content: unknown;
  try {
    content = readJson(join(folder, 'package.json'));
  } catch (error) {
    return { ...unread, refusal: `its package.json cannot be read (${messageOf(error)}). Install it again` };
  }
  const { name, version, exports, main, debugmcp } = isRecord(content) ? content : ({} as Record<string, unknown>);
  const found = {
    ...unread,
    ...(typeof name === 'string' && { name }),
    ...(typeof version === 'string' && { version }),
    entry: exportedFile(exports) ?? exportedFile(main) ?? unread.entry,
  };
  if (debugmcp === undefined) return { ...found, refusal: NO_MANIFEST };

  const violation = isBuiltIn ? undefined : findViolation(ManifestSchema, debugmcp);
  const manifest = violation ? undefined : (debugmcp as Manifest);
  // The version goes first: another major may shape its manifest differently.
  if (isRecord(debugmcp) && typeof debugmcp.api === 'string' && !satisfies(API_VERSION, debugmcp.api)) {
    const refusal = `it needs plugin API ${debugmcp.api}, and this debugmcp has ${API_VERSION}. Update the older one`;
    return { ...found, manifest, refusal };
  }
  return { ...found, manifest, refusal: violation && `in its manifest, ${describeViolation(violation)}` };
}

function exportedFile(exports: unknown): string | undefined {
  if (typeof exports === 'string') return exports;
  if (!isRecord(exports)) return undefined;
  const matching = Object.keys(exports).filter((key) => ['.', 'node', 'import', 'require', 'default'].includes(key));
  return matching.map((key) => exportedFile(exports[key])).find(Boolean);
}
