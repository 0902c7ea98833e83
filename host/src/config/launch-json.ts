import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { DebugError, upwardsFrom } from 'debugmcp-plugin-api';
import { kindOf } from '../common/files.ts';
import { isRecord } from '../common/json.ts';
import { brief } from '../common/text.ts';
import { parseJson, settingsText, requireUnicode, unreadable } from './parse.ts';

export interface LaunchEntry {
  /** With this system's block applied, and variables filled in. */
  settings: Record<string, unknown>;
  workspace: string;
  /** Each variable that needs an editor, by the key that it is under. */
  unresolved: Map<string, string>;
}

const SYSTEMS: Record<string, string> = { win32: 'windows', darwin: 'osx', linux: 'linux' };

/** The entry of that name in the nearest `.vscode/launch.json` at or above these folders. */
export function readLaunchEntry(name: string, folders: string[]): LaunchEntry {
  const file = folders
    .flatMap(upwardsFrom)
    .map((folder) => join(folder, '.vscode', 'launch.json'))
    .find(kindOf);
  if (!file) {
    throw new DebugError(
      'file_not_found',
      `There is no .vscode/launch.json at or above ${brief(folders[0] ?? '', 200)}`,
      'Leave out `configuration`.',
    );
  }
  const { configurations, compounds } = readFile(file);
  const [entries = [], groups = []] = [configurations, compounds].map((list) =>
    Array.isArray(list) ? list.filter(isRecord) : [],
  );
  // An accent can be written in two ways that look alike.
  const isNamed = (each: Record<string, unknown>): boolean =>
    typeof each.name === 'string' && each.name.normalize() === name.normalize();
  const entry = entries.find(isNamed);
  try {
    // A name with lost bytes may be the one that was meant.
    requireUnicode(entry ?? { configurations: entries.map((each) => ({ name: each.name })) });
  } catch (error) {
    throw unreadable(file, '', error);
  }
  if (!entry) {
    const cause = groups.some(isNamed)
      ? `"${brief(name)}" is a compound, whose entries are started one by one`
      : `${file} has no entry "${brief(name)}"`;
    const known = entries.map((each) => brief(JSON.stringify(each.name) ?? 'one with no name')).join(', ') || 'none';
    throw new DebugError('invalid_argument', cause, `Its entries: ${known}.`);
  }

  const own = entry[SYSTEMS[process.platform] ?? ''];
  const general = Object.entries(entry).filter(([key]) => !Object.values(SYSTEMS).includes(key));
  const workspace = dirname(dirname(file));
  const unresolved = new Map<string, string>();
  const settings = Object.entries({ ...Object.fromEntries(general), ...(isRecord(own) && own) }).map(([key, value]) => [
    key,
    fill(value, workspace, (variable) => unresolved.set(key, brief(variable))),
  ]);
  return { settings: Object.fromEntries(settings) as Record<string, unknown>, workspace, unresolved };
}

function readFile(file: string): Record<string, unknown> {
  let text = '';
  try {
    text = settingsText(readFileSync(file));
    const { value } = parseJson(text);
    return isRecord(value) ? value : {};
  } catch (error) {
    throw unreadable(file, text, error);
  }
}

function fill(value: unknown, workspace: string, onUnknown: (variable: string) => void): unknown {
  if (Array.isArray(value)) return value.map((item) => fill(item, workspace, onUnknown));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, workspace, onUnknown)]));
  }
  if (typeof value !== 'string') return value;
  const known = new Map([
    ...['workspaceFolder', 'workspaceRoot', 'cwd', `workspaceFolder:${basename(workspace)}`].map(
      (name) => [name, workspace] as const,
    ),
    ['workspaceFolderBasename', basename(workspace)],
    ['userHome', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]);
  return value.replace(/\$\{([^{}]+)\}/g, (whole, name: string) => {
    const filled = name.startsWith('env:') ? (process.env[name.slice('env:'.length)] ?? '') : known.get(name);
    if (filled === undefined) onUnknown(whole);
    return filled ?? whole;
  });
}
