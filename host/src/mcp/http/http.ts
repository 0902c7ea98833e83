import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIP, type AddressInfo } from 'node:net';
import { messageOf } from 'debugmcp-plugin-api';
import { log } from '../../common/log.ts';
import { VERSION } from '../../common/version.ts';
import type { Clients } from './clients.ts';
import { handleMcp } from './endpoint.ts';
import { authenticate, HttpError, requireAllowedHost, type Authentication } from './guard.ts';

export interface HttpSettings {
  bind: string;
  port: number;
  allowedHosts: string[];
  /** Absent when every caller is served. */
  authentication: Authentication | undefined;
}

export interface Listening {
  url: string;
  close(): Promise<void>;
}

/** So that a client whose machine went away is seen to have gone. */
const KEEP_ALIVE_MS = 30_000;

export async function serveHttp(clients: Clients, settings: HttpSettings): Promise<Listening> {
  const { bind, port } = settings;
  const handle = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { pathname } = new URL(request.url ?? '/', 'http://server');
    if (pathname === '/health' && request.method === 'GET') {
      const { address, port: actual } = server.address() as AddressInfo;
      const details = await checkCaller(request, settings).then(
        () => ({ version: VERSION, clients: summarize(clients) }),
        () => ({}),
      );
      return sendJson(response, 200, { status: 'ok', listening: { address, port: actual }, ...details });
    }
    await checkCaller(request, settings);
    if (pathname !== '/mcp') throw new HttpError(404, 'There is nothing here. MCP is served at /mcp.');
    await handleMcp(clients, request, response);
  };
  const server = createServer({ keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS }, (request, response) => {
    handle(request, response).catch((error: unknown) => sendError(response, error));
  });

  await once(server.listen(port, bind), 'listening').catch((error: unknown) => {
    throw new Error(
      `Cannot listen on ${bind}:${port} (${messageOf(error)}). Pick another --port, or 0 for a free one.`,
    );
  });
  return {
    url: `http://${isIP(bind) === 6 ? `[${bind}]` : bind}:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      server.close();
      await Promise.all(clients.all.map((client) => client.end()));
    },
  };
}

async function checkCaller(request: IncomingMessage, { allowedHosts, authentication }: HttpSettings): Promise<void> {
  requireAllowedHost(request, allowedHosts);
  if (authentication) await authenticate(request, authentication);
}

/** Never a client's id, which is all that it takes to act as that client. */
function summarize(clients: Clients): object[] {
  return clients.all.map(({ toolbox }) => ({
    sessions: toolbox.sessions.all.map(({ language, state }) => ({ language, state })),
  }));
}

function sendError(response: ServerResponse, error: unknown): void {
  const { status, message } =
    error instanceof HttpError ? error : new HttpError(500, 'The server failed; see its log.');
  log(status === 500 ? 'error' : 'warn', `HTTP ${status}: ${messageOf(error)}`);
  if (response.headersSent) return void response.destroy();
  if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
  // The rest of the body is not worth reading.
  response.setHeader('Connection', 'close');
  sendJson(response, status, { jsonrpc: '2.0', id: null, error: { code: -32000, message } });
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
}
