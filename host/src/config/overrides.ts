import { homedir } from 'node:os';
import { resolve } from 'node:path';

export interface Flags {
  /** No flag: the project that the client's roots name, where the server runs outside it. */
  clientProject?: string;
  config?: string;
  trustProject?: boolean;
  logLevel?: string;
  logFile?: string;
  mode?: string;
  tools?: string;
  bind?: string;
  allowedHost?: string[];
}

/** Settings from the environment and then from flags, each with its name as the user gave it. */
export function overridesOf(flags: Flags, env: NodeJS.ProcessEnv): [origin: string, setting: object][] {
  const asNumber = (text: string): unknown => (/^\d+$/.test(text) ? Number(text) : text);
  const variable = (name: string, key: string, read = (text: string): unknown => text): [string, string, unknown] => [
    name,
    key,
    env[name] ? read(env[name].trim()) : undefined,
  ];
  const all: [origin: string, key: string, value: unknown][] = [
    ['MCP_WORKSPACE_ROOT', 'workspaceRoot', workspaceIn(env)],
    variable('MCP_CLIENT_ROOT', 'clientRoot'),
    variable('DEBUG_MCP_LOG_LEVEL', 'logLevel'),
    variable('DEBUG_MCP_NO_REDACT', 'redact', (text) => !/^(1|true|yes)$/i.test(text)),
    variable('DEBUG_MCP_VARIABLE_ACCESS', 'variableAccess', (text) => text.toLowerCase()),
    variable('DEBUG_MCP_HTTP_TOKEN', 'httpToken'),
    variable('MCP_HTTP_BIND', 'httpBind'),
    variable('MCP_HTTP_ALLOWED_HOSTS', 'httpAllowedHosts', wordsOf),
    variable('MCP_HTTP_STREAM_LOST_SESSION_MS', 'httpStreamLostSessionMs', asNumber),
    variable('MCP_HTTP_STALE_SESSION_MS', 'httpStaleSessionMs', asNumber),
    ['--log-level', 'logLevel', flags.logLevel],
    ['--log-file', 'logFile', flags.logFile],
    ['--mode', 'mode', flags.mode],
    ['--tools', 'tools', flags.tools],
    ['--bind', 'httpBind', flags.bind],
    ['--allowed-host', 'httpAllowedHosts', flags.allowedHost],
  ];
  return all.filter(([, , value]) => value !== undefined).map(([origin, key, value]) => [origin, { [key]: value }]);
}

/** A client with no folder open leaves `${workspaceFolder}` as it is, and one may write the home folder as `~`. */
export function workspaceIn({ MCP_WORKSPACE_ROOT: given = '' }: NodeJS.ProcessEnv): string | undefined {
  const path = given.trim().replace(/^~(?=$|[\\/])/, () => homedir());
  return path && !/^\$\{\w+\}$/.test(path) ? resolve(path) : undefined;
}

/** Every variable that sets something, but for those of the HTTP server. */
export const OWN_VARIABLES = [
  'MCP_WORKSPACE_ROOT',
  'DEBUG_MCP_LOG_LEVEL',
  'DEBUG_MCP_NO_REDACT',
  'DEBUG_MCP_VARIABLE_ACCESS',
  'DEBUG_MCP_DISABLE_LANGUAGES',
  'XDG_CONFIG_HOME',
  'XDG_CACHE_HOME',
];

export function wordsOf(text = ''): string[] {
  return text.match(/[^\s,]+/g) ?? [];
}
