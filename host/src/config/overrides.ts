export interface Flags {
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
    variable('MCP_WORKSPACE_ROOT', 'workspaceRoot'),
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

export function wordsOf(text = ''): string[] {
  return text.match(/[^\s,]+/g) ?? [];
}
