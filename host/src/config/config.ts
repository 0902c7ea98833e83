import { dirname, resolve } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import { realPath } from '../common/files.ts';
import type { LogLevel } from '../common/log.ts';
import { findViolation, type Violation } from '../common/schema.ts';
import { brief } from '../common/text.ts';
import { findProjectSource, findUserSource, isCode, readSource } from './explorer.ts';
import { loadFile, type LoadedFile } from './file.ts';
import { overridesOf, wordsOf, workspaceIn, type Flags } from './overrides.ts';
import { POLICY_KEYS, resolvePolicy, type Policy } from './policy.ts';
import { ConfigFile, type PluginEntry } from './schema.ts';
import { isTrusted, trustCommand } from './trust.ts';

/** A folder that plugins can come from, and whether its code may run. */
export interface ConfigRoot {
  folder: string;
  trusted: boolean;
}

export interface PluginChoice extends PluginEntry {
  root: ConfigRoot;
  /** Describes a problem with a key of this entry, with its file and line. */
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
  requested: Partial<Policy>;
}

/** An untrusted project may only choose among plugins from elsewhere, and tighten. */
const KEYS_WITHOUT_TRUST = new Set(['$schema', 'plugins', 'allowedPlugins', 'disableLanguages', ...POLICY_KEYS]);

/** Later wins: the user's file, the project's, `--config`, the environment, flags. */
export async function loadConfig(flags: Flags): Promise<Config> {
  const namedFile = flags.config && realPath(resolve(flags.config));
  const start = workspaceIn(process.env) ?? flags.clientProject ?? process.cwd();
  const [userSource, inWorkspace] = await Promise.all([findUserSource(), findProjectSource(start)]);
  const projectSource = inWorkspace ?? (start === process.cwd() ? undefined : await findProjectSource(process.cwd()));
  const projectFile = projectSource?.path;
  const folder = projectFile ? dirname(projectFile) : start;
  const isNamed = projectFile !== undefined && realPath(projectFile) === namedFile;
  const config: Draft = {
    requested: {},
    files: [],
    project: { folder, trusted: Boolean(flags.trustProject) || isNamed || isTrusted(folder) },
    pluginLists: [],
    allowLists: [],
    disableLanguages: [],
    waitingForTrust: [],
    hookTimeout: 30_000,
    workspaceRoot: start,
    tools: 'all',
    httpBind: '127.0.0.1',
    httpAllowedHosts: [],
    httpStreamLostSessionMs: 2 * 60_000,
    httpStaleSessionMs: 30 * 60_000,
  };

  if (userSource) applyFile(config, await loadFile(userSource), true);
  if (projectSource && !isNamed) {
    if (isCode(projectSource.path) && !config.project.trusted) config.waitingForTrust.push(projectSource.path);
    else applyFile(config, await loadFile(projectSource), config.project.trusted);
  }
  if (namedFile) applyFile(config, await loadFile(await readSource(namedFile)), true);

  for (const [origin, setting] of overridesOf(flags, process.env)) applyOverride(config, origin, setting);
  config.disableLanguages.push(...wordsOf(process.env.DEBUG_MCP_DISABLE_LANGUAGES));
  const { policy, refused } = resolvePolicy(config, config.requested);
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
  config.disableLanguages.push(...disableLanguages.flatMap(wordsOf));
  if (allowedPlugins) {
    config.allowLists = [...(trusted ? [] : config.allowLists), { file: file.path, entries: allowedPlugins }];
  }
  if (trusted) applySettings(config, settings, root.folder);
  else {
    config.requested = settings;
    const held = Object.keys(file.content).filter((key) => !KEYS_WITHOUT_TRUST.has(key));
    config.waitingForTrust.push(...held.map((key) => `\`${key}\` in ${file.path}`));
  }

  const choices = plugins?.map((listed, index): PluginChoice => {
    const entry = typeof listed === 'string' ? { package: listed } : listed;
    if (entry.options && !trusted)
      config.waitingForTrust.push(`the options of ${brief(entry.package)} in ${file.path}`);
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
  if (violation) throw new DebugError('invalid_config', `${origin} ${violation.problem}`, 'Change it, and restart.');
  applySettings(config, setting, process.cwd());
}

function applySettings(config: Draft, settings: Partial<Settings & Policy>, base: string): void {
  const { workspaceRoot, logFile } = settings;
  Object.assign(config, settings);
  for (const key of Object.keys(settings)) delete config.requested[key as keyof Policy];
  if (workspaceRoot !== undefined) config.workspaceRoot = resolve(base, workspaceRoot);
  if (logFile) config.logFile = resolve(base, logFile);
}
