import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, parse, relative, sep } from 'node:path';
import { DebugError, upwardsFrom } from 'debugmcp-plugin-api';
import { kindOf } from '../common/files.ts';
import { isRecord } from '../common/json.ts';
import { brief } from '../common/text.ts';
import { parseJson, settingsText, requireUnicode, unreadable } from './parse.ts';

interface FilledEntry {
  /** With this system's block applied, and variables filled in. */
  settings: Record<string, unknown>;
  workspace: string;
  /** The variables that need an editor, as they are written. */
  unresolved: string[];
  /** What the variables for paths were filled with. */
  paths: string[];
  /** Whether any of them was about the open file. */
  usesFile: boolean;
}

const SYSTEMS: Record<string, string> = { win32: 'windows', darwin: 'osx', linux: 'linux' };

/** The entry of that name in the nearest `.vscode/launch.json` at or above these folders. `openFile` is its `${file}`. */
export function readLaunchEntry(name: string, folders: string[], openFile?: string): FilledEntry {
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
  const { configurations, compounds } = readJson(file);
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
  const known = variablesOf(workspace, openFile);
  const filled: FilledEntry = { settings: {}, workspace, unresolved: [], paths: [], usesFile: false };
  const valueOf = (whole: string, variable: string): string => {
    if (variable.startsWith('env:')) return process.env[variable.slice('env:'.length)] ?? '';
    if (variable.startsWith('config:')) {
      const setting = readJson(join(dirname(file), 'settings.json'))[variable.slice('config:'.length)];
      const isPlain = typeof setting === 'number' || (typeof setting === 'string' && !setting.includes('${config:'));
      if (isPlain) return String(fill(String(setting), valueOf));
    }
    const path = known.get(variable);
    if (path === undefined) filled.unresolved.push(whole);
    else filled.paths.push(path);
    filled.usesFile ||= path !== undefined && isFileVariable(whole);
    return path ?? whole;
  };
  const settings = { ...Object.fromEntries(general), ...(isRecord(own) && own) };
  filled.settings = fill(settings, valueOf) as Record<string, unknown>;
  return filled;
}

export function isFileVariable(written: string): boolean {
  return /^\$\{(file|relativeFile)/.test(written);
}

/** A file that an editor or one of its extensions reads, if it exists. */
export function readJson(file: string): Record<string, unknown> {
  if (!kindOf(file)) return {};
  let text = '';
  try {
    text = settingsText(readFileSync(file));
    const { value } = parseJson(text);
    return isRecord(value) ? value : {};
  } catch (error) {
    throw unreadable(file, text, error);
  }
}

function fill(value: unknown, valueOf: (whole: string, variable: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => fill(item, valueOf));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [fill(key, valueOf), fill(item, valueOf)]));
  }
  return typeof value === 'string' ? withOwnSeparators(value).replace(/\$\{([^{}]+)\}/g, valueOf) : value;
}

/** An entry that was written on Windows has paths such as `${workspaceFolder}\app.js`. */
function withOwnSeparators(text: string): string {
  const isPath = /^\$\{(workspaceFolder|workspaceRoot|fileDirname)\}\\[^\s"']/.test(text);
  return isPath ? text.replaceAll('\\', sep) : text;
}

function variablesOf(workspace: string, file: string | undefined): Map<string, string> {
  const name = basename(workspace);
  const general = {
    workspaceFolder: workspace,
    workspaceRoot: workspace,
    cwd: workspace,
    [`workspaceFolder:${name}`]: workspace,
    workspaceFolderBasename: name,
    workspaceRootFolderName: name,
    userHome: homedir(),
    pathSeparator: sep,
    '/': sep,
  };
  if (!file) return new Map(Object.entries(general));
  // A `scriptPath` may be a package's folder.
  const folder = kindOf(file) === 'folder' ? file : dirname(file);
  const ofFile = {
    file,
    fileWorkspaceFolder: workspace,
    relativeFile: relative(workspace, file),
    relativeFileDirname: relative(workspace, folder) || '.',
    fileBasename: basename(file),
    fileBasenameNoExtension: parse(file).name,
    fileExtname: parse(file).ext,
    fileDirname: folder,
    fileDirnameBasename: basename(folder),
  };
  return new Map(Object.entries({ ...general, ...ofFile }));
}
