import { cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { realPath } from '../../common/files.ts';
import { isRecord, readJson } from '../../common/json.ts';
import { userPluginFolder } from '../../config/own-folders.ts';
import { isPackage, readPackage, type PluginPackage } from '../package.ts';

const TEN_MINUTES = { retries: 2400, factor: 1, minTimeout: 250 };

/** What was added to a plugin folder: npm's spec, by name. */
export function specsIn(folder: string): Record<string, unknown> {
  const content = isPackage(folder) ? readJson(join(folder, 'package.json')) : undefined;
  return isRecord(content) && isRecord(content.dependencies) ? content.dependencies : {};
}

export function installedIn(folder: string, name: string): PluginPackage {
  return { ...readPackage(join(folder, 'node_modules', name), name), name };
}

/** `change` works on a copy of the user's plugin folder, which takes the folder's place only if all goes well. */
export async function changeUserFolder<T>(change: (draft: string) => Promise<T>): Promise<T> {
  const folder = realPath(userPluginFolder());
  // Beside the folder, so that npm's relative paths to tarballs hold in both.
  const [draft, previous] = [`${folder}.draft`, `${folder}.previous`];
  const tidy = (): void => {
    if (!existsSync(folder) && existsSync(previous)) renameSync(previous, folder);
    for (const each of [draft, previous]) rmSync(each, { recursive: true, force: true });
  };

  mkdirSync(dirname(folder), { recursive: true });
  const unlock = await lock(folder, { realpath: false, retries: TEN_MINUTES });
  try {
    // An earlier run may have been killed halfway.
    tidy();
    mkdirSync(draft, { mode: statSync(folder, { throwIfNoEntry: false })?.mode });
    if (existsSync(folder)) cpSync(folder, draft, { recursive: true, verbatimSymlinks: true });
    if (!isPackage(draft)) writeFileSync(join(draft, 'package.json'), '{ "name": "plugins", "private": true }\n');
    const result = await change(draft);
    if (existsSync(folder)) renameSync(folder, previous);
    renameSync(draft, folder);
    return result;
  } finally {
    tidy();
    await unlock();
  }
}
