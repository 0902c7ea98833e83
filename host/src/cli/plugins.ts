import { messageOf } from 'debugmcp-plugin-api';
import { loadConfig } from '../config/config.ts';
import { editPluginList } from '../config/edit.ts';
import { findUserSource } from '../config/explorer.ts';
import { loadFile } from '../config/file.ts';
import type { Flags } from '../config/overrides.ts';
import type { PluginEntry } from '../config/schema.ts';
import { discover } from '../plugins/discovery.ts';
import { install, uninstall } from '../plugins/install/install.ts';
import { covers, isPattern } from '../plugins/names.ts';
import { loadCatalog } from '../tools/toolbox.ts';
import { formatRows, pluginRows } from './plugin-rows.ts';

export async function list(flags: Flags, asJson: boolean): Promise<void> {
  const rows = pluginRows(await loadCatalog(flags));
  console.log(asJson ? JSON.stringify(rows, null, 2) : formatRows(rows));
}

export async function add(specs: string[], flags: Flags): Promise<void> {
  const { allowLists } = await loadConfig(flags);
  const added = await install(specs, allowLists).catch(nothingChanged);
  for (const { name, version } of added) {
    console.log(`Added ${name}@${version}.`);
    const chosen = await usersList();
    if (!chosen || chosen.entries.some((entry) => covers(specOf(entry), name))) continue;
    await editPluginList(chosen.file, chosen.entries.length, name);
    console.log(`Listed it in ${chosen.file}.`);
  }
  const rows = pluginRows(await loadCatalog(flags));
  for (const { name, origin, reason } of rows) {
    const isNew = origin === 'user' && added.some((each) => each.name === name);
    if (isNew && reason) console.log(`${name} is not in use here: ${reason}.`);
  }
}

export async function remove(names: string[], flags: Flags): Promise<void> {
  const config = await loadConfig(flags);
  for (const name of await uninstall(names).catch(nothingChanged)) {
    console.log(`Removed ${name}.`);
    const chosen = await usersList();
    const index = chosen?.entries.findIndex((entry) => !isPattern(specOf(entry)) && covers(specOf(entry), name)) ?? -1;
    const hasAnotherCopy = discover({ ...config, pluginLists: [] }).some((found) => found.name === name);
    if (!chosen || index < 0 || hasAnotherCopy) continue;
    if (typeof chosen.entries[index] === 'string') {
      await editPluginList(chosen.file, index, undefined);
      console.log(`Took it off the list in ${chosen.file}.`);
    } else console.log(`Its settings are still in ${chosen.file}. Delete them if it is not coming back.`);
  }
}

/** With a `plugins` list in the user's config, only what is on it loads. */
async function usersList(): Promise<{ file: string; entries: (string | PluginEntry)[] } | undefined> {
  const source = await findUserSource();
  const entries = source && (await loadFile(source)).content.plugins;
  return entries && { file: source.path, entries };
}

function specOf(entry: string | PluginEntry): string {
  return typeof entry === 'string' ? entry : entry.package;
}

function nothingChanged(error: unknown): never {
  throw new Error(`${messageOf(error)} Nothing was changed.`);
}
