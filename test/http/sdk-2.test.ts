import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { npmPackages } from '../setup/toolchains.ts';
import { byName, SERVER, write } from '../support.ts';
import { listen } from './support.ts';

const installed = await npmPackages('mcp-client-2', ['@modelcontextprotocol/client@2.6.0']);
const load = (file) => import(pathToFileURL(join(installed, 'node_modules/@modelcontextprotocol/client', file)).href);
const { Client, StreamableHTTPClientTransport } = await load('dist/index.mjs');
const { StdioClientTransport } = await load('dist/stdio.mjs');

const TRANSPORTS = {
  stdio: ({ folder }) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [SERVER],
      cwd: folder,
      env: { XDG_CONFIG_HOME: folder },
    }),
  HTTP: ({ url }) => new StreamableHTTPClientTransport(url),
};

for (const [name, transportTo] of Object.entries(TRANSPORTS)) {
  // With `auto`, the client first tries a protocol version that the 1.x SDK does not have.
  for (const mode of [undefined, 'auto']) {
    test(`a client on the 2.x SDK debugs over ${name}, with ${mode ?? 'default'} version negotiation`, async (t) => {
      const site = await listen(t);
      const client = new Client({ name: 'test', version: '1' }, mode && { versionNegotiation: { mode } });
      await client.connect(transportTo(site));
      try {
        assert.ok((await client.listTools()).tools.some((tool) => tool.name === 'start_debugging'));
        const scriptPath = write(site, 'a.cjs', 'const total = 6 * 7;\ndebugger;\n');
        const { content } = await client.callTool({
          name: 'start_debugging',
          arguments: { scriptPath, timeout: 60_000 },
        });
        assert.equal(byName(JSON.parse(content[0].text).locals).total, '42');
      } finally {
        await client.close();
      }
    });
  }
}
