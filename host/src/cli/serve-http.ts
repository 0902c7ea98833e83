import { isIP } from 'node:net';
import { join } from 'node:path';
import { loadConfig } from '../config/config.ts';
import type { Flags } from '../config/overrides.ts';
import { userFolder } from '../config/own-folders.ts';
import { Clients } from '../mcp/http/clients.ts';
import { hostNameOf, isLoopback, type Authentication } from '../mcp/http/guard.ts';
import { serveHttp } from '../mcp/http/http.ts';
import { loadOrMakeToken } from '../mcp/http/token.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { prepareProcess, untilSignalled } from './process.ts';

export async function serveOverHttp(flags: Flags, given: { port?: string; noAuth?: boolean }): Promise<void> {
  const config = await loadConfig(flags);
  prepareProcess(config);
  // The programs that are debugged inherit this environment.
  delete process.env.DEBUG_MCP_HTTP_TOKEN;

  const port = Number(given.port ?? 3001);
  if (!/^\d+$/.test(given.port ?? '0') || port > 65_535)
    throw new Error(`--port ${given.port} is not a port. Give 0 to 65535.`);
  const bind = config.httpBind === 'localhost' ? '127.0.0.1' : config.httpBind;
  if (!isIP(bind)) throw new Error(`--bind ${bind} is not an IP address. Give one, or localhost.`);
  const allowedHosts = config.httpAllowedHosts.map((host) => {
    const name = hostNameOf(host);
    if (!name) throw new Error(`--allowed-host ${host} is not a host name. Give each name in full, with no wildcard.`);
    return name;
  });

  let authentication: Authentication | undefined;
  if (config.httpToken) authentication = { token: config.httpToken, exemptsSameUser: false };
  else if (!given.noAuth) authentication = { token: announceOwnToken(bind), exemptsSameUser: isLoopback(bind) };

  const timeouts = { streamLost: config.httpStreamLostSessionMs, idle: config.httpStaleSessionMs };
  const clients = new Clients(() => new Toolbox(flags, config), timeouts);
  const listening = await serveHttp(clients, { bind, port, allowedHosts, authentication });
  console.log(`debugmcp is listening on ${listening.url}`);
  await untilSignalled();
  await listening.close();
}

function announceOwnToken(bind: string): string {
  const file = join(userFolder(), 'http-token');
  const { token, unsaved } = loadOrMakeToken(file);
  console.log(unsaved ? `The token is for this run only, as it cannot be saved: ${unsaved}` : `Token file: ${file}`);
  // A caller outside this machine or container cannot read the file.
  if (unsaved || !isLoopback(bind)) console.log(`Bearer token: ${token}`);
  return token;
}
