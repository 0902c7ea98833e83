import { isUtf8 } from 'node:buffer';
import { accessSync, constants, readFileSync } from 'node:fs';
import { basename, extname, parse } from 'node:path';
import type { CosmiconfigResult, Loader } from 'cosmiconfig';
// The package's main entry runs a meta-config from the working folder, whether or not that is trusted.
import { Explorer, type Folder } from 'cosmiconfig/dist/Explorer.js';
import { upwardsFrom } from 'debugmcp-plugin-api';
import { kindOf } from '../common/files.ts';
import { isRecord, readJson } from '../common/json.ts';
import { userFolder } from './own-folders.ts';
import { parseJson, parseYaml, settingsText, unreadable, type Parsed } from './parse.ts';

/** A config file as it was read. None of it has run, and none of it is checked yet. */
export interface ConfigSource {
  path: string;
  text: string;
  /** Absent for a file that is code. */
  parsed?: Parsed;
  /** Why it could not be read. */
  error?: unknown;
}

const DATA_ENDINGS = ['.json', '.jsonc', '.yaml', '.yml'];
const CODE_ENDINGS = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts'];
const USER_FILES = DATA_ENDINGS.map((ending) => `config${ending}`);
const PROJECT_FILES = [
  ...['debugmcp.config', '.debugmcprc'].flatMap((stem) => [...DATA_ENDINGS, ...CODE_ENDINGS].map((end) => stem + end)),
  '.debugmcprc',
  'package.json',
];

export function isCode(path: string): boolean {
  return CODE_ENDINGS.includes(extname(path));
}

export function findUserSource(): Promise<ConfigSource | undefined> {
  return new ConfigExplorer(USER_FILES).search(userFolder()).then(sourceOf, failedSource);
}

/** The nearest project config at or above a folder. */
export function findProjectSource(start: string): Promise<ConfigSource | undefined> {
  const visible = upwardsFrom(start).find(kindOf) ?? start;
  return new ConfigExplorer(PROJECT_FILES, parse(start).root).search(visible).then(sourceOf, failedSource);
}

export async function readSource(path: string): Promise<ConfigSource> {
  const source = await new ConfigExplorer([])
    .load(path)
    .then(sourceOf, (error: unknown) => ({ path, text: '', error }));
  return source ?? { path, text: '', parsed: parseJson('') };
}

/** Cosmiconfig acts on an `$import` key in what a loader returns. The file's own keys lie deeper, out of its reach. */
function loader(parseText: (text: string, path: string) => Parsed | Promise<Parsed> | undefined): Loader {
  return async (path, asUtf8): Promise<ConfigSource> => {
    let text = '';
    try {
      // The text that cosmiconfig passes is wrong for a UTF-16 file, but a pipe cannot be read again.
      text = settingsText(kindOf(path) === 'file' ? fromFormat1(readFileSync(path)) : Buffer.from(asUtf8));
      return { path, text, parsed: await parseText(text, path) };
    } catch (error) {
      return { path, text, error };
    }
  };
}

/** Format 1 lets a config be saved as Windows-1252, and what users have stored must keep opening. */
function fromFormat1(bytes: Buffer): Buffer {
  const isUnicode = isUtf8(bytes) || ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
  return isUnicode ? bytes : Buffer.from(new TextDecoder('windows-1252').decode(bytes));
}

const json = loader((text, path) =>
  basename(path) === 'package.json' ? ownSection(parseJson(text)) : parseJson(text),
);
const LOADERS: Record<string, Loader> = {
  ...Object.fromEntries(CODE_ENDINGS.map((ending) => [ending, loader(() => undefined)])),
  '.json': json,
  '.jsonc': json,
  '.json5': json,
  noExt: loader((text) => (/^\s*[{/]/.test(text) ? parseJson(text) : parseYaml(text))),
  default: loader(parseYaml),
};

class ConfigExplorer extends Explorer {
  /** With a `stopDir`, a search goes upwards as far as that. */
  constructor(searchPlaces: string[], stopDir?: string) {
    super({
      moduleName: 'debugmcp',
      searchPlaces,
      searchStrategy: stopDir ? 'global' : 'none',
      stopDir,
      loaders: LOADERS,
      packageProp: [],
      transform: (result) => result,
    });
  }

  /** Left to itself, it would wait on a pipe of the right name, and pass over a config that it may not read. */
  protected override getSearchPlacesForDir(folder: Folder): string[] {
    if (folder.isGlobalConfig) return [];
    const file = super.getSearchPlacesForDir(folder, []).find(isConfig);
    if (file) accessSync(file, constants.R_OK);
    return file ? [file] : [];
  }
}

function sourceOf(result: CosmiconfigResult): ConfigSource | undefined {
  if (result?.isEmpty) return { path: result.filepath, text: '', parsed: parseJson('') };
  return result?.config as ConfigSource | undefined;
}

function failedSource(error: NodeJS.ErrnoException): ConfigSource | undefined {
  // There is no such folder to look into.
  if (error.syscall === 'stat') return undefined;
  if (!error.path) throw unreadable('A config file', '', error);
  return { path: error.path, text: '', error };
}

function isConfig(path: string): boolean {
  if (kindOf(path) !== 'file') return false;
  if (basename(path) !== 'package.json') return true;
  try {
    const content = readJson(path);
    const section = isRecord(content) ? content.debugmcp : undefined;
    // In a plugin's own package.json, the same key is its manifest.
    return section !== undefined && !(isRecord(section) && 'api' in section);
  } catch (error) {
    // A broken package.json is our business only if it seems to hold a config.
    return error instanceof SyntaxError && /"debugmcp"\s*:\s*\{/.test(readFileSync(path, 'utf8'));
  }
}

function ownSection({ value, offsetOf }: Parsed): Parsed {
  return { value: isRecord(value) ? value.debugmcp : undefined, offsetOf: (keys) => offsetOf(['debugmcp', ...keys]) };
}
