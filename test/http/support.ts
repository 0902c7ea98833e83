import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Target } from 'debugmcp-plugin-api/testing';
import { SERVER } from '../support.ts';

export const INITIALIZE = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } },
};

export const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };

export const ONLY_LINUX = { skip: process.platform !== 'linux' && 'Only Linux says whose a connection is' };
export const NEEDS_ROOT = { skip: ONLY_LINUX.skip || (process.geteuid() !== 0 && 'Only root can become another user') };

/** What a script prints when it runs under a user id that owns nothing here. */
export async function asAnotherUser(script) {
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', `process.setuid(54321); ${script}`]);
  return stdout.trim();
}

/** The built server on a free port. */
export async function listen(t, args = ['http'], env = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'debugmcp-test-'));
  const command = {
    command: process.execPath,
    args: [SERVER, ...args, '--port', '0'],
    env: { XDG_CONFIG_HOME: folder, ...env },
  };
  const server = new Target(command, folder);
  t.after(async () => {
    await server.kill();
    rmSync(folder, { recursive: true });
  });
  const [, address] = await server.prints(/listening on (\S+)\n/);
  const url = new URL(address.replace('0.0.0.0', '127.0.0.1'));

  const send = (body, headers = {}, { method = body ? 'POST' : 'GET', path = url.pathname } = {}) =>
    new Promise((resolve, reject) => {
      const all = { ...POST_HEADERS, ...headers };
      request(new URL(path, url), { method, headers: all, agent: false }, (response) => {
        text(response).then(
          (content) => resolve({ status: response.statusCode, headers: response.headers, content }),
          reject,
        );
      })
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });

  const connect = async (headers = {}) => {
    const client = new Client({ name: 'test', version: '1' });
    const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers } });
    await client.connect(transport);
    t.after(() => client.close());
    const call = async (name, given = {}) =>
      JSON.parse((await client.callTool({ name, arguments: given })).content[0].text);
    return { client, transport, call };
  };
  return { server, folder, url, send, connect };
}
