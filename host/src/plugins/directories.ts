import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { upwardsFrom } from 'debugmcp-plugin-api';
import { realPath } from '../common/files.ts';
import type { ConfigRoot } from '../config/config.ts';
import { userPluginFolder } from '../config/own-folders.ts';

/** Nearest to the user first. */
export const ORIGINS = ['path', 'project', 'user', 'beside the host', 'built-in'] as const;

export type Origin = (typeof ORIGINS)[number];

/** A folder of packages, laid out as node_modules is. */
export interface PluginDirectory {
  folder: string;
  origin: Origin;
  trusted: boolean;
}

/** Every file of the built host lies in this one folder. */
const HOST_FOLDER = dirname(fileURLToPath(import.meta.url));

/** Where a name is looked for, in order. */
export function pluginDirectories(root: ConfigRoot): PluginDirectory[] {
  const besideHost = upwardsFrom(HOST_FOLDER).flatMap((folder) => {
    // pnpm keeps the real files in its .pnpm folder, which for a global install lies beside node_modules.
    if (basename(folder) === '.pnpm') return [join(dirname(folder), 'node_modules')];
    return basename(folder) === 'node_modules' ? [folder] : [];
  });
  const besideConfig = upwardsFrom(root.folder).map((folder) => join(folder, 'node_modules'));
  return [
    // A project that the host itself is installed in has had its code run already.
    ...besideConfig.map((folder) =>
      directory(folder, 'project', root.trusted || besideHost.includes(realPath(folder))),
    ),
    directory(join(userPluginFolder(), 'node_modules'), 'user'),
    ...besideHost.map((folder) => directory(folder, 'beside the host')),
    directory(join(HOST_FOLDER, 'plugins'), 'built-in'),
  ];
}

export function packagesIn({ folder }: PluginDirectory): string[] {
  return entriesOf(folder).flatMap((name) =>
    name.startsWith('@') ? entriesOf(join(folder, name)).map((scoped) => `${name}/${scoped}`) : [name],
  );
}

function directory(folder: string, origin: Origin, trusted = true): PluginDirectory {
  return { folder, origin, trusted };
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
