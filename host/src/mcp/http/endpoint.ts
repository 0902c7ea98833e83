import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import type { Clients } from './clients.ts';
import { HttpError } from './guard.ts';

const MAX_BODY_BYTES = 4 * 1024 * 1024;

/** Passes a Streamable HTTP request to its client's transport. An `initialize` makes a new client. */
export async function handleMcp(clients: Clients, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = request.method === 'POST' ? await readJson(request) : undefined;
  const known = request.headers['mcp-session-id'];
  if (!known && !isInitializeRequest(body))
    throw new HttpError(400, 'Send `initialize` first, and its Mcp-Session-Id after.');

  const id = randomUUID();
  const client = known
    ? clients.get(known)
    : await clients.add(id, new StreamableHTTPServerTransport({ sessionIdGenerator: () => id }));
  client.track(response, request.method === 'GET');
  if (request.method === 'DELETE') return client.end().then(() => void response.writeHead(200).end());
  await client.transport.handleRequest(request, response, body);
  // Its `initialize` was refused, so nobody has its id.
  if (!client.transport.sessionId) await client.end();
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  const tooLarge = new HttpError(413, 'The body is over 4 MiB. Put large input in a file.');
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BODY_BYTES) throw tooLarge;
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    throw new HttpError(400, 'The body is not JSON.');
  }
}
