import { dirname, resolve } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import { realPath } from '../common/files.ts';
import type { LogLevel } from '../common/log.ts';
import { findViolation, type Violation } from '../common/schema.ts';
import { isCode, loadFile, type LoadedFile } from './file.ts';
import { overridesOf, wordsOf, type Flags } from './overrides.ts';
import { findProjectFile, findUserFile } from './places.ts';
import { POLICY_KEYS, settlePolicy, type Policy } from './policy.ts';
import { ConfigFile, type PluginEntry } from './schema.ts';
import { isTrusted, trustCommand } from './trust.ts';

/** A folder that plugins can come from, and whether its code may run. */
export interface ConfigRoot {
  folder: string;
  trusted: boolean;
}

export interface PluginChoice extends PluginEntry {
  root: ConfigRoot;
  /** Words a problem with a key of this entry, with its file and line. */
  describe(violation: Violation): string;
}

/** One file's `allowedPlugins`. */
export interface AllowList {
  file: string;
  entries: string[];
}

export interface Config extends Settings {
  files: string[];
  policy: Policy;
  project: ConfigRoot;
  /** The `plugins` list of each file that has one. The last chooses, and each can give options. */
  pluginLists: PluginChoice[][];
  /** A plugin that is not built in must be on every one of these. */
  allowLists: AllowList[];
  disableLanguages: string[];
  /** What the project asked for and does not get until it is trusted. */
  waitingForTrust: string[];
}

interface Settings {
  hookTimeout: number;
  workspaceRoot: string;
  /** The client's path for `workspaceRoot`, which may be of another system. */
  clientRoot?: string;
  logLevel?: LogLevel;
  logFile?: string;
  tools: 'all' | 'core';
  httpBind: string;
  httpAllowedHosts: string[];
  httpToken?: string;
  httpStreamLostSessionMs: number;
  httpStaleSessionMs: number;
}

/** A config while its sources are read. */
interface Draft extends Omit<Config, 'policy'>, Partial<Policy> {
  /** What an untrusted project asks of the policy. */
  wished: Partial<Policy>;
}

/** An untrusted project may only choose among plugins from elsewhere, and tighten. */
const KEYS_WITHOUT_TRUST = new Set(['$schema', 'plugins', 'allowedPlugins', 'disableLanguages', ...POLICY_KEYS]);

/** Later wins: the user's file, the project's, `--config`, the environment, flags. */
export async function loadConfig(flags: Flags): Promise<Config> {
  const namedFile = flags.config && realPath(resolve(flags.config));
  const projectFile = findProjectFile(process.cwd());
  const folder = projectFile ? dirname(projectFile) : process.cwd();
  const isNamed = projectFile !== undefined && realPath(projectFile) === namedFile;
  const config: Draft = {
    wished: {},
    files: [],
    project: { folder, trusted: Boolean(flags.trustProject) || isNamed || isTrusted(folder) },
    pluginLists: [],
    allowLists: [],
    disableLanguages: [],
    waitingForTrust: [],
    hookTimeout: 30_000,
    workspaceRoot: process.cwd(),
    tools: 'all',
    httpBind: '127.0.0.1',
    httpAllowedHosts: [],
    httpStreamLostSessionMs: 2 * 60_000,
    httpStaleSessionMs: 30 * 60_000,
  };

  const userFile = findUserFile();
  if (userFile) applyFile(config, await loadFile(userFile), true);
  if (projectFile && !isNamed) {
    if (isCode(projectFile) && !config.project.trusted) config.waitingForTrust.push(projectFile);
    else applyFile(config, await loadFile(projectFile), config.project.trusted);
  }
  if (namedFile) applyFile(config, await loadFile(namedFile), true);

  for (const [origin, setting] of overridesOf(flags, process.env)) applyOverride(config, origin, setting);
  config.disableLanguages.push(...wordsOf(process.env.DEBUG_MCP_DISABLE_LANGUAGES));
  const { policy, refused } = settlePolicy(config, config.wished);
  config.waitingForTrust.push(...refused.map((key) => `\`${key}\` in ${projectFile}`));
  return { ...config, policy };
}

/** One sentence on what trust would add, and the command that grants it. */
export function describeWaiting(project: ConfigRoot, waiting: string[]): string {
  return `Waiting for trust: ${waiting.join('; ')}. The user can grant it with: ${trustCommand(project.folder)}`;
}

function applyFile(config: Draft, file: LoadedFile, trusted: boolean): void {
  const { plugins, allowedPlugins, disableLanguages = [], ...settings } = file.content;
  const root = { folder: dirname(file.path), trusted };
  config.files.push(file.path);
  config.disableLanguages.push(...disableLanguages);
  if (allowedPlugins) {
    config.allowLists = [...(trusted ? [] : config.allowLists), { file: file.path, entries: allowedPlugins }];
  }
  if (trusted) applySettings(config, settings, root.folder);
  else {
    config.wished = settings;
    const held = Object.keys(file.content).filter((key) => !KEYS_WITHOUT_TRUST.has(key));
    config.waitingForTrust.push(...held.map((key) => `\`${key}\` in ${file.path}`));
  }

  const choices = plugins?.map((listed, index): PluginChoice => {
    const entry = typeof listed === 'string' ? { package: listed } : listed;
    if (entry.options && !trusted) config.waitingForTrust.push(`the options of ${entry.package} in ${file.path}`);
    return {
      ...entry,
      options: trusted ? entry.options : undefined,
      root,
      describe: ({ path, problem }) => file.describe({ path: ['plugins', String(index), ...path], problem }),
    };
  });
  if (choices) config.pluginLists.push(choices);
}

function applyOverride(config: Draft, origin: string, setting: object): void {
  const violation = findViolation(ConfigFile, setting);
  if (violation) throw new DebugError('invalid_config', `${origin} ${violation.problem}. Restart with it mended.`);
  applySettings(config, setting, process.cwd());
}

function applySettings(config: Draft, settings: Partial<Settings & Policy>, base: string): void {
  const { workspaceRoot, logFile } = settings;
  Object.assign(config, settings);
  for (const key of Object.keys(settings)) delete config.wished[key as keyof Policy];
  if (workspaceRoot !== undefined) config.workspaceRoot = resolve(base, workspaceRoot);
  if (logFile) config.logFile = resolve(base, logFile);
}
