import { join } from 'node:path';
import { API_VERSION, messageOf, type Manifest } from 'debugmcp-plugin-api';
import { exports as resolveExports, type Package } from 'resolve.exports';
import satisfies from 'semver/functions/satisfies.js';
import { kindOf } from '../common/files.ts';
import { isRecord, readJson } from '../common/json.ts';
import { describeViolation, findViolation } from '../common/schema.ts';
import { brief } from '../common/text.ts';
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
    return {
      ...unread,
      refusal: `its package.json cannot be read (${brief(messageOf(error), 200)}). Install it again`,
    };
  }
  const { name, version, exports, main, debugmcp } = isRecord(content) ? content : ({} as Record<string, unknown>);
  const found = {
    ...unread,
    ...(typeof name === 'string' && { name }),
    ...(typeof version === 'string' && { version }),
    entry: exportedFile(exports) ?? (typeof main === 'string' ? main : unread.entry),
  };
  if (debugmcp === undefined) return { ...found, refusal: NO_MANIFEST };

  const violation = isBuiltIn ? undefined : findViolation(ManifestSchema, debugmcp);
  const manifest = violation ? undefined : (debugmcp as Manifest);
  // The version goes first: another major may shape its manifest differently.
  if (isRecord(debugmcp) && typeof debugmcp.api === 'string' && !satisfies(API_VERSION, debugmcp.api)) {
    const refusal = `it needs plugin API ${brief(debugmcp.api)}, and this debugmcp has ${API_VERSION}. Update the older one`;
    return { ...found, manifest, refusal };
  }
  return { ...found, manifest, refusal: violation && `in its manifest, ${describeViolation(violation)}` };
}

/** `import` can load a CommonJS file too. */
const CONDITIONS = ['node', 'import', 'require'];

function exportedFile(exports: unknown, conditions = CONDITIONS): string | undefined {
  try {
    return resolveExports({ name: 'plugin', exports } as Package, '.', { conditions, unsafe: true })?.[0];
  } catch {
    // Unlike Node, the library gives up when the branch of a matching condition has no match.
    return conditions.length > 0 ? exportedFile(exports, conditions.slice(1)) : undefined;
  }
}
